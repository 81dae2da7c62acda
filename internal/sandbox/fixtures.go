package sandbox

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"weak"

	lua "github.com/yuin/gopher-lua"
)

// Fixtures names the tables, functions and variables that loading made. Each load makes them anew,
// so a save refers to them by name and does not copy them. A name is a hash of the way that leads
// to the object from a root, so it survives edits elsewhere.
type Fixtures struct {
	list    []*landmark
	objects map[any]*landmark
	names   map[uint64]*landmark
	// retired holds the names of earlier loads' objects, for as long as old code keeps those alive.
	retired map[retiredObject]uint64
}

type landmark struct {
	object any // a table, function, userdata or upvalue
	name   uint64
	// state marks a table whose content belongs to the game's state, as that of bt.shared does.
	state bool
	// label and file tell the modder which variable leads here.
	label, file string
	// initial is the content after loading.
	initial []lua.LValue
}

type retiredObject struct {
	weakObject
	upvalue weak.Pointer[lua.Upvalue]
}

// NewFixtures returns a set that has the sandbox's own functions. previous may be nil.
func NewFixtures(previous *Fixtures) *Fixtures {
	f := &Fixtures{objects: map[any]*landmark{}, names: map[uint64]*landmark{}, retired: map[retiredObject]uint64{}}
	if previous != nil {
		maps.Copy(f.retired, previous.retired)
		maps.DeleteFunc(f.retired, func(o retiredObject, _ uint64) bool { return o.value() == nil })
		for _, old := range previous.list {
			f.retired[retire(old.object)] = old.name
		}
	}
	for _, name := range slices.Sorted(maps.Keys(intrinsics)) {
		f.Name("intrinsic "+name, intrinsics[name])
	}
	for _, u := range xpcallFunction.Upvalues {
		if u.Value() != pcallFunction {
			f.Name("xpcall's handler", u.Value())
		}
	}
	f.Name("ipairs' step", nextItemFunction)
	return f
}

func retire(object any) (o retiredObject) {
	switch object := object.(type) {
	case *lua.LTable:
		o.table = weak.Make(object)
	case *lua.LFunction:
		o.function = weak.Make(object)
	case *lua.LUserData:
		o.userData = weak.Make(object)
	case *lua.Upvalue:
		o.upvalue = weak.Make(object)
	}
	return o
}

func (o retiredObject) value() any {
	if v := o.table.Value(); v != nil {
		return v
	}
	if v := o.function.Value(); v != nil {
		return v
	}
	if v := o.userData.Value(); v != nil {
		return v
	}
	if v := o.upvalue.Value(); v != nil {
		return v
	}
	return nil
}

func nameBelow(parent uint64, step string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write(append(binary.LittleEndian.AppendUint64(make([]byte, 0, 64), parent), step...))
	return hash.Sum64()
}

// add passes over what is no object, or has a name already.
func (f *Fixtures) add(object any, name uint64, label, file string) {
	switch object.(type) {
	case *lua.LTable, *lua.LFunction, *lua.LUserData, *lua.Upvalue:
		if f.objects[object] == nil && f.names[name] == nil {
			x := &landmark{object: object, name: name, label: label, file: file}
			f.list, f.objects[object], f.names[name] = append(f.list, x), x, x
		}
	}
}

// Name makes a value a root. What it leads to is named by Walk.
func (f *Fixtures) Name(name string, v lua.LValue) { f.add(v, nameBelow(0, name), "", "") }

// NameEnv makes a mod's globals a root, and its library tables too, since a script could put those
// in its state.
func (f *Fixtures) NameEnv(name string, e *Env) {
	f.Name(name, e.globals)
	for _, library := range layoutOf(libraryTemplates).keys {
		f.add(e.globals.RawGet(library), nameBelow(0, name+" "+library.String()), library.String(), "")
	}
}

// NameState makes a root of a table that is state, as are the unnamed tables within it.
func (f *Fixtures) NameState(name string, table lua.LValue) {
	first := len(f.list)
	f.add(table, nameBelow(0, name), "", "")
	for i := first; i < len(f.list); i++ {
		x := f.list[i]
		table, isTable := x.object.(*lua.LTable)
		if x.state = isTable && viewBehind(table) == nil; !x.state {
			continue
		}
		eachEntry(table, func(key, value lua.LValue, step func() string) {
			if value.Type() == lua.LTTable {
				f.add(value, nameBelow(x.name, step()), "", "")
			}
		})
	}
}

// eachEntry visits a table in the order of pairs. step names the entry.
func eachEntry(table *lua.LTable, visit func(key, value lua.LValue, step func() string)) {
	layout := layoutOf(table)
	var key lua.LValue
	var position int
	step := func() string {
		if key.Type() == lua.LTString || key.Type() == lua.LTNumber || key.Type() == lua.LTBool {
			return key.Type().String() + key.String()
		}
		return fmt.Sprint("entry", position)
	}
	for index, value := layout.nextItem(0); index > 0; index, value = layout.nextItem(index) {
		key = integer(index)
		visit(key, value, step)
	}
	for position, key = range layout.keys {
		if value := table.RawGetH(key); value != lua.LNil {
			visit(key, value, step)
		}
	}
}

// Walk names all that the roots lead to, and notes what each holds now.
func (f *Fixtures) Walk() {
	for i := 0; i < len(f.list); i++ {
		x := f.list[i]
		if x.initial != nil {
			continue
		}
		x.initial = contentOf(x.object)
		switch object := x.object.(type) {
		case *lua.Upvalue:
			f.add(object.Value(), nameBelow(x.name, "value"), x.label, x.file)
		case *lua.LFunction:
			for n := 0; isScript(object) && n < len(object.Upvalues); n++ {
				variable := object.Proto.DbgUpvalues[n]
				f.add(object.Upvalues[n], nameBelow(x.name, variable), variable, object.Proto.SourceName)
			}
		case *lua.LTable:
			f.walkTable(x, object)
		}
	}
}

func (f *Fixtures) walkTable(x *landmark, table *lua.LTable) {
	if viewBehind(table) != nil {
		return
	}
	if meta, ok := table.Metatable.(*lua.LTable); ok {
		f.add(meta, nameBelow(x.name, "metatable"), x.label, x.file)
	}
	eachEntry(table, func(key, value lua.LValue, step func() string) {
		label := x.label
		if name, isName := key.(lua.LString); isName && label == "" {
			label = string(name)
		}
		if isObject(value) {
			f.add(value, nameBelow(x.name, step()), label, x.file)
		}
		if isObject(key) {
			f.add(key, nameBelow(x.name, "key of "+step()), label, x.file)
		}
	})
}

func isObject(v lua.LValue) bool {
	return v.Type() == lua.LTTable || v.Type() == lua.LTFunction || v.Type() == lua.LTUserData
}

// contentOf is never nil.
func contentOf(object any) []lua.LValue {
	content := []lua.LValue{}
	switch object := object.(type) {
	case *lua.Upvalue:
		content = append(content, object.Value())
	case *lua.LTable:
		eachEntry(object, func(key, value lua.LValue, _ func() string) { content = append(content, key, value) })
	}
	return content
}

// Changed lists the variables, each with its file if that is known, whose content is no longer what
// loading gave them. A save does not keep such changes.
func (f *Fixtures) Changed() (changed []Variable) {
	same := func(a, b lua.LValue) bool { return a == b || a.String() == "NaN" && b.String() == "NaN" }
	for _, x := range f.list {
		if !x.state && !slices.EqualFunc(x.initial, contentOf(x.object), same) {
			if v := (Variable{x.file, x.label}); !slices.Contains(changed, v) && len(changed) < 100 {
				changed = append(changed, v)
			}
		}
	}
	return changed
}

// Variable names a file-level local, a global or a field of a class. Either part may be empty.
type Variable struct{ File, Name string }
