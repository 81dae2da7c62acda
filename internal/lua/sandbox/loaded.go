package sandbox

import (
	"iter"
	"maps"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/compile"
)

// Loaded is the load-time objects of a VM: the tables, functions and variables that its files made
// as they loaded. What a callback writes to them is state, and the rest is code. So Loaded notes what
// each held after loading, and which of its fields have been written since.
type Loaded struct {
	vm      *VM
	list    []*loadObject
	objects map[any]*loadObject
	noted   int // how many of list have their initial fields
	envs    map[string]*Env
	// ran has the code of each file that has run, as compile.FunctionID.Code.
	ran map[uint64]bool
	// byName is made when first needed.
	byName map[uint64]*loadObject
	// replaced has the kept object for each that this load made and has given up.
	replaced map[any]any
}

// A loadObject is a table, function, userdata or variable. Tables and variables have fields: the key
// nil stands for a table's metatable, and for a variable's value.
type loadObject struct {
	object  any
	initial []field
	// roots are the names that the host gave it. If it is fixed it has no other.
	roots []uint64
	names []uint64
	// print is the fingerprint, once known. labels are those of labelsOf.
	print  uint64
	labels []uint64
	fixed  bool
	// standsFor is the object that a field held before the host put this one there.
	standsFor *loadObject
	// state marks bt.shared and the tables that loading put in it, all of whose fields are kept.
	state bool
	// written is nil until a callback writes the object. Then it has each initial key, as true
	// once that field has been written. Other fields can only have been written.
	written map[lua.LValue]bool
	// madeBy is set if a library that looked at the running game made the object. It is that
	// file's code. Loading it again would not give the same, so while that stands all is kept.
	madeBy uint64

	// These say where it is, for messages. label is a variable's name or a root's; others have a parent.
	mod, label string
	parent     *loadObject
	key        lua.LValue
}

type field struct{ key, value lua.LValue }

// NewLoaded begins a load. Until Loaded.Finish, no write counts as a callback's.
func (vm *VM) NewLoaded() *Loaded {
	l := &Loaded{vm: vm, objects: map[any]*loadObject{}, envs: map[string]*Env{}, ran: map[uint64]bool{}}
	for name, fn := range builtinFunctions() {
		l.AddFixed("", name, fn)
	}
	l.AddMembers("", "", baseTemplate)
	for name, library := range entries(libraryTemplates) {
		l.AddMembers("", name.String()+".", library.(*lua.LTable))
	}
	l.AddMembers("", "string:", stringMetatable.RawGetString("__index").(*lua.LTable))
	return l
}

// builtinFunctions yields those that can be on a script's stack without being in a library.
func builtinFunctions() iter.Seq2[string, lua.LValue] {
	functions := map[string]lua.LValue{"ipairs' step": nextItemFunction}
	for name, fn := range intrinsics {
		functions["intrinsic "+name] = fn
	}
	for _, u := range xpcallFunction.Upvalues {
		if u.Value() != pcallFunction {
			functions["xpcall's handler"] = u.Value()
		}
	}
	return func(yield func(string, lua.LValue) bool) {
		for _, name := range slices.Sorted(maps.Keys(functions)) {
			if !yield(name, functions[name]) {
				return
			}
		}
	}
}

// AddEnv names a mod's globals and all that they hold. It must come before any of its files runs.
func (l *Loaded) AddEnv(mod string, e *Env) {
	e.mod, e.loaded, l.envs[mod] = mod, l, e
	l.AddFixed(mod, "_G", e.globals)
	l.AddMembers(mod, "_G.", e.globals)
}

// AddMembers is AddFixed for what a table holds, and the tables within it.
func (l *Loaded) AddMembers(mod, prefix string, table *lua.LTable) {
	for key, value := range entries(table) {
		l.AddFixed(mod, prefix+key.String(), value)
		if inner, isTable := value.(*lua.LTable); isTable {
			l.AddMembers(mod, prefix+key.String()+".", inner)
		}
	}
}

// AddFixed is Add for a class or a part of the API, which goes by that name alone.
func (l *Loaded) AddFixed(mod, name string, v lua.LValue) {
	if x := l.add(mod, name, v); x != nil {
		x.fixed = true
	}
}

// AddStandIn is AddFixed for a value that the host puts in a field in place of another. That one
// keeps its names, so it is the same object in a load without the stand-in.
func (l *Loaded) AddStandIn(mod, name string, standIn, replaced lua.LValue) {
	if x := l.add(mod, name, standIn); x != nil {
		x.fixed, x.standsFor = true, l.reach(replaced)
	}
}

// AddState is Add for a table that is state as a whole.
func (l *Loaded) AddState(mod, name string, v lua.LValue) {
	if x := l.add(mod, name, v); x != nil && x.mayBeState() {
		x.state = true
	}
}

// Add gives a value a name within a mod. What it leads to is named by the way there.
func (l *Loaded) Add(mod, name string, v lua.LValue) { l.add(mod, name, v) }

func (l *Loaded) add(mod, name string, v lua.LValue) *loadObject {
	x := l.reach(v)
	if x == nil || x.fixed {
		return nil
	}
	if x.roots = append(x.roots, nameBelow(nameBelow(0, mod), name)); x.parent == nil && x.label == "" {
		x.mod, x.label = mod, name
	}
	l.byName = nil
	return x
}

// reach returns the entry of an object, which it makes if need be. It is nil for any other value,
// and for one that a late library has only come by.
func (l *Loaded) reach(object any) *loadObject {
	if !isObject(object) || isValueView(object) {
		return nil
	}
	x := l.objects[object]
	if x == nil && (l.vm.late == nil || l.noted == 0 || l.vm.late.made[object] != 0) {
		x = &loadObject{object: object}
		l.list, l.objects[object] = append(l.list, x), x
	}
	return x
}

// isValueView tells a view of one of the host's values. The host itself keeps its identity.
func isValueView(object any) bool {
	table, _ := object.(*lua.LTable)
	return table != nil && viewBehind(table) != nil && viewBehind(table).tag != nil
}

func isObject(v any) bool {
	switch v.(type) {
	case *lua.LTable, *lua.LFunction, *lua.LUserData, *lua.Upvalue:
		return true
	}
	return false
}

// Has tells whether loading made a value.
func (l *Loaded) Has(v lua.LValue) bool { return l.find(v) != nil }

// find returns the entry of a load-time object, or nil.
func (l *Loaded) find(v any) *loadObject {
	if !isObject(v) {
		return nil
	}
	return l.objects[v]
}

func (x *loadObject) mayBeState() bool {
	table, isTable := x.object.(*lua.LTable)
	return isTable && !x.fixed && viewBehind(table) == nil
}

// Finish finds all that the roots lead to and notes what each holds. From now on, writes are state.
func (l *Loaded) Finish() {
	first := l.noted
	for ; l.noted < len(l.list); l.noted++ {
		l.note(l.list[l.noted])
	}
	state := slices.DeleteFunc(slices.Clone(l.list[first:]), func(x *loadObject) bool { return !x.state })
	for i := 0; i < len(state); i++ {
		for _, f := range state[i].initial {
			if x := l.find(f.value); x != nil && f.key != lua.LNil && !x.state && x.mayBeState() {
				x.state, state = true, append(state, x)
			}
		}
	}
	l.byName = nil
	l.vm.watched.add(l.list[first:])
}

func (l *Loaded) note(x *loadObject) {
	x.initial = slices.Collect(fieldsOf(x.object))
	for _, f := range x.initial {
		l.reachField(x, f)
	}
	if fn, _ := x.object.(*lua.LFunction); hasEnv(fn) {
		for i, u := range fn.Upvalues {
			if variable := l.reach(u); variable != nil && variable.label == "" {
				variable.mod, variable.label = envOf(fn).mod, compile.InfoOf(fn.Proto).File+": "+fn.Proto.DbgUpvalues[i]
			}
		}
	}
}

func (l *Loaded) reachField(of *loadObject, f field) {
	for _, v := range [...]lua.LValue{f.value, f.key} {
		if x := l.reach(v); x != nil && x.parent == nil && x.label == "" {
			x.mod, x.parent, x.key = of.mod, of, f.key
		}
	}
}

// fieldsOf yields the fields that are not nil.
func fieldsOf(object any) iter.Seq[field] {
	return func(yield func(field) bool) {
		if v := getField(object, lua.LNil); v != lua.LNil && !yield(field{lua.LNil, v}) {
			return
		}
		if table, isTable := object.(*lua.LTable); isTable {
			for key, value := range entries(table) {
				if !yield(field{key, value}) {
					return
				}
			}
		}
	}
}

func getField(object any, key lua.LValue) lua.LValue {
	switch object := object.(type) {
	case *lua.Upvalue:
		if key == lua.LNil {
			return orNil(object.Value())
		}
	case *lua.LTable:
		if key != lua.LNil {
			return rawGet(object, key)
		}
		if meta, has := object.Metatable.(*lua.LTable); has && viewBehind(object) == nil {
			return meta
		}
	}
	return lua.LNil
}

func setField(object any, key, value lua.LValue) {
	if sameValue(getField(object, key), value) {
		return
	}
	switch table, isTable := object.(*lua.LTable); {
	case isTable && key != lua.LNil:
		rawSet(table, key, value)
	case isTable && (value == lua.LNil || value.Type() == lua.LTTable):
		table.Metatable = value
	case !isTable && key == lua.LNil:
		object.(*lua.Upvalue).SetValue(value)
	}
}

// sameValue is == but for NaN, which equals itself here.
func sameValue(a, b lua.LValue) bool { return a == b || a != a && b != b } //nolint:gocritic // only NaN differs from itself

// path says where a script finds the object, as in "nodes/shop.lua: stock.bread".
func (x *loadObject) path() string {
	var steps []string
	for ; x.parent != nil; x = x.parent {
		if len(steps) < maxPathSteps {
			steps = append(steps, pathStep(x.key))
		}
	}
	slices.Reverse(steps)
	return x.label + strings.Join(steps, "")
}

const maxPathSteps = 20

func pathStep(key lua.LValue) string {
	switch key.Type() {
	case lua.LTNil:
		return ""
	case lua.LTString:
		return "." + fault.Clip(key.String(), maxNameBytes)
	}
	return "[" + describeKey(key) + "]"
}
