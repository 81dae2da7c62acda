// Package diag describes faults in a mod's files: where each one is, how grave
// it is and what to do about it.
package diag

import (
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
	// Code says what kind of fault it is. Unlike the words, it stays the same in later releases.
	Code    string `json:"code"`
	Message string `json:"message"`
	// Hint says what to do about it, if there is something to say.
	Hint string `json:"hint,omitempty"`
	// Source is the text of the fault's line, if the loader could find it.
	Source string `json:"-"`
	// MissingMod names the dependency whose folder was not given, if that is the fault.
	MissingMod string `json:"-"`
	// OnlyInCheck marks a warning about a file in lib/, which only btlua check shows.
	OnlyInCheck bool `json:"-"`
}

// String gives the fault as one line, the way compilers write them.
func (f Fault) String() string {
	line := fmt.Sprintf("%s: %s", f.Severity, f.Words())
	if f.File == "" {
		return line
	}
	return f.Pos.String() + ": " + line
}

// Words joins the message and the hint.
func (f Fault) Words() string {
	if f.Hint == "" {
		return f.Message
	}
	return f.Message + "; " + f.Hint
}

// List is the faults of one load. As an error it gives a line for each.
type List []Fault

// HasErrors tells whether any fault is graver than a warning.
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(f Fault) bool { return f.Severity == Error })
}

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, f := range l {
		lines[i] = f.String()
	}
	return strings.Join(lines, "\n")
}
