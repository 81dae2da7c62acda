package studio

// This file draws a draft from its text, since one with errors does not compile.
// Paths and numbers follow the compiler's rules.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/modfiles"
	"github.com/btlua/btlua/tools/internal/describe"
	"github.com/btlua/btlua/tools/internal/display"
	"github.com/btlua/btlua/tools/internal/treeedit"
)

// drawing is a draft as the page sees it, with the way back to the text.
type drawing struct {
	tree  treeView
	file  *treeedit.File
	views map[*treeedit.Node]*nodeView
	nodes map[string]*treeedit.Node // by path

	mod      string
	types    []*host.Type
	compiled map[diag.Pos]*host.Node // empty if the draft does not load
	order    int                     // of the next node
}

// drawTree draws the open tree, also while the drafts have errors. It leaves the keys to drawKeys.
func (e *editing) drawTree(faults diag.List) (treeView, error) {
	g, err := e.draw(faults)
	if err != nil {
		return treeView{}, err
	}
	return g.tree, nil
}

func (e *editing) draw(faults diag.List) (*drawing, error) {
	for _, file := range e.files.All() {
		if strings.HasPrefix(strings.ToLower(file.Path), "trees/") && file.Mod+":"+modfiles.File(file.File).Stem() == e.tree {
			parsed, err := treeedit.Parse(file.Shown, file.Data)
			if err != nil {
				return nil, fmt.Errorf("mend the file in a text editor first: %w", err)
			}
			loads := !slices.ContainsFunc(faults, func(f diag.Fault) bool { return f.Severity == diag.Error })
			return drawFile(parsed, e.tree, e.mods.Library(), loads, faults), nil
		}
	}
	return nil, notFound("there is no tree %.200q", e.tree)
}

func drawFile(file *treeedit.File, id string, library *host.Library, loads bool, faults diag.List) *drawing {
	mod, _, _ := strings.Cut(id, ":")
	g := &drawing{
		file: file, mod: mod, types: library.Types(),
		views: map[*treeedit.Node]*nodeView{}, nodes: map[string]*treeedit.Node{}, compiled: map[diag.Pos]*host.Node{},
	}
	if tree, err := library.Tree("", id); err == nil && loads {
		for _, n := range tree.Nodes {
			g.compiled[n.Pos] = n // a root task comes after the Sequence that has its position
		}
	}
	g.tree = treeView{ID: id, File: file.Name, Keys: []keyDeclView{}}
	if tree, err := library.Tree("", id); err == nil {
		g.tree.Keys = viewOf(tree).Keys
	}
	if root := file.Root; root != nil {
		if g.kindOf(root) == host.Task {
			g.order++ // for the Sequence above it
		}
		g.tree.Root = g.branch(root, pathEscapes.Replace(root.Label()))
	}
	for _, fault := range faults {
		for _, n := range file.NodesAt(fault.Pos) {
			if view := g.views[n]; view != nil {
				view.Faults = append(view.Faults, viewOfFault(fault))
			}
		}
	}
	return g
}

var pathEscapes = strings.NewReplacer(`\`, `\\`, "/", `\/`, "#", `\#`)

// findType looks among some kinds, and prefers the tree's own mod. It may give nil.
func (g *drawing) findType(name string, kinds ...host.Kind) (found *host.Type) {
	for _, t := range g.types {
		if slices.Contains(kinds, t.Kind) && (t.Name == name || t.Mod+":"+t.Name == name) && (found == nil || t.Mod == g.mod) {
			found = t
		}
	}
	return found
}

func (g *drawing) kindOf(n *treeedit.Node) host.Kind {
	switch n.In {
	case treeedit.Services:
		return host.Service
	case treeedit.Decorators, treeedit.Operands:
		return host.Decorator
	}
	if t := g.findType(n.Type, host.Task, host.Composite); t != nil {
		return t.Kind
	}
	if len(n.Lists[treeedit.Children]) > 0 {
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

func (g *drawing) branch(n *treeedit.Node, path string) *nodeView {
	view, seen := g.view(n, path), map[string]int{}
	below := func(label string) string {
		if seen[label]++; seen[label] > 1 {
			return fmt.Sprintf("%s/%s#%d", path, pathEscapes.Replace(label), seen[label])
		}
		return path + "/" + pathEscapes.Replace(label)
	}
	isComposite := g.kindOf(n) == host.Composite
	isCompiled := func(decorator *treeedit.Node) bool {
		return !modfiles.HasOperands(decorator.Type) && (n.Parent != nil || !isComposite)
	}

	view.First = g.order
	decorators := drawnList(n, treeedit.Decorators)
	for _, decorator := range decorators {
		if isCompiled(decorator) {
			g.number(g.view(decorator, below(decorator.Label())))
		}
	}
	var patched []*nodeView
	if compiled := g.compiled[n.Pos]; compiled != nil {
		for _, decorator := range compiled.Decorators {
			if decorator.Pos.File != g.file.Name {
				v := viewOfNode(decorator)
				v.Path, v.Locked = below(decorator.Label()), "It is written in "+decorator.Pos.File+"."
				patched = append(patched, g.number(v))
			}
		}
	}
	if isComposite {
		g.number(view)
	}
	for _, service := range n.Lists[treeedit.Services] {
		view.Services = append(view.Services, g.number(g.view(service, below(service.Label()))))
	}
	if !isComposite {
		g.number(view)
	}
	for _, child := range n.Lists[treeedit.Children] {
		view.Children = append(view.Children, g.branch(child, below(child.Label())))
	}
	view.Past = g.order

	// What the compiler gives no path is named last, so that it takes no other's.
	next := view.First
	for _, decorator := range decorators {
		if isCompiled(decorator) {
			next++
		} else {
			g.view(decorator, below(decorator.Label())).Order = next
		}
		view.Decorators = append(view.Decorators, g.views[decorator])
	}
	view.Decorators = append(view.Decorators, patched...)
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
	if t := g.findType(n.Type, g.kindOf(n)); t != nil {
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
func (g *drawing) view(n *treeedit.Node, path string) *nodeView {
	view := &nodeView{
		Path: path, Kind: g.kindOf(n).String(), Type: n.Type, Name: n.Name, Note: n.Note, Mod: g.mod,
		File: n.Pos.File, Line: n.Pos.Line, Fields: n.Fields,
		Lines: []string{}, Decorators: []*nodeView{}, Services: []*nodeView{}, Children: []*nodeView{},
	}
	if err := n.Editable(); err != nil {
		view.Locked = err.Error()
	}
	if compiled := g.compiled[n.Pos]; compiled != nil {
		view.Lines = append(view.Lines, describe.Arguments(compiled)...)
		view.Patched = patchesOf(compiled)
		if compiled.Aborts != host.AbortNone {
			view.Aborts = compiled.Aborts.String()
		}
		if compiled.Subtree != nil {
			view.Subtree = compiled.Subtree.String()
		}
	} else {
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
	g.views[n], g.nodes[path] = view, n
	return view
}
