// Package treeedit edits a tree file as text. An edit changes only what it must,
// so comments, layout, line ends and the encoding stay as the author left them.
//
// Each edit is carried out twice: on the text, and on the values that the text
// stands for. It is refused unless the new text reads as the new values.
package treeedit

import (
	"fmt"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/modfiles"
	"github.com/btlua/btlua/internal/textfile"
	"github.com/btlua/btlua/internal/tomldoc"
)

// List is the field in which a node holds others.
type List string

// The lists.
const (
	Children   List = "children"
	Decorators List = "decorators"
	Services   List = "services"
	Operands   List = "of" // of And, Or and Not
)

// allLists is in the order in which new lists are written.
var allLists = []List{Decorators, Services, Children, Operands}

// File is one state of a tree file. It never changes; an edit gives a new one.
type File struct {
	Name string
	Data []byte
	// Root is nil if the file gives no usable root.
	Root *Node

	doc    *document
	fields []ast.Field
	// uses has the nodes that each table or mention stands for.
	uses   map[*tomldoc.Node][]*Node
	owners map[diag.Pos]*tomldoc.Node
	edits  []patchEdit
	nodes  map[modfiles.Origin]*Node
}

// Node is one use of a node. A table that is named twice gives two, and an edit
// inside either changes both.
type Node struct {
	Type, Name, Note string
	Pos              diag.Pos
	// Parent holds the node in its list In, at Index. The root has no parent, and
	// counts as one of Children.
	Parent *Node
	In     List
	Index  int
	Lists  map[List][]*Node
	// Fields has the TOML text of everything but the lists.
	Fields map[string]string

	// Mod wrote the node, and Displaced is what stood in its place or below it. Only the nodes of a [Tree] have these.
	Mod       string
	Displaced []Displaced

	def     *ast.Node
	origin  modfiles.Origin
	file    *File
	written *Node         // the node of file that a Tree's node comes from, or else itself
	mention *tomldoc.Node // the name or the table that stands in the parent's list
	table   *tomldoc.Node // nil if the mention leads to none
}

// Parse reads a tree file or a patch. It takes any valid TOML, however faulty as a tree.
func Parse(name string, data []byte) (*File, error) {
	var faults fault.List
	fields, ok := tomldoc.Parse(name, data, &faults)
	if !ok {
		return nil, diag.List(faults)
	}
	doc, err := newDocument(string(textfile.ToUTF8(data)))
	if err != nil {
		return nil, err
	}
	f := &File{
		Name: name, Data: data, doc: doc, fields: fields,
		uses: map[*tomldoc.Node][]*Node{}, owners: map[diag.Pos]*tomldoc.Node{}, nodes: map[modfiles.Origin]*Node{},
	}
	if root := modfiles.ParseTree("", "", name, data, &faults).Root; root != nil {
		f.Root = f.node(root, doc.top.Child("root"), nil, Children, 0)
		f.number(f.Root, -1)
	}
	f.readEdits()
	return f, nil
}

// node joins a definition to its text.
func (f *File) node(def *ast.Node, mention *tomldoc.Node, parent *Node, in List, index int) *Node {
	n := &Node{
		Type: def.Type, Name: def.Name, Note: def.Note, Pos: def.Pos,
		Parent: parent, In: in, Index: index, Lists: map[List][]*Node{}, mention: mention, def: def, file: f,
	}
	n.written = n
	f.uses[mention] = append(f.uses[mention], n)
	f.owners[f.pos(mention.Value)] = mention
	if isTable(mention) {
		n.table = mention
	} else if named := f.doc.named(mention); named != nil && f.pos(named.Key) == def.Pos {
		// The position tells a true use from the stand-in that breaks a loop.
		n.table = named
		f.uses[named] = append(f.uses[named], n)
	}
	if n.table == nil {
		return n
	}
	f.readFields(n)
	for _, list := range allLists {
		for i, below := range n.defsIn(list) {
			n.Lists[list] = append(n.Lists[list], f.node(below, mentionsIn(n.table, list)[i], n, list, i))
		}
	}
	return n
}

func (n *Node) defsIn(list List) []*ast.Node {
	switch {
	case !n.Takes(list):
		return nil
	case list == Decorators:
		return n.def.Decorators
	case list == Services:
		return n.def.Services
	}
	return n.def.Children
}

func (f *File) readFields(n *Node) {
	if first := f.uses[n.table][0]; first != n && first.In == n.In {
		n.Fields = first.Fields
		return
	}
	var own func(value *tomldoc.Node, deep bool)
	own = func(value *tomldoc.Node, deep bool) {
		f.owners[f.pos(value.Key)], f.owners[f.pos(value.Value)] = n.table, n.table
		for i := 0; deep && i < len(value.Children); i++ {
			own(value.Children[i], true)
		}
	}
	own(n.table, false)
	n.Fields = map[string]string{}
	for _, field := range n.table.Children {
		isList := n.Takes(List(field.Name))
		if own(field, !isList); !isList {
			n.Fields[field.Name] = f.doc.inline(field)
		}
	}
}

func (f *File) pos(s tomldoc.Span) diag.Pos {
	return diag.Pos{File: f.Name, Line: s.Line, Column: s.Column}
}

// NodesAt returns the nodes that a fault at a position is about.
func (f *File) NodesAt(at diag.Pos) []*Node {
	if at.Line == 0 {
		return nil
	}
	return f.uses[f.owners[at]]
}

// Uses counts the places where a node's text is used.
func (f *File) Uses(n *Node) int { return len(f.uses[n.table]) }

// Takes tells whether the format lets a node have a list. It does not know tasks
// from composites.
func (n *Node) Takes(list List) bool {
	if list == Operands {
		return (n.In == Decorators || n.In == Operands) && modfiles.HasOperands(n.Type)
	}
	return n.In == Children && (list == Children || list == Decorators || list == Services)
}

// Label gives the node's name or, lacking one, its type.
func (n *Node) Label() string {
	if n.Name != "" {
		return n.Name
	}
	return n.Type
}

// Editable tells why nothing can be set on a node or added to it, if so.
func (n *Node) Editable() error {
	if n.table == nil {
		return fmt.Errorf("the entry on line %d leads to no node; it can only be moved or deleted", n.mention.Value.Line)
	}
	return nil
}

// walk visits a node and all below it.
func (n *Node) walk(visit func(*Node)) {
	visit(n)
	for _, list := range allLists {
		for _, below := range n.Lists[list] {
			below.walk(visit)
		}
	}
}

// mentionsIn takes a value that is no list as a list of one, as modfiles.ParseTree does.
func mentionsIn(table *tomldoc.Node, list List) []*tomldoc.Node {
	switch value := table.Child(string(list)); {
	case value == nil:
		return nil
	case isArray(value):
		return value.Children
	default:
		return []*tomldoc.Node{value}
	}
}
