package host

import (
	"slices"
	"strings"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
)

// subtree links a RunBehavior or RunBehaviorDynamic task to its tree.
func (c *treeCompiler) subtree(n *Node, args *Args) {
	name := n.Arg("tree")
	if !name.Given || name.Key != nil {
		return
	}
	sub, err := c.library.Tree(n.Mod, name.value.Text())
	if err != nil {
		c.faults.Errorf("todo", name.Pos, "%s", orAdvise(err, "a tree is named after its file in trees/, without .toml"))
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
		c.faults.Errorf("todo", at, "the tree %q runs itself, in a cycle: %s -> %s", sub.Name, strings.Join(loop, " -> "), sub.Name)
		return false
	}
	if len(c.open) <= ast.MaxLevels {
		c.compile(sub)
	}
	if sub.state != compiled || sub.levels > ast.MaxLevels {
		c.faults.Errorf("todo", at, "subtrees are nested more than %d deep, which is the limit", ast.MaxLevels)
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
				args.Errorf(arg, "the tree %q has no key %q%s", sub.Name, arg.Name, c.hints.suggest(arg.Name, sub.keyNames))
			}
			continue
		}
		key := sub.Keys[index]
		switch {
		case key.Type == blackboard.Any:
		case arg.Key == nil:
			args.Conform(arg, key)
		case key.Private:
			args.Errorf(arg, "the key %q of the tree %q is private, so it cannot stand for %q; it can take a literal",
				key.Name, sub.Name, "$"+arg.Key.Name)
		case arg.Key.Type != blackboard.Any && (arg.Key.Type != key.Type || !slices.Equal(arg.Key.Values, key.Values)):
			args.Errorf(arg, "the key %q of the tree %q is %s, but %q is %s",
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
	inherit := func(d declared) {
		if len(c.agentKeys) <= ast.MaxKeys && c.unify(c.agentKeys, d) {
			c.tree.inherited = append(c.tree.inherited, d)
			if len(c.agentKeys) > ast.MaxKeys {
				c.faults.Errorf("todo", n.Pos, "with its subtrees the tree has more than %d keys, which is the limit", ast.MaxKeys)
			}
		}
	}
	sub := n.Subtree
	for i, key := range sub.Keys {
		if !key.Private && n.argument(key.Name) == nil {
			inherit(declared{key, sub.keyPos[i]})
		}
	}
	for _, d := range sub.inherited {
		inherit(d)
	}
}
