package sandbox

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/compile"
)

// lateLoad follows a library that a callback is the first to require. If it looks only at code, it
// counts as a part of loading. If it looks at the running game, running it again would not give the
// same, so what it writes is state. Either way, what it has not made itself is not its own.
type lateLoad struct {
	loaded *Loaded
	// made has the code of the file that made each object, as compile.FunctionID.Code.
	made    map[any]uint64
	running uint64
	// touched lists the load-time objects that it has written, each once.
	touched   []*loadObject
	isTouched map[*loadObject]bool
	sawGame   bool
	// numbers has those that are written in its files.
	numbers map[lua.LValue]bool
	// result is 1 + the register in which the last instruction made an object.
	result int
}

// LoadLate runs load, which runs files from within a callback and then adds their roots.
func (l *Loaded) LoadLate(load func() (ok bool)) {
	if l.noted == 0 || l.vm.late != nil {
		load()
		return
	}
	late, first := &lateLoad{loaded: l, made: map[any]uint64{}, isTouched: map[*loadObject]bool{}, numbers: map[lua.LValue]bool{}}, len(l.list)
	l.vm.late = late
	defer func() { l.vm.late = nil }()
	late.sawGame = !load() || late.sawGame
	for _, x := range late.touched {
		l.noteLateWrites(x)
	}
	l.Finish()
	for _, x := range l.list[first:] {
		if late.sawGame {
			x.madeBy = late.made[x.object]
		}
		for _, f := range x.initial {
			computed := late.sawGame && f.value.Type() == lua.LTNumber && !late.numbers[f.value]
			if computed || isObject(f.value) && l.find(f.value) == nil && (late.sawGame || !isValueView(f.value)) {
				x.touch()
				x.written[f.key] = true
			}
		}
	}
}

// noteLateWrites names what a late library has put in an earlier object, so that edits reach it.
func (l *Loaded) noteLateWrites(x *loadObject) {
	if x.print = 0; !l.vm.late.sawGame {
		x.written = nil
		l.note(x)
	}
	initial := map[lua.LValue]bool{}
	for _, f := range x.initial {
		initial[f.key] = true
	}
	for f := range fieldsOf(x.object) {
		l.vm.instructions--
		if !initial[f.key] && isObject(f.value) && l.vm.late.made[f.value] != 0 {
			x.initial, x.written[f.key] = append(x.initial, f), true
			l.reachField(x, f)
		}
	}
}

// NoteGame is for a Go function whose result depends on the running game.
func (vm *VM) NoteGame() {
	if late := vm.late; late != nil {
		late.sawGame = true
	}
}

// noteMade is for an object that a Go function makes.
func (vm *VM) noteMade(object any) {
	if late := vm.late; late != nil {
		late.made[object] = late.running
	}
}

// noteRun is told as a file begins to run. It returns what to call as that ends.
func (e *Env) noteRun(c *Chunk) (end func()) {
	if e.loaded != nil {
		e.loaded.ran[compile.InfoOf(c.Proto).Code] = true
	}
	late := e.vm.late
	if late == nil {
		return func() {}
	}
	for _, constant := range c.Proto.Constants {
		late.numbers[constant] = true
	}
	outer := late.running
	late.running = compile.InfoOf(c.Proto).Code
	return func() { late.running, late.result = outer, 0 }
}

func (late *lateLoad) noteWrite(x *loadObject) {
	if !late.isTouched[x] && late.loaded.objects[x.object] == x {
		late.sawGame = late.sawGame || x.hasState()
		late.isTouched[x], late.touched = true, append(late.touched, x)
	}
}

// followLate sees each instruction of a late library before it executes.
func (t *thread) followLate(f *frame, i compile.Instruction) {
	late, registers := t.vm.late, t.state.reg.array
	if late.result > 0 {
		object := registers[late.result-1]
		late.made[object], late.result = late.running, 0
		if fn, isFunction := object.(*lua.LFunction); isFunction {
			for _, u := range fn.Upvalues {
				if upvalueOf(u).reg == t.state.reg {
					late.made[u] = late.running
				}
			}
		}
	}
	switch i.Op() {
	case lua.OP_NEWTABLE, lua.OP_CLOSURE:
		late.result = f.LocalBase + i.A() + 1
	case lua.OP_GETUPVAL, lua.OP_SETUPVAL:
		late.noteUse(f.Fn.Upvalues[i.B()])
	case lua.OP_GETTABLE, lua.OP_GETTABLEKS, lua.OP_SELF, lua.OP_LEN:
		late.noteUse(t.operand(f, i.B()))
	case lua.OP_SETTABLE, lua.OP_SETTABLEKS:
		late.noteUse(t.operand(f, i.A()))
	case lua.OP_CALL, lua.OP_TAILCALL:
		count := i.B()
		if count == 0 {
			count = t.openValues(f, i)
		}
		for _, v := range registers[f.LocalBase+i.A():][:count] {
			late.noteUse(v)
		}
	}
}

func (late *lateLoad) noteUse(object any) {
	if isObject(object) && !isValueView(object) && late.made[object] == 0 {
		x := late.loaded.objects[object]
		late.sawGame = late.sawGame || x == nil || x.hasState() && !late.isTouched[x]
	}
}
