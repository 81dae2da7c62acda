package bindings

import (
	"github.com/btlua/btlua/host"
)

// StopCaching has a host run every Lua condition whenever it is asked for.
func StopCaching(s *Scripts, h *host.Host) { s.runtimeOf(h).uncached = true }

// OwnsNode tells whether an agent has a node of its own there, and borrows none.
func OwnsNode(c host.Context) bool { return *c.Memory() != nil }
