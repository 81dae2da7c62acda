package treeedit

// This file carries a value from one place to another, and between the inline
// form and the form with headers.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/btlua/btlua/internal/tomldoc"
)

// piece is a value on its way into a list, with its comments.
type piece struct {
	text   string // inline, without the indent of its old place
	above  []string
	beside string // with the spaces before it
	// sections has its text with headers, if that is how it was written.
	sections []section
}

// section is the text of a table around the name in its header.
type section struct {
	before, after string
	suffix        string // what the name has more than the piece's own
}

// hasLongString errs on the safe side: a line inside a string cannot be indented.
func hasLongString(text string) bool {
	return strings.Contains(text, `"""`) || strings.Contains(text, "'''")
}

func reindent(text, from, to string) string {
	if hasLongString(text) {
		return text
	}
	lines := strings.Split(text, "\n")
	for i := 1; i < len(lines); i++ {
		if lines[i] != "" {
			lines[i] = to + strings.TrimPrefix(lines[i], from)
		}
	}
	return strings.Join(lines, "\n")
}

// at gives the value for a line that has the given indent.
func (p piece) at(indent string) string { return reindent(p.text, "", indent) }

// lines gives the piece on lines of its own, without the last line end.
func (p piece) lines(indent, comma string) string {
	var b strings.Builder
	for _, comment := range p.above {
		b.WriteString(indent + comment + "\n")
	}
	return b.String() + indent + p.at(indent) + comma + p.beside
}

// fitsAfter tells whether the piece can join a line of some width.
func (p piece) fitsAfter(width int) bool {
	return len(p.above) == 0 && p.beside == "" && !strings.Contains(p.text, "\n") && width+len(p.text) <= maxLineWidth
}

// arrayOf writes a new array, to follow some width of text.
func arrayOf(width int, pieces ...piece) string {
	if len(pieces) == 1 && pieces[0].fitsAfter(width) {
		return "[" + pieces[0].text + "]"
	}
	var b strings.Builder
	for _, p := range pieces {
		b.WriteString(p.lines(indentStep, ",") + "\n")
	}
	return "[\n" + b.String() + "]"
}

// lift copies an item of an array with all the comments that go when it is cut.
func (d *document) lift(n *tomldoc.Node) piece {
	p := piece{text: d.inline(n)}
	if isWhole(n) {
		array := d.up[n]
		p.text = reindent(p.text, d.indent(n.Value.Start), "")
		if it := d.items(array)[slices.Index(array.Children, n)]; d.ownsLines(it) {
			p.above = d.commentsIn(d.blockStart(it.start), it.start, nil)
			p.beside = d.text[it.past():d.lineEnd(it.end)]
		}
		return p
	}
	for _, table := range parts(n) {
		from, to := d.section(table)
		p.above = append(p.above, d.commentsIn(from, to, entries(table))...)
		name := table.Value.Start + 1
		if d.text[name] == '[' {
			name++
		}
		p.sections = append(p.sections, section{
			before: d.text[from:name], after: d.text[d.nameEnd(name):to],
			suffix: strings.TrimPrefix(d.dottedName(d.top, table), d.dottedName(d.top, n)),
		})
	}
	return p
}

var headerName = regexp.MustCompile(`^("(\\.|[^"\\])*"|'[^']*'|[^\]"'])*`)

func (d *document) nameEnd(start int) int {
	return start + len(headerName.FindString(d.text[start:d.lineEnd(start)]))
}

// underHeader writes a table as an item of the array of tables of a name. It
// returns false if the piece is no table.
func (p piece) underHeader(name string) (string, bool) {
	var lines []string
	for _, s := range p.sections {
		lines = append(lines, s.before+name+s.suffix+s.after)
	}
	if lines != nil {
		return strings.Join(lines, "\n\n"), true
	}
	d, err := newDocument("v = " + p.text)
	if err != nil || !isTable(d.top.Children[0]) {
		return "", false
	}
	table := d.top.Children[0]
	lines = slices.Concat(p.above, d.commentsIn(0, len(d.text), entries(table)), []string{"[[" + name + "]]" + p.beside})
	for _, it := range d.items(table) {
		lines = append(lines, reindent(d.text[it.start:it.end], d.indent(it.start), ""))
	}
	return strings.Join(lines, "\n"), true
}

// inline gives any value as it would stand after an equals sign.
func (d *document) inline(n *tomldoc.Node) string {
	if isWhole(n) {
		return d.text[n.Value.Start:n.Value.End]
	}
	texts := make([]string, len(n.Children))
	for i, child := range n.Children {
		if texts[i] = d.inline(child); isTable(n) {
			texts[i] = keyText(child.Name) + " = " + texts[i]
		}
	}
	if isArray(n) {
		return "[" + strings.Join(texts, ", ") + "]"
	}
	return "{ " + strings.Join(texts, ", ") + " }"
}

// dottedName names a value from a table above it, as a header or a key would.
func (d *document) dottedName(from, n *tomldoc.Node) string {
	var names []string
	for ; n != from; n = d.up[n] {
		if !isArray(d.up[n]) {
			names = append(names, keyText(n.Name))
		}
	}
	slices.Reverse(names)
	return strings.Join(names, ".")
}

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func keyText(name string) string {
	if bareKey.MatchString(name) {
		return name
	}
	return quote(name)
}

func quote(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '"', r == '\\':
			b.WriteString(`\` + string(r))
		case r < ' ', r == 0x7F:
			fmt.Fprintf(&b, `\u%04X`, r)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}
