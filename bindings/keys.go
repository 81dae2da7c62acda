package bindings

import (
	"iter"
	"slices"
	"unsafe"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

// findKey gives a node its own agent's keys as they are named where it stands.
func (rt *runtime) findKey(a *host.Agent, name string) (host.Ref, error) {
	if n := rt.call.node; n.namesKeysOf(a) {
		return n.context.Key(name)
	}
	return a.Key(name)
}

// namesKeysOf tells whether a node, which may be nil, stands in one of the agent's trees.
func (n *node) namesKeysOf(a *host.Agent) bool {
	return n != nil && n.context.Agent() == a && n.class.kind != handler && backend.HasNode(n.context)
}

// keysAfter yields an agent's keys as a node sees them, in the order of their names: all of them, or those
// after a name. That name need not be a key's, so a loop that waits goes on after any reload.
func keysAfter(a *host.Agent, n *node, after lua.LValue) iter.Seq2[string, host.Ref] {
	return func(yield func(string, host.Ref) bool) {
		var at *host.Context
		find := a.Key
		if n.namesKeysOf(a) {
			at, find = &n.context, n.context.Key
		}
		names := backend.KeyNames(a, at)
		if last, isName := after.(lua.LString); isName {
			i, found := slices.BinarySearch(names, string(last))
			if found {
				i++
			}
			names = names[i:]
		}
		for _, name := range names {
			if ref, err := find(name); err == nil && !yield(name, ref) {
				return
			}
		}
	}
}

// isNil tells whether scripts see a value as nil.
func isNil(v blackboard.Value) bool { return v.Type() == 0 }

// isBoard tells the sandbox what pairs and next take besides tables. In version 1 that was an error.
func (rt *runtime) isBoard(object *lua.LUserData) bool {
	_, is := object.Value.(*board)
	return is && (rt.host == nil || !rt.replaysVersion1())
}

// nextKeyCost is how many instructions a script is charged for each key that a loop passes.
const nextKeyCost = 20

// nextKey is next(agent.bb, after). As in a table, a key that is nil is left out.
func (rt *runtime) nextKey(L *lua.LState, object *lua.LUserData, after lua.LValue) (key, value lua.LValue) {
	if after != lua.LNil && after.Type() != lua.LTString {
		rt.vm.Fail(L, "bad-argument", "invalid key to 'next'")
	}
	for name, ref := range keysAfter(object.Value.(*board).Agent, rt.call.node, after) {
		rt.vm.Charge(L, nextKeyCost, 0)
		if value := rt.readKey(L, ref); value != lua.LNil {
			return lua.LString(name), value
		}
	}
	return lua.LNil, lua.LNil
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

// knownKey is a key that a node's code has used.
type knownKey struct {
	name string
	host.NodeKey
}

// maxKnownKeys bounds what a site remembers, since a script can compute names without end.
const maxKnownKeys = 16

// ownKey is mustFindKey for the running node's agent. A name is nearly always a constant of the
// code, so its address tells it from the others.
func (n *node) ownKey(L *lua.LState, name string) host.Ref {
	for i := range n.keys {
		if k := &n.keys[i]; unsafe.StringData(k.name) == unsafe.StringData(name) && len(k.name) == len(name) {
			return k.Of(n.context.Agent())
		}
	}
	if len(n.keys) < maxKnownKeys && n.class.kind <= host.Service && backend.HasNode(n.context) {
		if key, found := backend.NodeKey(n.context, name); found {
			n.keys = append(n.keys, knownKey{name, key})
		}
	}
	return n.rt.mustFindKey(L, n.context.Agent(), name)
}

// running returns the handle of the agent whose callback runs, or nil.
func (rt *runtime) running() *agent {
	if rt.call.node == nil {
		return nil
	}
	handle, _ := (*backend.Handle(rt.call.node.context.Agent())).(*agent)
	return handle
}

// getField is the sandbox's short cut to the fields of our own values. It knows the running agent
// by its address, since in a crowd reading the userdata would miss the processor's cache.
func (rt *runtime) getField(L *lua.LState, object *lua.LUserData, name string) lua.LValue {
	switch own := rt.running(); {
	case own == nil:
	case object == &own.board:
		return rt.readKey(L, rt.call.node.ownKey(L, name))
	case object == &own.self && name == "bb":
		return &own.board
	}
	switch value := object.Value.(type) {
	case *vector:
		if axis := rt.axis(value, name); axis != nil {
			return axis
		}
		if method := rt.vectorMethods.RawGetString(name); method != lua.LNil {
			return method
		}
		return nil
	case *agent:
		return rt.agentField(value, name)
	case *actor:
		if exposed := rt.bridgeGet(L, object, name); exposed != nil {
			return exposed
		}
		return rt.actorField(L, value, name)
	}
	return rt.bridgeGet(L, object, name)
}

// setField is the sandbox's short cut to writing one of the running agent's keys.
func (rt *runtime) setField(L *lua.LState, object *lua.LUserData, name string, value lua.LValue) bool {
	if own := rt.running(); own == nil || object != &own.board {
		return false
	}
	rt.writeKey(L, rt.call.node.ownKey(L, name), value)
	return true
}

func (rt *runtime) readKey(L *lua.LState, ref host.Ref) lua.LValue {
	switch backend.TypeOf(ref) {
	case blackboard.Int, blackboard.Float:
		n, _ := ref.Number()
		return rt.vm.Number(n)
	case blackboard.Bool:
		n, _ := ref.Number()
		return lua.LBool(n != 0)
	case blackboard.Vector:
		v, isSet := backend.Vector(ref)
		if !isSet {
			return lua.LNil
		}
		rt.vm.Charge(L, 0, vectorBytes)
		return rt.newVector(v)
	}
	return rt.read(L, ref.Get())
}

func (rt *runtime) writeKey(L *lua.LState, ref host.Ref, v lua.LValue) {
	before := rt.work()
	var err error
	if n, isNumber := v.(lua.LNumber); isNumber {
		err = ref.SetNumber(float64(n))
	} else if vec, isVector := asVector(v); isVector {
		rt.chargeCopy(L, plainValueBytes)
		err = backend.SetVector(ref, vec)
	} else {
		value, wrong := rt.fromLua(L, v, backend.TypeOf(ref))
		if wrong != nil {
			rt.vm.Fail(L, "wrong-type", "cannot write the key %q, which is %s: %v", ref.Key().Name, ref.Key().Describe(), wrong)
		}
		err = ref.Set(value)
	}
	if err != nil {
		rt.check(L, err)
	}
	rt.chargeSince(L, before)
}
