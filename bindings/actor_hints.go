package bindings

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/govalue"
)

const tagsAreReadOnly = "an actor's tags are read-only; use AddTag(tag) and RemoveTag(tag)"

var actorMethods = []string{"IsValid", "HasTag", "AddTag", "RemoveTag", "IsA", "Teleport", "Destroy"}

func (rt *runtime) refuseActorField(L *lua.LState, a *actor, name string) {
	rt.vm.Raise(L, "an actor has no field %.80q%s", name, cmp.Or(rt.suggestMember(a, name), rt.whyNothingIsExposed(a), rt.whyHidden(a, name)))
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
	return fault.Suggest(name, slices.Concat(actorFields, actorMethods, rt.exposedOf(rt.goValueOf(&a.self)).names()))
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
		rt.call.node.context.Warn(&host.Failure{Pos: diag.Pos{File: file, Line: line}, Message: err.Error()})
	}
}
