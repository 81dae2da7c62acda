package sandbox

import (
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/compile"
	"github.com/btlua/btlua/internal/wire"
)

// Suspended reads a waiting call. It returns nil if the call's code has changed since, and fails
// the Reader if the call could not have come from that code.
func (u *Unpacker) Suspended(r *wire.Reader) *Suspended {
	s, whole := &Suspended{}, true
	value := func() lua.LValue {
		v, damaged := u.value(r)
		whole = whole && !damaged
		return v
	}
	lost := u.Lost
	s.registers.array = wire.ReadList(r, value)
	s.registers.top = len(s.registers.array)
	s.frames = wire.ReadList(r, func() (f frame) {
		f.Fn, _ = value().(*lua.LFunction)
		whole = readsAsCodeOf(r, f.Fn) && whole
		for _, n := range [...]*int{&f.Pc, &f.Base, &f.LocalBase, &f.ReturnBase, &f.NArgs, &f.NRet, &f.TailCall} {
			*n = int(r.Between(lua.MultRet, math.MaxInt32))
		}
		return f
	})
	s.resultSlot = resultSlot{s.registers.top, int(r.Between(lua.MultRet, math.MaxUint8))}
	if r.Version() > 1 {
		s.payer = r.Text()
	}
	u.Lost = lost // the caller tells of the call as a whole
	if len(s.frames) == 0 && s.resultSlot.count == 0 {
		whole = false // it had been dropped
	}
	if whole && r.Err() == nil && !s.fitsItsCode() {
		r.Failf("a waiting callback does not fit its code")
	}
	whole = whole && r.Err() == nil
	last, end := -1, &s.upvalues
	for range r.Count() {
		index, _ := r.Below(s.registers.top)
		o := u.object(r)
		if r.Err() != nil || o.kind != objectUpvalue || o.object == nil || o.damaged || index <= last {
			r.Failf("a waiting callback has a variable that cannot be its own")
			return nil
		}
		if last, o.damaged = index, true; whole {
			open := upvalueOf(o.object.(*lua.Upvalue))
			*open = upvalue{reg: &s.registers, index: index}
			*end, end = open, &open.next
		}
	}
	if !whole {
		return nil
	}
	// A callback that waits by a tail call has no frame left. Any function that is no script's will do.
	if s.entry = caughtFunction; len(s.frames) > 0 {
		s.entry = s.frames[0].Fn
	}
	return s
}

// readsAsCodeOf reads what a frame's code was, and tells whether a function still has that.
func readsAsCodeOf(r *wire.Reader, fn *lua.LFunction) bool {
	if r.Version() == 1 {
		source, index := r.Uint(), r.Uint()
		return fn != nil && !fn.IsG && compile.InfoOf(fn.Proto).Source == source && uint64(compile.InfoOf(fn.Proto).Index) == index
	}
	code := r.Hash()
	return fn != nil && !fn.IsG && compile.InfoOf(fn.Proto).Code == code
}

// fitsItsCode tells whether each frame stands just after a call of its function's, and the next
// frame, or the wait, is where that call puts it.
func (s *Suspended) fitsItsCode() bool {
	if len(s.frames) >= maxFrames || s.registers.top >= maxRegisters {
		return false
	}
	slot := resultSlot{0, lua.MultRet}
	for i := range s.frames {
		f := &s.frames[i]
		f.Idx = i
		proto, arguments := f.Fn.Proto, 0
		if proto.IsVarArg != 0 {
			arguments = max(f.NArgs, int(proto.NumParameters))
		}
		call, found := instructionBefore(proto, f.Pc)
		if !found || call.Op() != lua.OP_CALL && call.Op() != lua.OP_TAILCALL || f.NArgs < 0 || f.NArgs >= maxRegisters ||
			(resultSlot{f.ReturnBase, f.NRet}) != slot || f.Base != f.ReturnBase || f.LocalBase != f.Base+1+arguments {
			return false
		}
		if slot = (resultSlot{f.LocalBase + call.A(), call.C() - 1}); call.Op() == lua.OP_TAILCALL {
			slot.count = lua.MultRet
		}
	}
	return slot == s.resultSlot
}

// instructionBefore returns the instruction that ends at pc, if one does.
func instructionBefore(p *lua.FunctionProto, pc int) (compile.Instruction, bool) {
	for at := 0; at < len(p.Code) && at < pc; {
		i := compile.Instruction(p.Code[at])
		if at += i.Width(p); at == pc {
			return i, true
		}
	}
	return 0, false
}
