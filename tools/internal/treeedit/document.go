package treeedit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/textfile"
	"github.com/btlua/btlua/internal/tomldoc"
)

// document is TOML text with its outline. Offsets are those of text.
type document struct {
	raw      string // with the line ends of the file
	text     string // as textfile.Decode gives it
	top      *tomldoc.Node
	up       map[*tomldoc.Node]*tomldoc.Node
	comments []int // where each one starts
}

func newDocument(raw string) (*document, error) {
	var faults fault.List
	text, ok := textfile.Decode("", []byte(raw), &faults)
	d := &document{raw: raw, text: string(text), up: map[*tomldoc.Node]*tomldoc.Node{}}
	if ok {
		d.top, ok = tomldoc.Scan("", d.text, &faults)
	}
	if !ok {
		return nil, firstCause(faults)
	}
	scalarEnds := map[int]int{}
	walk(d.top, func(n *tomldoc.Node) {
		for _, child := range n.Children {
			d.up[child] = n
		}
		if n.Form == tomldoc.Scalar {
			scalarEnds[n.Value.Start] = n.Value.End
		}
	})
	d.findComments(scalarEnds)
	return d, nil
}

func (d *document) findComments(scalarEnds map[int]int) {
	for at := 0; at < len(d.text); at++ {
		switch c := d.text[at]; {
		case c == '#':
			d.comments = append(d.comments, at)
			at = d.lineEnd(at)
		case c != '"' && c != '\'':
		case scalarEnds[at] > 0:
			at = scalarEnds[at] - 1
		default: // a key in quotes
			for at++; d.text[at] != c; at++ {
				if c == '"' && d.text[at] == '\\' {
					at++
				}
			}
		}
	}
}

// cut replaces text[from:to].
type cut struct {
	from, to int
	with     string
}

func insertion(at int, text string) cut { return cut{at, at, text} }

// with returns the document after some cuts, which may overlap.
func (d *document) with(cuts []cut) (*document, error) {
	slices.SortStableFunc(cuts, func(a, b cut) int { return cmp.Compare(a.from, b.from) })
	var out strings.Builder
	rest, at, newline := strings.TrimLeft(d.raw, "\uFEFF"), 0, d.newline()
	out.WriteString(d.raw[:len(d.raw)-len(rest)])
	advance := func(to int) (passed string) {
		size := 0
		for ; at < min(to, len(d.text)); at, size = at+1, size+1 {
			if strings.HasPrefix(rest[size:], "\r\n") {
				size++
			}
		}
		passed, rest = rest[:size], rest[size:]
		return passed
	}
	for _, c := range cuts {
		out.WriteString(advance(c.from))
		out.WriteString(strings.ReplaceAll(c.with, "\n", newline))
		advance(c.to)
	}
	return newDocument(out.String() + rest)
}

// newline is the line end that the file has most of.
func (d *document) newline() string {
	both := strings.Count(d.raw, "\r\n")
	switch feeds, returns := strings.Count(d.raw, "\n")-both, strings.Count(d.raw, "\r")-both; {
	case feeds >= both && feeds >= returns:
		return "\n"
	case both >= returns:
		return "\r\n"
	}
	return "\r"
}

// address leads from the top of a document to a value, by names and indexes.
// Unlike an outline's node, it outlasts a change of the text.
type address []any

func (a address) then(step any) address { return append(slices.Clip(a), step) }

func (d *document) addressOf(n *tomldoc.Node) address {
	parent := d.up[n]
	switch {
	case parent == nil:
		return nil
	case isArray(parent):
		return append(d.addressOf(parent), slices.Index(parent.Children, n))
	}
	return append(d.addressOf(parent), n.Name)
}

// find returns nil if there is no such value.
func (d *document) find(a address) *tomldoc.Node {
	n := d.top
	for _, step := range a {
		if name, ok := step.(string); ok {
			n = n.Child(name)
		} else if i := step.(int); i < len(n.Children) {
			n = n.Children[i]
		} else {
			n = nil
		}
		if n == nil {
			break
		}
	}
	return n
}

// named returns the [nodes.NAME] table that a string names, or nil.
func (d *document) named(mention *tomldoc.Node) *tomldoc.Node {
	if mention.Form != tomldoc.Scalar {
		return nil
	}
	text := d.inline(mention)
	name := strings.Trim(text, text[:1])
	if len(name) != len(text)-2 || strings.Contains(text, `\`) {
		value, _ := readValue(text)
		name, _ = value.(string)
	}
	if text[0] != '"' && text[0] != '\'' {
		return nil
	}
	if table := d.find(address{"nodes", name}); table != nil && isTable(table) {
		return table
	}
	return nil
}

func walk(n *tomldoc.Node, visit func(*tomldoc.Node)) {
	visit(n)
	for _, child := range n.Children {
		walk(child, visit)
	}
}

func isArray(n *tomldoc.Node) bool { return n.Form == tomldoc.Array || n.Form == tomldoc.TableArray }
func isTable(n *tomldoc.Node) bool { return !isArray(n) && n.Form != tomldoc.Scalar }

// isWhole tells whether a value is written in one stretch, as after an equals sign.
func isWhole(n *tomldoc.Node) bool {
	return n.Form == tomldoc.Scalar || n.Form == tomldoc.Array || n.Form == tomldoc.InlineTable
}

// parts returns what a value is written in, in the order of the file: whole
// values, and the tables under headers with all their lines.
func parts(n *tomldoc.Node) []*tomldoc.Node {
	var found []*tomldoc.Node
	var visit func(n *tomldoc.Node, underHeader bool)
	visit = func(n *tomldoc.Node, underHeader bool) {
		isHeader := n.Form == tomldoc.HeaderTable
		if isHeader || isWhole(n) && !underHeader {
			found = append(found, n)
		}
		for i := 0; !isWhole(n) && i < len(n.Children); i++ {
			visit(n.Children[i], underHeader || isHeader)
		}
	}
	visit(n, false)
	return inFileOrder(found)
}

// entries returns the whole values that a table or an array holds directly or
// through dotted keys, in the order of the file.
func entries(n *tomldoc.Node) []*tomldoc.Node {
	var found []*tomldoc.Node
	for _, child := range n.Children {
		if isWhole(child) {
			found = append(found, child)
		} else if child.Form == tomldoc.DottedTable {
			found = append(found, entries(child)...)
		}
	}
	return inFileOrder(found)
}

func inFileOrder(nodes []*tomldoc.Node) []*tomldoc.Node {
	slices.SortFunc(nodes, func(a, b *tomldoc.Node) int { return cmp.Compare(a.Value.Start, b.Value.Start) })
	return nodes
}

// holder returns the brackets or the header within which a value is written.
func (d *document) holder(n *tomldoc.Node) *tomldoc.Node {
	for n = d.up[n]; n.Form == tomldoc.DottedTable; {
		n = d.up[n]
	}
	return n
}
