// Package fault makes errors that are data: a stable code, a text that says what is wrong, and a
// hint that says what to do. Code tests the code, never the words.
package fault

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/diag"
)

// beforeHint parts a text from its hint where the two are written as one. A function that returns a
// hint for the end of a message begins it so, or returns "".
const beforeHint = "; "

// Error is a fault without a place.
type Error struct {
	Code, Text, Hint string
	wrapped          error
}

func (e *Error) Error() string { return Join(e.Text, e.Hint) }

// Join writes a text and its hint as one.
func Join(text, hint string) string {
	if hint == "" {
		return text
	}
	return text + beforeHint + hint
}

// Unwrap returns what a %w in the format stood for.
func (e *Error) Unwrap() error { return e.wrapped }

// New is fmt.Errorf with a code. The hint is what follows the first "; " of the format. A format
// without one may end with a verb for a hint, or for an error that has one. Given no code, the fault
// takes that error's.
func New(code, format string, args ...any) *Error {
	whole := fmt.Errorf(format, args...)
	e := &Error{Code: code, wrapped: errors.Unwrap(whole)}
	if len(args) > 0 && len(format) > 1 && format[len(format)-2] == '%' {
		switch last := args[len(args)-1].(type) {
		case string:
			if hint, isHint := strings.CutPrefix(last, beforeHint); isHint {
				e.Hint = hint
			}
		case error:
			e.Code, e.Hint = cmp.Or(code, Of(last).Code), Of(last).Hint
		}
	}
	if text, hint, has := strings.Cut(format, beforeHint); has {
		verbs := strings.Count(text, "%") - 2*strings.Count(text, "%%")
		e.Hint = fmt.Errorf(hint, args[verbs:]...).Error()
	}
	return e.withText(whole.Error())
}

// withText takes the hint off the end of a whole message, and drops it if it is not there.
func (e *Error) withText(whole string) *Error {
	var ends bool
	if e.Text, ends = strings.CutSuffix(whole, Join("", e.Hint)); !ends {
		e.Hint = ""
	}
	return e
}

// Of returns an error as a fault, with the code and the hint of the one that it wraps, if any.
func Of(err error) *Error {
	e := &Error{wrapped: err}
	if inner, ok := errors.AsType[*Error](err); ok {
		e.Code, e.Hint = inner.Code, inner.Hint
	}
	return e.withText(err.Error())
}

// List gathers the faults of a load. The game gets it as a diag.List.
type List []diag.Fault

// Errorf adds an error, as New makes one.
func (l *List) Errorf(code string, at diag.Pos, format string, args ...any) {
	l.add(diag.Error, at, New(code, format, args...))
}

// Warnf adds a warning, as New makes one.
func (l *List) Warnf(code string, at diag.Pos, format string, args ...any) {
	l.add(diag.Warning, at, New(code, format, args...))
}

func (l *List) add(severity diag.Severity, at diag.Pos, e *Error) {
	*l = append(*l, diag.Fault{Pos: at, Severity: severity, Code: e.Code, Message: e.Text, Hint: e.Hint})
}

// HasErrors tells whether any fault is graver than a warning.
func (l List) HasErrors() bool { return diag.List(l).HasErrors() }

// Sorted returns the faults by file, line and column, each only once: a node
// that is used in two places would otherwise be blamed twice.
func (l List) Sorted() List {
	return slices.Compact(slices.SortedFunc(slices.Values(l), func(a, b diag.Fault) int {
		return cmp.Or(
			strings.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column),
			cmp.Compare(a.Severity, b.Severity), strings.Compare(a.Message, b.Message), strings.Compare(a.Hint, b.Hint),
		)
	}))
}

// String gives a line for each fault.
func (l List) String() string { return diag.List(l).Error() }
