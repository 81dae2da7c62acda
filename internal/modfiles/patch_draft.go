package modfiles

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// treeDraft is a copy of a tree that is being patched.
type treeDraft struct {
	*treeBuilder
	tree   *ast.Tree
	size   int        // in nodes
	index  *nodeIndex // made for the first edit
	faults *fault.List
	// setters holds who last set each value, and replacers who brought in each
	// node that took another's place.
	setters     map[setting]author
	replacers   map[*ast.Node]author
	losses      []lostNode
	suggestions int
	extends     bool

	keyIndex  map[string]int
	patchedIn map[string]author // the keys that patches added
	included  map[*blackboardFile]bool
}

// author is a place in a mod's patch or, if own is set, in the file that is being built.
type author struct {
	mod string
	pos diag.Pos
	own bool
}

// clashesWith tells whether a later change undoes another mod's patch. The zero author is nobody.
func (a author) clashesWith(later author) bool { return a.mod != "" && !a.own && a.mod != later.mod }

// explain ends the message about a miss in one of mod's edits, which a's change has caused.
func (a author) explain(mod, change string) string {
	if a.mod == mod {
		return fmt.Sprintf("; an earlier edit %s, at %s", change, a.pos)
	}
	return fmt.Sprintf("; the mod %q %s, at %s; with optional = true this edit would be skipped", a.mod, change, a.pos)
}

func warnOfConflict(earlier, later author, change string, faults *fault.List) {
	faults.Warnf("patch-conflict", later.pos, "the mods %q (at %s) and %q both %s; %q loads later, so it wins",
		earlier.mod, earlier.pos, later.mod, change, later.mod)
}

// newDraft copies a tree, without its keys.
func (b *treeBuilder) newDraft(original *ast.Tree) *treeDraft {
	tree := *original
	tree.Keys, tree.KeyMods, tree.Root = nil, map[string]string{}, cloneNode(tree.Root)
	b.trace.noteCopy(original.Root, tree.Root)
	tree.Overridden = map[diag.Pos]bool{}
	return &treeDraft{
		treeBuilder: b, tree: &tree, size: countNodes(tree.Root),
		setters: map[setting]author{}, replacers: map[*ast.Node]author{},
		keyIndex: map[string]int{}, patchedIn: map[string]author{}, included: map[*blackboardFile]bool{},
	}
}

func (d *treeDraft) take(s step) {
	switch by := s.file.authorAt(s.pos()); {
	case s.edit == nil:
		d.include(by, s.file.blackboards)
		d.declare(by, s.file.keys)
	case d.tree.Root != nil:
		d.apply(s.file, s.edit)
	}
}

func (d *treeDraft) apply(f *Patch, e *edit) {
	at := d.traceHit(e, d.find(f.mod.Name, e))
	if at == nil {
		return
	}
	if whyNot := at.whyNot(e.action.Name); whyNot != "" {
		d.faults.Errorf("bad-structure", e.action.Pos, "%s cannot be used on %q: %s", e.action.Name, at.path(), whyNot)
		return
	}
	switch node := f.newNode(e, at.role); {
	case e.action.Name == set:
		d.set(f, at, e.action.Value.Data.([]ast.Field))
	case e.action.Name == remove:
		d.size -= countNodes(at.def)
		d.losses = append(d.losses, lostNode{at, f.authorAt(e.action.Pos), "removed it"})
		d.trace.noteLoss(e, at, nil)
		d.index.remove(at.def)
		at.splice(0, 1)
	case node != nil:
		d.add(f, e, at, node)
	}
}

// whyNot says why a verb makes no sense at a place, or is empty.
func (p *nodePlace) whyNot(verb string) string {
	switch {
	case p.list == nil && (verb == remove || verb == insertBefore || verb == insertAfter):
		return "it is the root, and a tree has exactly one; use replace or append_child"
	case p.role != Branch && (verb == addDecorator || verb == addService):
		return "only a composite or a task has decorators and services"
	case p.role != Branch && verb == appendChild && !p.isOperator():
		return "of decorators and services, only And, Or and Not hold others"
	}
	return ""
}

func (d *treeDraft) add(f *Patch, e *edit, at *nodePlace, node *ast.Node) {
	size := d.size + countNodes(node)
	if e.action.Name == replace {
		size -= countNodes(at.def)
	}
	if size > ast.MaxNodes {
		d.faults.Errorf("limit", e.action.Pos, "with this edit the tree %q has more than %d nodes, which is the limit", fullName(d.tree), ast.MaxNodes)
		return
	}
	d.size = size
	d.trace.number(node, e.id)
	into := at.slot()
	switch e.action.Name {
	case insertBefore:
		at.splice(0, 0, node)
	case insertAfter:
		at.splice(1, 0, node)
	case appendChild:
		at.def.Children, into = append(at.def.Children, node), into.below(at.def)
	case addDecorator:
		at.def.Decorators, into = append(at.def.Decorators, node), slot{Decorator, &at.def.Decorators, at.def}
	case addService:
		at.def.Services, into = append(at.def.Services, node), slot{Service, &at.def.Services, at.def}
	case replace:
		d.trace.noteLoss(e, at, node)
		d.index.remove(at.def)
		d.replace(f.authorAt(e.action.Pos), at, node)
	}
	d.index.add(node, into)
}

func (d *treeDraft) replace(by author, at *nodePlace, node *ast.Node) {
	if earlier := d.replacers[at.def]; earlier.clashesWith(by) {
		warnOfConflict(earlier, by, "replace "+quote(at.path()), d.faults)
	}
	for _, field := range at.def.Fields {
		whole, part := setting{node: at.def, field: field.Name}, setting{node: at.def, field: field.Name + "."}
		if earlier := cmp.Or(d.setters[whole], d.setters[part]); earlier.clashesWith(by) {
			warnOfConflict(earlier, by, "change "+quote(at.path()), d.faults)
		}
	}
	d.replacers[node] = by
	d.losses = append(d.losses, lostNode{at, by, "replaced it"})
	if at.list == nil {
		d.tree.Root = node
	} else {
		at.splice(0, 1, node)
	}
}

func cloneNode(def *ast.Node) *ast.Node {
	if def == nil {
		return nil
	}
	copied := *def
	copied.Fields = slices.Clone(def.Fields)
	for _, list := range []*[]*ast.Node{&copied.Decorators, &copied.Services, &copied.Children} {
		*list = slices.Clone(*list)
		for i, inner := range *list {
			(*list)[i] = cloneNode(inner)
		}
	}
	return &copied
}

func countNodes(def *ast.Node) int {
	if def == nil {
		return 0
	}
	total := 1
	for _, list := range [][]*ast.Node{def.Decorators, def.Services, def.Children} {
		for _, inner := range list {
			total += countNodes(inner)
		}
	}
	return total
}

// lostNode is a node that an edit removed, replaced or renamed. A later edit
// that misses the node is told of it, since the tree's own file still shows it.
type lostNode struct {
	was    *nodePlace
	by     author
	change string // such as "removed it"
}

// noteRenaming is for a node that had another label before an edit.
func (d *treeDraft) noteRenaming(at *nodePlace, oldLabel string, by author) {
	was := *at
	was.def = &ast.Node{Name: oldLabel} // what is below it keeps its names
	d.losses = append(d.losses, lostNode{&was, by, "renamed it " + quote(at.label())})
}

// explainLoss ends the message about a miss in one of mod's edits, or is empty if
// no earlier edit took away what was wanted.
func (d *treeDraft) explainLoss(mod string, wanted func(was *nodePlace) bool) string {
	if d.suggestions >= maxPatchHints {
		return ""
	}
	for _, l := range slices.Backward(d.losses) {
		if wanted(l.was) {
			return l.by.explain(mod, l.change)
		}
	}
	return ""
}
