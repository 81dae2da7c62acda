package btlua

import "github.com/btlua/btlua/nodes/query"

// QuerySteps lists the generators and tests that queries can use, built in or
// scripted, by mod, kind and name.
func (m *Mods) QuerySteps() []*query.Step { return m.queries.Steps() }
