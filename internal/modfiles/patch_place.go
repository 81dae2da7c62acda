package modfiles

import (
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/internal/ast"
)

// nodePlace is where a node stands in a tree.
type nodePlace struct {
	def  *ast.Node
	role Role
	// list holds the node. It is nil for the root.
	list *[]*ast.Node
	// above is the place before this one in the path, which passes over operators.
	above *nodePlace
	// repeat counts from 1 among the siblings that share a label.
	repeat int
}

// splice takes nodes out of the place's list and puts others in, offset from it.
func (p *nodePlace) splice(offset, removed int, added ...*ast.Node) {
	i := slices.Index(*p.list, p.def) + offset
	*p.list = slices.Replace(*p.list, i, i+removed, added...)
}

func (p *nodePlace) isOperator() bool {
	return p.role == Decorator && HasOperands(p.def.Type)
}

func (p *nodePlace) label() string {
	if p.def.Name != "" {
		return p.def.Name
	}
	return p.def.Type
}

var escapes = strings.NewReplacer(`\`, `\\`, "/", `\/`, "#", `\#`)

func (p *nodePlace) segment() string {
	if p.repeat > 1 {
		return escapes.Replace(p.label()) + "#" + strconv.Itoa(p.repeat)
	}
	return escapes.Replace(p.label())
}

// path is what [host.Node.Path] will give.
func (p *nodePlace) path() string {
	var segments []string
	for ; p != nil; p = p.above {
		segments = append(segments, p.segment())
	}
	slices.Reverse(segments)
	return strings.Join(segments, "/")
}

// inside lists a branch's decorators, with all their operands, then its services
// and its children.
func (p *nodePlace) inside() []*nodePlace {
	var places []*nodePlace
	var add func(list *[]*ast.Node, role Role)
	add = func(list *[]*ast.Node, role Role) {
		for _, def := range *list {
			places = append(places, &nodePlace{def: def, role: role, list: list, above: p})
			if role == Decorator {
				add(&def.Children, role)
			}
		}
	}
	add(&p.def.Decorators, Decorator)
	add(&p.def.Services, Service)
	add(&p.def.Children, Branch)

	// Operators and a root composite's decorators have no path in a compiled tree,
	// so they must not shift the numbers of those that have.
	type group struct {
		label    string
		pathless bool
	}
	seen := map[group]int{}
	for _, inner := range places {
		onRoot := inner.role == Decorator && p.above == nil && len(p.def.Children) > 0
		g := group{inner.label(), onRoot || inner.isOperator()}
		seen[g]++
		inner.repeat = seen[g]
	}
	return places
}

// search returns this place and all below it whose label is wanted. It makes no
// places in the branches that hold none, so an edit of a large tree is quick.
func (p *nodePlace) search(wanted func(label string) bool) []*nodePlace {
	leads := map[*ast.Node]bool{}
	markAncestors(p.def, wanted, leads)
	var found []*nodePlace
	var visit func(p *nodePlace)
	visit = func(p *nodePlace) {
		if wanted(p.label()) {
			found = append(found, p)
		}
		if p.role == Branch && leads[p.def] {
			for _, inner := range p.inside() {
				visit(inner)
			}
		}
	}
	visit(p)
	return found
}

// markAncestors marks the nodes that have a wanted one below them, and tells whether
// def is either.
func markAncestors(def *ast.Node, wanted func(string) bool, leads map[*ast.Node]bool) bool {
	below := false
	for _, list := range [...][]*ast.Node{def.Decorators, def.Services, def.Children} {
		for _, inner := range list {
			below = markAncestors(inner, wanted, leads) || below
		}
	}
	if below {
		leads[def] = true
	}
	return below || wanted(labelOf(def))
}
