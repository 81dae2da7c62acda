package host

import (
	"slices"
	"strings"

	"github.com/btlua/btlua/internal/ast"
)

// noteStrings takes every string in some fields for the name of a key. It is for
// nodes that are faulty, or whose script may look a key up by such a string.
func (c *compiler) noteStrings(fields []ast.Field) {
	for _, f := range fields {
		c.noteStringsIn(f.Value)
	}
}

func (c *compiler) noteStringsIn(lit ast.Literal) {
	switch data := lit.Data.(type) {
	case string:
		c.usedKeys[strings.TrimPrefix(data, "$")] = true
	case []ast.Field:
		c.noteStrings(data)
	case []ast.Literal:
		for _, item := range data {
			c.noteStringsIn(item)
		}
	}
}

// warnOfUnusedKeys goes by names alone. Keys of one name are one key, and which
// trees will meet in an agent is not known until it runs.
func (c *compiler) warnOfUnusedKeys(users *ast.KeyUsers[*Type]) {
	if users == nil || c.incomplete {
		return
	}
	opaque := func(n *Node) bool { return slices.Contains(users.Opaque, n.Type) }
	for _, tree := range c.library.trees {
		if slices.ContainsFunc(tree.Nodes, opaque) {
			return
		}
	}
	for _, tree := range c.library.trees {
		// In a faulty tree the use may be what is misspelt.
		if _, sound := c.outcomes[tree]; !sound {
			continue
		}
		for i, name := range tree.keyNames {
			if !c.usedKeys[name] && !users.Mentions(name) {
				c.faults.Warnf("todo", tree.keyPos[i], "no node or script uses the key %q; remove it, or read it with %q", name, "$"+name)
			}
		}
	}
}
