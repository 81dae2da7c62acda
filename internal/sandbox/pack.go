package sandbox

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/clip"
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
	objectFixture = iota // made by loading; only its name is written
	objectState          // a table that loading made, with its content
	objectTable
	objectClosure
	objectUpvalue
	objectMatcher   // an iterator of string.gmatch
	objectForeign   // the host's
	objectHostTable // the host's, with content that scripts have stored
)

// A Packer writes Lua values, and all that they lead to. It writes no code: a function is the
// number of one in a file of the mod. Objects are numbered as they are met. Each has a head, from
// which it can be made empty, and later a body, so cycles need no recursion.
type Packer struct {
	// Foreign writes a value of the host's, and tells whether it is one. For a table it may ask
	// that the content be written too.
	Foreign func(w *wire.Writer, v lua.LValue) (is, withContent bool, err error)

	vm            *VM
	fixtures      *Fixtures
	retired       map[any]uint64
	numbers       map[any]int
	objects       []packed
	written       int
	heads, bodies *wire.Writer
	scratch       *wire.Writer
}

// packed is an object and the way to it, for an error.
type packed struct {
	object any
	kind   int
	parent int // or -1
	key    lua.LValue
}

// NewPacker returns a Packer that has met nothing yet.
func (vm *VM) NewPacker(fixtures *Fixtures, strings *wire.Strings) *Packer {
	p := &Packer{
		vm: vm, fixtures: fixtures, retired: map[any]uint64{}, numbers: map[any]int{},
		heads: strings.Writer(), bodies: strings.Writer(), scratch: strings.Writer(),
	}
	for old, name := range fixtures.retired {
		if object := old.value(); object != nil {
			p.retired[object] = name
		}
	}
	return p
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
		if err := p.head(&p.objects[number]); err != nil {
			return fmt.Errorf("%s: %w", p.path(number), err)
		}
	}
	w.Count(number)
	return nil
}

func (p *Packer) nameOf(object any) (name uint64, state, named bool) {
	if x := p.fixtures.objects[object]; x != nil {
		return x.name, x.state, true
	}
	name, named = p.retired[object]
	return name, false, named
}

func (p *Packer) head(o *packed) error {
	w := p.scratch
	w.Reset()
	o.kind = objectUpvalue
	name, state, named := p.nameOf(o.object)
	v, isValue := o.object.(lua.LValue)
	foreign, withContent, err := false, false, error(nil)
	if isValue && v.Type() != lua.LTFunction {
		foreign, withContent, err = p.Foreign(w, v)
	}
	switch fn, _ := v.(*lua.LFunction); {
	case err != nil:
		return err
	case foreign:
		o.kind = pick(withContent, objectHostTable, objectForeign)
	case named:
		o.kind = pick(state, objectState, objectFixture)
		w.Uint(name)
	case !isValue:
	case v.Type() == lua.LTTable && viewBehind(v) == nil:
		o.kind = objectTable
	case fn != nil && fn.IsG && reflect.ValueOf(fn.GFunction).Pointer() == reflect.ValueOf(nextMatch).Pointer():
		o.kind = objectMatcher
	case fn != nil && !fn.IsG:
		env, _, known := p.nameOf(fn.Env)
		if !known {
			return errors.New("a function that is not the mod's cannot be saved")
		}
		o.kind = objectClosure
		w.Uint(env)
		w.Uint(birthplaceOf(fn.Proto).file)
		w.Count(birthplaceOf(fn.Proto).index)
	default:
		return fmt.Errorf("this %s belongs to the game, and cannot be saved", v.Type())
	}
	p.heads.Count(o.kind)
	p.heads.Bytes(w.Data())
	p.heads.Count(p.vm.serials.known(o.object))
	return nil
}

func (p *Packer) path(number int) string {
	const most = 20
	var steps []string
	for ; number >= 0; number = p.objects[number].parent {
		switch o := p.objects[number]; {
		case o.key == nil:
		case o.parent < 0:
			steps = append(steps[:min(len(steps), most)], o.key.String())
		case o.key.Type() == lua.LTString:
			steps = append(steps, "."+clip.Bytes(o.key.String(), maxNameBytes))
		default:
			steps = append(steps, "["+describeKey(o.key)+"]")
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
		case objectState, objectTable, objectHostTable:
			table, meta := o.object.(*lua.LTable), lua.LNil
			if o.kind != objectHostTable {
				meta = table.Metatable
			}
			if err = p.value(p.bodies, meta, p.written, lua.LString("(its metatable)")); err == nil {
				err = writeEntries(p.bodies, table, func(v, key lua.LValue) error { return p.value(p.bodies, v, p.written, key) })
			}
		case objectUpvalue:
			err = p.value(p.bodies, o.object.(*lua.Upvalue).Value(), p.written, nil)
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
		w.Uint(birthplaceOf(f.Fn.Proto).file)
		w.Count(birthplaceOf(f.Fn.Proto).index)
		for _, n := range [...]int{f.Pc, f.Base, f.LocalBase, f.ReturnBase, f.NArgs, f.NRet, f.TailCall} {
			w.Int(int64(n))
		}
	})
	w.Int(int64(s.resultSlot.count))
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
	w.Int(int64(p.vm.serials.last))
	w.Bytes(p.heads.Data())
	w.Bytes(p.bodies.Data())
}

func pick(first bool, a, b int) int {
	if first {
		return a
	}
	return b
}
