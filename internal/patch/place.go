package patch

import (
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/treefile"
)

// place is where a node stands in a tree.
type place struct {
	def  *ast.Node
	role treefile.Role
	// list holds the node. It is nil for the root.
	list *[]*ast.Node
	// above is the place before this one in the path, which passes over operators.
	above *place
	// repeat counts from 1 among the siblings that share a label.
	repeat int
}

// splice takes nodes out of the place's list and puts others in, offset from it.
func (p *place) splice(offset, removed int, added ...*ast.Node) {
	i := slices.Index(*p.list, p.def) + offset
	*p.list = slices.Replace(*p.list, i, i+removed, added...)
}

func (p *place) isOperator() bool {
	return p.role == treefile.Decorator && treefile.HasOperands(p.def.Type)
}

func (p *place) label() string {
	if p.def.Name != "" {
		return p.def.Name
	}
	return p.def.Type
}

var escapes = strings.NewReplacer(`\`, `\\`, "/", `\/`, "#", `\#`)

func (p *place) segment() string {
	if p.repeat > 1 {
		return escapes.Replace(p.label()) + "#" + strconv.Itoa(p.repeat)
	}
	return escapes.Replace(p.label())
}

// path is what [host.Node.Path] will give.
func (p *place) path() string {
	var segments []string
	for ; p != nil; p = p.above {
		segments = append(segments, p.segment())
	}
	slices.Reverse(segments)
	return strings.Join(segments, "/")
}

// inside lists a branch's decorators, with all their operands, then its services
// and its children.
func (p *place) inside() []*place {
	var places []*place
	var add func(list *[]*ast.Node, role treefile.Role)
	add = func(list *[]*ast.Node, role treefile.Role) {
		for _, def := range *list {
			places = append(places, &place{def: def, role: role, list: list, above: p})
			if role == treefile.Decorator {
				add(&def.Children, role)
			}
		}
	}
	add(&p.def.Decorators, treefile.Decorator)
	add(&p.def.Services, treefile.Service)
	add(&p.def.Children, treefile.Branch)

	// Operators and a root composite's decorators have no path in a compiled tree,
	// so they must not shift the numbers of those that have.
	type group struct {
		label    string
		pathless bool
	}
	seen := map[group]int{}
	for _, inner := range places {
		onRoot := inner.role == treefile.Decorator && p.above == nil && len(p.def.Children) > 0
		g := group{inner.label(), onRoot || inner.isOperator()}
		seen[g]++
		inner.repeat = seen[g]
	}
	return places
}

// search returns this place and all below it whose label is wanted. It makes no
// places in the branches that hold none, so an edit of a large tree is quick.
func (p *place) search(wanted func(label string) bool) []*place {
	leads := map[*ast.Node]bool{}
	markLeads(p.def, wanted, leads)
	var found []*place
	var visit func(p *place)
	visit = func(p *place) {
		if wanted(p.label()) {
			found = append(found, p)
		}
		if p.role == treefile.Branch && leads[p.def] {
			for _, inner := range p.inside() {
				visit(inner)
			}
		}
	}
	visit(p)
	return found
}

// markLeads marks the nodes that have a wanted one below them, and tells whether
// def is either.
func markLeads(def *ast.Node, wanted func(string) bool, leads map[*ast.Node]bool) bool {
	below := false
	for _, list := range [...][]*ast.Node{def.Decorators, def.Services, def.Children} {
		for _, inner := range list {
			below = markLeads(inner, wanted, leads) || below
		}
	}
	if below {
		leads[def] = true
	}
	return below || wanted((&place{def: def}).label())
}
