package host

import (
	"cmp"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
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
	declared []*declared // indexed like Keys
	// inherited holds the keys that the tree's subtrees add to an agent.
	inherited []*declared
	renames   bool // some node has renamed_from
	size      int  // nodes, with those of static subtrees
	levels    int  // 1, plus the nesting of static subtrees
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
	if mod, bare, ok := strings.Cut(name, ":"); ok {
		return t.sharedKey(mod, bare, map[*Tree]bool{})
	}
	return nil
}

// sharedKey finds a mod's shared key in the tree or its static subtrees.
func (t *Tree) sharedKey(mod, name string, seen map[*Tree]bool) *blackboard.Key {
	if i, declared := t.keyIndex[name]; declared && t.declared[i].sharedBy(mod) {
		return t.Keys[i]
	}
	seen[t] = true
	for _, n := range t.Nodes {
		if n.Type.form == formSubtree && n.Subtree != nil && !seen[n.Subtree] {
			if key := n.Subtree.sharedKey(mod, name, seen); key != nil {
				return key
			}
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
			return v, fault.New("unknown-name", "the key %q is given the unknown actor %.80q", key.Name, v.Text())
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
	// kind's Settings, of which check_every is there only if it was given.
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

	hooks      Hooks
	claim      *claimArgs // of a Claim
	segment    string     // of the path
	former     []string   // from renamed_from
	implicit   bool       // the Sequence above a task that was given as the root
	negated    bool       // under an odd number of negations
	lent       bool       // a decorator of its subtree's root, which sees that tree's keys
	checkEvery *Arg       // its own or an operator's, if it observes and may be polled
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

// Library is a set of compiled trees and their node types. It never changes, so
// hosts on many goroutines can share it.
type Library struct {
	game      Game
	types     []*Type
	trees     []*Tree
	typeIndex [4]*ast.Index[*Type] // by Kind
	treeIndex *ast.Index[*Tree]
	relations relations
	// sharedV1 has the shared keys as version 1 knew them: one of each name, under no mod.
	shared, sharedV1 sharedKeys
	squadKeys        []*sharedKey
}

// qualified names a tree or a type with its mod.
type qualified struct{ mod, name string }

// compileLibrary checks and compiles trees, and returns every fault that it finds. If
// there is an error among them, or a definition lacks its root or a type, the
// library is nil.
func compileLibrary(sources ast.Sources[*Type]) (*Library, fault.List) {
	branches := ast.NewIndex[*Type]("task or composite", sources.Depends)
	lib := &Library{
		relations: newRelations(sources.Depends), shared: sharedKeys{}, sharedV1: sharedKeys{},
		treeIndex: ast.NewIndex[*Tree]("tree", sources.Depends),
		typeIndex: [4]*ast.Index[*Type]{
			Task: branches, Composite: branches,
			Decorator: ast.NewIndex[*Type]("decorator", sources.Depends),
			Service:   ast.NewIndex[*Type]("service", sources.Depends),
		},
	}
	lib.treeIndex.Prefer = sources.Prefer
	c := newCompiler(lib)
	c.findSharers(sources.Trees)
	for _, t := range slices.Concat(builtins, sources.Types) {
		c.addType(t)
	}
	for _, def := range sources.Trees {
		tree := &Tree{Mod: def.Mod, Name: def.Name, Pos: def.Pos, def: def}
		if old, replaced := lib.treeIndex.Add(def.Mod, def.Name, tree); replaced {
			c.faults.Errorf("duplicate", def.Pos, "there is already a tree called %q, in %s", def.Name, old.Pos.File)
		}
		lib.trees = append(lib.trees, tree)
	}
	for _, tree := range lib.trees {
		c.compile(tree)
	}
	c.checkClaims()
	c.finishKeys()
	c.warnOfUnusedKeys(sources.KeyUsers)
	c.warnOfUnheardMessages(sources.KeyUsers)
	if (c.faults.HasErrors() || c.incomplete) && !sources.KeepFaulty {
		return nil, c.faults.Sorted()
	}
	slices.SortStableFunc(lib.types, func(a, b *Type) int {
		return cmp.Or(cmp.Compare(a.Mod, b.Mod), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return lib, c.faults.Sorted()
}

func (c *compiler) addType(t *Type) {
	for i := range t.Params {
		if err := backend.Check(&t.Params[i], t.Kind); err != nil {
			c.faults.Errorf("bad-class", t.Pos, "%s: %v", t.Name, err)
		}
	}
	lib := c.library
	if old, replaced := lib.typeIndex[t.Kind].Add(t.Mod, t.Name, t); replaced {
		if t.Mod != "" {
			c.faults.Errorf("duplicate", t.Pos, "there is already a %s called %q, at %s", old.Kind, t.Name, old.Pos)
		}
		lib.types = slices.DeleteFunc(lib.types, func(other *Type) bool { return other == old })
	}
	lib.types = append(lib.types, t)
}

// Trees lists the trees in the order of their definitions.
func (l *Library) Trees() []*Tree { return slices.Clone(l.trees) }

// Types lists the node types by mod, kind and name.
func (l *Library) Types() []*Type { return slices.Clone(l.types) }

// Tree finds a tree by the name that a mod would use. With from empty, any
// mod's tree is found.
func (l *Library) Tree(from, name string) (*Tree, error) { return l.treeIndex.Find(from, name) }

// findType looks a type up, and says so if it exists only as another kind.
func (l *Library) findType(kind Kind, from, name string) (*Type, error) {
	t, err := l.typeIndex[kind].Find(from, name)
	if err == nil {
		return t, nil
	}
	for _, other := range []Kind{Task, Decorator, Service} {
		if t, missing := l.typeIndex[other].Find(from, name); missing == nil {
			list := [...]string{"children", "children", "decorators", "services"}[t.Kind]
			return nil, fault.New("wrong-kind", "%q is a %s, not a %s; it belongs in %s", name, t.Kind, l.typeIndex[kind].What(), list)
		}
	}
	return nil, err
}
