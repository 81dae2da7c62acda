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
	self, board *lua.LUserData
	// storage[0] is *self and storage[1] is *board, to save allocations.
	storage [2]lua.LUserData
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
		known.storage = [2]lua.LUserData{{Value: known, Metatable: rt.agentMeta}, {Value: (*board)(known), Metatable: rt.boardMeta}}
		known.self, known.board = &known.storage[0], &known.storage[1]
		*handle = known
	}
	return known
}

// agentValue is agentOf(a).self. In a crowd, reading the handle would miss the cache.
func (rt *runtime) agentValue(a *host.Agent) *lua.LUserData {
	if known, _ := (*backend.Handle(a)).(*agent); known != nil {
		return &known.storage[0]
	}
	return rt.agentOf(a).self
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
			switch name, _ := L.Get(2).(lua.LString); name {
			case "bb":
				return give(L, a.board)
			case "id":
				return give(L, luaNumber(float64(a.ID())))
			case "pawn":
				return give(L, rt.actorOf(a.Pawn()))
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

// findKey gives a node its own agent's keys as they are named where it stands.
func (rt *runtime) findKey(a *host.Agent, name string) (host.Ref, error) {
	if n := rt.call.node; n != nil && n.context.Agent() == a && n.class.kind != handler && backend.HasNode(n.context) {
		return n.context.Key(name)
	}
	return a.Key(name)
}

// keyArgument finds the key that an __index or __newindex of agent.bb asks for.
func (rt *runtime) keyArgument(L *lua.LState) host.Ref {
	b, _ := userValue[*board](L.Get(1))
	name, isName := L.Get(2).(lua.LString)
	if !isName {
		rt.vm.Fail(L, "wrong-type", "the name of a key is a string, not a %s", typeName(L.Get(2)))
	}
	return rt.mustFindKey(L, b.Agent, string(name))
}

func (rt *runtime) mustFindKey(L *lua.LState, a *host.Agent, name string) host.Ref {
	ref, err := rt.findKey(a, name)
	if err != nil {
		rt.vm.Charge(L, missCost, 0)
		rt.vm.Fail(L, "unknown-key", "%v", err)
	}
	return ref
}

func (rt *runtime) newBoardMeta() *lua.LTable {
	return rt.table(map[string]lua.LGFunction{
		"__index": func(L *lua.LState) int { return give(L, rt.readKey(L, rt.keyArgument(L))) },
		"__newindex": func(L *lua.LState) int {
			rt.writeKey(L, rt.keyArgument(L), L.Get(3))
			return 0
		},
		"__tostring": func(L *lua.LState) int { return give(L, lua.LString("blackboard")) },
	})
}

// running returns the agent whose callback runs, and its handle, or two nils.
func (rt *runtime) running() (*host.Agent, *agent) {
	if rt.call.node == nil {
		return nil, nil
	}
	a := rt.call.node.context.Agent()
	handle, _ := (*backend.Handle(a)).(*agent)
	return a, handle
}

// getField is the sandbox's short cut to the running agent's bb and its keys. It compares
// addresses, since in a crowd reading the userdata would miss the processor's cache.
func (rt *runtime) getField(L *lua.LState, object *lua.LUserData, name string) lua.LValue {
	switch a, own := rt.running(); {
	case own == nil:
	case object == &own.storage[1]:
		return rt.readKey(L, rt.mustFindKey(L, a, name))
	case object == &own.storage[0] && name == "bb":
		return &own.storage[1]
	}
	if len(rt.scripts.components) > 0 {
		return rt.getComponent(L, object, name)
	}
	return nil
}

// setField is the sandbox's short cut to writing one of the running agent's keys.
func (rt *runtime) setField(L *lua.LState, object *lua.LUserData, name string, value lua.LValue) bool {
	a, own := rt.running()
	if own == nil || object != &own.storage[1] {
		return false
	}
	rt.writeKey(L, rt.mustFindKey(L, a, name), value)
	return true
}

func (rt *runtime) readKey(L *lua.LState, ref host.Ref) lua.LValue {
	if n, _ := ref.Number(); ref.Key().Type&blackboard.Number != 0 {
		return luaNumber(n)
	}
	return rt.read(L, ref.Get())
}

func (rt *runtime) writeKey(L *lua.LState, ref host.Ref, v lua.LValue) {
	before := rt.work()
	if n, isNumber := v.(lua.LNumber); isNumber {
		rt.check(L, ref.SetNumber(float64(n)))
	} else {
		value, err := rt.fromLua(L, v, ref.Key().Type)
		if err != nil {
			rt.vm.Fail(L, "wrong-type", "cannot write the key %q, which is %s: %v", ref.Key().Name, ref.Key().Describe(), err)
		}
		rt.check(L, ref.Set(value))
	}
	rt.chargeSince(L, before)
}
