package query

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
)

// maxNesting bounds the queries that scripted steps run within one another.
const maxNesting = 8

// Query is a mod's query, for a script to run without a node.
type Query struct{ *query }

// Lookup returns the query that a mod means by a name.
func (c *Catalog) Lookup(from, name string) (Query, error) {
	q, err := c.find(from, name)
	switch {
	case q != nil || err != nil:
	case slices.Contains(c.gameQueries, name):
		err = fault.New("unknown-query", "%q is a query of the game's, whose answer can take time; run it with RunEQSQuery", name)
	default:
		err = c.unknown(name)
	}
	return Query{q}, err
}

// Params returns the query's parameters, which the caller must not change.
func (q Query) Params() []host.Param { return q.def.Params }

// All returns the items that pass, best first, and of equals the first that was generated.
// c may have no node. pay is called for each item that is generated or measured.
func (q Query) All(c host.Context, with map[string]blackboard.Value, pay func()) ([]world.Item, error) {
	inputs := make([]input, len(q.def.Params))
	for i := range inputs {
		p := &q.def.Params[i]
		value, given := with[p.Name]
		if !given && backend.Required(p) {
			return nil, fault.New("bad-parameter", "the query %q needs the parameter %q, which takes %s", q.def.Name, p.Name, p.Describe())
		}
		if inputs[i].value = value; !given {
			inputs[i].value = p.Default
		}
	}
	s := hostScratchOf(c)
	if s.nesting == maxNesting {
		return nil, fault.New("cycle", "the query %q is run within %d others, which is the limit; does one of its steps run it?", q.def.Name, maxNesting)
	}
	s.nesting++
	defer func() { s.nesting-- }()
	items, err := (&run{pay: pay}).answer(c, q.query, inputs)
	if errors.Is(err, host.ErrReported) {
		return nil, fault.New("bad-result", "the query %q has no answer, since one of its steps failed", q.def.Name)
	}
	if err != nil {
		return nil, fmt.Errorf("the query %q: %w", q.def.Name, err)
	}
	slices.SortStableFunc(items, func(a, b world.Item) int { return cmp.Compare(b.Score, a.Score) })
	return items, nil
}
