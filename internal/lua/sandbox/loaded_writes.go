package sandbox

import (
	"math/bits"

	lua "github.com/yuin/gopher-lua"
)

// watched has the load-time tables and variables whose writes a VM notes. Several loads can share a
// VM, as the simulations of a test do.
type watched struct {
	objects map[any]*loadObject
	// filter has a bit for the address of each, so that nearly every other write needs no lookup.
	filter []uint64
	// entered counts the objects in the filter, some of which may be watched no longer.
	entered int
	// snapshot is told of every write, while there is one.
	snapshot *Snapshot
}

func (w *watched) add(list []*loadObject) {
	if w.objects == nil {
		w.objects = make(map[any]*loadObject, len(list))
	}
	enter := func(object any) {
		word, bit := filterBit(object, len(w.filter))
		w.filter[word] |= bit
		w.entered++
	}
	if w.entered+len(list) > 2*len(w.filter) {
		w.filter, w.entered = make([]uint64, 1<<bits.Len(uint(len(w.objects)+len(list)))), 0
		for object := range w.objects {
			enter(object)
		}
	}
	for _, x := range list {
		if kind := kindOf(x.object); !x.state && (kind == kindTable || kind == kindVariable) {
			w.objects[x.object] = x
			enter(x.object)
		}
	}
}

// Close ends the noting of writes, for a load that is not needed any more in a VM that lives on.
func (l *Loaded) Close() {
	for _, x := range l.list {
		delete(l.vm.watched.objects, x.object)
	}
}

// noteLoadedWrite is told before a script writes a field. key is Go's nil if any field may change;
// those that did are then found by comparing.
func (vm *VM) noteLoadedWrite(object any, key lua.LValue) {
	w := &vm.watched
	if w.snapshot != nil {
		w.snapshot.noteWrite(object)
	}
	if w.filter == nil {
		return
	}
	if word, bit := filterBit(object, len(w.filter)); w.filter[word]&bit == 0 {
		return
	}
	x := w.objects[object]
	if x == nil {
		return
	}
	if vm.late != nil {
		vm.late.noteWrite(x)
	}
	if x.touch(); key == nil {
		return
	}
	if written, isInitial := x.written[key]; !written && (isInitial || vm.late != nil && isValidKey(key)) {
		x.written[key] = true
	}
}

func (x *loadObject) touch() {
	if x.written == nil {
		x.written = map[lua.LValue]bool{lua.LNil: false}
		for _, f := range x.initial {
			x.written[f.key] = false
		}
	}
}

// hasState tells whether there is anything in the object that the files would not give it again.
func (x *loadObject) hasState() bool { return x.state || x.written != nil || x.madeBy != 0 }

// IsState tells whether a table or a variable is a load-time object with state. Unlike what read
// tracking has learnt, that outlasts a reload or a restore.
func (l *Loaded) IsState(object any) bool {
	x := l.objects[object]
	return x != nil && x.hasState()
}

// WrittenMods lists the mods whose load-time objects have been written.
func (l *Loaded) WrittenMods() map[string]bool {
	mods := map[string]bool{}
	for _, x := range l.list {
		if x.written != nil {
			mods[x.mod] = true
		}
	}
	return mods
}
