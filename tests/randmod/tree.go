package randmod

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
)

var (
	tags     = []string{"red", "blue"}
	allModes = []string{"none", "self", "lower_priority", "both", "both"}
	// childModes are the abort modes that a composite allows on its children.
	childModes = map[string][]string{
		"Selector": allModes, "Sequence": {"none", "self"}, "SimpleParallel": {"none"}, backwards.Name: {"none", "self"},
		"RandomSelector": {"none", "self"}, "RandomSequence": {"none", "self"}, "UtilitySelector": {"none", "self"},
		"ResumingSequence": {"none", "self"},
	}
)

func (g *generator) treeFile(index int) string {
	g.tree, g.lenient = index, g.chance(0.25)
	depth := pick(g, 1, 2, 3)
	if index > 0 {
		depth = pick(g, 0, 1, 1, 2)
	}
	// A root's decorators answer to a parent in another tree, which may allow no mode.
	root := g.branch(depth, []string{host.AbortNone.String()}, true)
	var declarations table
	for _, k := range keys {
		declarations = declarations.with(k.name, k.declaration)
	}
	return fmt.Sprintf("strict = %t\nroot = %s\n\n[blackboard]\n%s\n",
		!g.lenient, inline(root), strings.Join(declarations.fields(), "\n"))
}

// branch draws a node with its attachments. modes are those its parent allows.
func (g *generator) branch(depth int, modes []string, isRoot bool) table {
	switch {
	case depth > 0 && (isRoot || g.chance(0.55)):
		return g.attach(g.composite(depth), modes, isRoot)
	case g.chance(0.2):
		return g.attach(g.subtree(), modes, isRoot)
	}
	return g.attach(g.task(), modes, isRoot)
}

func (g *generator) attach(node table, modes []string, isRoot bool) table {
	if g.lenient && !isRoot {
		modes = allModes
	}
	var decorators, services []any
	for range pick(g, 0, 0, 1, 1, 1, 2) {
		decorators = append(decorators, g.decorator(modes, 2))
	}
	for g.chance(g.scripted / 2) {
		services = append(services, g.service())
	}
	return node.with("decorators", decorators, "services", services)
}

func (g *generator) composite(depth int) table {
	name := pick(g, "Selector", "Selector", "Selector", "Sequence", "Sequence", "SimpleParallel", "SimpleParallel", backwards.Name)
	if g.chance(0.3) {
		name = pick(g, "RandomSelector", "RandomSequence", "UtilitySelector", "UtilitySelector", "UtilitySelector", "ResumingSequence", "ResumingSequence")
	}
	node, modes := table{"type", name}, childModes[name]
	if name == "SimpleParallel" {
		children := []any{g.attach(g.task(), modes, false), g.branch(depth-1, modes, false)}
		return node.with("finish", pick(g, "immediate", "delayed"), "children", children)
	}
	if name != backwards.Name && g.chance(0.15) {
		node = node.with("decorator_scope", true)
	}
	var children []any
	for range pick(g, 0, 1, 2, 2, 2, 2, 3, 3, 3, 4) {
		child := g.branch(depth-1, modes, false)
		if name == "UtilitySelector" && g.chance(0.8) {
			child = g.scored(child)
		}
		children = append(children, child)
	}
	if name == "UtilitySelector" && g.chance(0.8) {
		node = node.with("rescore", g.seconds(), "inertia", pick[any](g, 0, 0, 0.5, "$delay"))
	}
	if g.calm && g.chance(0.7) { // a tree that finds nothing to run searches in every frame
		children = append(children, table{"type", "Wait", "seconds", g.seconds()})
	}
	return node.with("children", children)
}

// scored gives a branch one more decorator, a score that often changes.
func (g *generator) scored(branch table) table {
	at := slices.Index(branch, any("decorators")) + 1
	branch[at] = append(branch[at].([]any), table{"type", "Score", "value", pick[any](g, 0.5, 1, "$n", "$n", "$own", "$pace")})
	return branch
}

func (g *generator) subtree() table {
	later := treeNames[g.tree+1:]
	if len(later) == 0 || g.chance(0.4) {
		node := table{"type", "RunBehaviorDynamic", "tag", pick(g, tags...)}
		if len(later) > 0 && g.chance(0.7) {
			node = node.with("tree", pick(g, later...))
		}
		return node
	}
	arguments := pick(g, table{}, table{"a", "$b"}, table{"a", "$alarm", "own", 2}, table{"n", "$own", "delay", 0.3}, table{"b", false})
	return table{"type", "RunBehavior", "tree", pick(g, later...), "with", arguments}
}
