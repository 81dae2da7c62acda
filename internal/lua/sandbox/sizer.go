package sandbox

import (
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
	counted addressSet
	// pending has the tables, functions and long strings that are yet to be counted. It takes the
	// place of recursion, since a script can chain a million tables.
	pending []lua.LValue
	bytes   int64
}

// NewSizer returns a Sizer that has counted nothing yet.
func NewSizer() *Sizer { return &Sizer{counted: addressSet{}} }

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
	s.addSuspended(call)
	return s.drain()
}

func (s *Sizer) addSuspended(call *Suspended) {
	s.bytes += int64(cap(call.frames))*frameBytes + int64(cap(call.registers.array))*listItemBytes
	for i := range call.frames {
		s.add(call.frames[i].Fn)
	}
	for _, v := range call.registers.array {
		s.add(v)
	}
}

func (s *Sizer) addText(text string) {
	if len(text) < sharedStringBytes {
		s.bytes += stringBytes + int64(len(text))
	} else {
		s.pending = append(s.pending, lua.LString(text))
	}
}

func (s *Sizer) add(v lua.LValue) {
	switch object := v.(type) {
	case lua.LString:
		if len(object) < sharedStringBytes {
			s.bytes += stringBytes + int64(len(object))
		} else {
			s.pending = append(s.pending, v)
		}
	case *lua.LUserData:
		s.bytes += userDataBytes
	case *lua.LFunction:
		if object != nil {
			s.pending = append(s.pending, v)
		}
	case *lua.LTable:
		if object != nil {
			s.pending = append(s.pending, v)
		}
	}
}

func (s *Sizer) drain() int64 {
	for len(s.pending) > 0 {
		s.countNext(nil, nil)
	}
	return s.take()
}

// take returns the bytes counted since it was last called.
func (s *Sizer) take() int64 {
	bytes := s.bytes
	s.bytes = 0
	return bytes
}

// countNext counts one pending object. What is in tables and variables is counted in place of what
// those hold now.
func (s *Sizer) countNext(tables map[uintptr]content, variables map[*lua.Upvalue]lua.LValue) {
	last := len(s.pending) - 1
	v := s.pending[last]
	s.pending[last], s.pending = nil, s.pending[:last]
	switch object := v.(type) {
	case lua.LString:
		if s.counted.add(addressOf(unsafe.StringData(string(object)))) {
			s.bytes += stringBytes + int64(len(object))
		}
	case *lua.LTable:
		if !s.counted.add(addressOf(object)) {
			return
		}
		if was, changed := tables[addressOf(object)]; changed {
			s.bytes, s.pending = s.bytes+was.bytes, append(s.pending, was.objects...)
		} else {
			s.openTable(object)
		}
	case *lua.LFunction:
		if !s.counted.add(addressOf(object)) {
			return
		}
		s.bytes += closureBytes + int64(len(object.Upvalues))*upvalueBytes
		for _, u := range object.Upvalues {
			if was, changed := variables[u]; changed {
				s.add(was)
			} else if u != nil {
				s.add(u.Value())
			}
		}
	}
}

func addressOf[T any](object *T) uintptr { return uintptr(unsafe.Pointer(object)) }

// addressSet has a bit for every 32 bytes of the heap, which is less than any object that is put in
// it. Objects that were made together lie together, so this misses the cache less than a map would.
type addressSet map[uintptr]*[32]uint64

func (set addressSet) has(address uintptr) bool {
	page := set[address>>16]
	return page != nil && page[address>>11&31]&(1<<(address>>5&63)) != 0
}

// add tells whether the address is new.
func (set addressSet) add(address uintptr) bool {
	page := set[address>>16]
	if page == nil {
		page = new([32]uint64)
		set[address>>16] = page
	}
	word, bit := &page[address>>11&31], uint64(1)<<(address>>5&63)
	isNew := *word&bit == 0
	*word |= bit
	return isNew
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
