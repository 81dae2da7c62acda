package bindings

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/script"
)

// StopCaching has a host run every Lua condition whenever it is asked for.
func StopCaching(s script.Scripts, h *host.Host) { s.(*scripts).runtimeOf(h).uncached = true }

// OwnsNode tells whether an agent has a node of its own there, and borrows none.
func OwnsNode(c host.Context) bool { return *c.Memory() != nil }
