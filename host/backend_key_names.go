package host

import "slices"

// KeyNames returns the sorted names of the keys that an agent has. If at is not nil, they are those that
// Context.Key finds there. The caller must not change the list.
func (Backend) KeyNames(a *Agent, at *Context) []string {
	p := a.top
	if at != nil {
		p = at.site.scope
	}
	known, count := &a.host.lastKeyNames, len(a.shape.keys)+len(a.shape.addedKeys)
	if known.shape != a.shape || known.tree != p.tree || known.count != count {
		names := slices.Concat(p.tree.keyNames, a.shape.keyNames())
		slices.Sort(names)
		*known = keyNames{a.shape, p.tree, count, slices.Compact(names)}
	}
	return known.names
}

// keyNames keeps the last answer of KeyNames, which a loop over the keys asks for at each step.
type keyNames struct {
	shape *shape
	tree  *Tree
	count int // of the shape's keys
	names []string
}
