package btlua

import (
	"maps"

	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host"
)

// Call is work of the game's that a script or a Go task waits for.
type Call = host.Call

// Module gives every mod a read-only global with the game's own constants and functions.
//
// A constant is plain data, and can be read while a file loads. A function's parameters of
// the world's type, *[Context] and *[Call] are supplied, and scripts leave them out; other
// values cross as for [Expose]. An error that it returns last is raised in the script.
//
// A function that takes a *Call makes the script wait until the call is answered. It returns
// nothing, or an error. A replay does not run it, and takes the answer from the recording.
func Module(name string, members map[string]any) Option {
	members = maps.Clone(members)
	return func(s *settings) {
		s.scripts.Modules = append(s.scripts.Modules, bindings.Module{Name: name, Members: members})
	}
}
