package modfiles

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/tomldoc"
)

// What an edit can do.
const (
	set          = "set"
	insertBefore = "insert_before"
	insertAfter  = "insert_after"
	appendChild  = "append_child"
	replace      = "replace"
	addDecorator = "add_decorator"
	addService   = "add_service"
	remove       = "remove"
	appendItem   = "append"
)

// The verbs for a tree and for a document, and what people write in their place.
var (
	treeVerbs     = []string{set, insertBefore, insertAfter, appendChild, replace, addDecorator, addService, remove}
	documentVerbs = []string{set, appendItem, insertBefore, insertAfter, replace, remove}

	verbsByOtherNames = map[string][]string{
		"delete": {remove}, "before": {insertBefore}, "after": {insertAfter}, "insert": {insertAfter},
		appendItem: {appendChild}, appendChild: {appendItem}, "add_child": {appendChild, appendItem}, "add": {appendItem},
	}
)

// Patch is one patch file, or the edits of a tree that extends another.
type Patch struct {
	mod *Manifest
	// target names a tree, or a document if ofDocument is set.
	target     placedText
	ofDocument bool
	// own is set for the edits of a tree that extends. They are part of that tree, so
	// they clash with no patch.
	own         bool
	blackboards []placedText
	keys        []ast.Field
	edits       []*edit
	nodes       *nodeReader // nil for a document
	// faulty is set if an edit was dropped, which may have been a node's only user.
	faulty  bool
	checked bool
}

func (f *Patch) authorAt(at diag.Pos) author { return author{f.mod.Name, at, f.own} }

// placedText is a string and where it was written.
type placedText struct {
	value string
	pos   diag.Pos
}

// edit is one [[edit]] table.
type edit struct {
	id EditID
	// target is the node, or in a document the path, whose parts are in path.
	target placedText
	path   []string
	// attachment picks a decorator or a service of the node, unless role is Branch.
	attachment placedText
	role       Role
	optional   bool
	// action is the field whose name is one of the verbs.
	action ast.Field

	// added is the node that the action gives. It is read on first use, since only
	// the match tells whether it is a branch, a decorator or a service.
	added    *ast.Node
	expanded bool
}

// parsePatch reads a patch of a mod. It returns nil if the file names no target, and
// leaves out the edits that are faulty.
func parsePatch(mod *Manifest, file string, data []byte, faults *fault.List) *Patch {
	doc, ok := tomldoc.Parse(file, data, faults)
	if !ok {
		return nil
	}
	top := tomldoc.NewTable("a patch", diag.Pos{File: file, Line: 1, Column: 1}, doc, faults)
	if tomldoc.Has(doc, "root") && !tomldoc.Has(doc, "tree") && !tomldoc.Has(doc, "edit") {
		faults.Errorf("misplaced-file", top.Pos("root"), "this file has a root, so it is a tree and not a patch; "+
			`move it into trees/, or to change another mod's tree write tree = "NAME" and [[edit]] tables`)
		return nil
	}
	f := &Patch{mod: mod, ofDocument: tomldoc.Has(doc, "file")}
	hasTree := tomldoc.Has(doc, "tree")
	switch {
	case hasTree && f.ofDocument:
		faults.Errorf("bad-structure", top.Pos("file"), `a patch has either "tree" or "file", not both; write a patch for each`)
		return nil
	case f.ofDocument:
		f.target = readName(top, "file", faults)
	case hasTree:
		f.target, f.keys, f.blackboards = readName(top, "tree", faults), top.Fields("blackboard"), readNames(top, "blackboards")
		f.nodes = newNodeReader(mod.Name, top.Fields("nodes"), faults)
	default:
		explainNoTarget(doc, top.Pos("tree"), faults)
		return nil
	}
	f.readEdits(top, faults)
	top.String("note", "")
	top.RejectUnknown()
	if f.target.value == "" {
		return nil
	}
	return f
}

func explainNoTarget(doc []ast.Field, at diag.Pos, faults *fault.List) {
	targets := []string{"tree", "file"}
	for _, name := range targets {
		if stray, found := tomldoc.BelowHeader(withoutNodes(doc), name); found {
			faults.Errorf("missing-field", stray.Pos, `a patch needs %q, and this one belongs to the table above it; move it to the top of the file`, name)
			return
		}
	}
	for _, field := range doc {
		if hint := fault.Suggest(field.Name, targets); hint != "" {
			faults.Errorf("unknown-field", field.Pos, "a patch has no setting %q%s", field.Name, hint)
			return
		}
	}
	if tomldoc.Has(doc, "extends") {
		faults.Errorf("misplaced-file", at, "this file extends a tree, so it is a tree and not a patch; move it into trees/")
		return
	}
	faults.Errorf("missing-field", at, `a patch needs "tree" or "file"`)
}

func (f *Patch) readEdits(top *tomldoc.Table, faults *fault.List) {
	before := len(*faults)
	if field, _ := top.Field("edit"); field.Value.IsTable() {
		faults.Errorf("wrong-type", field.Pos, "the header of an edit takes double brackets: [[edit]]")
	} else {
		for _, table := range top.Tables("edit", "an edit") {
			if e := f.readEdit(table, faults); e != nil {
				e.id = EditID{e.action.Pos.File, len(f.edits)}
				f.edits = append(f.edits, e)
			}
		}
	}
	f.faulty = len(*faults) > before
}

// withoutNodes leaves out the tables in which "tree" is a parameter.
func withoutNodes(doc []ast.Field) []ast.Field {
	return slices.DeleteFunc(slices.Clone(doc), hasName("nodes"))
}

func readName(table *tomldoc.Table, name string, faults *fault.List) placedText {
	if field, given := table.Field(name); given && field.Value.Data == "" {
		faults.Errorf("bad-name", field.Value.Pos, "%q cannot be empty", name)
	}
	return placedText{table.String(name, ""), table.Pos(name)}
}

// readNode reads which node of a tree an edit is about.
func (e *edit) readNode(table *tomldoc.Table, faults *fault.List) {
	table.Require("node")
	e.target = readName(table, "node", faults)
	switch decorator, service := readName(table, "decorator", faults), readName(table, "service", faults); {
	case decorator.value != "" && service.value != "":
		faults.Errorf("bad-structure", service.pos, `an edit has either "decorator" or "service", not both`)
	case decorator.value != "":
		e.attachment, e.role = decorator, Decorator
	case service.value != "":
		e.attachment, e.role = service, Service
	}
}

func (f *Patch) readEdit(table *tomldoc.Table, faults *fault.List) *edit {
	before := len(*faults)
	e, verbs, what := new(edit), treeVerbs, "a parameter"
	if f.ofDocument {
		verbs, what = documentVerbs, "a value"
		e.readPath(table, faults)
	} else {
		e.readNode(table, faults)
	}
	e.optional = table.Bool("optional", false)
	for _, verb := range verbs {
		if field, given := table.Field(verb); given && e.action.Name != "" {
			faults.Errorf("bad-structure", field.Pos, "an edit does one thing, and this has both %q and %q; write an [[edit]] for each", e.action.Name, verb)
		} else if given {
			e.action = field
		}
	}
	table.String("note", "")
	table.RejectUnknownWith(func(field ast.Field) string {
		for _, verb := range verbsByOtherNames[field.Name] {
			if slices.Contains(verbs, verb) {
				return fmt.Sprintf("; did you mean %q?", verb)
			}
		}
		if e.action.Name == "" && !field.Value.IsTable() {
			return fmt.Sprintf("; to change %s, write set = { %.40s = ... }", what, field.Name)
		}
		return ""
	})
	switch verb := e.action.Name; {
	case verb == set && f.ofDocument:
		if !e.action.Value.IsTable() {
			faults.Errorf("wrong-type", e.action.Value.Pos, `"set" must be a table, not %s; to change the value at the path itself, use replace`,
				tomldoc.Describe(e.action.Value))
		}
	case verb == set:
		checkSettings(table.Fields(set), faults)
	case verb == remove && e.action.Value.Data != true:
		faults.Errorf("wrong-type", e.action.Value.Pos, `"remove" can only be true, not %s`, tomldoc.Describe(e.action.Value))
	case verb == "" && len(*faults) == before:
		faults.Errorf("missing-field", e.target.pos, "this edit does nothing; give it one of %s", strings.Join(verbs, ", "))
	}
	if len(*faults) > before {
		return nil
	}
	return e
}

// listVerbs gives the way to add to each of a node's lists.
var listVerbs = map[string]string{"children": appendChild, "decorators": addDecorator, "services": addService}

func checkSettings(fields []ast.Field, faults *fault.List) {
	own := tomldoc.NewTable("set", diag.Pos{}, fields, faults)
	readName(own, "type", faults)
	own.String("note", "")
	if name := own.String("name", ""); len(name) > maxNodeNameLength {
		faults.Errorf("bad-name", own.Pos("name"), "this name is %d bytes long; the limit is %d", len(name), maxNodeNameLength)
	}
	for _, field := range fields {
		if verb := listVerbs[field.Name]; verb != "" {
			faults.Errorf("bad-structure", field.Pos, "%q cannot be set, as that would undo other mods' patches; use %s, remove or replace", field.Name, verb)
		}
	}
}

// newNode returns a copy of the node that an edit adds, or nil if it has none.
// target is the role of what the edit matched.
func (f *Patch) newNode(e *edit, target Role) *ast.Node {
	switch e.action.Name {
	case set, remove:
		return nil
	case addDecorator:
		target = Decorator
	case addService:
		target = Service
	}
	if !e.expanded {
		e.added, e.expanded = f.nodes.Expand(e.action.Value, target), true
	}
	return cloneNode(e.added)
}

// checkNodes finds the faults in nodes that no edit has come to use.
func (f *Patch) checkNodes() {
	if f.ofDocument || f.checked {
		return
	}
	f.checked = true
	for _, e := range f.edits {
		if !e.expanded {
			f.newNode(e, e.role)
		}
	}
	if !f.faulty {
		f.nodes.warnUnused(`; a patch's own node takes effect only through an [[edit]], as in replace = "NAME"`)
	}
}
