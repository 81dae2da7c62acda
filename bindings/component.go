package bindings

import (
	"reflect"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/govalue"
	"github.com/btlua/btlua/internal/wire"
)

// Component is a kind of value that a game keeps for some of its actors.
type Component struct {
	Name string
	// Type is a pointer.
	Type reflect.Type
	// Find returns one of that type, or nil. fits is false for a world of another type.
	Find func(world any, id world.ActorID) (component any, fits bool)
	// World is the type of world that fits.
	World reflect.Type
	// isValue is set for a vector, a number and the like, which is read and set whole.
	isValue bool
}

// componentRef is what a script holds for an actor's component, or for a struct within one. It has
// no pointer, since the game may move the component at any time.
type componentRef struct {
	actor *actor
	// name is the component's or, if outer is set, that of a field of outer.
	name  string
	outer *componentRef
	inner []*componentRef
	self  lua.LUserData
}

func (*componentRef) LuaType() string { return "component" }

func (s *Scripts) addComponents(faults *fault.List) {
	s.components = map[string]*Component{}
	for _, c := range s.options.Components {
		holds := govalue.TypeOf(c.Type.Elem())
		c.isValue = holds != blackboard.Table || c.Type.Elem().Kind() != reflect.Struct
		s.componentTypes = append(s.componentTypes, c.Type)
		switch {
		case holds == 0:
			faults.Errorf("bad-option", diag.Pos{}, "scripts cannot hold the component %q, a %s", c.Name, c.Type.Elem())
		case !plainName.MatchString(c.Name):
			faults.Errorf("bad-name", diag.Pos{}, "a component cannot be called %q, which is not a name in Lua", c.Name)
		case s.components[c.Name] != nil:
			faults.Errorf("duplicate", diag.Pos{}, "there are two components called %q", c.Name)
		case slices.Contains(actorMethods, c.Name):
			faults.Errorf("bad-name", diag.Pos{}, "a component cannot be called %q, which is a method of every actor", c.Name)
		case !c.isValue && s.exposed[c.Type] == nil:
			s.exposed[c.Type] = expose(Exposure{Type: c.Type}, faults)
		}
		s.components[c.Name] = &c
	}
}

// refIn returns the one Lua value for a name within an actor or within another reference.
func (rt *runtime) refIn(a *actor, outer *componentRef, name string) *componentRef {
	known := &a.components
	if outer != nil {
		known = &outer.inner
	}
	for _, ref := range *known {
		if ref.name == name {
			return ref
		}
	}
	ref := &componentRef{actor: a, name: name, outer: outer}
	ref.self = lua.LUserData{Value: ref, Metatable: rt.objectMeta}
	*known = append(*known, ref)
	return ref
}

// findComponent returns an actor's component, or nil. known is false if the world has no such kind.
func (rt *runtime) findComponent(a *actor, name string) (component any, known bool) {
	c := rt.scripts.components[name]
	switch {
	case c == nil || rt.loading:
		return nil, false
	case rt.host.Gone(a.id): // its place in the game's storage may be another's by now
		return nil, true
	}
	return c.Find(rt.host.World(), a.id)
}

// resolve returns a pointer to where the struct lies now, or nil.
func (rt *runtime) resolve(ref *componentRef) any {
	if ref.outer == nil {
		component, _ := rt.findComponent(ref.actor, ref.name)
		return component
	}
	outer := rt.resolve(ref.outer)
	if x := rt.exposedOf(outer); x != nil && x.fields[ref.name] != nil {
		if field, err := reflect.ValueOf(outer).Elem().FieldByIndexErr(x.fields[ref.name].Index); err == nil {
			return field.Addr().Interface()
		}
	}
	return nil
}

// need is resolve for an act that cannot do without the component.
func (rt *runtime) need(L *lua.LState, ref *componentRef, act string) any {
	component := rt.resolve(ref)
	if component == nil {
		rt.vm.Fail(L, "destroyed-actor", "cannot %.80s, since %.80q no longer has that component", act, ref.actor.name)
	}
	return component
}

// getComponent serves actor.component and component.field, or returns nil.
func (rt *runtime) getComponent(L *lua.LState, object *lua.LUserData, name string) lua.LValue {
	switch of := object.Value.(type) {
	case *actor:
		switch component, known := rt.findComponent(of, name); {
		case component != nil && rt.scripts.components[name].isValue:
			return rt.readGo(L, reflect.ValueOf(component).Elem(), rt.scripts.componentTypes)
		case component != nil:
			return &rt.refIn(of, nil, name).self
		case known:
			return lua.LNil
		}
	case *componentRef:
		if component := rt.resolve(of); component != nil {
			return rt.getMember(L, component, name, of)
		}
		if c := rt.scripts.components[of.name]; c != nil && of.outer == nil && !c.isValue && rt.scripts.exposed[c.Type].methods[name].Type != nil {
			return rt.goMethod(methodKey{c.Type, name}) // which says what is wrong
		}
		return lua.LNil
	}
	return nil
}

// setComponent serves actor.component = value, and refuses to write a field of one that is gone.
func (rt *runtime) setComponent(L *lua.LState, name string) (done bool) {
	switch of := L.Get(1).(*lua.LUserData).Value.(type) {
	case *actor:
		component, known := rt.findComponent(of, name)
		switch {
		case !known:
			return false
		case !rt.scripts.components[name].isValue:
			rt.vm.Fail(L, "read-only", "the component %s cannot be set; set its fields", name)
		case component == nil:
			rt.vm.Fail(L, "unknown-field", "%.80q has no component %s to set", of.name, name)
		}
		if err := rt.writeGo(L, L.Get(3), reflect.ValueOf(component).Elem()); err != nil {
			rt.vm.Fail(L, "wrong-type", "cannot set the component %s (%v)", name, err)
		}
		return true
	case *componentRef:
		if rt.resolve(of) == nil {
			rt.need(L, of, "set "+name)
		}
	}
	return false
}

func (ref *componentRef) write(w *wire.Writer) {
	var names []string
	for r := ref; r != nil; r = r.outer {
		names = append(names, r.name)
	}
	w.Uint(uint64(ref.actor.id))
	w.Text(ref.actor.name)
	wire.WriteList(w, names, w.Text)
}

// readComponent reads the rest of what write wrote.
func (rt *runtime) readComponent(r *wire.Reader, a *actor) lua.LValue {
	names := wire.ReadList(r, r.Text)
	if len(names) == 0 || len(names) > maxTableDepth {
		r.Failf("a component has no name, or lies too deep")
		return nil
	}
	var ref *componentRef
	for _, name := range slices.Backward(names) {
		ref = rt.refIn(a, ref, name)
	}
	return &ref.self
}
