package studio

// This file gives the nodes of a draft ids that outlast edits. The files have no room for ids,
// so each drawing of a tree is matched with the one before. A node that could be either of
// two gets a new id: an edit of it is then refused, and never reaches the wrong one.

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
)

// maxOutlines is how many states of a tree are remembered for edits that arrive late.
const maxOutlines = 32

// outline is the shape of a tree, from one revision until the next outline's.
type outline struct {
	since int64
	// top holds the root as its child.
	top *outlineNode
	// nodes has parents first.
	nodes  []*outlineNode
	byPath map[string]*outlineNode
	byID   map[string]*outlineNode
}

type outlineNode struct {
	id, path, kind, typeName, name string
	fields                         map[string]string
	// own is a hash of the node's fields, and deep one of its whole branch.
	own, deep uint64
	// displaced has the deep hash of each branch that a patch has taken out here.
	displaced []uint64
	// lists has the decorators, the services and the children.
	lists [3][]*outlineNode
}

var outlineSeed = maphash.MakeSeed()

// newOutline also returns the views, in the order of the outline's nodes.
func newOutline(root *nodeView, revision int64) (o *outline, views []*nodeView) {
	o = &outline{since: revision, top: &outlineNode{}, byPath: map[string]*outlineNode{}, byID: map[string]*outlineNode{}}
	var visit func(v *nodeView) *outlineNode
	visit = func(v *nodeView) *outlineNode {
		n := &outlineNode{path: v.Path, kind: v.Kind, typeName: v.Type, name: v.Name, fields: v.Fields}
		o.nodes, o.byPath[n.path], views = append(o.nodes, n), n, append(views, v)
		n.own = maphash.String(outlineSeed, fmt.Sprintf("%q %q %q", v.Type, v.Name, v.Fields))
		n.deep = n.own
		for _, lost := range v.Displaced {
			apart, _ := newOutline(lost.Node, revision)
			n.displaced = append(n.displaced, apart.top.deep)
		}
		for i, list := range [][]*nodeView{v.Decorators, v.Services, v.Children} {
			for _, below := range list {
				inner := visit(below)
				n.lists[i] = append(n.lists[i], inner)
				n.deep = maphash.Comparable(outlineSeed, [3]uint64{n.deep, uint64(i), inner.deep})
			}
		}
		return n
	}
	if root != nil {
		o.top.lists[listOfKind("task")] = []*outlineNode{visit(root)}
		o.top.deep = o.nodes[0].deep
	}
	return o, views
}

func listOfKind(kind string) int {
	if i := slices.Index([]string{"decorator", "service"}, kind); i >= 0 {
		return i
	}
	return 2
}

// find takes an id or a path, and may give nil.
func (o *outline) find(ref string) *outlineNode {
	if n := o.byID[ref]; n != nil {
		return n
	}
	return o.byPath[ref]
}

// savedIDs is what undo needs to give a tree its ids back.
type savedIDs struct {
	deep uint64
	ids  []string
}

func (o *outline) save() savedIDs {
	saved := savedIDs{deep: o.top.deep}
	for _, n := range o.nodes {
		saved.ids = append(saved.ids, n.id)
	}
	return saved
}

// treeChange is what is known of how a tree came to differ. It is empty for a change on disk.
type treeChange struct {
	// op is that of an edit, with the paths of its node and parent before it, and of the result.
	op, node, parent, selected string
	restored                   savedIDs
}

// nodeIDs remembers the outlines of each tree, the latest last.
type nodeIDs struct {
	// prefix tells these ids from those of an earlier run.
	prefix   string
	count    int
	outlines map[string][]*outline
}

// idMark begins each id, and no path, in which it would be escaped.
const idMark = "#"

// at returns the outline of a tree in a revision, or nil if that is forgotten.
func (ids *nodeIDs) at(tree string, revision int64) *outline {
	for _, o := range slices.Backward(ids.outlines[tree]) {
		if o.since <= revision {
			return o
		}
	}
	return nil
}

// stamp gives ids to the nodes of a drawing.
func (ids *nodeIDs) stamp(tree treeView, revision int64, change treeChange) *outline {
	now, views := newOutline(tree.Root, revision)
	past, old := ids.outlines[tree.ID], ids.at(tree.ID, revision)
	if change.restored.deep == now.top.deep && len(change.restored.ids) == len(now.nodes) {
		for i, n := range now.nodes {
			n.id = change.restored.ids[i]
		}
	} else if old != nil {
		carryIDs(old, now, change)
	}
	for i, n := range now.nodes {
		if n.id == "" {
			ids.count++
			n.id = fmt.Sprint(idMark, ids.prefix, "-", ids.count)
		}
		now.byID[n.id], views[i].ID = n, n.id
	}
	if old != nil && old.top.deep == now.top.deep && slices.EqualFunc(old.nodes, now.nodes, func(a, b *outlineNode) bool { return a.id == b.id }) {
		return old
	}
	ids.outlines[tree.ID] = append(slices.Delete(past, 0, max(len(past)+1-maxOutlines, 0)), now)
	return now
}

// matcher pairs the nodes of two outlines.
type matcher struct {
	change treeChange
	// settled has the nodes, old and new, that are paired or known to have no partner.
	settled map[*outlineNode]bool
}

func carryIDs(old, now *outline, change treeChange) {
	m := matcher{change, map[*outlineNode]bool{}}
	node, result := old.byPath[change.node], now.byPath[change.selected]
	switch change.op {
	case "delete", "cut":
		m.settleBranch(node)
	case "extract":
		m.settleBranch(node)
		m.settled[result] = true
	case "add", "paste", "duplicate", "restore":
		m.settled[result] = true
	case "move", "set", "retype":
		if node != nil && result != nil {
			m.pair(node, result)
		}
	}
	m.pair(old.top, now.top)
	// What is left may have moved to another parent.
	m.pairBy(old.nodes, now.nodes, false, func(n *outlineNode) any { return n.deep })
}

func (m matcher) settleBranch(n *outlineNode) {
	if n != nil {
		m.settled[n] = true
		for _, below := range slices.Concat(n.lists[:]...) {
			m.settleBranch(below)
		}
	}
}

func (m matcher) unsettled(nodes []*outlineNode) []*outlineNode {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *outlineNode) bool { return m.settled[n] })
}

// holdsEdit tells whether an edit took place in or below a node.
func (m matcher) holdsEdit(n *outlineNode) bool {
	return strings.HasPrefix(m.change.node+"/", n.path+"/") || strings.HasPrefix(m.change.parent+"/", n.path+"/")
}

func (m matcher) pair(old, now *outlineNode) {
	if m.settled[old] || m.settled[now] {
		return
	}
	now.id, m.settled[old], m.settled[now] = old.id, true, true
	for i := range old.lists {
		before, after := m.unsettled(old.lists[i]), m.unsettled(now.lists[i])
		// An edit below one of these has left their order alone, whatever they look like now.
		if slices.ContainsFunc(before, m.holdsEdit) {
			m.pairBy(before, after, true, func(n *outlineNode) any { return n.own })
		}
		m.pairBy(before, after, true, func(n *outlineNode) any { return n.deep })
		m.pairBy(before, after, m.change.op != "", func(n *outlineNode) any { return n.own })
		m.pairBy(before, after, m.change.op != "", func(n *outlineNode) any { return [2]string{n.typeName, n.name} })
	}
}

// pairBy pairs the nodes that are alone with their key. With inOrder it also pairs several that
// share a key, if there are as many as before.
func (m matcher) pairBy(old, now []*outlineNode, inOrder bool, key func(*outlineNode) any) {
	old = m.unsettled(old)
	before, after := map[any][]*outlineNode{}, map[any][]*outlineNode{}
	for _, n := range old {
		before[key(n)] = append(before[key(n)], n)
	}
	for _, n := range m.unsettled(now) {
		after[key(n)] = append(after[key(n)], n)
	}
	for _, n := range old {
		k := key(n)
		if group := before[k]; len(group) == len(after[k]) && (inOrder || len(group) == 1) {
			for i := range group {
				m.pair(group[i], after[k][i])
			}
		}
		delete(before, k)
	}
}
