package bindings

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// Most classes only read parameters through self. Agents then take turns with one
// node, and get their own only when there is something to remember.

// stateless tells whether no callback of the class can store in self, or keep it.
func (c *class) stateless() bool {
	keepsSelf := func(fn *lua.LFunction) bool { return fn != nil && !sandbox.OnlyReadsFirst(fn) }
	return !c.has(initializeMemory) && !c.has(cleanupMemory) &&
		!slices.ContainsFunc(c.plain[:], keepsSelf) && !slices.ContainsFunc(c.twins[:], keepsSelf)
}

// own returns the agent's own node, or nil.
func (s *site) own(c host.Context) *node {
	if s.owners == 0 { // saves a read that would miss the cache
		return nil
	}
	n, _ := (*c.Memory()).(*node)
	return n
}

// node returns the node to run a callback on. A borrowed one is good until that
// callback has returned.
func (s *luaType) node(c host.Context) *node {
	site := s.site(c)
	n := site.own(c)
	if n != nil {
		return n
	}
	if n = site.spare; n == nil || n.running {
		n = &node{site: site, begun: s.stateless}
		n.self.Metatable = site.meta
	}
	if n.context = c; s.stateless {
		site.spare = n
	} else {
		n.adopt()
	}
	return n
}

// adopt makes the node its agent's own.
func (n *node) adopt() {
	if n.adopted {
		return
	}
	if n.spare == n {
		n.spare = nil
	}
	if other := n.own(n.context); other != nil {
		// A call within this one was adopted first. It cannot have waited.
		n.quarantined = n.quarantined || other.quarantined
		other.forget()
	}
	n.adopted = true
	n.owners++
	*n.context.Memory() = n
	n.rt.nodes[&n.self] = n
	n.rt.enlist(n)
}

func (n *node) forget() {
	delete(n.rt.nodes, &n.self)
	n.owners--
	n.removed = true
}
