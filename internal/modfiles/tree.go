package modfiles

import (
	"slices"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/tomldoc"
)

// ParseTree reads the tree called name, of the given mod, from the bytes of a file.
// It adds every fault of structure to faults, and leaves out of the tree only
// what it must, so that compiling the rest can find further faults. The result
// is never nil; its Root is nil if the file gives no usable root.
//
// The tree is as its file alone has it: without the keys of its blackboards, and
// without a root if it extends another.
func ParseTree(mod, name, file string, data []byte, faults *fault.List) *ast.Tree {
	return parseTreeFile(&Manifest{Name: mod}, name, file, data, faults).Tree
}

// treeFile is a tree, and what it takes from other files.
type treeFile struct {
	*ast.Tree
	blackboards []placedText
	// extension is the file as a patch of the tree that it extends, or nil.
	extension  *Patch
	saysStrict bool
}

func parseTreeFile(mod *Manifest, name, file string, data []byte, faults *fault.List) *treeFile {
	tree := &treeFile{Tree: &ast.Tree{Mod: mod.Name, Name: name, Pos: diag.Pos{File: file, Line: 1, Column: 1}}}
	doc, ok := tomldoc.Parse(file, data, faults)
	if !ok {
		return tree
	}
	extends := tomldoc.Has(doc, "extends")
	if !extends && !tomldoc.Has(doc, "root") && explainNoRoot(doc, tree.Pos, faults) {
		return tree
	}
	top := tomldoc.NewTable("a tree file", tree.Pos, doc, faults)
	root, hasRoot := top.Field("root")
	tree.Keys, tree.blackboards = top.Fields("blackboard"), readNames(top, "blackboards")
	nodes := newNodeReader(mod.Name, top.Fields("nodes"), faults)
	tree.Lenient, tree.saysStrict = !top.Bool("strict", true), tomldoc.Has(doc, "strict")
	if parent := readName(top, "extends", faults); extends {
		extension := &Patch{mod: mod, target: parent, nodes: nodes, own: true}
		if extension.readEdits(top, faults); parent.value != "" && !hasRoot {
			tree.extension = extension
		}
	}
	top.String("note", "")
	top.RejectUnknown()

	switch {
	case extends && hasRoot:
		faults.Errorf("bad-structure", root.Pos, `a tree has either "root" or "extends", not both; to change the root, use an [[edit]] with replace`)
	case extends:
	case !hasRoot:
		faults.Errorf("missing-field", tree.Pos, `the tree has no root; write root = "NAME" above the file's first [table], `+
			`with the name of a [nodes.NAME] table`)
	default:
		// Without a root every table is unused, so none is reported.
		if tree.Root = nodes.Expand(root.Value, Branch); tree.Root != nil {
			nodes.warnUnused("")
		}
	}
	return tree
}

// explainNoRoot reports why a file has neither a root nor a parent, if it can tell.
func explainNoRoot(doc []ast.Field, at diag.Pos, faults *fault.List) bool {
	for _, name := range []string{"root", "extends"} {
		if stray, found := tomldoc.BelowHeader(doc, name); found {
			faults.Errorf("missing-field", stray.Pos, `the tree has no root, since this line belongs to the table above it; move it above the file's first [table]`)
			return true
		}
	}
	misspelt := slices.ContainsFunc(doc, func(f ast.Field) bool { return fault.Suggest(f.Name, []string{"extends"}) != "" })
	if !tomldoc.Has(doc, "edit") || misspelt {
		return false
	}
	faults.Errorf("misplaced-file", at, `this file has edits and no root, so it is a patch and not a tree; `+
		`to make a new tree of another write extends = "NAME", or else move it into patches/`)
	return true
}

// maxNodeNameLength bounds a node's name, in bytes. A name is repeated in the path of
// every node below it.
const maxNodeNameLength = 200

// template is a node as it was read. Unlike an ast.Node it may stand in many
// places, though never below itself.
type template struct {
	def                            ast.Node // without the three lists
	role                           Role
	decorators, services, children []*template
	size                           size // once expanded, with all below it
}

// mention reads a table's name or an inline node. It returns nil if that is
// too faulty to give a node.
func (n *nodeReader) mention(value ast.Literal, role Role) *template {
	switch data := value.Data.(type) {
	case string:
		return n.named(data, value.Pos, role)
	case []ast.Field:
		return n.read("", value.Pos, data, role)
	}
	n.faults.Errorf("wrong-type", value.Pos, `expected the name of a node in quotes, or an inline node { type = "..." }, but found %s`,
		tomldoc.Describe(value))
	return nil
}

// read makes the template of one node. tableName is "" for an inline one.
func (n *nodeReader) read(tableName string, at diag.Pos, fields []ast.Field, role Role) *template {
	t := &template{def: ast.Node{Mod: n.mod, Pos: at}, role: role, size: size{nodes: 1}}
	own := tomldoc.NewTable("a node", at, fields, n.faults)
	t.def.Type, t.def.TypePos = own.String("type", ""), own.Pos("type")
	t.def.Name, t.def.Note = n.nodeName(own, tableName, at), own.String("note", "")
	if field, ok := own.Field("type"); !ok || field.Value.Data == "" {
		n.missingType(t.def.TypePos, fields)
	}
	for _, field := range fields {
		switch name := field.Name; {
		case name == "type", name == "name", name == "note":
		case name == "decorators" && role == Branch:
			t.decorators = n.list(t, field, Decorator)
		case name == "services" && role == Branch:
			t.services = n.list(t, field, Service)
		case name == "children" && role == Branch, name == "of" && role == Decorator && HasOperands(t.def.Type):
			t.children = n.list(t, field, role)
		default:
			t.def.Fields = append(t.def.Fields, field)
			t.size.add(size{values: countValues(field.Value)})
		}
	}
	return t
}

// HasOperands tells whether a type of decorator holds others, in "of".
func HasOperands(decoratorType string) bool {
	return decoratorType == "And" || decoratorType == "Or" || decoratorType == "Not"
}

func (n *nodeReader) nodeName(own *tomldoc.Table, tableName string, tableAt diag.Pos) string {
	name, at := own.String("name", ""), own.Pos("name")
	if name == "" {
		name, at = tableName, tableAt
	}
	if len(name) > maxNodeNameLength {
		n.faults.Errorf("bad-name", at, "this name is %d bytes long; the limit is %d", len(name), maxNodeNameLength)
		return ""
	}
	return name
}

// list reads the nodes of a field such as children, and adds them to owner's size.
func (n *nodeReader) list(owner *template, field ast.Field, role Role) []*template {
	entries, ok := field.Value.Data.([]ast.Literal)
	if !ok {
		n.faults.Errorf("wrong-type", field.Value.Pos, "%q must be a list in square brackets, even of one node, not %s",
			field.Name, tomldoc.Describe(field.Value))
		if _, isName := field.Value.Data.(string); isName || field.Value.IsTable() {
			entries = []ast.Literal{field.Value}
		}
	}
	var list []*template
	for _, entry := range entries {
		t := n.mention(entry, role)
		if t == nil {
			t = n.placeholder(entry.Pos)
		}
		list = append(list, t)
		owner.size.add(t.size)
	}
	return list
}

// placeholder keeps the place of a faulty entry, so that its parent is not blamed for
// having too few children as well.
func (n *nodeReader) placeholder(at diag.Pos) *template {
	return &template{def: ast.Node{Mod: n.mod, Pos: at, TypePos: at}, size: size{nodes: 1}}
}

func (n *nodeReader) missingType(at diag.Pos, fields []ast.Field) {
	for _, field := range fields {
		if hint := fault.Suggest(field.Name, []string{"type"}); hint != "" {
			n.faults.Errorf("missing-field", field.Pos, "this node has no type, but it has %q%s", field.Name, hint)
			return
		}
	}
	n.faults.Errorf("missing-field", at, `this node has no type; say what it is with type = "..."`)
}

func (n *nodeReader) notATable(field ast.Field) {
	hint := ""
	if _, ok := field.Value.Data.([]ast.Literal); ok {
		hint = "; its header takes single brackets: [nodes.NAME]"
	}
	n.faults.Errorf("wrong-type", field.Pos, "node %q must be a table, not %s%s", field.Name, tomldoc.Describe(field.Value), hint)
}
