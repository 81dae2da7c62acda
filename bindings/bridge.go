package bindings

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/govalue"
)

// exposed is a checked Exposure.
type exposed struct {
	name    string
	fields  map[string]*govalue.Field
	methods map[string]reflect.Method
}

var errorType = reflect.TypeFor[error]()

// bridgeCost is how many instructions a script is charged for using reflection.
const bridgeCost = 20

func expose(e Exposure, faults *fault.List) *exposed {
	fail := func(format string, args ...any) {
		faults.Errorf("bad-option", diag.Pos{}, "cannot expose %s: %s", e.Type, fmt.Sprintf(format, args...))
	}
	if e.Type.Kind() != reflect.Pointer || e.Type.Elem().Kind() != reflect.Struct {
		fail("it must be a pointer to a struct")
		return nil
	}
	x := &exposed{name: e.Type.Elem().Name(), fields: map[string]*govalue.Field{}, methods: map[string]reflect.Method{}}
	for _, f := range govalue.Fields(e.Type.Elem()) {
		_, taken := x.fields[f.Label]
		switch {
		case !f.IsExported():
			fail("its field %s has a tag, but is not exported", f.Name)
		case govalue.TypeOf(f.Type) == 0:
			fail("scripts cannot hold its field %s, a %s", f.Name, f.Type)
		case taken:
			fail("two of its fields are called %q", f.Label)
		case len(f.Options) > 0 && !slices.Equal(f.Options, []string{"readonly"}):
			fail("the tag of its field %s may have only a name and readonly", f.Name)
		}
		x.fields[f.Label] = &f
	}
	for _, name := range e.Methods {
		m, found := e.Type.MethodByName(name)
		if !found {
			var known []string
			for m := range e.Type.Methods() {
				known = append(known, m.Name)
			}
			fail("it has no exported method %q%s", name, fault.Suggest(name, known))
			continue
		}
		for _, t := range slices.Concat(slices.Collect(m.Type.Ins())[1:], slices.Collect(m.Type.Outs())) {
			if govalue.TypeOf(t) == 0 {
				fail("scripts cannot hold the %s of its method %s", t, name)
			}
		}
		if _, taken := x.fields[name]; taken {
			fail("a field and a method are both called %q", name)
		}
		x.methods[name] = m
	}
	return x
}

func isReadOnly(f *govalue.Field) bool { return slices.Contains(f.Options, "readonly") }

func (x *exposed) names() []string {
	if x == nil {
		return nil
	}
	return slices.Concat(slices.Sorted(maps.Keys(x.fields)), slices.Sorted(maps.Keys(x.methods)))
}

func (rt *runtime) exposedOf(value any) *exposed { return rt.scripts.exposed[reflect.TypeOf(value)] }

// goValueOf returns the game's value behind an actor, an object or the world.
func (rt *runtime) goValueOf(v lua.LValue) any {
	data, _ := v.(*lua.LUserData)
	if data == nil || rt.loading {
		return nil
	}
	switch value := data.Value.(type) {
	case *actor:
		return govalue.ObjectOf(rt.host, value.id)
	case object:
		return value.value
	case *componentRef:
		return rt.resolve(value)
	case theWorld:
		return rt.host.World()
	}
	return nil
}

// bridgeGet serves an __index from what the game has exposed, or returns nil.
func (rt *runtime) bridgeGet(L *lua.LState, object lua.LValue, name string) lua.LValue {
	if len(rt.scripts.exposed)+len(rt.scripts.components) == 0 {
		return nil
	}
	if data, isData := object.(*lua.LUserData); isData && len(rt.scripts.components) > 0 {
		if value := rt.getComponent(L, data, name); value != nil {
			return value
		}
	}
	return rt.getMember(L, rt.goValueOf(object), name, nil)
}

// getMember returns a field or a method of a game's value, or nil. ref is set if that is in a component.
func (rt *runtime) getMember(L *lua.LState, value any, name string, ref *componentRef) lua.LValue {
	x := rt.exposedOf(value)
	if x == nil {
		return nil
	}
	if f, isField := x.fields[name]; isField {
		field, _ := reflect.ValueOf(value).Elem().FieldByIndexErr(f.Index)
		switch writable := field.Kind() == reflect.Struct && !isReadOnly(f) && rt.scripts.exposed[reflect.PointerTo(f.Type)] != nil; {
		case writable && ref != nil:
			return &rt.refIn(ref.actor, ref, name).self
		case writable:
			return rt.readGo(L, field.Addr(), nil) // so that its own fields can be written
		}
		return rt.readGo(L, field, rt.scripts.componentTypes)
	}
	if _, isMethod := x.methods[name]; isMethod {
		return rt.goMethod(methodKey{reflect.TypeOf(value), name})
	}
	return nil
}

func (rt *runtime) readGo(L *lua.LState, v reflect.Value, moving []reflect.Type) lua.LValue {
	rt.vm.Charge(L, bridgeCost, 0)
	if n, isNumber := govalue.Number(v); isNumber {
		return rt.vm.Number(n)
	}
	value, err := govalue.FromGame(rt.host, v, moving)
	rt.check(L, err)
	return rt.read(L, value)
}

// writeGo stores a script's value in a Go variable.
func (rt *runtime) writeGo(L *lua.LState, v lua.LValue, to reflect.Value) error {
	rt.vm.Charge(L, bridgeCost, 0)
	if ref, isComponent := userValue[*componentRef](v); isComponent {
		return govalue.Into(rt.host, blackboard.ObjectValue(rt.need(L, ref, "pass on "+ref.name)), to)
	}
	value, err := rt.fromLua(L, v, blackboard.Any)
	if err != nil {
		return err
	}
	return govalue.Into(rt.host, value, to)
}

// bridgeSet serves a __newindex, and tells whether the game has exposed that name.
func (rt *runtime) bridgeSet(L *lua.LState) bool {
	if len(rt.scripts.components) > 0 && rt.setComponent(L, ShowKey(L.Get(2))) {
		return true
	}
	value := rt.goValueOf(L.Get(1))
	x := rt.exposedOf(value)
	if x == nil {
		return false
	}
	f, isField := x.fields[ShowKey(L.Get(2))]
	if !isField {
		return false
	}
	field, err := reflect.ValueOf(value).Elem().FieldByIndexErr(f.Index)
	if isReadOnly(f) || err != nil {
		rt.vm.Fail(L, "read-only", "the field %s of %s is read-only", f.Label, x.name)
	}
	if err := rt.writeGo(L, L.Get(3), field); err != nil {
		rt.vm.Fail(L, "wrong-type", "cannot set the field %s of %s (%v)", f.Label, x.name, err)
	}
	return true
}

// methodKey names an exposed method in a way that outlasts reloads.
type methodKey struct {
	of   reflect.Type
	name string
}

func (rt *runtime) goMethod(key methodKey) lua.LValue {
	if rt.goMethods[key] == nil {
		fn := rt.vm.Function(func(L *lua.LState) int {
			x := rt.scripts.exposed[key.of]
			if x == nil || x.methods[key.name].Type == nil {
				rt.vm.Fail(L, "unknown-field", "the game no longer exposes the method %s", key.name)
			}
			return rt.callGo(L, x, x.methods[key.name])
		})
		rt.goMethods[key], rt.goMethodKeys[fn] = fn, key
	}
	return rt.goMethods[key]
}

func (rt *runtime) callGo(L *lua.LState, x *exposed, m reflect.Method) int {
	receiver, function := rt.goValueOf(L.Get(1)), x.name+":"+m.Name
	if rt.exposedOf(receiver) != x {
		if a, isActor := userValue[*actor](L.Get(1)); isActor {
			rt.refuseStale(L, a, "call "+m.Name+" on")
		} else if ref, isComponent := userValue[*componentRef](L.Get(1)); isComponent {
			rt.need(L, ref, "call "+m.Name)
		}
		missingColon(rt.vm, L, "x", m.Name)
	}
	supply := func(_, _ int, arg reflect.Value) bool { return rt.giveContext(arg) }
	return rt.giveResults(L, function, m.Func, rt.goArguments(L, function, m.Type, []reflect.Value{reflect.ValueOf(receiver)}, supply))
}

// goArguments converts a script's arguments, after the receiver if args has one. supply may fill
// the Go parameter i itself, and the script's argument n is then left for the next.
func (rt *runtime) goArguments(
	L *lua.LState, function string, signature reflect.Type, args []reflect.Value, supply func(i, n int, arg reflect.Value) bool,
) []reflect.Value {
	receivers := len(args)
	fixed, n := signature.NumIn(), receivers+1
	if signature.IsVariadic() {
		fixed--
	}
	for i := receivers; i < fixed || signature.IsVariadic() && n <= L.GetTop(); i++ {
		t := signature.In(min(i, signature.NumIn()-1))
		if i >= fixed {
			t = t.Elem()
		}
		arg := reflect.New(t).Elem()
		args = append(args, arg)
		if i < fixed && supply(i, n, arg) {
			continue
		}
		if n > L.GetTop() && isReference(t) {
			rt.vm.Fail(L, "bad-argument", "missing argument #%d to %s (%s expected; pass nil for none)", n-receivers, function, govalue.Name(t))
		}
		if err := rt.writeGo(L, L.Get(n), arg); err != nil {
			rt.vm.Fail(L, "bad-argument", "bad argument #%d to %s (%v)", n-receivers, function, err)
		}
		n++
	}
	if n <= L.GetTop() {
		rt.vm.Fail(L, "bad-argument", "too many arguments to %s (%d expected, got %d)", function, n-1-receivers, L.GetTop()-receivers)
	}
	return args
}

// giveResults calls the game's code, and returns its results to the script.
func (rt *runtime) giveResults(L *lua.LState, function string, code reflect.Value, args []reflect.Value) int {
	work := rt.work()
	results, err := callGuarded(code, args)
	if err != nil {
		rt.vm.Fail(L, codeOf(err, "go-error"), "%s: %v", function, err)
	}
	rt.chargeSince(L, work)
	for _, result := range results {
		L.Push(rt.readGo(L, result, rt.scripts.componentTypes))
	}
	return len(results)
}

// isReference tells whether an argument stands for an actor or an object. Few
// methods expect nil there, so a script must mean it.
func isReference(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface && t.NumMethod() > 0 || t == reflect.TypeFor[blackboard.ActorID]()
}

// giveContext fills an argument that asks for the calling node, which scripts do not pass.
func (rt *runtime) giveContext(arg reflect.Value) bool {
	switch to := arg.Addr().Interface().(type) {
	case *host.Context:
		*to = backend.ThisRun(rt.call.node.context)
	case **host.Context:
		*to = new(backend.ThisRun(rt.call.node.context))
	default:
		return false
	}
	return true
}

// callGuarded turns a panic, and an error that is returned last, into its error.
func callGuarded(function reflect.Value, args []reflect.Value) (results []reflect.Value, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.New("go-panic", "the Go code panicked: %v", cause)
		}
	}()
	results = function.Call(args)
	if last := len(results) - 1; last >= 0 && results[last].Type() == errorType {
		err, _ = results[last].Interface().(error)
		results = results[:last]
	}
	return results, err
}

func (rt *runtime) newObjectMeta() *lua.LTable {
	refuse := func(L *lua.LState) int {
		x, name := rt.exposedOf(rt.goValueOf(L.Get(1))), ShowKey(L.Get(2))
		rt.vm.Fail(L, "unknown-field", "the game has exposed no field %.80q of this object%s", name, fault.Suggest(name, x.names()))
		return 0
	}
	return rt.table(map[string]lua.LGFunction{
		"__index": func(L *lua.LState) int {
			if value := rt.bridgeGet(L, L.Get(1), nameIn(L)); value != nil {
				return give(L, value)
			}
			return refuse(L)
		},
		"__newindex": func(L *lua.LState) int {
			if rt.bridgeSet(L) {
				return 0
			}
			return refuse(L)
		},
		"__eq": func(L *lua.LState) int {
			value := rt.goValueOf(L.Get(1))
			return give(L, lua.LBool(value != nil && value == rt.goValueOf(L.Get(2))))
		},
		"__tostring": func(L *lua.LState) int { return give(L, lua.LString(typeName(L.Get(1)))) },
	})
}
