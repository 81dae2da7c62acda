package host

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/internal/ast"
)

// gateScope is what a decorator inherits from the operators around it.
type gateScope struct {
	keys       *Tree
	unnumbered bool // only to be checked
	depth      int
	negated    bool
	hasMode    bool
	mode       AbortMode
	checkEvery *Arg
}

// gate adds decorators to a branch.
func (c *treeCompiler) gate(branch *Node, defs []*ast.Node, scope gateScope) {
	for _, def := range defs {
		earlier := branch.Decorators
		g := c.decorator(branch, def, scope)
		if branch.gate == nil && g.Leaf == nil {
			branch.gate = &Gate{Operator: "And"}
			for _, d := range earlier {
				branch.gate.Operands = append(branch.gate.Operands, &Gate{Leaf: d})
			}
		}
		if branch.gate != nil {
			branch.gate.Operands = append(branch.gate.Operands, g)
		}
	}
}

func (c *treeCompiler) decorator(branch *Node, def *ast.Node, scope gateScope) *Gate {
	n, args, sound := c.newNode(def, c.findType(Decorator, def), branch, scope.keys)
	aborts := n.Arg("aborts")
	if backend.IsOperator(n.Type) {
		if aborts.Given {
			scope.hasMode, scope.mode = true, AbortMode(aborts.number)
		}
		return c.operator(n, def, scope)
	}
	n.negated = scope.negated
	if !scope.unnumbered {
		c.number(n)
	}
	branch.Decorators = append(branch.Decorators, n)
	if aborts != nil {
		c.chooseMode(n, aborts, scope)
		c.settleCheckEvery(n, scope)
	}
	if sound && n.Invert && n.hooks.Condition == nil && !args.takesInvert {
		c.faults.Errorf("bad-parameter", n.Arg("invert").Pos, "%s has no condition, so there is nothing to invert", n.TypeName)
	}
	return &Gate{Leaf: n}
}

func (c *treeCompiler) operator(n *Node, def *ast.Node, scope gateScope) *Gate {
	g := &Gate{Operator: n.Type.Name, Invert: n.Invert}
	isNot := n.Type.form == formNot
	switch {
	case scope.depth >= ast.MaxDepth:
		c.faults.Errorf("limit", def.Pos, "And, Or and Not are nested more than %d deep, which is the limit", ast.MaxDepth)
		return g
	case isNot && len(def.Children) != 1:
		c.faults.Errorf("bad-structure", def.Pos, "Not needs exactly one decorator in \"of\", but this one has %d", len(def.Children))
	case len(def.Children) == 0:
		c.faults.Errorf("bad-structure", def.Pos, "%s needs at least one decorator in \"of\"", n.TypeName)
	}
	scope.depth++
	scope.negated = scope.negated != n.Invert != isNot
	scope.checkEvery = cmp.Or(n.checkEvery, scope.checkEvery)
	earlier := len(n.Parent.Decorators)
	for _, operand := range def.Children {
		g.Operands = append(g.Operands, c.decorator(n.Parent, operand, scope))
	}
	if n.checkEvery != nil {
		c.warnUnlessObserving(n, n.Parent.Decorators[earlier:]...)
	}
	return g
}

func (c *treeCompiler) chooseMode(n *Node, aborts *Arg, scope gateScope) {
	own := backend.AbortModes(n.Type)
	switch {
	case aborts.Given && aborts.value.Type() == 0: // not a mode, which has been said
		return
	case aborts.Given:
		n.Aborts = AbortMode(aborts.number)
	case scope.hasMode && slices.Contains(own, scope.mode):
		n.Aborts = scope.mode
	default:
		n.Aborts = own[0]
	}
	if !slices.Contains(own, n.Aborts) {
		c.faults.Errorf("bad-abort-mode", aborts.Pos, "%s cannot have aborts = %q; it takes %s", n.TypeName, n.Aborts, listModes(own))
		return
	}
	parent := n.Parent.Parent
	if parent == nil || slices.Contains(backend.AbortModes(parent.Type), n.Aborts) {
		return
	}
	why, hint := whyForbidden(parent)
	if n.lent {
		why += fmt.Sprintf(" (it acts on the RunBehavior at %s)", n.Parent.Pos)
	}
	report := c.faults.Errorf
	if c.tree.def.Lenient {
		report = c.faults.Warnf
	}
	report("bad-abort-mode", aborts.Pos, "%s has aborts = %q, but a %s allows its children only %s: %s%s",
		n.TypeName, n.Aborts, parent.TypeName, listModes(backend.AbortModes(parent.Type)), why, hint)
}

func whyForbidden(parent *Node) (why, hint string) {
	switch parent.Type.form {
	case formSequence:
		return "its later children are next steps, not lower priorities", "; put the branch under a Selector"
	case formParallel:
		return "they run together, so neither can be aborted alone", "; put the decorator on the parallel, or deeper in the background"
	}
	return "they have no fixed order of priority", ""
}

func listModes(modes []AbortMode) string {
	names := make([]string, len(modes))
	for i, mode := range modes {
		names[i] = fmt.Sprintf("%q", mode)
	}
	return strings.Join(names, " or ")
}
