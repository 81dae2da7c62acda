package sandbox

import (
	"cmp"
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/compile"
	"github.com/btlua/btlua/internal/wire"
)

// An Unpacker reads what a Packer wrote, from a file that may be forged. Functions get their code
// from the mods as they are now. What has no counterpart there any more is lost, and reads as nil.
type Unpacker struct {
	// Foreign reads a value of the host's. It returns nil for one that is lost, and given
	// withContent it must return an empty table.
	Foreign func(r *wire.Reader, withContent bool) lua.LValue
	// Chunks returns the files of a mod.
	Chunks func(mod string) []*Chunk
	// NamesV1 is needed for a save of version 1.
	NamesV1 *NamesV1
	// Lost counts the references to what is lost.
	Lost int
	// Changed names a file with a function that is lost, if there is one.
	Changed string

	loaded    *Loaded
	objects   []unpacked
	functions map[*Env]*compile.FunctionIndex
}

type unpacked struct {
	object any // nil if it is lost
	kind   int
	// became is the load-time object that it has become, if any.
	became *loadObject
	file   string // of a function
	// damaged marks a function that has lost a variable, and a variable that has been opened.
	damaged bool
}

// NewUnpacker returns an Unpacker that has read nothing yet.
func (l *Loaded) NewUnpacker() *Unpacker {
	return &Unpacker{loaded: l, functions: map[*Env]*compile.FunctionIndex{}}
}

// ReadObjects reads what Packer.Finish wrote, and carries the saved state over to the load.
func (u *Unpacker) ReadObjects(r *wire.Reader) (lost []Lost) {
	l := u.loaded
	u.readHeads(r)
	keep, bodies := map[*loadObject]*kept{}, r.Part()
	for i := 0; i < len(u.objects) && r.Err() == nil; i++ {
		switch o := &u.objects[i]; o.kind {
		case objectTable, objectHostTable, objectUpvalue:
			u.fields(bodies, o.object)
		case objectClosure, objectMatcher:
			u.function(bodies, o)
		case objectState:
			if u.fields(bodies, o.object); o.became != nil {
				keep[o.became] = keptV1(o.object.(*lua.LTable), o.became)
			}
		case objectWritten:
			if k := u.writtenObject(bodies, o.object); o.became != nil {
				keep[o.became] = k
			} else {
				lost = l.addLost(lost, k)
			}
		}
	}
	if r.Err() != nil {
		return nil
	}
	if l.keep(keep); u.NamesV1 != nil {
		u.NamesV1.follow(l)
	}
	for i, o := range u.objects {
		if fn, _ := o.object.(*lua.LFunction); hasEnv(fn) {
			l.updateFunction(fn, fn)
		} else if o.object != nil && l.replaced[o.object] != nil {
			u.objects[i].object = l.replaced[o.object]
		}
	}
	return lost
}

// readHeads makes each object, empty, or finds it in the load.
func (u *Unpacker) readHeads(r *wire.Reader) {
	serials := &u.loaded.vm.serials
	serials.last = int(r.Between(0, math.MaxInt32))
	var identities []identity
	var named, shown []int
	for heads := r.Part(); !heads.Done(); {
		kind, _ := heads.Below(objectKinds)
		o := u.head(heads.Part(), kind)
		serial, _ := heads.Below(serials.last + 1)
		if shown = append(shown, serial); r.Version() > 1 && heads.Bool() {
			id := identity{wire.ReadList(heads, heads.Hash), heads.Hash()}
			id.names = id.names[:min(len(id.names), maxNames)]
			identities, named = append(identities, id), append(named, len(u.objects))
			if kind == objectWritten && id.fingerprint&kindMask == kindVariable {
				o.object = closedUpvalue()
			}
		}
		u.objects = append(u.objects, o)
	}
	if len(named) > 0 && r.Err() == nil {
		for i, x := range u.loaded.match(identities) {
			u.objects[named[i]].become(x)
		}
	}
	for i, serial := range shown {
		if object := u.objects[i].object; serial > 0 && object != nil {
			serials.restore(object, serial)
		}
	}
}

// become takes the load's own object, unless the save has state for it.
func (o *unpacked) become(x *loadObject) {
	switch {
	case x == nil:
	case o.kind == objectLoaded,
		o.kind == objectClosure && kindOf(x.object) == kindFunction,
		o.kind == objectForeign && kindOf(o.object) == kindUserData && canStandFor(o.object, x.object):
		o.object, o.became = x.object, x
	case o.kind == objectWritten && kindOf(o.object) == kindOf(x.object):
		o.became = x
	}
}

func (u *Unpacker) head(r *wire.Reader, kind int) unpacked {
	o := unpacked{kind: kind}
	switch kind {
	case objectLoaded, objectState:
		if r.Version() == 1 {
			o.object = u.NamesV1.objects[r.Uint()]
		}
		if x := u.loaded.find(o.object); kind == objectState {
			if o.object = newTable(0, 0); x != nil && x.mayBeState() {
				o.became = x
			}
		}
	case objectTable, objectWritten:
		o.object = newTable(0, 0)
	case objectUpvalue:
		o.object = closedUpvalue()
	case objectMatcher:
		o.object = &lua.LFunction{IsG: true, GFunction: nextMatch, Upvalues: make([]*lua.Upvalue, gmatchUpvalues)}
	case objectClosure:
		env, file, proto := u.closure(r)
		if o.file = file; proto != nil {
			o.object = &lua.LFunction{Proto: proto, Env: env.globals, Upvalues: make([]*lua.Upvalue, proto.NumUpvalues)}
		}
	default:
		if v := u.Foreign(r, kind == objectHostTable); v != nil {
			o.object = v
		}
	}
	return o
}

func closedUpvalue() *lua.Upvalue { return (&upvalue{value: lua.LNil, closed: true}).public() }

func (u *Unpacker) closure(r *wire.Reader) (env *Env, file string, proto *lua.FunctionProto) {
	if r.Version() == 1 {
		globals, _ := u.NamesV1.objects[r.Uint()].(*lua.LTable)
		env = attachment[Env](globals)
		return env, "", u.functionsOf(env).FindBySource(r.Uint(), r.Uint())
	}
	env = u.loaded.envs[r.Text()]
	id := compile.ReadFunctionID(r)
	return env, id.File, u.functionsOf(env).Find(id)
}

func (u *Unpacker) functionsOf(env *Env) *compile.FunctionIndex {
	if env == nil {
		return &compile.FunctionIndex{}
	}
	if u.functions[env] == nil {
		u.functions[env] = indexFunctions(u.Chunks(env.mod))
	}
	return u.functions[env]
}

// function gives a closure its variables. One that the load has made has its own.
func (u *Unpacker) function(r *wire.Reader, o *unpacked) {
	fn, _ := o.object.(*lua.LFunction)
	isNew, count := fn != nil && o.became == nil, r.Count()
	if isNew && count != len(fn.Upvalues) {
		r.Failf("a function has other variables than its code")
	}
	for i := 0; i < count && r.Err() == nil; i++ {
		if variable, isThere := u.object(r).object.(*lua.Upvalue); isNew && isThere {
			fn.Upvalues[i] = variable
		} else if isNew {
			fn.Upvalues[i], o.damaged = closedUpvalue(), true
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

// Optional is Value for one that is not missed if it is lost.
func (u *Unpacker) Optional(r *wire.Reader) (v lua.LValue, isThere bool) {
	lost := u.Lost
	v = u.Value(r)
	isThere, u.Lost = u.Lost == lost, lost
	return v, isThere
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
		u.Lost, u.Changed = u.Lost+1, cmp.Or(o.file, u.Changed)
		return lua.LNil, true
	}
	return lua.LNil, false
}

// fields fills a new table or variable.
func (u *Unpacker) fields(r *wire.Reader, object any) {
	setField(object, lua.LNil, u.Value(r))
	if table, isTable := object.(*lua.LTable); isTable {
		readEntries(r, table, func() lua.LValue { return u.Value(r) })
	}
}

func (u *Unpacker) writtenObject(r *wire.Reader, object any) *kept {
	lost, size := u.Lost, r.Len()
	u.fields(r, object)
	k := &kept{object: object, hasState: true}
	for _, keys := range []*[]lua.LValue{&k.fromFiles, &k.removed} {
		for count := r.Count(); count > 0 && r.Err() == nil; count-- {
			key, isThere := u.Optional(r)
			if isThere {
				*keys = append(*keys, key)
			}
			if keys == &k.fromFiles && (!isThere || getField(object, key) == lua.LNil) {
				u.Lost = max(lost, u.Lost-1) // it was code, which the files now have otherwise
			}
		}
	}
	k.list = wire.ReadList(r, func() lua.LValue {
		item, isThere := u.Optional(r)
		if !isThere {
			u.Lost = max(lost, u.Lost-1)
		}
		return item
	})
	length, _ := r.Below(size - r.Len() + 2)
	k.length = length - 1
	k.state, k.madeBy, k.lost = r.Bool(), r.Hash(), Lost{r.Text(), r.Text()}
	return k
}
