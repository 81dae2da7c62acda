package sandbox

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/compile"
	"github.com/btlua/btlua/internal/wire"
)

// How a value is written. Saves hold these numbers.
const (
	packedNil = iota
	packedFalse
	packedTrue
	packedWhole
	packedNumber
	packedString
	packedObject
)

// What an object is. Saves hold these numbers too.
const (
	objectLoaded = iota // made by loading; only its names are written
	objectState         // in version 1, a table that loading put in bt.shared
	objectTable
	objectClosure
	objectUpvalue
	objectMatcher   // an iterator of string.gmatch
	objectForeign   // the host's
	objectHostTable // the host's, with content that scripts have stored
	objectWritten   // a load-time table or variable that has state
	objectKinds
)

// A Packer writes Lua values, and all that they lead to. It writes no code: a function is the
// identity of one in a file of the mod. Objects are numbered as they are met. Each has a head, from
// which it can be made empty, and later a body, so cycles need no recursion.
type Packer struct {
	Foreign Foreign
	// LeftOut lists the variables and fields of load-time objects that hold what cannot be saved.
	LeftOut []error

	loaded        *Loaded
	numbers       map[any]int
	objects       []packed
	written       int
	faults        map[any]error // see Check
	heads, bodies *wire.Writer
	scratch       *wire.Writer
}

// Foreign knows the tables, userdata and Go functions that are the host's.
type Foreign interface {
	// Check tells whether a value is the host's, and why it cannot be saved, if that is so.
	Check(v lua.LValue) (is bool, err error)
	// Write writes one that is. For a table it may ask that the content be written too.
	Write(w *wire.Writer, v lua.LValue) (withContent bool, err error)
}

// packed is an object and the way to it, for an error.
type packed struct {
	object any
	kind   int
	parent int // or -1
	key    lua.LValue
}

// NewPacker returns a Packer that has met nothing yet.
func (l *Loaded) NewPacker(foreign Foreign, strings *wire.Strings) *Packer {
	return &Packer{
		Foreign: foreign, loaded: l, numbers: map[any]int{}, faults: map[any]error{},
		heads: strings.Writer(), bodies: strings.Writer(), scratch: strings.Writer(),
	}
}

// Value writes a value. path begins the path in an error about something within it.
func (p *Packer) Value(w *wire.Writer, v lua.LValue, path lua.LValue) error {
	return p.value(w, v, -1, path)
}

func (p *Packer) value(w *wire.Writer, v lua.LValue, parent int, key lua.LValue) error {
	switch v := v.(type) {
	case nil, *lua.LNilType:
		w.Count(packedNil)
	case lua.LBool:
		w.Count(pick(bool(v), packedTrue, packedFalse))
	case lua.LNumber:
		if n := float64(v); n == math.Trunc(n) && math.Abs(n) < 1<<53 && !(n == 0 && math.Signbit(n)) {
			w.Count(packedWhole)
			w.Int(int64(n))
		} else {
			w.Count(packedNumber)
			w.Float(n)
		}
	case lua.LString:
		w.Count(packedString)
		w.Text(string(v))
	default:
		w.Count(packedObject)
		return p.object(w, v, parent, key)
	}
	return nil
}

func (p *Packer) object(w *wire.Writer, object any, parent int, key lua.LValue) error {
	number, known := p.numbers[object]
	if !known {
		number, p.numbers[object] = len(p.objects), len(p.objects)
		p.objects = append(p.objects, packed{object: object, parent: parent, key: key})
		if err := p.head(number); err != nil {
			return fmt.Errorf("%s: %w", p.path(number), err)
		}
	}
	w.Count(number)
	return nil
}

func (p *Packer) head(number int) (err error) {
	w, o := p.scratch, &p.objects[number]
	w.Reset()
	if o.kind, err = p.classify(o.object); err != nil {
		return err
	}
	switch o.kind {
	case objectForeign:
		withContent, err := p.Foreign.Write(w, o.object.(lua.LValue))
		if err != nil {
			return err
		}
		o.kind = pick(withContent, objectHostTable, objectForeign)
	case objectClosure:
		fn := o.object.(*lua.LFunction)
		w.Text(envOf(fn).mod)
		compile.InfoOf(fn.Proto).Write(w)
	}
	p.heads.Count(o.kind)
	p.heads.Bytes(w.Data())
	p.heads.Count(p.loaded.vm.serials.known(o.object))
	x := p.loaded.objects[o.object]
	if p.heads.Bool(x != nil); x != nil {
		id := p.loaded.identityOf(x)
		wire.WriteList(p.heads, id.names, p.heads.Hash)
		p.heads.Hash(id.fingerprint)
	}
	return nil
}

// classify tells how an object is written. A load-time function also has its code, and a value of
// the host's its content, in case the files have nothing of that name any more.
func (p *Packer) classify(object any) (kind int, err error) {
	v, isValue := object.(lua.LValue)
	fn, _ := v.(*lua.LFunction)
	if isValue && (fn == nil || fn.IsG) {
		if is, err := p.Foreign.Check(v); is {
			return objectForeign, err
		}
	}
	x, is := p.loaded.objects[object], kindOf(object)
	switch {
	case hasEnv(fn):
		return objectClosure, nil
	case x != nil && x.hasState() && (is == kindTable || is == kindVariable):
		return objectWritten, nil
	case x != nil:
		return objectLoaded, nil
	case is == kindVariable:
		return objectUpvalue, nil
	case is == kindTable:
		return objectTable, nil
	case fn != nil && fn.IsG && reflect.ValueOf(fn.GFunction).Pointer() == reflect.ValueOf(nextMatch).Pointer():
		return objectMatcher, nil
	}
	return 0, fmt.Errorf("this %s belongs to the game, and cannot be saved", v.Type())
}

func (p *Packer) path(number int) string {
	var steps []string
	for ; number >= 0; number = p.objects[number].parent {
		switch o := p.objects[number]; {
		case o.key == nil:
		case o.parent < 0:
			steps = append(steps[:min(len(steps), maxPathSteps)], o.key.String())
		default:
			steps = append(steps, pathStep(o.key))
		}
	}
	slices.Reverse(steps)
	return strings.Join(steps, "")
}

// Flush writes the bodies that are yet to be written, and tells whether there were any.
func (p *Packer) Flush() (some bool, err error) {
	some = p.written < len(p.objects)
	for ; p.written < len(p.objects) && err == nil; p.written++ {
		switch o := p.objects[p.written]; o.kind {
		case objectTable, objectUpvalue:
			err = p.fields(o.object, getField(o.object, lua.LNil), nil)
		case objectHostTable:
			err = p.fields(o.object, lua.LNil, nil)
		case objectWritten:
			err = p.writtenObject(p.loaded.objects[o.object])
		case objectClosure, objectMatcher:
			fn := o.object.(*lua.LFunction)
			p.bodies.Count(len(fn.Upvalues))
			for i := 0; i < len(fn.Upvalues) && err == nil; i++ {
				var name lua.LValue
				if !fn.IsG {
					name = lua.LString("(the variable " + fn.Proto.DbgUpvalues[i] + ")")
				}
				err = p.object(p.bodies, fn.Upvalues[i], p.written, name)
			}
		}
	}
	return some, err
}

// fields writes the body of a table or a variable: first is its metatable or its value. The objects
// in leftOut are written as nil.
func (p *Packer) fields(object any, first lua.LValue, leftOut map[lua.LValue]bool) error {
	write := func(v, key lua.LValue) error {
		if leftOut != nil && isObject(v) && leftOut[v] {
			v = lua.LNil
		}
		return p.value(p.bodies, v, p.written, key)
	}
	table, isTable := object.(*lua.LTable)
	if !isTable {
		return write(first, nil)
	}
	if err := write(first, lua.LString("(its metatable)")); err != nil {
		return err
	}
	return writeEntries(p.bodies, table, write)
}

// Suspended writes a waiting call.
func (p *Packer) Suspended(w *wire.Writer, s *Suspended, path lua.LValue) (err error) {
	value := func(v lua.LValue) {
		if err == nil {
			err = p.Value(w, v, path)
		}
	}
	wire.WriteList(w, s.registers.array, value)
	wire.WriteList(w, s.frames, func(f frame) {
		value(f.Fn)
		w.Hash(compile.InfoOf(f.Fn.Proto).Code)
		for _, n := range [...]int{f.Pc, f.Base, f.LocalBase, f.ReturnBase, f.NArgs, f.NRet, f.TailCall} {
			w.Int(int64(n))
		}
	})
	w.Int(int64(s.resultSlot.count))
	w.Text(s.payer)
	var open []*upvalue
	for u := s.upvalues; u != nil; u = u.next {
		open = append(open, u)
	}
	wire.WriteList(w, open, func(u *upvalue) {
		w.Count(u.index)
		if err == nil {
			err = p.object(w, u.public(), -1, path)
		}
	})
	return err
}

// Finish writes all that was gathered, once Flush has found no more.
func (p *Packer) Finish(w *wire.Writer) {
	w.Int(int64(p.loaded.vm.serials.last))
	w.Bytes(p.heads.Data())
	w.Bytes(p.bodies.Data())
}

func pick(first bool, a, b int) int {
	if first {
		return a
	}
	return b
}
