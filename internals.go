package btlua

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/query"
	"github.com/btlua/btlua/internal/script"
	"github.com/btlua/btlua/internal/seam"
)

var engine = host.Internals(seam.Key{})

// Internals opens a set of mods to btlua's tools. It is not for games, and may change.
func Internals(seam.Key) internals { return internals{} } //nolint:revive // the type stays out of the documentation

type internals struct{}

func (internals) Scripts(m *Mods) script.Scripts { return m.scripts }

// QuerySteps lists the generators and tests that queries can use, by mod, kind and name.
func (internals) QuerySteps(m *Mods) []*query.Step { return m.queries.Steps() }

func (internals) Only(m *Mods, name string) (*Mods, error) { return m.only(name) }
