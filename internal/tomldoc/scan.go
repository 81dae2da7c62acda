package tomldoc

import (
	"fmt"
	"strings"

	"github.com/btlua/btlua/internal/fault"
)

// Scan outlines TOML 1.1 text, as textfile.Decode gives it: it finds every key
// and value, and checks the syntax and the limits. It stops at the first fault.
// Dates and times are faults, since no file of a mod has a use for them.
func Scan(file, text string, faults *fault.List) (root *Node, ok bool) {
	s := &scanner{text: text, locator: newLocator(text)}
	root = &Node{Form: HeaderTable, Value: s.locator.span(0, 0)}
	if m := s.document(root); m != nil {
		faults.Errorf("", s.locator.span(m.offset, m.offset).pos(file), "%v", m.err)
		return nil, false
	}
	return root, true
}

type scanner struct {
	text    string
	at      int // offset of the next byte
	locator *locator
	values  int // so far; see MaxValues
	weight  int // so far; see maxWeight
}

// mistake is what ended a scan.
type mistake struct {
	offset int
	err    *fault.Error
}

func mistakeAt(offset int, format string, args ...any) *mistake {
	return &mistake{offset, fault.New("syntax", format, args...)}
}

func limitAt(offset int, format string, args ...any) *mistake {
	return &mistake{offset, fault.New("limit", format, args...)}
}

func (s *scanner) atEnd() bool  { return s.at == len(s.text) }
func (s *scanner) rest() string { return s.text[s.at:] }

// peek returns the next byte. The end of the text reads as the end of a line.
func (s *scanner) peek() byte {
	if s.atEnd() {
		return '\n'
	}
	return s.text[s.at]
}

func (s *scanner) take(prefix string) bool {
	if !strings.HasPrefix(s.rest(), prefix) {
		return false
	}
	s.at += len(prefix)
	return true
}

func (s *scanner) skipSpaces() {
	for s.peek() == ' ' || s.peek() == '\t' {
		s.at++
	}
}

// skipBlank passes spaces, line ends and comments. It stops at a control
// character in a comment, which the caller will then find unexpected.
func (s *scanner) skipBlank() {
	for {
		s.skipSpaces()
		if s.peek() == '#' {
			for s.peek() != '\n' && !isControl(s.peek()) {
				s.at++
			}
		}
		if !s.take("\n") {
			return
		}
	}
}

func isControl(c byte) bool {
	return c < ' ' && c != '\t' && c != '\n' || c == 0x7F
}

func (s *scanner) document(root *Node) *mistake {
	table := root
	for s.skipBlank(); !s.atEnd(); s.skipBlank() {
		var value *Node
		var m *mistake
		if s.peek() == '[' {
			table, m = s.header(root)
		} else {
			value, m = s.entry(table)
		}
		if m != nil {
			return m
		}
		table.Value.End = s.at
		if s.skipSpaces(); s.peek() != '\n' && s.peek() != '#' {
			return s.explainLineEnd(value)
		}
	}
	return nil
}

// header reads [a.b] or [[a.b]], and returns the table that it opens.
func (s *scanner) header(root *Node) (*Node, *mistake) {
	header, closer := s.locator.span(s.at, s.at), "]"
	s.at++
	if s.take("[") {
		closer = "]]"
	}
	path, m := s.key()
	if m != nil {
		return nil, m
	}
	if !s.take(closer) {
		return nil, s.explainKeyEnd(path, fmt.Sprintf("%q to close the header", closer))
	}
	header.End = s.at
	parent, m := s.descend(root, path[:len(path)-1], ImpliedTable)
	if m != nil {
		return nil, m
	}
	if closer == "]]" {
		return s.appendTable(parent, path[len(path)-1], header)
	}
	return s.defineTable(parent, path[len(path)-1], header)
}

// entry reads key = value into a table, and returns the value.
func (s *scanner) entry(table *Node) (*Node, *mistake) {
	path, m := s.key()
	if m != nil {
		return nil, m
	}
	last := path[len(path)-1]
	if !s.take("=") {
		return nil, s.explainKeyEnd(path, fmt.Sprintf(`"=" and a value after %q`, short(last.name)))
	}
	parent, m := s.descend(table, path[:len(path)-1], DottedTable)
	if m != nil {
		return nil, m
	}
	if earlier := parent.Child(last.name); earlier != nil {
		return nil, redefined(last, earlier)
	}
	value, m := s.newEntry(parent, last, Scalar)
	if m != nil {
		return nil, m
	}
	s.skipSpaces()
	return value, s.value(value)
}

// segment is one of the names in a dotted key.
type segment struct {
	name string
	span Span
}

// key reads a dotted key and the spaces around it.
func (s *scanner) key() ([]segment, *mistake) {
	var path []segment
	for {
		s.skipSpaces()
		start := s.at
		if len(path) == MaxDepth {
			return nil, tooDeep(start)
		}
		name, m := s.name()
		if m != nil {
			return nil, m
		}
		path = append(path, segment{name, s.locator.span(start, s.at)})
		if s.skipSpaces(); !s.take(".") {
			return path, nil
		}
	}
}

func (s *scanner) value(n *Node) (m *mistake) {
	n.Value = s.locator.span(s.at, s.at)
	switch s.peek() {
	case '[':
		n.Form, m = Array, s.array(n)
	case '{':
		n.Form, m = InlineTable, s.inlineTable(n)
	case '"', '\'':
		m = s.quoted()
	default:
		m = s.word()
	}
	n.Value.End = s.at
	return m
}

func (s *scanner) array(array *Node) *mistake {
	s.at++
	for s.skipBlank(); !s.take("]"); s.skipBlank() {
		if s.atEnd() || s.peek() == '}' {
			return s.explainUnclosed(array, "]")
		}
		item, m := s.newItem(array)
		if m == nil {
			m = s.value(item)
		}
		if m != nil {
			return s.explainBadItem(array, item, m)
		}
		if s.skipBlank(); !s.take(",") && s.peek() != ']' {
			return s.explainItemEnd(array, item, "]")
		}
	}
	return nil
}

func (s *scanner) inlineTable(table *Node) *mistake {
	s.at++
	for s.skipBlank(); !s.take("}"); s.skipBlank() {
		if s.atEnd() || s.peek() == ']' {
			return s.explainUnclosed(table, "}")
		}
		value, m := s.entry(table)
		if m == nil {
			m = s.decimalComma(value)
		}
		if m != nil {
			return m
		}
		if s.skipBlank(); !s.take(",") && s.peek() != '}' {
			return s.explainItemEnd(table, value, "}")
		}
	}
	return nil
}
