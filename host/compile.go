package host

import (
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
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
	// sharers holds each mod that declares a shared key, with the key's name.
	sharers   map[qualified]bool
	squadKeys sharedKeys // by squadKeyName
	// defaults holds the results of subtreeDefaults.
	defaults map[*Tree][]*declared
	// These keep a conflict of keys from being told twice.
	clashed map[string]bool
	warned  map[[2]diag.Pos]bool
	blamed  map[qualified]bool
	// usedKeys holds the names of the keys that any node uses.
	usedKeys map[string]bool
	// outcomes has an entry for each tree that compiled without an error.
	outcomes map[*Tree]Outcome
	hints    suggester
}

func newCompiler(lib *Library) *compiler {
	return &compiler{
		library: lib, usedKeys: map[string]bool{}, outcomes: map[*Tree]Outcome{}, sharers: map[qualified]bool{}, squadKeys: sharedKeys{},
		defaults: map[*Tree][]*declared{}, clashed: map[string]bool{}, warned: map[[2]diag.Pos]bool{}, blamed: map[qualified]bool{},
	}
}

// treeCompiler compiles one tree.
type treeCompiler struct {
	*compiler
	tree *Tree
	// agentKeys holds every key that the tree or a subtree adds to an agent.
	agentKeys map[string]*declared
}

func (c *compiler) compile(tree *Tree) {
	if tree.state != notCompiled {
		return
	}
	tree.state, tree.levels = compiling, 1
	c.open = append(c.open, tree)
	tc := &treeCompiler{c, tree, map[string]*declared{}}
	before := len(c.faults)
	tc.declareKeys()
	if root := tree.def.Root; root != nil {
		tc.root(root)
	} else {
		c.incomplete = true
	}
	if tree.size += len(tree.Nodes); tree.size > ast.MaxNodes {
		c.faults.Errorf("limit", tree.Pos, "with its subtrees the tree has more than %d nodes, which is the limit", ast.MaxNodes)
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
		c.faults.Errorf("unknown-type", def.TypePos, "unknown %s %q", c.library.typeIndex[kind].What(), def.Type)
		return brokenType[kind]
	}
	t, err := c.library.findType(kind, def.Mod, def.Type)
	if err != nil {
		c.hints.comparisons += len(c.library.types)
		c.faults.Errorf("", def.TypePos, "%v", orAdvise(err, "unknown-type", "btlua nodes lists the types, and a file in nodes/ can define more"))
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
	def = escapeCode(c.takeFormerNames(n, def), t)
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
		n.takeCheckEvery()
	}
	if t.Build != nil {
		c.build(n, args)
	}
	return n, args, true
}

func (c *treeCompiler) build(n *Node, args *Args) {
	defer func() {
		if cause := recover(); cause != nil {
			c.faults.Errorf("go-panic", n.Pos, "the Go code that builds %s panicked: %v", n.TypeName, cause)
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
		c.faults.Errorf("limit", def.Pos, "nodes are nested more than %d deep, which is the limit", ast.MaxDepth)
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
		c.faults.Errorf("bad-structure", n.Children[0].Pos, "%s is a task, and only a composite can have children", n.TypeName)
	case t.Kind == Task:
	case t.form == formParallel && len(n.Children) != 2:
		c.faults.Errorf("bad-structure", n.Pos, "a SimpleParallel needs exactly two children, a main task and a background, but this one has %d", len(n.Children))
	case t.form == formParallel && n.Children[0].Type.Kind == Composite:
		c.faults.Errorf("bad-structure", n.Children[0].Pos, "the first child of a SimpleParallel is its main task, and %s is a composite; swap the children or use a task", n.Children[0].TypeName)
	case t.form == formParallel && n.Children[0].Type.runsSubtree():
		c.faults.Errorf("bad-structure", n.Children[0].Pos, "a subtree cannot be the main task of a SimpleParallel; it may be the background, the second child")
	case t.form == formHooks && sound && n.hooks.Next == nil:
		c.faults.Errorf("bad-class", n.Pos, "the composite %s has no Next hook", n.TypeName)
	case len(n.Children) == 0:
		c.faults.Warnf("no-effect", n.Pos, "this %s has no children, so it does nothing", n.TypeName)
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

// subtree links a RunBehavior or RunBehaviorDynamic task to its tree.
func (c *treeCompiler) subtree(n *Node, args *Args) {
	name := n.Arg("tree")
	if !name.Given || name.Key != nil {
		return
	}
	sub, err := c.library.Tree(n.Mod, name.value.Text())
	if err != nil {
		c.faults.Errorf("", name.Pos, "%v", orAdvise(err, "unknown-tree", "a tree is named after its file in trees/, without .toml"))
		return
	}
	if n.Type.form == formDynamicSubtree {
		n.Subtree = sub // what clashes depends on the agent, so it is checked as it runs
		return
	}
	if !c.compileSubtree(sub, name.Pos) {
		return
	}
	n.Subtree = sub
	c.tree.size += sub.size
	c.tree.levels = max(c.tree.levels, sub.levels+1)
	c.checkArguments(sub, args)
	if c.tree.size <= ast.MaxNodes {
		c.inheritKeys(n)
		c.gate(n, sub.rootDecorators(), gateScope{keys: sub})
	}
}

func (c *treeCompiler) compileSubtree(sub *Tree, at diag.Pos) bool {
	if sub.state == compiling {
		var loop []string
		for _, t := range c.open[slices.Index(c.open, sub):] {
			loop = append(loop, t.Name)
		}
		c.faults.Errorf("cycle", at, "the tree %q runs itself, in a cycle: %s -> %s", sub.Name, strings.Join(loop, " -> "), sub.Name)
		return false
	}
	if len(c.open) <= ast.MaxLevels {
		c.compile(sub)
	}
	if sub.state != compiled || sub.levels > ast.MaxLevels {
		c.faults.Errorf("limit", at, "subtrees are nested more than %d deep, which is the limit", ast.MaxLevels)
		return false
	}
	return true
}

// rootDecorators returns the decorators that were written on a root composite.
func (t *Tree) rootDecorators() []*ast.Node {
	if len(t.Nodes) == 0 || t.Nodes[0].implicit {
		return nil
	}
	return t.def.Root.Decorators
}

func (c *treeCompiler) checkArguments(sub *Tree, args *Args) {
	for _, arg := range args.Arg("with").Fields {
		c.usedKeys[arg.Name] = true
		index, declared := sub.keyIndex[arg.Name]
		if !declared {
			if sub.def.Root != nil {
				args.faults.Errorf("unknown-key", arg.Pos, "the tree %q has no key %q%s", sub.Name, arg.Name, c.hints.suggest(arg.Name, sub.keyNames))
			}
			continue
		}
		key := sub.Keys[index]
		c.checkSelectorArgument(sub, arg, args)
		switch {
		case key.Type == blackboard.Any:
		case arg.Key == nil:
			args.Conform(arg, key)
		case key.Private:
			args.faults.Errorf("bad-parameter", arg.Pos, "the key %q of the tree %q is private, so it cannot stand for %q; it can take a literal",
				key.Name, sub.Name, "$"+arg.Key.Name)
		case arg.Key.Type != blackboard.Any && (arg.Key.Type != key.Type || !slices.Equal(arg.Key.Values, key.Values)):
			args.faults.Errorf("wrong-type", arg.Pos, "the key %q of the tree %q is %s, but %q is %s",
				key.Name, sub.Name, key.Describe(), arg.Key.Name, arg.Key.Describe())
		}
	}
}

// argument returns what a subtree task gives for a key of its tree, or nil.
func (n *Node) argument(key string) *Arg {
	if with := n.Arg("with"); with != nil {
		for _, arg := range with.Fields {
			if arg.Name == key {
				return arg
			}
		}
	}
	return nil
}

// inheritKeys checks the keys that a subtree adds to the agent against the rest.
func (c *treeCompiler) inheritKeys(n *Node) {
	inherit := func(d *declared) {
		if first := c.agentKeys[d.key.Name]; first != nil {
			c.mustAgree(first, d)
			c.preferKnownKey(first, d)
		} else if len(c.agentKeys) <= ast.MaxKeys {
			c.agentKeys[d.key.Name] = d
			c.tree.inherited = append(c.tree.inherited, d)
			if len(c.agentKeys) > ast.MaxKeys {
				c.faults.Errorf("limit", n.Pos, "with its subtrees the tree has more than %d keys, which is the limit", ast.MaxKeys)
			}
		}
	}
	sub := n.Subtree
	for _, d := range sub.declared {
		if !d.key.Private && n.argument(d.key.Name) == nil {
			inherit(d)
		}
	}
	for _, d := range sub.inherited {
		inherit(d)
	}
}

// preferKnownKey gives a bare name to the shared key that the tree's mod can know of, if a patch
// has brought in a stranger's before it.
func (c *treeCompiler) preferKnownKey(first, d *declared) {
	known := func(d *declared) bool {
		return d.key.Mod == c.tree.Mod || c.library.relations.dependsOn(c.tree.Mod, d.key.Mod)
	}
	if !first.key.Shared || !d.key.Shared || known(first) || !known(d) {
		return
	}
	if i := slices.Index(c.tree.inherited, first); i >= 0 {
		c.tree.inherited[i], c.agentKeys[d.key.Name] = d, d
	}
}
