package sandbox

import (
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// A Snapshot measures, a little at a time, what scripts kept at one moment. It gives the totals that
// a Sizer would have given then, whatever scripts do between its steps, since it notes what a table
// or a variable held before that is first written.
//
// Its Weigh methods are those of a Sizer, but return only the bytes that are known at once. Advance
// adds the rest to the total that Into has named. All must be weighed before any script runs again.
type Snapshot struct {
	vm    *VM
	sizer Sizer
	// roots are counted in order, so that a shared object goes to the same total as with a Sizer.
	roots []root
	total *int64
	// Tables go by address, so as not to keep garbage alive. Only a table that is newer than the
	// snapshot can take over an address, and nothing in the snapshot leads to that.
	tables    map[uintptr]content
	variables map[*lua.Upvalue]lua.LValue
	// noted has the addresses in tables, and is quicker to ask.
	noted addressSet
	// ahead is how many bytes have been counted beyond those that were asked for.
	ahead int64
}

type root struct {
	object lua.LValue
	total  *int64
}

// content is what a table held: its own bytes, and the objects that count for themselves.
type content struct {
	bytes   int64
	objects []lua.LValue
}

// NewSnapshot begins a snapshot, between calls. It finishes any other of the VM.
func (vm *VM) NewSnapshot() *Snapshot {
	if other := vm.watched.snapshot; other != nil {
		other.Finish()
	}
	vm.watched.snapshot = &Snapshot{
		vm: vm, sizer: *NewSizer(),
		tables: map[uintptr]content{}, variables: map[*lua.Upvalue]lua.LValue{}, noted: addressSet{},
	}
	return vm.watched.snapshot
}

// Into names the total for what is weighed next.
func (s *Snapshot) Into(total *int64) { s.total = total }

// Weigh adds a value to the snapshot.
func (s *Snapshot) Weigh(v lua.LValue) int64 {
	s.sizer.add(v)
	return s.putOff()
}

// WeighText is Weigh for a string.
func (s *Snapshot) WeighText(text string) int64 {
	s.sizer.addText(text)
	return s.putOff()
}

// WeighEnv is Weigh for a mod's globals.
func (s *Snapshot) WeighEnv(e *Env) int64 { return s.Weigh(e.globals) }

// WeighSuspended is Weigh for a waiting call.
func (s *Snapshot) WeighSuspended(call *Suspended) int64 {
	for u := call.upvalues; u != nil; u = u.next { // the call writes these as registers, unnoticed
		s.noteWrite(u.public())
	}
	s.sizer.addSuspended(call)
	return s.putOff()
}

func (s *Snapshot) putOff() int64 {
	for i, object := range s.sizer.pending {
		if i == 0 || object.Type() != lua.LTFunction || object != s.sizer.pending[i-1] { // a deep recursion repeats one
			s.roots = append(s.roots, root{object, s.total})
		}
	}
	s.sizer.pending = s.sizer.pending[:0]
	return s.sizer.take()
}

// Advance counts about so many bytes more, and tells whether all is counted.
func (s *Snapshot) Advance(bytes int64) (done bool) {
	for s.ahead -= bytes; s.ahead < 0; {
		if len(s.sizer.pending) == 0 {
			if len(s.roots) == 0 {
				s.Drop()
				return true
			}
			s.sizer.pending, s.total = append(s.sizer.pending, s.roots[0].object), s.roots[0].total
			s.roots[0], s.roots = root{}, s.roots[1:]
		}
		s.sizer.countNext(s.tables, s.variables)
		counted := s.sizer.take()
		*s.total += counted
		s.ahead += max(counted, listItemBytes) // an object that was counted before takes time too
	}
	return false
}

// Finish counts all that is left.
func (s *Snapshot) Finish() { s.Advance(math.MaxInt64) }

// Drop gives the snapshot up, and leaves the totals as they are.
func (s *Snapshot) Drop() {
	if s.vm.watched.snapshot == s {
		s.vm.watched.snapshot = nil
	}
	*s = Snapshot{vm: s.vm}
}

// noteWrite must come before any change to a table or a variable.
func (s *Snapshot) noteWrite(object any) {
	switch object := object.(type) {
	case *lua.Upvalue:
		if _, noted := s.variables[object]; !noted {
			s.variables[object] = object.Value()
		}
	case *lua.LTable:
		if at := addressOf(object); s.noted.add(at) && !s.sizer.counted.has(at) {
			z, first := &s.sizer, len(s.sizer.pending)
			z.openTable(object)
			s.tables[at] = content{z.take(), slices.Clone(z.pending[first:])}
			z.pending = slices.Delete(z.pending, first, len(z.pending))
		}
	}
}
