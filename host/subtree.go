package host

import (
	"fmt"

	"github.com/btlua/btlua/internal/ast"
)

// startSubtree is the Execute of RunBehavior and RunBehaviorDynamic.
func (a *Agent) startSubtree(t *site) Status {
	level := t.sub
	if level == nil {
		var err error
		if level, err = a.dynamicPlace(t); err != nil {
			Context{a, t}.Error(err)
		}
		if level == nil {
			return Failed
		}
		a.warnOfRootDecorators(level)
	}
	a.startLevel(level)
	return Running
}

// dynamicPlace returns the place that a dynamic subtree task is to run, if any.
func (a *Agent) dynamicPlace(t *site) (*place, error) {
	tree, err := a.dynamicTree(t)
	if tree == nil {
		return nil, err
	}
	levels := tree.levels
	for outer := t; outer != nil; outer = outer.place.task {
		if levels++; outer.place.tree == tree {
			return nil, fmt.Errorf("the tree %q is running already, so it cannot also be a subtree", tree.Name)
		}
	}
	if levels-1 > ast.MaxLevels {
		return nil, fmt.Errorf("subtrees are nested more than %d deep, which is the limit", ast.MaxLevels)
	}
	return a.placeFor(t, tree)
}

func (a *Agent) dynamicTree(t *site) (*Tree, error) {
	c, n := Context{a, t}, t.node
	if a.rare != nil {
		if tree, _ := findTag(a.rare.subtrees, n.Arg("tag").Text(c)); tree != nil {
			return tree, nil
		}
	}
	if name := n.Arg("tree"); name.Key != nil && name.Text(c) != "" {
		return a.host.library.Tree(n.Mod, name.Text(c))
	}
	return n.Subtree, nil
}

// SetDynamicSubtree sets the tree of every RunBehaviorDynamic with that tag; nil
// goes back to each one's default. One that is running another tree is aborted
// and started again.
func (a *Agent) SetDynamicSubtree(tag string, tree *Tree) error {
	if tree != nil {
		if err := a.host.checkTree(tree); err != nil {
			return err
		}
	}
	// Adding the tag now lets the caller hear of the limit.
	old, _ := findTag(a.more().subtrees, tag)
	if err := setTag(&a.rare.subtrees, tag, old); err != nil {
		return err
	}
	return a.act(job{kind: jobSetSubtree, tree: tree, message: &message{name: tag}})
}

func (a *Agent) setSubtree(tag string, tree *Tree) {
	_ = setTag(&a.more().subtrees, tag, tree) // the tag is there already
	var outermost *site
	for p := a.level; p != nil && p.task != nil; p = p.task.place {
		if t := p.task; t.form == formDynamicSubtree && t.node.Arg("tag").Text(Context{a, t}) == tag && a.runsOtherTree(t) {
			outermost = t
		}
	}
	if outermost != nil {
		a.swapSubtree(outermost)
	}
}

// runsOtherTree tells whether a dynamic subtree task is running, and would run
// another tree if it started now.
func (a *Agent) runsOtherTree(t *site) bool {
	for p := a.level; p != nil && p.task != nil; p = p.task.place {
		if p.task == t {
			wanted, _ := a.dynamicTree(t)
			return a.is(t, isRunning) && p.tree != wanted
		}
	}
	return false
}

func (a *Agent) swapSubtree(t *site) {
	if h := a.host; h.full > 0 {
		h.queue = append(h.queue, job{kind: jobSwap, site: t})
	} else if a.runsOtherTree(t) {
		a.file(claimed, t, Running)
	}
}
