package sandbox

import (
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/wire"
)

// An Unpacker reads what a Packer wrote, from a file that may be forged. Functions get their code
// from the mods as they are now. What has no counterpart there any more is lost, and reads as nil.
type Unpacker struct {
	// Foreign reads a value of the host's. Given withContent, it must return an empty table.
	Foreign func(r *wire.Reader, withContent bool) lua.LValue
	// Chunk returns the file of an Env that has a Hash, or nil.
	Chunk func(env *Env, hash uint64) *Chunk
	// Lost counts the references to what is lost.
	Lost int

	vm       *VM
	fixtures *Fixtures
	objects  []unpacked
}

type unpacked struct {
	object any // nil if it is lost
	kind   int
	// damaged marks a function that has lost a variable, and a variable that has been opened.
	damaged bool
}

// NewUnpacker returns an Unpacker that has read nothing yet.
func (vm *VM) NewUnpacker(fixtures *Fixtures) *Unpacker { return &Unpacker{vm: vm, fixtures: fixtures} }

// ReadObjects reads what Packer.Finish wrote.
func (u *Unpacker) ReadObjects(r *wire.Reader) {
	u.vm.serials.last = int(r.Between(0, math.MaxInt32))
	for heads := r.Part(); !heads.Done(); {
		kind, _ := heads.Below(objectHostTable + 1)
		o := unpacked{object: u.head(heads.Part(), kind), kind: kind}
		if serial, _ := heads.Below(u.vm.serials.last + 1); serial > 0 && o.object != nil {
			u.vm.serials.restore(o.object, serial)
		}
		u.objects = append(u.objects, o)
	}
	bodies := r.Part()
	for i := 0; i < len(u.objects) && r.Err() == nil; i++ {
		switch o := &u.objects[i]; o.kind {
		case objectState, objectTable, objectHostTable:
			u.table(bodies, o.object.(*lua.LTable), o.kind != objectHostTable)
		case objectUpvalue:
			o.object.(*lua.Upvalue).SetValue(u.Value(bodies))
		case objectClosure, objectMatcher:
			u.function(bodies, o)
		}
	}
}

func (u *Unpacker) head(r *wire.Reader, kind int) any {
	switch kind {
	case objectFixture:
		if x := u.fixtures.names[r.Uint()]; x != nil {
			return x.object
		}
	case objectState:
		if x := u.fixtures.names[r.Uint()]; x != nil && x.state {
			return x.object
		}
		return newTable(0, 0)
	case objectTable:
		return newTable(0, 0)
	case objectUpvalue:
		return closedUpvalue()
	case objectMatcher:
		return &lua.LFunction{IsG: true, GFunction: nextMatch, Upvalues: make([]*lua.Upvalue, gmatchUpvalues)}
	case objectClosure:
		return u.closure(r)
	default:
		return u.Foreign(r, kind == objectHostTable)
	}
	return nil
}

func closedUpvalue() *lua.Upvalue { return (&upvalue{value: lua.LNil, closed: true}).public() }

func (u *Unpacker) closure(r *wire.Reader) any {
	x, hash, index := u.fixtures.names[r.Uint()], r.Uint(), r.Uint()
	if x == nil {
		return nil
	}
	globals, _ := x.object.(*lua.LTable)
	chunk := u.Chunk(attachment[Env](globals), hash)
	if chunk == nil || index == 0 || index >= uint64(len(chunk.functions)) {
		return nil
	}
	proto := chunk.functions[index]
	return &lua.LFunction{Proto: proto, Env: globals, Upvalues: make([]*lua.Upvalue, proto.NumUpvalues)}
}

func (u *Unpacker) function(r *wire.Reader, o *unpacked) {
	fn, _ := o.object.(*lua.LFunction)
	count := r.Count()
	if fn != nil && count != len(fn.Upvalues) {
		r.Failf("a function has other variables than its code")
	}
	for i := 0; i < count && r.Err() == nil; i++ {
		variable, isThere := u.object(r).object.(*lua.Upvalue)
		if !isThere {
			variable, o.damaged = closedUpvalue(), true
		}
		if fn != nil {
			fn.Upvalues[i] = variable
		}
	}
}

func (u *Unpacker) object(r *wire.Reader) *unpacked {
	if i, ok := r.Below(len(u.objects)); ok {
		return &u.objects[i]
	}
	return &unpacked{}
}

// Value reads a value.
func (u *Unpacker) Value(r *wire.Reader) lua.LValue {
	v, _ := u.value(r)
	return v
}

func (u *Unpacker) value(r *wire.Reader) (v lua.LValue, damaged bool) {
	switch tag, _ := r.Below(packedObject + 1); tag {
	case packedFalse, packedTrue:
		return lua.LBool(tag == packedTrue), false
	case packedWhole:
		return boxNumber(float64(r.Int())), false
	case packedNumber:
		return lua.LNumber(r.Float()), false
	case packedString:
		return lua.LString(r.Text()), false
	case packedObject:
		o := u.object(r)
		if v, isThere := o.object.(lua.LValue); isThere {
			return v, o.damaged
		}
		u.Lost++
		return lua.LNil, true
	}
	return lua.LNil, false
}

func (u *Unpacker) table(r *wire.Reader, table *lua.LTable, withMetatable bool) {
	// A table that loading has filled keeps the fields that the saved game's load did not have.
	var loaded []lua.LValue
	if x := u.fixtures.objects[table]; !Empty(table) && x != nil {
		loaded = x.initial
	}
	*table = lua.LTable{Metatable: table.Metatable}
	if meta := u.Value(r); withMetatable {
		if table.Metatable = lua.LNil; meta.Type() == lua.LTTable {
			table.Metatable = meta
		}
	}
	readEntries(r, table, func() lua.LValue { return u.Value(r) })
	for i := 0; i < len(loaded); i += 2 {
		_, saved := layoutOf(table).k2i[loaded[i]]
		if _, inList := listIndex(loaded[i]); !saved && !inList {
			rawSet(table, loaded[i], loaded[i+1])
		}
	}
}
