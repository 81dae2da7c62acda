package bindings

import (
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

// actor is an actor as scripts hold it. It may have been destroyed.
type actor struct {
	id   world.ActorID
	name string // kept for errors about a destroyed one
	self lua.LUserData
}

func (*actor) LuaType() string { return "actor" }

// actorCache gives each actor one Lua value, so that it can be a table's key.
type actorCache struct {
	known   map[world.ActorID]*actor
	sweepAt int
}

func (rt *runtime) actorOf(id world.ActorID) lua.LValue {
	if id == 0 {
		return lua.LNil
	}
	cache := &rt.actors
	if a := cache.known[id]; a != nil {
		return &a.self
	}
	if len(cache.known) >= cache.sweepAt {
		maps.DeleteFunc(cache.known, func(id world.ActorID, _ *actor) bool { return rt.host.Gone(id) })
		cache.sweepAt = 2*len(cache.known) + 1024
	}
	a := &actor{id: id, name: rt.host.ActorName(id)}
	a.self = lua.LUserData{Value: a, Metatable: rt.actorMeta}
	cache.known[id] = a
	return &a.self
}

func (rt *runtime) refuseStale(L *lua.LState, a *actor, action string) {
	if rt.host.Gone(a.id) {
		rt.vm.Raise(L, "cannot %s %.80q, which has been destroyed; ask IsValid() first", action, a.name)
	}
}

var actorFields = []string{"name", "class", "position", "forward", "speed", "radius", "tags", "agent"}

// actorField returns one of actorFields, or nil. A destroyed actor has only its name.
func (rt *runtime) actorField(L *lua.LState, a *actor, name string) lua.LValue {
	if !slices.Contains(actorFields, name) {
		return nil
	}
	state, exists := rt.host.Actor(a.id)
	switch {
	case name == "name":
		return lua.LString(a.name)
	case name == "agent" && rt.host.AgentOf(a.id) != nil && !rt.host.Gone(a.id):
		return rt.agentOf(rt.host.AgentOf(a.id)).self
	case name == "agent" || !exists:
		return lua.LNil
	case name == "class":
		return lua.LString(state.Class)
	case name == "position":
		return rt.read(L, blackboard.VectorValue(state.Position))
	case name == "forward":
		return rt.read(L, blackboard.VectorValue(state.Forward))
	case name == "speed":
		return luaNumber(state.Speed)
	case name == "tags":
		return rt.tagList(L, state.Tags)
	}
	return luaNumber(state.Radius)
}

// tagList is sorted, as a key's tags are, and is a list even if it is empty.
func (rt *runtime) tagList(L *lua.LState, names []string) lua.LValue {
	tags := blackboard.TagsValue(names...)
	rt.chargeFor(L, tags)
	return rt.tagView(tags)
}

// actorTags marks the view that actor.tags gives.
type actorTags struct{ blackboard.Value }

func (rt *runtime) tagView(tags blackboard.Value) lua.LValue {
	list := rt.vm.Table(len(tags.Tags()), 0)
	for _, tag := range tags.Tags() {
		list.Append(lua.LString(tag))
	}
	return rt.vm.View(list, tagsAreReadOnly, actorTags{tags})
}

func (rt *runtime) newActorMeta() *lua.LTable {
	methods := rt.newActorMethods()
	return rt.table(map[string]lua.LGFunction{
		"__index": func(L *lua.LState) int {
			a, _ := userValue[*actor](L.Get(1))
			name := ShowKey(L.Get(2))
			if value := rt.bridgeGet(L); value != nil {
				return give(L, value)
			}
			if value := rt.actorField(L, a, name); value != nil {
				return give(L, value)
			}
			if method := methods.RawGetString(name); method != lua.LNil {
				return give(L, method)
			}
			if name == "facing" && !rt.host.Gone(a.id) {
				rt.vm.Raise(L, "an actor has no field \"facing\"; read forward, the direction that it faces")
			}
			if props, has := rt.host.World().(world.Props); has {
				return give(L, rt.read(L, props.Prop(a.id, name)))
			}
			rt.refuseStale(L, a, "read "+name+" of")
			rt.refuseActorField(L, a, name)
			return 0
		},
		"__newindex": func(L *lua.LState) int {
			a, _ := userValue[*actor](L.Get(1))
			name := ShowKey(L.Get(2))
			rt.refuseStale(L, a, "set "+name+" of")
			if !rt.bridgeSet(L) {
				rt.setActorField(L, a, name, methods)
			}
			return 0
		},
		"__eq": func(L *lua.LState) int {
			a, _ := userValue[*actor](L.Get(1))
			b, _ := userValue[*actor](L.Get(2))
			return give(L, lua.LBool(a.id == b.id))
		},
		"__tostring": func(L *lua.LState) int {
			a, _ := userValue[*actor](L.Get(1))
			return give(L, lua.LString(a.name))
		},
	})
}

func (rt *runtime) setActorField(L *lua.LState, a *actor, name string, methods *lua.LTable) {
	props, hasProps := rt.host.World().(world.Props)
	switch speed, isNumber := L.Get(3).(lua.LNumber); {
	case L.Get(2).Type() != lua.LTString:
		rt.vm.Raise(L, "an actor's fields are named by strings, not by a %s", typeName(L.Get(2)))
	case name == "speed" && isNumber:
		rt.check(L, ability[world.Placer](rt, L, "setting speed").SetSpeed(a.id, float64(speed)))
	case name == "speed":
		rt.vm.Raise(L, "an actor's speed is a number, not a %s", typeName(L.Get(3)))
	case name == "position":
		rt.vm.Raise(L, "an actor's position cannot be set; use Teleport(position), or agent:MoveTo")
	case name == "tags":
		rt.vm.Raise(L, tagsAreReadOnly)
	case name == "facing" || name == "forward":
		rt.vm.Raise(L, "an actor's %s cannot be set; turn it with RotateToFaceBBEntry or DefaultFocus", name)
	case slices.Contains(actorFields, name) || methods.RawGetString(name) != lua.LNil:
		rt.vm.Raise(L, "an actor's %s cannot be set", name)
	case !hasProps:
		rt.refuseActorField(L, a, name)
	default:
		value, err := rt.fromLua(L, L.Get(3), blackboard.Any)
		rt.check(L, err)
		rt.vm.Charge(L, bridgeCost, 0)
		rt.check(L, props.SetProp(a.id, name, value))
	}
}

func (rt *runtime) newActorMethods() *lua.LTable {
	functions := map[string]lua.LGFunction{}
	add := func(name string, method func(L *lua.LState, a *actor, function string) lua.LValue) {
		function := "actor:" + name
		functions[name] = func(L *lua.LState) int {
			a, isActor := userValue[*actor](L.Get(1))
			if !isActor {
				rt.missingColon(L, "actor", name)
			}
			work := rt.work()
			result := method(L, a, function)
			rt.vm.Charge(L, rt.work()-work, 0)
			if result == nil {
				return 0
			}
			return give(L, result)
		}
	}
	add("IsValid", func(_ *lua.LState, a *actor, _ string) lua.LValue { return lua.LBool(!rt.host.Gone(a.id)) })
	add("HasTag", func(L *lua.LState, a *actor, function string) lua.LValue {
		state, _ := rt.host.Actor(a.id)
		rt.vm.Charge(L, int64(len(state.Tags)), 0)
		return lua.LBool(blackboard.HasTag(state.Tags, rt.stringArgument(L, 2, function)))
	})
	add("IsA", func(L *lua.LState, a *actor, function string) lua.LValue {
		class := rt.stringArgument(L, 2, function)
		state, exists := rt.host.Actor(a.id)
		if exists && rt.host.IsA(state.Class, class) {
			return lua.LTrue
		}
		rt.warnOfUnknownClass(L, class)
		return lua.LFalse
	})
	add("AddTag", func(L *lua.LState, a *actor, function string) lua.LValue {
		rt.refuseStale(L, a, "tag")
		rt.vm.Charge(L, commandCost, 0)
		rt.check(L, ability[world.Tagger](rt, L, function).AddTag(a.id, rt.stringArgument(L, 2, function)))
		return nil
	})
	add("RemoveTag", func(L *lua.LState, a *actor, function string) lua.LValue {
		rt.vm.Charge(L, commandCost, 0)
		ability[world.Tagger](rt, L, function).RemoveTag(a.id, rt.stringArgument(L, 2, function))
		return nil
	})
	add("Teleport", func(L *lua.LState, a *actor, function string) lua.LValue {
		rt.refuseStale(L, a, "teleport")
		to, found := rt.placeArgument(L, 2, function)
		if !found {
			rt.vm.Raise(L, "cannot teleport to an actor that has been destroyed")
		}
		rt.check(L, ability[world.Placer](rt, L, function).Teleport(a.id, to.Point))
		return nil
	})
	add("Destroy", func(L *lua.LState, a *actor, function string) lua.LValue {
		ability[world.Destroyer](rt, L, function).Destroy(a.id)
		return nil
	})
	return rt.methodTable(functions)
}
