package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/describe"
)

var backend host.Backend

// maxDepth bounds the nesting of nodes, through subtrees, that is followed.
const maxDepth = 1024

// never is the index of an event that has not happened.
const never = -1

// forest has the trees that an agent may have run.
type forest struct {
	trees map[string]*tree
	list  []*tree
}

type tree struct {
	id     string
	nodes  []*node
	byPath map[string]*node
	// outlined is false for a tree that is known only by the paths in events.
	outlined bool
	// edited tells that the library has the tree in another form than the one that ran.
	edited bool
	// runner is the task that last ran the tree as a subtree, or else one that would.
	runner *node
	// used tells that the agent has run the tree, or could reach it.
	used bool
}

// A node is what the outline says of it, and what the agent did there. Times are
// indexes of events.
type node struct {
	trace.Node
	tree        *tree
	parent      *node
	order       int
	attachments []*node
	// guessed marks a node that no outline has, so that its order is unknown.
	guessed bool

	// running counts the running tasks in the branch.
	running int
	// on tells that this task runs, this decorator observes or this service ticks.
	on bool
	// switched is when on last changed, and began when the flow last came into the branch.
	switched, began int
	// These are the latest of their kind in the branch; last is of starts, finishes and refusals.
	last, finished, aborted int
	// refused is the latest refusal of this very branch.
	refused int
}

// newForest takes each tree as it was when events[:end] had happened.
func newForest(library *host.Library, events []trace.Event, end int) *forest {
	f := &forest{trees: map[string]*tree{}}
	outlines := map[string][]trace.Node{}
	note := func(id string, nodes []trace.Node) {
		outlines[id] = nodes
		f.tree(id)
	}
	for i := range events[:end] {
		if e := &events[i]; e.Kind == trace.Outline {
			note(describe.TreeOf(e), e.Nodes)
		}
	}
	if library != nil {
		for _, t := range library.Trees() {
			if ran, traced := outlines[t.String()]; traced {
				f.tree(t.String()).edited = !slices.Equal(ran, backend.Outline(t))
			} else {
				note(t.String(), backend.Outline(t))
			}
		}
	}
	for id, nodes := range outlines {
		f.trees[id].take(nodes)
	}
	return f
}

func (f *forest) tree(id string) *tree {
	if f.trees[id] == nil {
		f.trees[id] = &tree{id: id, byPath: map[string]*node{}}
		f.list = append(f.list, f.trees[id])
	}
	return f.trees[id]
}

func (t *tree) add(o trace.Node) *node {
	n := &node{Node: o, tree: t, order: len(t.nodes), switched: never, began: never, last: never, finished: never, aborted: never, refused: never}
	t.nodes, t.byPath[o.Path] = append(t.nodes, n), n
	return n
}

// take builds the tree from an outline, and ignores a parent that would make a cycle.
func (t *tree) take(outline []trace.Node) {
	t.outlined = true
	for _, o := range outline {
		t.add(o)
	}
	for _, n := range t.nodes {
		if n.Parent < 0 || n.Parent >= len(t.nodes) || t.nodes[n.Parent].attached() {
			continue
		}
		if parent := t.nodes[n.Parent]; n.attached() {
			n.parent, parent.attachments = parent, append(parent.attachments, n)
		} else if n.Parent < n.order {
			n.parent = parent
		}
	}
}

// node finds a node, or makes it and those above it from its path.
func (t *tree) node(path, kind string) *node {
	if n := t.byPath[path]; n != nil {
		return n
	}
	cut := strings.LastIndexByte(path, '/')
	n := t.add(trace.Node{Path: path, Kind: kind, Name: path[cut+1:]})
	n.guessed = true
	if cut > 0 && strings.Count(path, "/") < maxDepth {
		n.parent = t.node(path[:cut], "composite")
		if n.attached() {
			n.parent.attachments = append(n.parent.attachments, n)
		}
	}
	return n
}

// reach marks the static subtrees below a tree as used.
func (f *forest) reach(t *tree, depth int) {
	t.used = true
	for _, n := range t.nodes {
		if sub := f.trees[n.Subtree]; n.Subtree != "" && sub != nil && !sub.used && depth < maxDepth {
			sub.runner = n
			f.reach(sub, depth+1)
		}
	}
}

func (n *node) attached() bool { return n.Kind == "decorator" || n.Kind == "service" }

func (n *node) observes(mode string) bool { return n.on && (n.Aborts == mode || n.Aborts == "both") }

// standsRefused tells whether the last event of a branch is its own refusal.
func (n *node) standsRefused() bool { return n.refused != never && n.refused == n.last }

func (n *node) label() string { return cmp.Or(n.Name, n.Type) }

func (n *node) place() *Place { return &Place{Tree: n.tree.id, Node: n.Path} }

// ancestry lists a node and the branches around it, through subtrees, outermost first.
func (n *node) ancestry() []*node {
	var ancestry []*node
	for ; n != nil && len(ancestry) < maxDepth; n = cmp.Or(n.parent, n.tree.runner) {
		ancestry = append(ancestry, n)
	}
	slices.Reverse(ancestry)
	return ancestry
}

func (n *node) holds(other *node) bool { return slices.Contains(other.ancestry(), n) }

// fork returns the branch in which the ways to two nodes part, and its child on
// each way. All are nil if the ways never meet, or one node holds the other.
func fork(a, b *node) (common, toA, toB *node) {
	x, y := a.ancestry(), b.ancestry()
	for i := range min(len(x), len(y)) {
		if x[i] != y[i] && i > 0 {
			return x[i-1], x[i], y[i]
		} else if x[i] != y[i] {
			break
		}
	}
	return nil, nil, nil
}
