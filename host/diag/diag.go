// Package diag describes faults in a mod's files: where each one is, how grave
// it is and what to do about it.
package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Pos is a place in a file. Lines and columns count from 1, columns in
// characters; 0 means unknown.
type Pos struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// String gives "file:line:column", without the parts that are unknown.
func (p Pos) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Severity tells whether a fault keeps a mod from loading.
type Severity string

// The severities. Only an Error keeps a mod from loading.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Fault is one mistake in a file.
type Fault struct {
	Pos
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	// Source is the text of the fault's line, if the loader could find it.
	Source string `json:"-"`
}

// String gives the fault as one line, the way compilers write them.
func (f Fault) String() string {
	if f.File == "" {
		return fmt.Sprintf("%s: %s", f.Severity, f.Message)
	}
	return fmt.Sprintf("%s: %s: %s", f.Pos, f.Severity, f.Message)
}

// List gathers the faults of one load. As an error it gives a line for each.
type List []Fault

// Errorf adds an error.
func (l *List) Errorf(at Pos, format string, args ...any) {
	*l = append(*l, Fault{Pos: at, Severity: Error, Message: fmt.Sprintf(format, args...)})
}

// Warnf adds a warning.
func (l *List) Warnf(at Pos, format string, args ...any) {
	*l = append(*l, Fault{Pos: at, Severity: Warning, Message: fmt.Sprintf(format, args...)})
}

// HasErrors tells whether any fault is graver than a warning.
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(f Fault) bool { return f.Severity == Error })
}

// Sorted returns the faults by file, line and column, each only once: a node
// that is used in two places would otherwise be blamed twice.
func (l List) Sorted() List {
	return slices.Compact(slices.SortedFunc(slices.Values(l), func(a, b Fault) int {
		return cmp.Or(
			strings.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column),
			cmp.Compare(a.Severity, b.Severity), strings.Compare(a.Message, b.Message),
		)
	}))
}

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, f := range l {
		lines[i] = f.String()
	}
	return strings.Join(lines, "\n")
}
