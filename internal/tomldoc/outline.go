package tomldoc

import (
	"unicode/utf8"

	"github.com/btlua/btlua/host/diag"
)

// Form tells how a value is written.
type Form uint8

// The forms. TOML has several ways to write a table, and they differ in what may
// be added to the table later.
const (
	Scalar       Form = iota // a string, number or boolean
	Array                    // [1, 2]
	TableArray               // the tables of all [[a]] headers
	InlineTable              // { b = 1 }
	HeaderTable              // [a], one [[a]], or the whole file
	DottedTable              // the a of a.b = 1
	ImpliedTable             // the a of [a.b]
)

// Span is a stretch of the text given to [Scan].
type Span struct {
	// Start and End are byte offsets; End is just past the last byte.
	Start, End int
	// Line and Column are those of Start. They count from 1, columns in characters.
	Line, Column int
}

func (s Span) pos(file string) diag.Pos {
	return diag.Pos{File: file, Line: s.Line, Column: s.Column}
}

// Node is a value in the outline of a file.
type Node struct {
	Form Form
	// Name is the value's key in its table, without quotes or escapes, and Key is
	// where it is written: one segment, if the key is dotted. An item of an array
	// has neither.
	Name string
	Key  Span
	// Value covers a Scalar, Array or InlineTable from its first character to its
	// last, and a HeaderTable from its header to the last value below that header.
	// The other forms can lie scattered: Value is then their first mention.
	Value Span
	// Children holds the entries of a table or the items of an array, in the
	// order of the file.
	Children []*Node

	byName map[string]*Node // made only for large tables
	depth  int              // tables and arrays around this value
	weight int              // of its full dotted name; see maxWeight
}

// Child returns the entry of a table that has the given name, or nil.
func (n *Node) Child(name string) *Node {
	if n.byName != nil {
		return n.byName[name]
	}
	for _, child := range n.Children {
		if child.Name == name {
			return child
		}
	}
	return nil
}

func (n *Node) addEntry(entry *Node) {
	const maxWithoutIndex = 16
	n.Children = append(n.Children, entry)
	if n.byName != nil {
		n.byName[entry.Name] = entry
	} else if len(n.Children) > maxWithoutIndex {
		n.byName = make(map[string]*Node)
		for _, child := range n.Children {
			n.byName[child.Name] = child
		}
	}
}

// locator turns offsets into lines and columns. It goes on from its last answer,
// so that even a file of one long line takes linear time.
type locator struct {
	text                 string
	offset, line, column int
}

func newLocator(text string) *locator {
	return &locator{text: text, line: 1, column: 1}
}

func (l *locator) span(start, end int) Span {
	if start < l.offset {
		*l = *newLocator(l.text)
	}
	for ; l.offset < min(start, len(l.text)); l.offset++ {
		if c := l.text[l.offset]; c == '\n' {
			l.line, l.column = l.line+1, 1
		} else if utf8.RuneStart(c) {
			l.column++
		}
	}
	return Span{Start: start, End: end, Line: l.line, Column: l.column}
}
