package bindings

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/govalue"
)

// actor is an actor as scripts hold it. It may have been destroyed.
type actor struct {
	id         world.ActorID
	name       string // kept for errors about a destroyed one
	self       lua.LUserData
	components []*componentRef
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
		rt.vm.Fail(L, "destroyed-actor", "cannot %s %.80q, which has been destroyed; ask IsValid() first", action, a.name)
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
		return rt.agentValue(rt.host.AgentOf(a.id))
	case name == "agent" || !exists:
		return lua.LNil
	case name == "class":
		return lua.LString(state.Class)
	case name == "position":
		return rt.read(L, blackboard.VectorValue(state.Position))
	case name == "forward":
		return rt.read(L, blackboard.VectorValue(state.Forward))
	case name == "speed":
		return rt.vm.Number(state.Speed)
	case name == "tags":
		return rt.tagList(L, state.Tags)
	}
	return rt.vm.Number(state.Radius)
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
	return rt.vm.View(rt.listOfTags(tags), tagsAreReadOnly, actorTags{tags})
}

func (rt *runtime) listOfTags(tags blackboard.Value) *lua.LTable {
	list := rt.vm.Table(len(tags.Tags()), 0)
	for _, tag := range tags.Tags() {
		list.Append(lua.LString(tag))
	}
	return list
}

func (rt *runtime) newActorMeta() *lua.LTable {
	methods := rt.newActorMethods()
	return rt.table(map[string]lua.LGFunction{
		"__index": func(L *lua.LState) int {
			a, _ := userValue[*actor](L.Get(1))
			name := ShowKey(L.Get(2))
			if value := rt.bridgeGet(L, L.Get(1), nameIn(L)); value != nil {
				return give(L, value)
			}
			if value := rt.actorField(L, a, name); value != nil {
				return give(L, value)
			}
			if method := methods.RawGetString(name); method != lua.LNil {
				return give(L, method)
			}
			if name == "facing" && !rt.host.Gone(a.id) {
				rt.vm.Fail(L, "unknown-field", "an actor has no field \"facing\"; read forward, the direction that it faces")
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
		rt.vm.Fail(L, "wrong-type", "an actor's fields are named by strings, not by a %s", typeName(L.Get(2)))
	case name == "speed" && isNumber:
		rt.check(L, needWorld[world.Placer](rt, L, "setting speed").SetSpeed(a.id, float64(speed)))
	case name == "speed":
		rt.vm.Fail(L, "wrong-type", "an actor's speed is a number, not a %s", typeName(L.Get(3)))
	case name == "position":
		rt.vm.Fail(L, "read-only", "an actor's position cannot be set; use Teleport(position), or agent:MoveTo")
	case name == "tags":
		rt.vm.Fail(L, "read-only", tagsAreReadOnly)
	case name == "facing" || name == "forward":
		rt.vm.Fail(L, "read-only", "an actor's %s cannot be set; turn it with RotateToFaceBBEntry or DefaultFocus", name)
	case slices.Contains(actorFields, name) || methods.RawGetString(name) != lua.LNil:
		rt.vm.Fail(L, "read-only", "an actor's %s cannot be set", name)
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
			a := Receiver[*actor](rt.vm, L, "actor", name)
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
		return lua.LBool(blackboard.HasTag(state.Tags, rt.args(L, function).Text(2)))
	})
	add("IsA", func(L *lua.LState, a *actor, function string) lua.LValue {
		class := rt.args(L, function).Text(2)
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
		rt.check(L, needWorld[world.Tagger](rt, L, function).AddTag(a.id, rt.args(L, function).Text(2)))
		return nil
	})
	add("RemoveTag", func(L *lua.LState, a *actor, function string) lua.LValue {
		rt.vm.Charge(L, commandCost, 0)
		needWorld[world.Tagger](rt, L, function).RemoveTag(a.id, rt.args(L, function).Text(2))
		return nil
	})
	add("Teleport", func(L *lua.LState, a *actor, function string) lua.LValue {
		rt.refuseStale(L, a, "teleport")
		to, found := rt.placeArgument(L, 2, function)
		if !found {
			rt.vm.Fail(L, "destroyed-actor", "cannot teleport to an actor that has been destroyed")
		}
		rt.check(L, needWorld[world.Placer](rt, L, function).Teleport(a.id, to.Point))
		return nil
	})
	add("Destroy", func(L *lua.LState, a *actor, function string) lua.LValue {
		needWorld[world.Destroyer](rt, L, function).Destroy(a.id)
		return nil
	})
	return rt.methodTable(functions)
}

const tagsAreReadOnly = "an actor's tags are read-only; use AddTag(tag) and RemoveTag(tag)"

var actorMethods = []string{"IsValid", "HasTag", "AddTag", "RemoveTag", "IsA", "Teleport", "Destroy"}

func (rt *runtime) refuseActorField(L *lua.LState, a *actor, name string) {
	if c := rt.scripts.components[name]; c != nil {
		rt.vm.Fail(L, "world-lacks", "the component %s needs a world that is a %s, and this host has a %T", name, c.World, rt.host.World())
	}
	rt.vm.Fail(L, "unknown-field", "an actor has no field %.80q%s", name, cmp.Or(rt.suggestMember(a, name), rt.whyNothingIsExposed(a), rt.whyHidden(a, name)))
}

// hintAtActorMethod is needed where actors have props: any name may be one, so a
// wrong name reads as nil and only the call fails.
func (rt *runtime) hintAtActorMethod(receiver lua.LValue, method string) string {
	a, isActor := userValue[*actor](receiver)
	if !isActor {
		return ""
	}
	if rt.host.Gone(a.id) {
		return cmp.Or(rt.suggestMember(a, method), fmt.Sprintf("; %.80q has been destroyed, so ask IsValid() first", a.name))
	}
	hint := rt.suggestMember(a, method)
	if hint == "" && (len(rt.scripts.exposed) > 0 || govalue.ObjectOf(rt.host, a.id) != nil) {
		hint = rt.whyNothingIsExposed(a)
	}
	return hint
}

func (rt *runtime) suggestMember(a *actor, name string) string {
	if name == "MoveTo" || name == "Send" {
		return fmt.Sprintf("; %s is a method of the agent, as in agent:%[1]s(...)", name)
	}
	return fault.Suggest(name, slices.Concat(actorFields, actorMethods, slices.Sorted(maps.Keys(rt.scripts.components)), rt.exposedOf(rt.goValueOf(&a.self)).names()))
}

// whyNothingIsExposed ends a message, or is "" if the actor has exposed members.
func (rt *runtime) whyNothingIsExposed(a *actor) string {
	if why := govalue.WhyNoPointer(rt.host, a.id); why != "" {
		return "; it is an actor " + why
	}
	if value := govalue.ObjectOf(rt.host, a.id); rt.exposedOf(value) == nil {
		return fmt.Sprintf("; the game has not exposed its Go type with btlua.Expose[%T]", value)
	}
	return ""
}

// whyHidden ends a message, or is "" unless the actor's Go value has a method of that name.
func (rt *runtime) whyHidden(a *actor, name string) string {
	value := govalue.ObjectOf(rt.host, a.id)
	if value == nil {
		return ""
	}
	if _, has := reflect.TypeOf(value).MethodByName(name); !has {
		return ""
	}
	return fmt.Sprintf("; the game has not listed that method in btlua.Expose[%T]", value)
}

func (rt *runtime) warnOfUnknownClass(L *lua.LState, class string) {
	if err := rt.host.CheckClass(class); err != nil && rt.call.node != nil {
		rt.vm.Charge(L, commandCost, 0)
		file, line := rt.vm.Where(L)
		rt.call.node.context.Warn(failureAt("unknown-name", diag.Pos{File: file, Line: line}, "%v", err))
	}
}
