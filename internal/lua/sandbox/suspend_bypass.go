package sandbox

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// Bypass makes a waiting call look as though it had not gone through a wrapper, so that it can be
// saved without it. The wrapper must hand on the results of what it calls, and have no variable that
// a closure shares. Each value that the call holds is put through replace. Call undo before the
// call is resumed or dropped.
func (s *Suspended) Bypass(wrapper *lua.LFunction, replace func(lua.LValue) lua.LValue) (undo func()) {
	before, indexes := *s, map[*upvalue]int{}
	for u := s.upvalues; u != nil; u = u.next {
		indexes[u] = u.index
	}
	s.frames, s.registers.array = slices.Clone(s.frames), slices.Clone(s.registers.array)
	for i, f := range slices.Backward(before.frames) {
		if f.Fn == wrapper {
			s.removeFrame(i)
		}
	}
	for i, v := range s.registers.array {
		s.registers.array[i] = replace(v)
	}
	return func() {
		*s = before
		for u, index := range indexes {
			u.index = index
		}
	}
}

// removeFrame moves what a frame has called into its place, as a tail call does.
func (s *Suspended) removeFrame(i int) {
	gone, end := s.frames[i], s.resultSlot.register
	if i+1 < len(s.frames) {
		end, s.frames[i+1].NRet = s.frames[i+1].Base, gone.NRet
	} else {
		s.resultSlot.count = gone.NRet
	}
	shift := end - gone.Base
	s.frames, s.registers.array = slices.Delete(s.frames, i, i+1), slices.Delete(s.registers.array, gone.Base, end)
	s.registers.top -= shift
	s.resultSlot.register -= shift
	for ; i < len(s.frames); i++ {
		f := &s.frames[i]
		f.Idx, f.Base, f.LocalBase, f.ReturnBase = i, f.Base-shift, f.LocalBase-shift, f.ReturnBase-shift
	}
	for u := s.upvalues; u != nil; u = u.next {
		if u.index >= end {
			u.index -= shift
		}
	}
}
