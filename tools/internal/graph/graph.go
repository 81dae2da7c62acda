// Package graph draws a compiled tree as text, Mermaid, Graphviz dot or SVG.
// Whatever a mod has written stays text in each of them.
package graph

import (
	"encoding/xml"
	"strconv"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/tools/internal/describe"
	"github.com/btlua/btlua/tools/internal/display"
)

var backend host.Backend

// Format is one way to draw a tree.
type Format struct {
	Name string
	draw func(out *strings.Builder, title string, root *box)
}

// Formats lists the formats, the default first.
var Formats = []Format{{"text", drawText}, {"mermaid", drawMermaid}, {"dot", drawDot}, {"svg", drawSVG}}

// Draw returns the drawing of one of the mods' trees. A subtree is named, not drawn.
func (f Format) Draw(mods *btlua.Mods, tree *host.Tree) string {
	var out strings.Builder
	f.draw(&out, display.Escape(tree.String()), boxOf(tree.Nodes[0], editorsOf(mods)))
	return out.String()
}

// box is a composite or a task, with what is attached to it.
type box struct {
	node    *host.Node
	editors editors
	// rows are in execution order.
	rows     []row
	children []*box
}

// row is one node in a box, or an And, Or or Not.
type row struct {
	kind host.Kind
	// order is empty for an operator, which is no node.
	order string
	// depth counts the operators around a decorator.
	depth       int
	title, note string
	arguments   []string
	// marks tell what patches and extensions did to the node.
	marks []string
}

func boxOf(n *host.Node, e editors) *box {
	b := &box{node: n, editors: e}
	if backend.Gate(n) != nil {
		b.addGates(backend.Gate(n).Operands, 0) // the outermost And is only the list itself
	} else {
		for _, decorator := range n.Decorators {
			b.add(decorator, 0)
		}
	}
	servicesFirst := len(n.Services) > 0 && backend.Order(n.Services[0]) < backend.Order(n)
	if !servicesFirst {
		b.add(n, 0)
	}
	for _, service := range n.Services {
		b.add(service, 0)
	}
	if servicesFirst {
		b.add(n, 0)
	}
	for _, child := range n.Children {
		b.children = append(b.children, boxOf(child, e))
	}
	return b
}

func (b *box) addGates(gates []*host.Gate, depth int) {
	for _, gate := range gates {
		if gate.Leaf != nil {
			b.add(gate.Leaf, depth)
			continue
		}
		operator := row{kind: host.Decorator, depth: depth, title: gate.Operator}
		if gate.Invert {
			operator.arguments = []string{"invert = true"}
		}
		b.rows = append(b.rows, operator)
		b.addGates(gate.Operands, depth+1)
	}
}

func (b *box) add(n *host.Node, depth int) {
	b.rows = append(b.rows, row{
		kind: n.Type.Kind, order: strconv.Itoa(backend.Order(n)), depth: depth,
		title: describe.Title(n), arguments: describe.Arguments(n), marks: b.editors.marks(n),
		note: display.Escape(strings.Join(strings.Fields(n.Note), " ")),
	})
}

// walk visits a box and then all below it, in execution order.
func (b *box) walk(visit func(*box)) {
	visit(b)
	for _, child := range b.children {
		child.walk(visit)
	}
}

func (b *box) id() string { return "n" + strconv.Itoa(backend.Order(b.node)) }

// heading is the title, with a word that tells attachments apart without colour.
func (r row) heading() string {
	if r.depth == 0 && (r.kind == host.Decorator || r.kind == host.Service) {
		return r.kind.String() + " " + r.title
	}
	return r.title
}

// maxLineLength keeps one long value from making a picture too wide to read.
const maxLineLength = 60

// indent is of no-break spaces, since ordinary ones would collapse.
const indent = "\u00a0\u00a0"

// lines gives the row as pictures show it: the heading, then a line for each detail.
func (r row) lines() []string {
	lines := append([]string{strings.TrimPrefix(r.order+" "+r.heading(), " ")}, r.arguments...)
	for _, mark := range r.marks {
		lines = append(lines, "["+mark+"]")
	}
	if r.note != "" {
		lines = append(lines, "# "+r.note)
	}
	for i, line := range lines {
		if runes := []rune(line); len(runes) > maxLineLength {
			line = string(runes[:maxLineLength-1]) + "…"
		}
		lines[i] = strings.Repeat(indent, r.depth+min(i, 1)) + line
	}
	return lines
}

// fills follow the colours of Unreal's editor, but are light enough for black text.
var fills = map[host.Kind]string{
	host.Composite: "#e4e4e4",
	host.Task:      "#e6d5f5",
	host.Decorator: "#cfe2fb",
	host.Service:   "#cdeedd",
}

func escapeXML(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // a Builder cannot fail
	return out.String()
}
