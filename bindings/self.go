package bindings

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// makeSelfMeta makes the metatable through which a node's self reads its
// parameters, the methods of its kind, and then its class.
func (s *site) makeSelfMeta(n *host.Node) {
	rt, c := s.rt, s.class
	fixed := rt.vm.Table(0, 8)
	for name, method := range Entries(rt.selfMethods[c.kind]) {
		sandbox.Fill(fixed, name, method)
	}
	keyed := map[lua.LValue]*host.Arg{}
	for i, p := range c.params {
		switch arg := n.Args[i]; {
		case arg.Key == nil:
			sandbox.FillField(fixed, p.Name, rt.toLua(arg.Literal()))
		case p.Form == host.KeyName:
			sandbox.FillField(fixed, p.Name, lua.LString(arg.Key.Name))
		default:
			keyed[lua.LString(p.Name)] = arg
		}
	}
	fixed.Metatable = rt.inheritFrom(c.table)

	meta := rt.vm.Table(0, 2)
	sandbox.FillField(meta, "__metatable", lua.LFalse)
	sandbox.FillField(meta, "__index", fixed)
	if len(keyed) > 0 {
		sandbox.FillField(meta, "__index", rt.vm.Function(func(L *lua.LState) int {
			arg := keyed[L.Get(2)]
			if arg == nil {
				return give(L, sandbox.Index(L, fixed, L.Get(2)))
			}
			if owner := rt.nodeOf(L.Get(1)); owner != nil {
				return give(L, rt.read(L, arg.Value(owner.context)))
			}
			return give(L, lua.LNil)
		}))

	}
	if c.has(performConditionCheck) {
		// A new field could hide a parameter or a method that a kept answer has read.
		sandbox.WatchNewKeys(meta, func(self *lua.LTable) {
			if owner := rt.nodeOf(self); owner != nil {
				backend.ForgetAnswer(owner.context)
			}
		})
	}
	s.meta, s.fixed, s.keyed = meta, fixed, keyed
}

func (rt *runtime) inheritFrom(parent *lua.LTable) *lua.LTable {
	meta := rt.vm.Table(0, 1)
	sandbox.FillField(meta, "__index", parent)
	return meta
}

// nodeOf returns the node whose self that is. It is nil for any other value,
// and once the node's agent has been removed.
func (rt *runtime) nodeOf(self lua.LValue) *node {
	table, _ := self.(*lua.LTable)
	if n := rt.call.node; n != nil && table == &n.self {
		return n
	}
	return rt.nodes[table]
}

func (rt *runtime) newSelfMethods() (byKind [4]map[string]lua.LGFunction) {
	add := func(of kinds, name string, method func(L *lua.LState, n *node) int) {
		function := func(L *lua.LState) int {
			n := rt.nodeOf(L.Get(1))
			switch {
			case n != nil && of.has(n.class.kind):
				return method(L, n)
			case n != nil || L.Get(1).Type() == lua.LTTable:
				rt.vm.Fail(L, "bad-argument", "%s needs the self of a node that has that method, and whose agent has not been removed", name)
			}
			missingColon(rt.vm, L, "self", name)
			return 0
		}
		for kind := range byKind {
			if byKind[kind] == nil {
				byKind[kind] = map[string]lua.LGFunction{}
			}
			if of.has(host.Kind(kind)) {
				byKind[kind][name] = function
			}
		}
	}
	ask := func(of kinds, name string, question func(host.Context) bool) {
		add(of, name, func(L *lua.LState, n *node) int { return give(L, lua.LBool(question(n.context))) })
	}
	ask(tasks, "IsTaskExecuting", host.Context.Running)
	ask(tasks, "IsTaskAborting", host.Context.Aborting)
	ask(decorators, "IsDecoratorExecutionActive", host.Context.Occupied)
	ask(decorators, "IsDecoratorObserverActive", host.Context.Live)
	ask(services, "IsServiceActive", host.Context.Live)
	add(tasks, "FinishExecute", func(L *lua.LState, n *node) int {
		if L.GetTop() < 2 || L.Get(2).Type() == lua.LTString {
			rt.args(L, "self:FinishExecute").Wrong(2, "true or false")
		}
		result := host.Failed
		if lua.LVAsBool(L.Get(2)) {
			result = host.Succeeded
		}
		return n.finish(L, result, n.context.Running())
	})
	add(tasks, "FinishAbort", func(L *lua.LState, n *node) int { return n.finish(L, host.Aborted, n.context.Aborting()) })
	add(decorators, "RequestExecution", func(L *lua.LState, n *node) int {
		before := rt.work()
		n.context.Signal(host.Interrupt)
		rt.chargeSince(L, before)
		return 0
	})
	add(allKinds, "SetNextTickTime", func(L *lua.LState, n *node) int {
		rt.vm.Charge(L, commandCost, 0)
		n.context.SetNextTickTime(rt.args(L, "self:SetNextTickTime").Number(2))
		return 0
	})
	return byKind
}

func (n *node) finish(L *lua.LState, result host.Status, applies bool) int {
	if applies {
		n.rt.vm.Charge(L, commandCost, 0)
		n.finishing = n.finishing || n == n.rt.call.node
		n.context.Finish(result)
	}
	return 0
}
