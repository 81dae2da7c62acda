package bindings

import (
	"cmp"
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

// commandCost is how many instructions a script is charged for having the host
// do something: a write, a command or a signal.
const commandCost = 50

// chargeSince charges for a command and for what the host has done because of it.
func (rt *runtime) chargeSince(L *lua.LState, work int64) {
	rt.vm.Charge(L, commandCost+rt.work()-work, 0)
}

// agent is an agent as scripts hold it.
type agent struct {
	*host.Agent
	self, board lua.LUserData
	polled      *polledCall
}

// board is the Go value of agent.bb.
type board agent

func (*agent) LuaType() string { return "agent" }
func (*board) LuaType() string { return "blackboard" }

func (rt *runtime) agentOf(a *host.Agent) *agent {
	handle := backend.Handle(a)
	known, _ := (*handle).(*agent)
	if known == nil {
		known = &agent{Agent: a}
		known.self = lua.LUserData{Value: known, Metatable: rt.agentMeta}
		known.board = lua.LUserData{Value: (*board)(known), Metatable: rt.boardMeta}
		*handle = known
	}
	return known
}

func (rt *runtime) agentValue(a *host.Agent) *lua.LUserData { return &rt.agentOf(a).self }

// agentField returns a field of an agent, or nil.
func (rt *runtime) agentField(a *agent, name string) lua.LValue {
	switch name {
	case "bb":
		return &a.board
	case "id":
		return rt.vm.Number(float64(a.ID()))
	case "pawn":
		return rt.actorOf(a.Pawn())
	}
	return nil
}

func (rt *runtime) newAgentMeta() *lua.LTable {
	functions := map[string]lua.LGFunction{"MoveTo": rt.moveTo}
	for name, method := range map[string]func(*lua.LState, *host.Agent) error{
		"Stop":              func(_ *lua.LState, a *host.Agent) error { return a.Stop() },
		"Restart":           func(_ *lua.LState, a *host.Agent) error { return a.Restart() },
		"Pause":             func(_ *lua.LState, a *host.Agent) error { return a.Pause() },
		"Resume":            func(_ *lua.LState, a *host.Agent) error { return a.Resume() },
		"Remove":            func(_ *lua.LState, a *host.Agent) error { return a.Remove() },
		"ClearFocus":        func(_ *lua.LState, a *host.Agent) error { backend.Aim(a, nil); return nil },
		"SetFocus":          rt.setFocus,
		"Run":               rt.runTree,
		"SetDynamicSubtree": rt.setDynamicSubtree,
		"Send":              rt.send,
	} {
		functions[name] = func(L *lua.LState) int {
			a := Receiver[*agent](rt.vm, L, "agent", name)
			before := rt.work()
			rt.check(L, method(L, a.Agent))
			rt.chargeSince(L, before)
			return 0
		}
	}
	methods := rt.methodTable(functions)
	return rt.table(map[string]lua.LGFunction{
		"__index": func(L *lua.LState) int {
			a, _ := userValue[*agent](L.Get(1))
			if value := rt.agentField(a, nameIn(L)); value != nil {
				return give(L, value)
			}
			if methods.RawGet(L.Get(2)) == lua.LNil {
				rt.refuseKeyAsField(L, a)
			}
			return give(L, rt.member(L, "an agent", methods, "bb", "id", "pawn"))
		},
		"__newindex": func(L *lua.LState) int {
			a, _ := userValue[*agent](L.Get(1))
			rt.refuseKeyAsField(L, a)
			rt.vm.Fail(L, "read-only", "cannot set agent.%.80s: keep state in self, agent.bb or bt.shared", ShowKey(L.Get(2)))
			return 0
		},
		"__tostring": func(L *lua.LState) int {
			a, _ := userValue[*agent](L.Get(1))
			return give(L, lua.LString(fmt.Sprintf("agent %d", a.ID())))
		},
	})
}

// refuseKeyAsField explains agent.health, where agent.bb.health was meant.
func (rt *runtime) refuseKeyAsField(L *lua.LState, a *agent) {
	name := ShowKey(L.Get(2))
	rt.vm.Charge(L, missCost, 0)
	if _, err := rt.findKey(a.Agent, name); err == nil {
		rt.vm.Fail(L, "unknown-field", "an agent has no field %q; did you mean agent.bb.%s?", name, name)
	}
}

// callingMod returns the mod in which the running script's names are looked up.
func (rt *runtime) callingMod(L *lua.LState) (mod string) {
	if n := rt.call.node; n != nil {
		mod = n.class.mod.name
		if n.class.parent != nil || rt.vm.Payer() != "" { // the code may be another mod's than the class
			file, _ := rt.vm.Where(L)
			mod = cmp.Or(rt.vm.ModOf(file), mod)
		}
	} else if rt.driver != nil {
		mod = rt.driver.mod
	}
	return mod
}

// findTree finds a tree by the name that the running script's mod has for it.
func (rt *runtime) findTree(L *lua.LState, name string) (*host.Tree, error) {
	tree, err := rt.host.Library().Tree(rt.callingMod(L), name)
	if err != nil {
		rt.vm.Charge(L, missCost, 0)
	}
	return tree, err
}

var runOptions = []host.Param{{Name: "once", Type: blackboard.Bool}}

// runTree is agent:Run(tree, options).
func (rt *runtime) runTree(L *lua.LState, a *host.Agent) error {
	const function = "agent:Run"
	tree, err := rt.findTree(L, rt.args(L, function).Text(2))
	if err != nil {
		return err
	}
	return a.Run(tree, rt.args(L, function).Options(3, runOptions)["once"].Bool())
}

// setDynamicSubtree is agent:SetDynamicSubtree(tag, tree).
func (rt *runtime) setDynamicSubtree(L *lua.LState, a *host.Agent) (err error) {
	const function = "agent:SetDynamicSubtree"
	tag := rt.args(L, function).Text(2)
	var tree *host.Tree
	if L.Get(3) != lua.LNil {
		if tree, err = rt.findTree(L, rt.args(L, function).Text(3)); err != nil {
			return err
		}
	}
	return a.SetDynamicSubtree(tag, tree)
}

// send is agent:Send(name, payload).
func (rt *runtime) send(L *lua.LState, a *host.Agent) error {
	name := rt.args(L, "agent:Send").Text(2)
	payload, err := rt.fromLua(L, L.Get(3), blackboard.Any)
	if err != nil {
		return fmt.Errorf("cannot send that payload: %w", err)
	}
	return a.Send(name, payload)
}

// missCost is how many instructions a script is charged for a wrong name, since
// finding a suggestion takes time.
const missCost = 2000
