package sandbox

import (
	"reflect"
	"unsafe"

	lua "github.com/yuin/gopher-lua"
)

// Sizes of what only a Sizer counts.
const (
	userDataBytes = 72
	frameBytes    = 80
	// Shorter strings are counted each time they are met, which is cheaper than remembering them.
	sharedStringBytes = 64
)

// A Sizer measures what scripts keep. It counts each object once, for the first value that leads
// to it, in the same units as the budget of bytes. Use it only between calls.
type Sizer struct {
	seen    map[unsafe.Pointer]bool
	pending []lua.LValue
	bytes   int64
}

// NewSizer returns a Sizer that has counted nothing yet.
func NewSizer() *Sizer { return &Sizer{seen: map[unsafe.Pointer]bool{}} }

// Weigh returns the bytes that a value keeps alive, less those counted before.
func (s *Sizer) Weigh(v lua.LValue) int64 {
	s.add(v)
	return s.drain()
}

// WeighText is Weigh for a string.
func (s *Sizer) WeighText(text string) int64 {
	s.addText(text)
	return s.drain()
}

// WeighEnv is Weigh for a mod's globals.
func (s *Sizer) WeighEnv(e *Env) int64 { return s.Weigh(e.globals) }

// WeighSuspended is Weigh for a waiting call.
func (s *Sizer) WeighSuspended(call *Suspended) int64 {
	s.bytes += int64(cap(call.frames))*frameBytes + int64(cap(call.registers.array))*listItemBytes
	for i := range call.frames {
		s.add(call.frames[i].Fn)
	}
	for _, v := range call.registers.array {
		s.add(v)
	}
	return s.drain()
}

// first tells whether an object has not been met before.
func (s *Sizer) first(object unsafe.Pointer) bool {
	known := len(s.seen)
	s.seen[object] = true
	return len(s.seen) > known
}

func (s *Sizer) addText(text string) {
	if len(text) < sharedStringBytes || s.first(unsafe.Pointer(unsafe.StringData(text))) {
		s.bytes += stringBytes + int64(len(text))
	}
}

func (s *Sizer) add(v lua.LValue) {
	switch object := v.(type) {
	case lua.LString:
		s.addText(string(object))
	case *lua.LUserData:
		s.bytes += userDataBytes
	case *lua.LFunction, *lua.LTable:
		if address := reflect.ValueOf(v).UnsafePointer(); address != nil && s.first(address) {
			s.pending = append(s.pending, v)
		}
	}
}

// drain follows what is pending, without recursion, since a script can chain a million tables.
func (s *Sizer) drain() int64 {
	for len(s.pending) > 0 {
		v := s.pending[len(s.pending)-1]
		s.pending = s.pending[:len(s.pending)-1]
		if table, ok := v.(*lua.LTable); ok {
			s.openTable(table)
			continue
		}
		s.bytes += closureBytes
		for _, u := range v.(*lua.LFunction).Upvalues {
			if s.bytes += upvalueBytes; u != nil {
				s.add(u.Value())
			}
		}
	}
	bytes := s.bytes
	s.bytes = 0
	return bytes
}

func (s *Sizer) openTable(table *lua.LTable) {
	layout := layoutOf(table)
	s.bytes += tableBytes + int64(layout.listBytes())*3/4 + int64(len(layout.keys))*hashKeyBytes
	if len(layout.keys) > 0 {
		s.bytes += hashPartBytes - hashKeyBytes
	}
	s.add(table.Metatable)
	for i := range layout.array {
		s.addItem(&layout.array[i])
	}
	for item := range layout.sparse().all() {
		s.addItem(&item.value)
	}
	for _, key := range layout.keys {
		s.add(key)
	}
	for _, v := range layout.strdict {
		s.add(v)
	}
	for _, v := range layout.dict {
		s.add(v)
	}
}

func (s *Sizer) addItem(slot *lua.LValue) {
	if n, ok := (*slot).(lua.LNumber); ok {
		// gopher-lua boxes numbers in blocks, and one kept number keeps its whole block alive.
		*slot = n
	} else {
		s.add(*slot)
	}
}

// Clear drops all that a table holds, and keeps its metatable.
func (vm *VM) Clear(table *lua.LTable) {
	vm.noteWrite(table)
	*table = lua.LTable{Metatable: table.Metatable}
}

// Empty tells whether a table holds nothing, and remembers no removed key.
func Empty(table *lua.LTable) bool {
	layout := layoutOf(table)
	return len(layout.keys) == 0 && layout.listBytes() == 0
}
