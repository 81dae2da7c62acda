package host

import (
	"strconv"
	"strings"

	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

type compileState uint8

const (
	notCompiled compileState = iota
	compiling
	compiled
)

type compiler struct {
	library *Library
	faults  fault.List
	// incomplete is set by a definition whose reader has reported its faults.
	incomplete bool
	// open holds the trees being compiled, outermost first.
	open []*Tree
	// shared holds the first declaration of each shared key.
	shared map[string]declared
	sharedDefaults
	// usedKeys holds the names of the keys that any node uses.
	usedKeys map[string]bool
	// outcomes has an entry for each tree that compiled without an error.
	outcomes map[*Tree]Outcome
	hints    suggester
}

func newCompiler(lib *Library) *compiler {
	return &compiler{library: lib, shared: map[string]declared{}, usedKeys: map[string]bool{}, outcomes: map[*Tree]Outcome{}}
}

// treeCompiler compiles one tree.
type treeCompiler struct {
	*compiler
	tree *Tree
	// agentKeys holds every key that the tree or a subtree adds to an agent.
	agentKeys map[string]declared
}

func (c *compiler) compile(tree *Tree) {
	if tree.state != notCompiled {
		return
	}
	tree.state, tree.levels = compiling, 1
	c.open = append(c.open, tree)
	tc := &treeCompiler{c, tree, map[string]declared{}}
	before := len(c.faults)
	tc.declareKeys()
	if root := tree.def.Root; root != nil {
		tc.root(root)
	} else {
		c.incomplete = true
	}
	if tree.size += len(tree.Nodes); tree.size > ast.MaxNodes {
		c.faults.Errorf("todo", tree.Pos, "with its subtrees the tree has more than %d nodes, which is the limit", ast.MaxNodes)
		tree.size = 0 // so that the trees which use it are not blamed too
	}
	if len(tree.Nodes) > 0 && !c.faults[before:].HasErrors() {
		c.outcomes[tree] = c.surveyBranch(tree.Nodes[0]).outcome
	}
	c.open = c.open[:len(c.open)-1]
	tree.state = compiled
}

func (c *treeCompiler) root(def *ast.Node) {
	var root *Node
	if t, _ := c.library.findType(Task, def.Mod, def.Type); t == nil || t.Kind == Composite {
		root = c.branch(def, nil, 1)
		root.segment = pathSegment(root.Label())
		// The root's decorators count only where RunBehavior borrows them.
		c.gate(&Node{Tree: c.tree}, def.Decorators, gateScope{keys: c.tree, unnumbered: true})
		return
	}
	above := &ast.Node{Mod: def.Mod, Pos: def.Pos, Type: sequenceType.Name, Children: []*ast.Node{def}}
	root = c.typedBranch(above, sequenceType, nil, 0)
	root.implicit, root.segment = true, implicitSegment
}

// brokenType stands in for a type that was not found, so that the rest of the
// tree can be checked.
var brokenType = [...]*Type{Task: {Kind: Task}, Decorator: {Kind: Decorator}, Service: {Kind: Service}}

func (c *treeCompiler) findType(kind Kind, def *ast.Node) *Type {
	if def.Type == "" { // the file's reader has said so
		c.incomplete = true
		return brokenType[kind]
	}
	if c.hints.spent() && c.library.lacksType(def.Type) {
		c.faults.Errorf("todo", def.TypePos, "unknown %s %q", c.library.typeIndex[kind].What(), def.Type)
		return brokenType[kind]
	}
	t, err := c.library.findType(kind, def.Mod, def.Type)
	if err != nil {
		c.hints.comparisons += len(c.library.types)
		c.faults.Errorf("todo", def.TypePos, "%s", orAdvise(err, "btlua nodes lists the types, and a file in nodes/ can define more"))
		return brokenType[kind]
	}
	return t
}

// newNode makes a node and its hooks. keys is the tree whose keys it sees.
// sound is false if the node has faults, and so no hooks.
func (c *treeCompiler) newNode(def *ast.Node, t *Type, parent *Node, keys *Tree) (n *Node, args *Args, sound bool) {
	n = &Node{
		Tree: c.tree, Type: t, TypeName: def.Type, Mod: def.Mod, Name: def.Name, Note: def.Note, Pos: def.Pos,
		Parent: parent, lent: keys != c.tree,
	}
	args = &Args{node: n, def: def, scope: keys, faults: &c.faults, usedKeys: c.usedKeys, hints: &c.hints}
	sound = t.Name != "" && args.parse()
	if !sound || t.Mod != "" {
		c.noteStrings(def.Fields)
	}
	if !sound {
		return n, args, false
	}
	if t.Kind == Decorator {
		n.Invert = n.Arg("invert").Literal().Bool()
	}
	if t.Build != nil {
		c.build(n, args)
	}
	return n, args, true
}

func (c *treeCompiler) build(n *Node, args *Args) {
	defer func() {
		if cause := recover(); cause != nil {
			c.faults.Errorf("todo", n.Pos, "the Go code that builds %s panicked: %v", n.TypeName, cause)
		}
	}()
	n.hooks = n.Type.Build(args)
	if !n.Type.Trusted {
		n.hooks = guarded(n.hooks)
	}
}

func (c *treeCompiler) number(n *Node) {
	n.order = len(c.tree.Nodes)
	c.tree.Nodes = append(c.tree.Nodes, n)
}

func (c *treeCompiler) branch(def *ast.Node, parent *Node, depth int) *Node {
	return c.typedBranch(def, c.findType(Task, def), parent, depth)
}

// typedBranch numbers a branch in execution order: its decorators, then a
// composite, its services and its children, or a task's services and the task.
func (c *treeCompiler) typedBranch(def *ast.Node, t *Type, parent *Node, depth int) *Node {
	n, args, sound := c.newNode(def, t, parent, c.tree)
	n.first = len(c.tree.Nodes)
	if parent != nil {
		c.gate(n, def.Decorators, gateScope{keys: c.tree})
	}
	if sound && t.runsSubtree() {
		c.subtree(n, args)
	}
	if t.Kind == Composite {
		c.number(n)
	}
	for _, serviceDef := range def.Services {
		service, _, _ := c.newNode(serviceDef, c.findType(Service, serviceDef), n, c.tree)
		c.number(service)
		n.Services = append(n.Services, service)
	}
	if t.Kind != Composite {
		c.number(n)
	}
	if depth > ast.MaxDepth && len(def.Children) > 0 {
		c.faults.Errorf("todo", def.Pos, "nodes are nested more than %d deep, which is the limit", ast.MaxDepth)
	} else {
		for _, child := range def.Children {
			n.Children = append(n.Children, c.branch(child, n, depth+1))
		}
	}
	n.past = len(c.tree.Nodes)
	c.checkChildren(n, sound)
	nameSiblings(n.Decorators, n.Services, n.Children)
	return n
}

func (c *treeCompiler) checkChildren(n *Node, sound bool) {
	switch t := n.Type; {
	case t.Name == "":
	case t.Kind == Task && len(n.Children) > 0:
		c.faults.Errorf("todo", n.Children[0].Pos, "%s is a task, and only a composite can have children", n.TypeName)
	case t.Kind == Task:
	case t.form == formParallel && len(n.Children) != 2:
		c.faults.Errorf("todo", n.Pos, "a SimpleParallel needs exactly two children, a main task and a background; this one has %d", len(n.Children))
	case t.form == formParallel && n.Children[0].Type.Kind == Composite:
		c.faults.Errorf("todo", n.Children[0].Pos, "the first child of a SimpleParallel is its main task, and %s is a composite; swap the children or use a task", n.Children[0].TypeName)
	case t.form == formParallel && n.Children[0].Type.runsSubtree():
		c.faults.Errorf("todo", n.Children[0].Pos, "a subtree cannot be the main task of a SimpleParallel; it may be the background, the second child")
	case t.form == formHooks && sound && n.hooks.Next == nil:
		c.faults.Errorf("todo", n.Pos, "the composite %s has no Next hook", n.TypeName)
	case len(n.Children) == 0:
		c.faults.Warnf("todo", n.Pos, "this %s has no children, so it does nothing", n.TypeName)
	}
}

// implicitSegment is the path of the Sequence above a task that is the root.
const implicitSegment = "/"

var segmentEscapes = strings.NewReplacer(`\`, `\\`, "/", `\/`, "#", `\#`)

// pathSegment escapes a label, so that no name can pass for another's path.
func pathSegment(label string) string { return segmentEscapes.Replace(label) }

func nameSiblings(groups ...[]*Node) {
	seen := map[string]int{}
	for _, group := range groups {
		for _, n := range group {
			label := n.Label()
			n.segment = pathSegment(label)
			if seen[label]++; seen[label] > 1 {
				n.segment += "#" + strconv.Itoa(seen[label])
			}
		}
	}
}
