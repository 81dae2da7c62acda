package btlua

import (
	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/query"
)

// Backend widens host.Backend for btlua's tools. A game has no use for it: it is not
// promised. Its zero value is ready to use.
type Backend struct{ host.Backend }

var backend Backend

// Scripts returns the mods' compiled Lua.
func (Backend) Scripts(m *Mods) *bindings.Scripts { return m.scripts }

// QuerySteps lists the generators and tests that queries can use, by mod, kind and name.
func (Backend) QuerySteps(m *Mods) []*query.Step { return m.queries.Steps() }

// Only returns one mod with its dependencies.
func (Backend) Only(m *Mods, name string) (*Mods, error) { return m.only(name) }

// Debug has scripts run under a debugger. onRead is told of the mods at each load, before any script runs.
func (Backend) Debug(d *bindings.Debugger, onRead func([]ModInfo)) Option {
	return func(s *settings) {
		s.scripts.Debug(d)
		s.onRead = onRead
	}
}
