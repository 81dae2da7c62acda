package query

import (
	"errors"
	"fmt"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
)

var nodeParams = []host.Param{
	{Name: "query", Type: blackboard.String, Doc: "The name of a file in queries/, or of one of the game's queries."},
	{Name: "into", Type: blackboard.Place, Form: host.KeyName, Doc: "The key for the item. A vector key takes an actor's position."},
	{
		Name: "mode", Type: blackboard.Enum, Values: modes, Default: blackboard.StringValue(modes[0]),
		Doc: "Whether to take the best item, or any that scores within 5 or 25 percent of it.",
	},
	{Name: "clear_on_fail", Type: blackboard.Bool, Default: blackboard.BoolValue(true), Doc: "Clear the key if there is no item."},
	{Name: "with", Type: blackboard.Table, Form: host.Group, Optional: true, Doc: "Values for the query's parameters."},
}

func (c *Catalog) taskType() *host.Type {
	return &host.Type{
		Kind: host.Task, Name: "RunEQSQuery", Params: nodeParams,
		Doc: "Runs an environment query and writes the item that it picks to a key. Fails if there is none.",
		Build: func(args *host.Args) host.Hooks {
			n := c.newNode(args)
			if n.fixed != nil {
				return host.Hooks{Execute: n.begin}
			}
			return host.Hooks{
				Remembers: true,
				NewMemory: newAsking,
				Execute:   n.begin,
				Await:     n.collect,
				Finished:  func(c host.Context, _ host.Status) { cancel(c) },
				Cleanup:   cancel,
				Describe:  describeWait,
			}
		},
	}
}

func (c *Catalog) serviceType() *host.Type {
	return &host.Type{
		Kind: host.Service, Name: "RunEQS", Params: nodeParams,
		Doc: "Runs an environment query at each interval, and writes the item that it picks to a key.",
		Build: func(args *host.Args) host.Hooks {
			n := c.newNode(args)
			if n.fixed != nil {
				return host.Hooks{Tick: func(c host.Context, _ float64) host.Status { return n.begin(c) }}
			}
			return host.Hooks{
				Remembers: true,
				NewMemory: newAsking,
				Tick:      n.refresh,
				Await:     n.collect,
				// With tick_on_search_start, a query begins before the service is on.
				Activate:   func(c host.Context) { c.AwaitWorld(unanswered(c) != nil) },
				Deactivate: cancel,
				Cleanup:    cancel,
				Describe:   describeWait,
			}
		},
	}
}

// node is one RunEQSQuery or RunEQS, or a Claim with a query.
type node struct {
	catalog                             *Catalog
	name, into, mode, clearOnFail, with *host.Arg
	// fixed is the mod's query that a literal names, if it does.
	fixed *query
	// inputs are for fixed, or else for a query of the game.
	inputs []input
}

func (c *Catalog) newNode(args *host.Args) *node {
	n := &node{
		catalog: c, name: args.Arg("query"), into: args.Arg("into"), mode: args.Arg("mode"),
		clearOnFail: args.Arg("clear_on_fail"), with: args.Arg("with"),
	}
	n.inputs = gameInputs(n.with)
	if n.name.Key != nil {
		return n
	}
	name := n.name.Literal().Text()
	switch q, err := c.find(args.Node().Mod, name); {
	case err != nil:
		args.Errorf(n.name, "%v", err)
	case q == nil && !slices.Contains(c.gameQueries, name):
		args.Warnf(n.name, "%v", c.unknown(name))
	case q != nil && !q.def.Unreadable:
		n.fixed, n.inputs = q, matchWith(q.def, args.Node(), args.Errorf)
	}
	return n
}

// begin runs a mod's query to its end, or begins one of the game's.
func (n *node) begin(c host.Context) host.Status {
	if n.fixed != nil {
		return n.runNow(c, n.fixed, n.inputs)
	}
	name := n.name.Text(c)
	q, err := n.catalog.find(c.Node().Mod, name)
	if err != nil {
		return c.Error(err)
	}
	if q == nil {
		return n.askGame(c, name)
	}
	inputs, err := inputsFor(c, q)
	if err != nil {
		return c.Error(err)
	}
	return n.runNow(c, q, inputs)
}

// inputsFor matches "with" to a query that was not known when the tree loaded.
func inputsFor(c host.Context, q *query) (inputs []input, err error) {
	known := scratchOf(c).inputs
	if inputs, ok := known[q]; ok {
		return inputs, nil
	}
	inputs = matchWith(q.def, c.Node(), func(_ *host.Arg, format string, args ...any) {
		if err == nil {
			err = fault.New("bad-parameter", format, args...)
		}
	})
	if err == nil {
		known[q] = inputs
	}
	return inputs, err
}

func (n *node) runNow(c host.Context, q *query, inputs []input) host.Status {
	s := scratchOf(c)
	r := s.takeRun()
	defer s.putRun(r)
	items, err := r.answer(c, q, inputs)
	if err == nil {
		return n.store(c, items)
	}
	return c.Error(q.blame(err))
}

// blame names the query in an error that has no place of its own.
func (q *query) blame(err error) error {
	if _, placed := errors.AsType[*host.Failure](err); !placed && !errors.Is(err, host.ErrReported) {
		return fmt.Errorf("the query %q: %w", q.def.Name, err)
	}
	return err
}

func (n *node) errPoint() error {
	return fault.New("wrong-type", "the query gave a point, which the actor key %q cannot hold; use a vector key", n.into.Key.Name)
}

// store writes the item that the mode picks, and gives the task's result.
func (n *node) store(c host.Context, items []world.Item) host.Status {
	var value blackboard.Value
	result := host.Succeeded
	if len(items) == 0 {
		if !n.clearOnFail.Bool(c) {
			return host.Failed
		}
		result = host.Failed
	} else {
		place := pick(c, items, n.mode.Text(c))
		switch {
		case n.into.Key.Type == blackboard.Vector:
			value = blackboard.VectorValue(place.Point)
		case place.Actor != 0:
			value = blackboard.ActorValue(place.Actor)
		default:
			return c.Error(n.errPoint())
		}
	}
	if err := n.into.Set(c, value); err != nil {
		return c.Error(err)
	}
	return result
}
