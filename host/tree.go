package host

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/ast"
)

// Tree is a compiled tree. It never changes, and all agents and hosts share it.
type Tree struct {
	Mod  string
	Name string
	Pos  diag.Pos
	// Keys are those that the tree itself declares.
	Keys []*blackboard.Key
	// Nodes are in execution order, so the root is first and a branch is a range.
	Nodes []*Node

	def      *ast.Tree
	state    compileState
	keyIndex map[string]int
	keyNames []string
	keyPos   []diag.Pos
	// inherited holds the keys that the tree's subtrees add to an agent.
	inherited []declared
	size      int // nodes, with those of static subtrees
	levels    int // 1, plus the nesting of static subtrees
}

// String gives the tree's full name, "mod:name".
func (t *Tree) String() string {
	if t.Mod == "" {
		return t.Name
	}
	return t.Mod + ":" + t.Name
}

// Key returns a key that an agent on this tree has from the start, or nil.
func (t *Tree) Key(name string) *blackboard.Key {
	if i, declared := t.keyIndex[name]; declared {
		return t.Keys[i]
	}
	for _, d := range t.inherited {
		if d.key.Name == name {
			return d.key
		}
	}
	return nil
}

// FirstValue checks a value for one of those keys, and converts it. A string for
// an actor key is the actor's name, if the world is a world.Directory.
func (Backend) FirstValue(t *Tree, first KeyValue, in any) (blackboard.Value, error) {
	key, v := t.Key(first.Key), first.Value
	if key == nil {
		known := slices.Clone(t.keyNames)
		for _, d := range t.inherited {
			known = append(known, d.key.Name)
		}
		return v, undeclaredKey(first.Key, known, t)
	}
	if directory, ok := in.(world.Directory); ok && key.Type == blackboard.Actor && v.Type() == blackboard.String {
		id := directory.Find(v.Text())
		if id == 0 {
			return v, fmt.Errorf("the key %q is given the unknown actor %.80q", key.Name, v.Text())
		}
		v = blackboard.ActorValue(id)
	}
	return convert(key, v)
}

// Node is a node of a compiled tree. It never changes.
type Node struct {
	Tree *Tree
	Type *Type
	// TypeName is the type as the tree spells it.
	TypeName string
	// Mod is the mod whose file the node stands in.
	Mod  string
	Name string
	Note string
	Pos  diag.Pos
	// Args has an entry for each of the type's Params, then for each of the
	// kind's Settings.
	Args []*Arg

	// order is the node's index in Tree.Nodes; earlier means higher priority.
	// The branch of a composite or a task spans Nodes[first:past].
	order, first, past int
	// Parent is the composite above a branch, or the node that a decorator or a
	// service is attached to.
	Parent   *Node
	Children []*Node
	// Decorators lists the leaves of And, Or and Not in place of the operators.
	Decorators []*Node
	Services   []*Node
	// gate has the decorators as they were written, if there is an operator
	// among them.
	gate *Gate
	// Subtree is the tree that RunBehavior runs, or RunBehaviorDynamic's default.
	Subtree *Tree

	Aborts AbortMode
	Invert bool

	hooks    Hooks
	segment  string // of the path
	implicit bool   // the Sequence above a task that was given as the root
	negated  bool   // under an odd number of negations
	lent     bool   // a decorator of its subtree's root, which sees that tree's keys
}

// Arg returns the argument for a parameter or setting, or nil.
func (n *Node) Arg(name string) *Arg {
	for _, arg := range n.Args {
		if arg.Name == name {
			return arg
		}
	}
	return nil
}

// Label gives the node's name or, lacking one, its type.
func (n *Node) Label() string {
	if n.Name != "" {
		return n.Name
	}
	return n.TypeName
}

// Path joins the labels from the root down with "/". It is unique in the tree:
// a repeat among siblings is numbered "#2", "#3" and so on.
func (n *Node) Path() string {
	segments := []string{n.segment}
	for up := n.Parent; up != nil && !up.implicit; up = up.Parent {
		segments = append(segments, up.segment)
	}
	slices.Reverse(segments)
	return strings.Join(segments, "/")
}
