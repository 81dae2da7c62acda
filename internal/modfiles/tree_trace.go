package modfiles

// This file tells an editor how a tree comes to be, from its file, its parents and their patches.

import (
	"slices"
	"strconv"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// ModFiles is a mod whose manifest has been read.
type ModFiles struct {
	Name    string
	Depends []string
	Files   []File
}

// EditID is the place of an edit among those that [ParseEdits] gives for a file.
// The index -1 stands for the file's root.
type EditID struct {
	File  string
	Index int
}

// Origin tells where a node is written. Node counts through what the edit adds: each
// node comes before its decorators, its services and its children.
type Origin struct {
	EditID
	Node int
}

// Target is how an edit names a node.
type Target struct{ Node, Decorator, Service string }

// Hit is an edit that found its node.
type Hit struct {
	// Within has the node's origin, and then those of the branches around it.
	Within []Origin
	// Targets are the ways to name the node, the best first, if the edit was aimed.
	// Holds tells that what the edit says is a way too.
	Targets []Target
	Holds   bool
}

// Displaced is a node that an edit has replaced or removed.
type Displaced struct {
	By      EditID
	Removed bool
	Node    *ast.Node
	Role    Role
}

// Trace is a patched tree with its history. Faults do not keep it from having a root.
type Trace struct {
	Tree *ast.Tree
	// Extends is the full name of the tree's parent, if it has one.
	Extends string
	// Files has the tree's own file, and then its patches in their order.
	Files   []string
	Origins map[*ast.Node]Origin
	Hits    map[EditID]Hit
	// Displaced is by the node that took the other's place, or that held it.
	Displaced map[Origin][]Displaced

	aims   map[EditID]Origin
	copies map[Origin]*ast.Node // the latest of each
}

// TraceTree builds the tree "mod:name", or returns nil if there is none. mods are in the
// order of loading. An edit in aims is applied to the given node, whichever it names.
func TraceTree(mods []ModFiles, name string, scripted func(typeName string) bool, aims map[EditID]Origin) *Trace {
	var defs Definitions
	var faults fault.List
	depends := map[string][]string{}
	for _, mod := range mods {
		depends[mod.Name] = mod.Depends
		files := slices.DeleteFunc(slices.Clone(mod.Files), func(f File) bool {
			return !slices.Contains([]string{"trees", "patches", Blackboards}, topFolder(f.Path))
		})
		defs.Read(&Mod{Files: files}, &Manifest{Name: mod.Name, Depends: mod.Depends}, &faults)
	}
	i := slices.IndexFunc(defs.trees, func(t *treeFile) bool { return fullName(t.Tree) == name })
	if i < 0 {
		return nil
	}
	plan := NewPatchPlan(&defs, depends, &faults)
	t := &Trace{
		Files: []string{defs.trees[i].Pos.File}, Origins: map[*ast.Node]Origin{}, Hits: map[EditID]Hit{},
		Displaced: map[Origin][]Displaced{}, aims: aims, copies: map[Origin]*ast.Node{},
	}
	for _, f := range plan.files {
		if plan.targetOf[f] == t.Files[0] && !f.own {
			t.Files = append(t.Files, f.target.pos.File)
		}
	}
	if parent := plan.links[i].parent; parent != noParent {
		t.Extends = plan.links[parent].name
	}
	lineage := map[int]bool{}
	for at := i; at != noParent && !lineage[at]; at = plan.links[at].parent {
		lineage[at] = true
		t.number(defs.trees[at].Root, EditID{defs.trees[at].Pos.File, -1})
	}
	plan.treeOrder = slices.DeleteFunc(plan.treeOrder, func(at int) bool { return !lineage[at] })
	t.Tree = plan.Apply(&faults).build(&treeBuilder{scripted: scripted, trace: t}).All[i]
	return t
}

// ParseEdits reads the sound edits of a patch, or of a tree that extends.
func ParseEdits(file string, data []byte) (edits []ParsedEdit) {
	var faults fault.List
	f := parseTreeFile(new(Manifest), "", file, data, &faults).extension
	if f == nil {
		f = parsePatch(new(Manifest), file, data, &faults)
	}
	if f == nil || f.ofDocument {
		return nil
	}
	for _, e := range f.edits {
		// Only the match tells the role for certain, but it matters only to And, Or and Not.
		parsed := ParsedEdit{Verb: e.action.Name, Pos: e.action.Pos, Adds: f.newNode(e, e.role)}
		if parsed.Adds != nil && HasOperands(parsed.Adds.Type) {
			parsed.Adds = f.nodes.Expand(e.action.Value, Decorator)
		}
		edits = append(edits, parsed)
	}
	return edits
}

// ParsedEdit is one [[edit]] table. Pos is where its verb stands.
type ParsedEdit struct {
	Verb string
	Pos  diag.Pos
	Adds *ast.Node
}

func walkNodes(def *ast.Node, visit func(*ast.Node)) {
	if def == nil {
		return
	}
	visit(def)
	for _, inner := range slices.Concat(def.Decorators, def.Services, def.Children) {
		walkNodes(inner, visit)
	}
}

// number notes the origins of a branch. Like the other notes, it is skipped without a trace.
func (t *Trace) number(top *ast.Node, by EditID) {
	if t == nil {
		return
	}
	next := Origin{EditID: by}
	walkNodes(top, func(def *ast.Node) {
		t.Origins[def], t.copies[next] = next, def
		next.Node++
	})
}

func (t *Trace) noteCopy(original, copied *ast.Node) {
	if t == nil {
		return
	}
	var origins []Origin
	walkNodes(original, func(def *ast.Node) { origins = append(origins, t.Origins[def]) })
	walkNodes(copied, func(def *ast.Node) {
		t.Origins[def], t.copies[origins[0]], origins = origins[0], def, origins[1:]
	})
}

// noteLoss is for the node at a place, which heir replaces unless it is nil.
func (t *Trace) noteLoss(e *edit, at *nodePlace, heir *ast.Node) {
	if t != nil {
		holder := heir
		if heir == nil {
			holder = at.above.def
		}
		t.Displaced[t.Origins[holder]] = append(t.Displaced[t.Origins[holder]], Displaced{e.id, heir == nil, at.def, at.role})
	}
}

// traceHit takes what an edit has found, if anything, and returns what it is to change.
func (d *treeDraft) traceHit(e *edit, at *nodePlace) *nodePlace {
	t := d.trace
	if t == nil {
		return at
	}
	var hit Hit
	if origin, aimed := t.aims[e.id]; aimed {
		def := t.copies[origin]
		if _, present := d.index.slots[def]; !present {
			return nil
		}
		hit.Holds = at != nil && at.def == def
		at = d.index.place(def)
		hit.Targets = d.targetsOf(at)
	}
	for p := at; p != nil; p = p.above {
		hit.Within = append(hit.Within, t.Origins[p.def])
	}
	if at != nil {
		t.Hits[e.id] = hit
	}
	return at
}

// targetsOf begins each path at a node with a name, or at the root, since a type alone
// would become ambiguous as soon as the tree had another node of it.
func (d *treeDraft) targetsOf(at *nodePlace) (targets []Target) {
	branch, attachments := at, []string{""}
	if at.role != Branch {
		branch, attachments = at.above, []string{escapes.Replace(at.label()), escapes.Replace(at.label()) + "#" + strconv.Itoa(at.repeat)}
	}
	path := ""
	for p := branch; p != nil; p = p.above {
		if path = p.segment() + path; p.def.Name != "" || p.above == nil {
			for _, attachment := range attachments {
				target := map[Role]Target{Branch: {Node: path}, Decorator: {Node: path, Decorator: attachment}, Service: {Node: path, Service: attachment}}[at.role]
				trial := edit{target: placedText{value: path}, attachment: placedText{value: attachment}, role: at.role, optional: true}
				if found := d.find("", &trial); found != nil && found.def == at.def {
					targets = append(targets, target)
				}
			}
		}
		path = "/" + path
	}
	return targets
}
