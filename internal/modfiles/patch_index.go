package modfiles

import "github.com/btlua/btlua/internal/ast"

// nodeIndex finds a node whose label is unique without searching the tree, so that
// many edits of a large tree stay quick.
type nodeIndex struct {
	slots map[*ast.Node]slot
	// byLabel may still list nodes that are gone or renamed.
	byLabel map[string][]*ast.Node
}

// slot is the part of a node's place that other edits cannot change.
type slot struct {
	role  Role
	list  *[]*ast.Node
	above *ast.Node
}

func labelOf(def *ast.Node) string { return (&nodePlace{def: def}).label() }

func (p *nodePlace) slot() slot {
	if p.above == nil {
		return slot{}
	}
	return slot{p.role, p.list, p.above.def}
}

func newNodeIndex(root *ast.Node) *nodeIndex {
	x := &nodeIndex{map[*ast.Node]slot{}, map[string][]*ast.Node{}}
	x.add(root, slot{})
	return x
}

// add enters a node and all below it.
func (x *nodeIndex) add(def *ast.Node, at slot) {
	x.slots[def] = at
	x.addLabel(def)
	for _, inner := range []slot{{Decorator, &def.Decorators, def}, {Service, &def.Services, def}, at.below(def)} {
		for _, node := range *inner.list {
			x.add(node, inner)
		}
	}
}

// below gives the slot of the children or operands of the node in this slot.
func (s slot) below(def *ast.Node) slot {
	if s.role == Branch {
		return slot{Branch, &def.Children, def}
	}
	return slot{s.role, &def.Children, s.above}
}

func (x *nodeIndex) addLabel(def *ast.Node) {
	x.byLabel[labelOf(def)] = append(x.byLabel[labelOf(def)], def)
}

// remove forgets a node and all below it.
func (x *nodeIndex) remove(def *ast.Node) {
	delete(x.slots, def)
	for _, list := range [...][]*ast.Node{def.Decorators, def.Services, def.Children} {
		for _, inner := range list {
			x.remove(inner)
		}
	}
}

// only returns the node that has a label, or nil unless there is exactly one.
func (x *nodeIndex) only(label string) (found *ast.Node) {
	for _, def := range x.byLabel[label] {
		if _, present := x.slots[def]; present && def != found && labelOf(def) == label {
			if found != nil {
				return nil
			}
			found = def
		}
	}
	return found
}

func (x *nodeIndex) place(def *ast.Node) *nodePlace {
	at := x.slots[def]
	p := &nodePlace{def: def, role: at.role, list: at.list, repeat: 1}
	if at.above == nil {
		return p
	}
	if p.above = x.place(at.above); x.only(p.label()) == nil {
		for _, sibling := range p.above.inside() {
			if sibling.def == def {
				return sibling
			}
		}
	}
	return p
}

// match is matchNodes for the root of the indexed tree.
func (x *nodeIndex) match(root *nodePlace, name string) []*nodePlace {
	segments := parsePath(name)
	last := segments[len(segments)-1].label
	if def := x.only(last); def != nil && (name == last || x.byLabel[name] == nil) {
		return matchAmong([]*nodePlace{x.place(def)}, name)
	}
	return matchNodes(root, name)
}
