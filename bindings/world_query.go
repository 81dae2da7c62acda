package bindings

import (
	"maps"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/query"
)

// What world:Query costs a script for each item that it generates or measures, beside the
// work of the world and of scripted steps.
const (
	itemCost  = 2
	itemBytes = 16
)

// query is world:Query(name, with).
func (rt *runtime) query(L *lua.LState) int {
	const function = "world:Query"
	if Receiver[theWorld](rt.vm, L, "world", "Query"); rt.rerunning {
		return give(L, lua.LNil)
	}
	needWorld[any](rt, L, function)
	catalog := backend.Game(rt.host.Library()).(interface{ Queries() *query.Catalog }).Queries()
	q, err := catalog.Lookup(rt.callingMod(L), rt.args(L, function).Text(2))
	if err != nil {
		rt.vm.Charge(L, missCost, 0)
		rt.check(L, err)
	}
	with := rt.args(L, function).Options(3, q.Params())

	c := backend.Nobody(rt.host)
	if n := rt.call.node; n != nil {
		if c = n.context; n.class.step != nil {
			defer n.class.step.keep()()
		}
	}
	work := rt.work()
	items, err := q.All(c, with, func() {
		before := work
		work = rt.work()
		rt.vm.Charge(L, itemCost+work-before, itemBytes)
	})
	rt.chargeSince(L, work)
	rt.check(L, err)
	return give(L, rt.itemList(L, items))
}

// keep returns what puts a running step back as it is now, since a query that it runs may use it too.
func (s *step) keep() (restore func()) {
	args, context := maps.Clone(s.args), s.context
	return func() {
		s.context = context
		for _, p := range s.class.params {
			s.setArg(p.Name, args[p.Name])
		}
	}
}

func (rt *runtime) itemList(L *lua.LState, items []world.Item) lua.LValue {
	rt.vm.Charge(L, 4*int64(len(items)), 96+96*int64(len(items)))
	list := rt.vm.Table(len(items), 0)
	for _, item := range items {
		if item.Actor != 0 {
			list.Append(rt.actorOf(item.Actor))
		} else {
			list.Append(rt.newVector(item.Point))
		}
	}
	return list
}

// CheckQueries warns of the literal names in world:Query that name no query.
func (s *Scripts) CheckQueries(catalog *query.Catalog) (faults fault.List) {
	for _, x := range s.exposed {
		if slices.Contains(x.names(), "Query") { // the game's method takes the place of ours
			return nil
		}
	}
	for _, m := range s.mods {
		for _, u := range m.usage {
			for _, name := range u.Calls.Queries {
				mod, _, qualified := strings.Cut(name.Field, ":")
				if qualified && !slices.ContainsFunc(s.mods, func(m *compiledMod) bool { return m.name == mod }) {
					continue // the script may ask bt.mods first
				}
				if _, err := catalog.Lookup(m.name, name.Field); err != nil {
					if faults.Warnf("", name.Pos, "%v", err); len(faults) == maxSuggestions {
						return faults
					}
				}
			}
		}
	}
	return faults
}
