package bindings

import (
	"reflect"

	"github.com/btlua/btlua/host"
)

// StopCaching has a host run every Lua condition whenever it is asked for. mods is
// the *btlua.Mods of the host, a type that this package cannot import.
func StopCaching(mods any, h *host.Host) {
	scripts := (*Scripts)(reflect.ValueOf(mods).Elem().FieldByName("scripts").UnsafePointer())
	scripts.runtimeOf(h).uncached = true
}

// OwnsNode tells whether an agent has a node of its own there, and borrows none.
func OwnsNode(c host.Context) bool { return *c.Memory() != nil }
