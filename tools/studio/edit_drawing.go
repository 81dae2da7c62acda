package studio

// This file draws a draft from its text, since one with errors does not compile.
// Paths and numbers follow the compiler's rules.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/modfiles"
	"github.com/btlua/btlua/tools/internal/describe"
	"github.com/btlua/btlua/tools/internal/display"
	"github.com/btlua/btlua/tools/internal/treeedit"
)

const rootDecoratorWarning = "a decorator on the root has no effect until a RunBehavior runs this tree; put it on a branch below"

// drawing is a draft as the page sees it, with the way back to the text.
type drawing struct {
	*treeedit.Tree
	root  *nodeView
	views map[*treeedit.Node]*nodeView
	nodes map[string]*treeedit.Node // by path
	order int                       // of the next node
}

// openTree puts the open tree together from the drafts.
func (e *editing) openTree() (*treeedit.Tree, error) {
	work := treeedit.Workspace{Types: e.mods.Library().Types(), Mod: e.mod}
	files, taken := map[string][]modfiles.File{}, map[string]bool{}
	for _, file := range e.files.All() {
		files[file.Mod] = append(files[file.Mod], modfiles.File(file.File))
		taken[file.Mod+":"+strings.ToLower(file.Path)] = true
	}
	for _, mod := range e.mods.List() {
		work.Mods = append(work.Mods, modfiles.ModFiles{Name: mod.Name, Depends: mod.Depends, Files: files[mod.Name]})
		if e.files.ReadOnly(mod.Name) != nil {
			work.ReadOnly = append(work.ReadOnly, mod.Name)
		}
	}
	_, name, _ := strings.Cut(e.tree, ":")
	path := "patches/" + name + ".toml"
	for i := 2; taken[e.mod+":"+strings.ToLower(path)]; i++ {
		path = fmt.Sprintf("patches/%s_%d.toml", name, i)
	}
	work.NewPatch = modfiles.File{Path: path, Shown: btlua.Backend{}.Shown(e.mods, e.mod, path)}
	tree, err := treeedit.Open(work, e.tree)
	if err != nil {
		return nil, conflict(err)
	}
	return tree, nil
}

// drawTree draws the open tree as it would run, also while the drafts have errors. It leaves the keys to drawKeys.
func (e *editing) drawTree(faults diag.List) (treeView, error) {
	tree, err := e.openTree()
	if err != nil {
		return treeView{}, err
	}
	var compiled *host.Tree
	if !slices.ContainsFunc(faults, func(f diag.Fault) bool { return f.Severity == diag.Error }) {
		compiled, _ = e.mods.Library().Tree("", e.tree) // nil if there is none
	}
	g := draw(tree, compiled)
	for _, fault := range faults {
		for _, n := range tree.NodesAt(fault.Pos) {
			if view := g.views[n]; view != nil {
				view.Faults = append(view.Faults, viewOfFault(fault))
			}
		}
	}
	for _, n := range e.idleDecorators(tree) {
		g.views[n].Faults = append(g.views[n].Faults, faultView{string(diag.Warning), rootDecoratorWarning, n.Pos.File, n.Pos.Line})
	}
	return treeView{ID: e.tree, File: tree.File, Extends: tree.Extends, Keys: []keyDeclView{}, Root: g.root}, nil
}

// idleDecorators returns those of a root composite, unless some tree borrows them.
func (e *editing) idleDecorators(tree *treeedit.Tree) []*treeedit.Node {
	if tree.Root == nil || !tree.IsComposite(tree.Root) || e.callers() != nil {
		return nil
	}
	return tree.Root.Lists[treeedit.Decorators]
}

// draw takes the descriptions from compiled, unless that is nil.
func draw(tree *treeedit.Tree, compiled *host.Tree) *drawing {
	g := &drawing{Tree: tree, views: map[*treeedit.Node]*nodeView{}, nodes: map[string]*treeedit.Node{}}
	if root := tree.Root; root != nil {
		if !g.IsComposite(root) {
			g.order++ // for the Sequence above it
		}
		g.root = g.branch(root, pathEscapes.Replace(root.Label()), rootOf(compiled))
	}
	return g
}

var pathEscapes = strings.NewReplacer(`\`, `\\`, "/", `\/`, "#", `\#`)

func (g *drawing) kindOf(n *treeedit.Node) host.Kind {
	switch {
	case n.In == treeedit.Services:
		return host.Service
	case n.In != treeedit.Children:
		return host.Decorator
	case g.IsComposite(n):
		return host.Composite
	}
	return host.Task
}

// drawnList gives a list as it is drawn: And, Or and Not are followed by their operands.
func drawnList(n *treeedit.Node, list treeedit.List) (all []*treeedit.Node) {
	for _, member := range n.Lists[list] {
		all = append(append(all, member), drawnList(member, treeedit.Operands)...)
	}
	return all
}

// takeCompiled takes the first node that was compiled from n out of a list. It may give nil.
func takeCompiled(list *[]*host.Node, n *treeedit.Node) *host.Node {
	i := slices.IndexFunc(*list, func(c *host.Node) bool { return c.Pos == n.Pos })
	if i < 0 {
		return nil
	}
	found := (*list)[i]
	*list = slices.Concat((*list)[:i], (*list)[i+1:])
	return found
}

func (g *drawing) branch(n *treeedit.Node, path string, compiled *host.Node) *nodeView {
	view, seen := g.view(n, path, compiled), map[string]int{}
	below := func(label string) string {
		if seen[label]++; seen[label] > 1 {
			return fmt.Sprintf("%s/%s#%d", path, pathEscapes.Replace(label), seen[label])
		}
		return path + "/" + pathEscapes.Replace(label)
	}
	isComposite := g.IsComposite(n)
	isCompiled := func(decorator *treeedit.Node) bool {
		return !modfiles.HasOperands(decorator.Type) && (n.Parent != nil || !isComposite)
	}
	var left struct{ decorators, services, children []*host.Node }
	if compiled != nil {
		left.decorators, left.services, left.children = compiled.Decorators, compiled.Services, compiled.Children
	}

	view.First = g.order
	decorators := drawnList(n, treeedit.Decorators)
	for _, decorator := range decorators {
		if isCompiled(decorator) {
			g.number(g.view(decorator, below(decorator.Label()), takeCompiled(&left.decorators, decorator)))
		}
	}
	var borrowed []*nodeView // from the root of a subtree
	for _, decorator := range left.decorators {
		v := viewOfNode(decorator)
		v.Path, v.Locked = below(decorator.Label()), "It is written in "+decorator.Pos.File+"."
		borrowed = append(borrowed, g.number(v))
	}
	if isComposite {
		g.number(view)
	}
	for _, service := range n.Lists[treeedit.Services] {
		view.Services = append(view.Services, g.number(g.view(service, below(service.Label()), takeCompiled(&left.services, service))))
	}
	if !isComposite {
		g.number(view)
	}
	for i, child := range n.Lists[treeedit.Children] {
		var twin *host.Node
		if i < len(left.children) && left.children[i].Pos == child.Pos {
			twin = left.children[i]
		}
		view.Children = append(view.Children, g.branch(child, below(child.Label()), twin))
	}
	view.Past = g.order

	// What the compiler gives no path is named last, so that it takes no other's.
	next := view.First
	for _, decorator := range decorators {
		if isCompiled(decorator) {
			next++
		} else {
			g.view(decorator, below(decorator.Label()), nil).Order = next
		}
		view.Decorators = append(view.Decorators, g.views[decorator])
	}
	view.Decorators = append(view.Decorators, borrowed...)
	return view
}

func (g *drawing) number(view *nodeView) *nodeView {
	view.Order = g.order
	g.order++
	return view
}

// fieldNames follows the order of a compiled node, so that a fault does not shuffle its lines.
func (g *drawing) fieldNames(n *treeedit.Node) []string {
	var names []string
	if t := g.TypeOf(n); t != nil {
		for _, p := range slices.Concat(t.Params, backend.Settings(t.Kind)) {
			if _, given := n.Fields[p.Name]; given && !slices.Contains(names, p.Name) {
				names = append(names, p.Name)
			}
		}
	}
	unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(n.Fields)), func(name string) bool { return slices.Contains(names, name) })
	return append(names, unknown...)
}

// view describes one node, without what is below it.
func (g *drawing) view(n *treeedit.Node, path string, compiled *host.Node) *nodeView {
	view := &nodeView{
		Path: path, Kind: g.kindOf(n).String(), Type: n.Type, Name: n.Name, Note: n.Note, Mod: n.Mod,
		File: n.Pos.File, Line: n.Pos.Line, Fields: g.OwnFields(n),
		Lines: []string{}, Decorators: []*nodeView{}, Services: []*nodeView{}, Children: []*nodeView{},
	}
	if err := cmp.Or(g.Locked(n), n.Editable()); err != nil {
		view.Locked = err.Error()
	}
	for _, field := range n.Patched() {
		view.Patched = append(view.Patched, patchView{field.Name, field.Pos.File, field.Pos.Line})
	}
	if compiled != nil {
		view.Lines = append(view.Lines, describe.Arguments(compiled)...)
		if compiled.Aborts != host.AbortNone {
			view.Aborts = compiled.Aborts.String()
		}
		if compiled.Subtree != nil {
			view.Subtree = compiled.Subtree.String()
		}
	} else {
		view.Subtree = g.Subtree(n)
		for _, name := range g.fieldNames(n) {
			if name != "type" && name != "name" && name != "note" {
				view.Lines = append(view.Lines, display.Escape(name+" = "+strings.Join(strings.Fields(n.Fields[name]), " ")))
			}
		}
		if mode := strings.Trim(n.Fields["aborts"], `"'`); slices.Contains([]string{"self", "lower_priority", "both"}, mode) {
			view.Aborts = mode
		}
	}
	if n.In == treeedit.Operands {
		view.Lines = append(view.Lines, "in "+n.Parent.Type)
	}
	for i, lost := range n.Displaced {
		view.Displaced = append(view.Displaced, g.displaced(lost, fmt.Sprintf("%s/#%d", path, i+1)))
	}
	g.views[n], g.nodes[path] = view, n
	return view
}

// displaced draws a branch apart, under a path that no node can have, and locks all of it.
func (g *drawing) displaced(lost treeedit.Displaced, path string) displacedView {
	apart := &drawing{Tree: g.Tree, views: map[*treeedit.Node]*nodeView{}, nodes: map[string]*treeedit.Node{}}
	view := displacedView{By: lost.Mod, File: lost.File, How: "replaced", Node: apart.branch(lost.Node, path, nil)}
	if lost.Removed {
		view.How = "removed"
	}
	for _, below := range apart.views {
		below.Locked = fmt.Sprintf("It does not run, since %s has %s it. To edit it, start the studio without that patch.", lost.File, view.How)
	}
	return view
}

// credit tells a branch of the running tree who wrote each node, and what it has displaced.
func (g *drawing) credit(running *nodeView) {
	if view := g.views[g.nodes[running.Path]]; view != nil && view.Type == running.Type {
		running.Mod, running.Displaced = view.Mod, view.Displaced
	}
	for _, below := range slices.Concat(running.Decorators, running.Services, running.Children) {
		g.credit(below)
	}
}
