package query

import (
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
)

func slotsParam(doc string) host.Param {
	return host.Param{Name: "slots", Type: blackboard.Int, Default: blackboard.IntValue(1), Min: new(1.0), Max: new(1e9), Doc: doc}
}

var unclaimed = &Step{
	Name: "Unclaimed", builtin: true, cost: costArithmetic, gives: blackboard.Bool,
	Doc:    "Tells whether a Claim would find a free slot at an item. What the agent itself holds counts as free.",
	Params: []host.Param{slotsParam("How many agents an item has room for.")},
	Measure: func(c host.Context, args []blackboard.Value, item world.Place) (blackboard.Value, error) {
		return blackboard.BoolValue(backend.HasFreeSlot(c, item, int(args[0].Number()))), nil
	},
}

func (c *Catalog) claimType() *host.Type {
	return &host.Type{
		Kind: host.Decorator, Name: "Claim",
		Doc: "Passes if an actor or a point has a free slot, and holds that while its branch runs. With a query it takes " +
			"the best item that has one. While it observes, it hears when a slot comes free, and when its target changes or is destroyed.",
		Params: []host.Param{
			{Name: "target", Type: blackboard.Place, Optional: true, Doc: "What to claim. Give this or query."},
			{Name: "query", Type: blackboard.String, Optional: true, Doc: "The name of a file in queries/, whose items to choose from."},
			{Name: "with", Type: blackboard.Table, Form: host.Group, Optional: true, Doc: "Values for the query's parameters."},
			{Name: "into", Type: blackboard.Place, Form: host.KeyName, Optional: true, Doc: "The key for the query's item. A vector key takes an actor's position."},
			slotsParam("How many agents may hold it at once."),
			{
				Name: "check_every", Type: blackboard.Float, Default: blackboard.FloatValue(1), Min: new(0.0),
				Doc: "Seconds between a waiting query's looks for new items; 0 is every frame. A freed slot is heard of at once.",
			},
		},
		Build: c.buildClaim,
	}
}

func (c *Catalog) buildClaim(args *host.Args) host.Hooks {
	target, name, into, with := args.Arg("target"), args.Arg("query"), args.Arg("into"), args.Arg("with")
	switch {
	case target.Given && name.Given:
		args.Errorf(name, `Claim takes "target" or "query", not both`)
	case !target.Given && !name.Given:
		args.Errorf(target, `Claim needs "target" or "query", as in target = "$bed"`)
	case name.Given && !into.Given:
		args.Errorf(name, `a Claim with "query" needs "into", the key for the item that it takes`)
	case name.Given:
		n := &node{catalog: c, name: name, into: into, with: with}
		if n.bindForClaim(args); into.Key != nil && into.Key.Shared {
			args.Warnf(into, "all agents share the key %q, so each Claim overwrites the others' items; use a key of the agent's own", into.Key.Name)
		}
		return backend.ClaimHooks(args, n.claimable)
	}
	for _, arg := range []*host.Arg{into, with} {
		if arg.Given && target.Given && !name.Given {
			args.Errorf(arg, `%q of Claim goes with "query", not with "target"`, arg.Name)
		}
	}
	return backend.ClaimHooks(args, nil)
}

func (n *node) bindForClaim(args *host.Args) {
	if n.name.Key != nil {
		return
	}
	switch q, err := n.catalog.findOwn(args.Node().Mod, n.name.Literal().Text()); {
	case err != nil:
		args.Errorf(n.name, "%v", err)
	case !q.def.Unreadable:
		n.fixed, n.inputs = q, matchWith(q.def, args.Node(), args.Errorf)
	}
}

// findOwn is find for a node that cannot wait for the game's answer.
func (c *Catalog) findOwn(from, name string) (*query, error) {
	switch q, err := c.find(from, name); {
	case q != nil || err != nil:
		return q, err
	case slices.Contains(c.gameQueries, name):
		return nil, fault.New("unknown-query", "Claim cannot wait for the game's query %q; run that with RunEQSQuery, and claim its key as target", name)
	}
	return nil, c.unknown(name)
}

// claimable runs a Claim's query. The items hold until the node runs it again.
func (n *node) claimable(c host.Context) (items []world.Item, err error) {
	q, inputs := n.fixed, n.inputs
	if q == nil {
		if q, err = n.catalog.findOwn(c.Node().Mod, n.name.Text(c)); err != nil {
			return nil, err
		}
		if inputs, err = inputsFor(c, q); err != nil {
			return nil, err
		}
	}
	s := scratchOf(c)
	r := s.takeRun()
	defer s.putRun(r)
	if items, err = r.answer(c, q, inputs); err != nil {
		return nil, q.blame(err)
	}
	if n.into.Key.Type != blackboard.Vector && slices.ContainsFunc(items, func(item world.Item) bool { return item.Actor == 0 }) {
		return nil, n.errPoint()
	}
	return items, nil
}
