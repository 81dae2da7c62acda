package query

import (
	"cmp"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
)

// pendingQuery is a node's query in the game. It lives in the node's Memory and not in a
// number, since rolling a search back does not take a query back.
type pendingQuery struct {
	id world.QueryID // 0 once it is answered or cancelled
}

func newAsking(host.Context) any { return &pendingQuery{} }

// unanswered returns the query that a node waits for, or nil.
func unanswered(c host.Context) *pendingQuery {
	if a, ok := (*c.Memory()).(*pendingQuery); ok && a.id != 0 {
		if _, answers := c.Host().World().(world.Queries); answers { // a save may come from another world
			return a
		}
	}
	return nil
}

func (n *node) askGame(c host.Context, name string) host.Status {
	game, ok := c.Host().World().(world.Queries)
	if !ok {
		return c.Error(n.catalog.unknown(name))
	}
	if c.Agent().Pawn() == 0 {
		return c.Error(fault.New("no-pawn", "the game's query %q needs a pawn, and the agent has none", name))
	}
	s := scratchOf(c)
	s.arguments = s.arguments[:0]
	for i, field := range n.with.Fields {
		value := n.inputs[i].get(c)
		if field.Key != nil && isPlace(field.Key.Type) && missing(c, value) {
			return n.store(c, nil)
		}
		s.arguments = append(s.arguments, world.Argument{Name: field.Name, Value: value})
	}
	id, err := game.BeginQuery(c.Agent().Pawn(), name, s.arguments)
	if err != nil {
		return c.Error(fault.New(cmp.Or(fault.Of(err).Code, "go-error"), "the game's query %q: %w", name, err))
	}
	a, ok := (*c.Memory()).(*pendingQuery)
	if !ok {
		a = &pendingQuery{}
		*c.Memory() = a
	}
	a.id = id
	c.AwaitWorld(true)
	return host.Running
}

// refresh is the tick of a service that may ask the game.
func (n *node) refresh(c host.Context, _ float64) host.Status {
	if !c.Live() {
		cancel(c) // what is left of a search that was rolled back
	}
	if unanswered(c) == nil && n.begin(c) == host.Running {
		n.collect(c)
	}
	return host.Running
}

// collect stores the game's answer, if there is one yet.
func (n *node) collect(c host.Context) host.Status {
	a := unanswered(c)
	if a == nil {
		return host.Running
	}
	answer, done := c.Host().World().(world.Queries).QueryAnswer(a.id)
	if !done {
		return host.Running
	}
	a.id = 0
	c.AwaitWorld(false)
	s := scratchOf(c)
	r := s.takeRun()
	defer s.putRun(r)
	r.items = r.items[:0]
	for _, item := range answer {
		if locate(c, &item.Place) { // actors move and go while the game works
			r.items = append(r.items, item)
		}
	}
	return n.store(c, r.items)
}

func cancel(c host.Context) {
	if a := unanswered(c); a != nil {
		id := a.id
		a.id = 0
		c.Host().World().(world.Queries).CancelQuery(id)
	}
}

func describeWait(c host.Context) string {
	if unanswered(c) == nil {
		return ""
	}
	return "waiting for the game's answer"
}
