package sandbox

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"
)

// A Recorder tells Record about the host's own values.
type Recorder interface {
	// Plain tells whether a userdata is the same to every caller, and never changes.
	Plain(*lua.LUserData) bool
	// Index is asked about each object[key] where object is a userdata, or a table with a metatable.
	// If the host answers for the object, it says so, and may give a table in which the lookup goes
	// on, or a doubt that the result will stay the same.
	Index(object, key lua.LValue) (known bool, next *lua.LTable, doubt string)
	// Thorough has the recording go on past a table or variable that changes, for OnlyChanges.
	Thorough() bool
}

// A recording follows one call instruction by instruction, to learn whether it would give the same
// result again. Whatever tables and variables it reads are taken for constants until written.
type recording struct {
	Recorder
	doubt string
	ended bool          // by a doubt
	fresh []*lua.LTable // made by this call, so it may write them
	// newTable is 1 + the register of a table that the last instruction made.
	newTable int
}

// TrackReads is Start for a call that is expected to depend only on what the Recorder is asked about.
// doubt is empty if it did, and changed nothing; its result then stands until VM.Changed is called.
// Otherwise doubt says where and why not.
func (vm *VM) TrackReads(r Recorder, fn *lua.LFunction, args ...lua.LValue) (result lua.LValue, doubt string, err *Error) {
	rec := &vm.recordings[vm.depth]
	*rec = recording{Recorder: r, fresh: rec.fresh[:0]}
	if fn.IsG {
		rec.doubt, rec.ended = "it is not a Lua function", true
	} else {
		vm.nextRecording = rec
	}
	result, suspended, err := vm.runApart(fn, args, nil)
	suspended.Drop()
	clear(rec.fresh)
	vm.nextRecording = nil
	return result, rec.doubt, err
}

// OnlyChanges tells whether the thorough Record that has just returned had no doubt but of
// tables and variables that change. Unlike those doubts, it does not depend on earlier calls.
func (vm *VM) OnlyChanges() bool { return !vm.recordings[vm.depth].ended }

// Pure is Function for one whose results depend only on its arguments, and that changes nothing.
func (vm *VM) Pure(f lua.LGFunction) *lua.LFunction { return pure(goFunction(f)) }

// pureMark stands in the Env of a pure Go function, which has no other use for one.
var pureMark = &lua.LTable{Metatable: lua.LNil}

func pure(fn *lua.LFunction) *lua.LFunction {
	fn.Env = pureMark
	return fn
}

// pureBut marks a library's Go functions as pure, but for the named ones.
func (l library) pureBut(names ...string) library {
	impure := map[lua.LValue]bool{}
	for _, name := range names {
		impure[l[name]] = true
	}
	for _, member := range l {
		if fn, ok := member.(*lua.LFunction); ok && fn.IsG && !impure[fn] {
			pure(fn)
		}
	}
	return l
}

// doubt ends the recording, though not the call.
func (t *thread) doubt(format string, args ...any) {
	if rec := t.recording; rec != nil {
		t.noteDoubt(format, args...)
		rec.ended, t.recording, t.hooked = true, nil, t.vm.hookedOps()
	}
}

// doubtConstant is doubt for a table or a variable that changes.
func (t *thread) doubtConstant(format string, args ...any) {
	if t.recording != nil && t.recording.Thorough() {
		t.noteDoubt(format, args...)
	} else {
		t.doubt(format, args...)
	}
}

// noteDoubt keeps the first reason.
func (t *thread) noteDoubt(format string, args ...any) {
	if rec := t.recording; rec.doubt == "" {
		if rec.doubt = "?"; t.vm.Explain {
			file, line := t.where()
			rec.doubt = place(file, line) + fmt.Sprintf(format, args...)
		}
	}
}

func (t *thread) record(f *frame, i instruction) {
	rec := t.recording
	if rec.newTable > 0 {
		rec.fresh, rec.newTable = append(rec.fresh, t.state.reg.array[rec.newTable-1].(*lua.LTable)), 0
	}
	switch i.op() {
	case lua.OP_NEWTABLE:
		const mostFresh = 64
		if rec.newTable = f.LocalBase + i.a() + 1; len(rec.fresh) == mostFresh {
			t.doubt("it makes many tables")
		}
	case lua.OP_GETGLOBAL:
		t.recordRead(f.Fn.Env, f.Fn.Proto.Constants[i.bx()])
	case lua.OP_GETUPVAL, lua.OP_SETUPVAL:
		t.recordUpvalue(f, i)
	case lua.OP_GETTABLE, lua.OP_GETTABLEKS, lua.OP_SELF:
		t.recordLookup(t.operand(f, i.b()), t.operand(f, i.c()))
	case lua.OP_SETTABLE, lua.OP_SETTABLEKS:
		if table, _ := t.operand(f, i.a()).(*lua.LTable); !rec.made(table) || !t.plain(t.operand(f, i.b())) {
			t.doubt("it writes the field %s", describeKey(t.operand(f, i.b())))
		}
	case lua.OP_SETGLOBAL:
		t.doubt("it writes a global")
	case lua.OP_EQ:
		if a, b := t.operand(f, i.b()), t.operand(f, i.c()); a.Type() == b.Type() {
			t.recordOperands(a, b)
		}
	case lua.OP_LEN:
		t.recordArgument(t.operand(f, i.b()))
	case lua.OP_ADD, lua.OP_SUB, lua.OP_MUL, lua.OP_DIV, lua.OP_MOD, lua.OP_POW, lua.OP_LT, lua.OP_LE:
		t.recordOperands(t.operand(f, i.b()), t.operand(f, i.c()))
	case lua.OP_UNM:
		t.recordOperands(t.operand(f, i.b()), lua.LNil)
	case lua.OP_CALL, lua.OP_TAILCALL:
		count := i.b() - 1
		if count < 0 {
			count = t.openValues(f, i) - 1
		}
		t.recordCall(f, i.a(), count)
	case lua.OP_TFORLOOP:
		t.recordCall(f, i.a(), 2)
	}
}

func (rec *recording) made(table *lua.LTable) bool {
	for _, fresh := range rec.fresh {
		if fresh == table {
			return true
		}
	}
	return false
}

// plain tells whether a value has no behaviour of its own, and is the same to every caller.
func (t *thread) plain(v lua.LValue) bool {
	switch v := v.(type) {
	case *lua.LTable:
		return v.Metatable == lua.LNil
	case *lua.LUserData:
		return t.recording != nil && t.recording.Plain(v)
	}
	return true
}

func (t *thread) recordOperands(a, b lua.LValue) {
	if !t.plain(a) || !t.plain(b) {
		t.doubt("it compares or computes with an object")
		return
	}
	for _, v := range [...]lua.LValue{a, b} {
		if table, ok := v.(*lua.LTable); ok {
			t.recordRead(table, nil) // it could be given a metatable
		}
	}
}

func (t *thread) recordUpvalue(f *frame, i instruction) {
	u := f.Fn.Upvalues[i.b()]
	switch layout := upvalueOf(u); {
	case !layout.closed && layout.reg == t.state.reg: // a local of this very call
	case i.op() == lua.OP_SETUPVAL:
		t.doubt("it writes the variable %s", f.Fn.Proto.DbgUpvalues[i.b()])
	case !layout.closed || !t.vm.constants.rely(constant{upvalue: weakly(u)}, u):
		t.doubtConstant("it reads the variable %s, which changes", f.Fn.Proto.DbgUpvalues[i.b()])
	}
}

// recordRead relies on a table's content and metatable. key is only for the reason.
func (t *thread) recordRead(table *lua.LTable, key lua.LValue) {
	if t.recording == nil || t.recording.made(table) || t.vm.constants.rely(constant{table: weakly(table)}, table) {
		return
	}
	if key == nil {
		t.doubtConstant("it reads a table that changes")
	} else {
		t.doubtConstant("it reads the field %s of a table that changes", describeKey(key))
	}
}

// recordLookup follows object[key] along __index.
func (t *thread) recordLookup(object, key lua.LValue) {
	if !t.plain(key) {
		t.doubt("it uses an object as a table's key")
	}
	for step := 0; t.recording != nil && step < lua.MaxTableGetLoop; step++ {
		table, isTable := object.(*lua.LTable)
		if _, isData := object.(*lua.LUserData); isData || isTable && table.Metatable != lua.LNil {
			known, next, doubt := t.recording.Index(object, key)
			switch {
			case doubt != "":
				t.doubt("%s", doubt)
			case next != nil:
				object = next
				continue
			case isData && !known:
				t.doubt("it reads the field %s of an object", describeKey(key))
			}
			if known {
				return
			}
		}
		if object.Type() == lua.LTString {
			t.recordStringMethod(key)
		}
		if !isTable || t.recordView(table) {
			return
		}
		if t.recordRead(table, key); rawGet(table, key) != lua.LNil {
			return
		}
		meta, _ := table.Metatable.(*lua.LTable)
		if meta == nil {
			return
		}
		t.recordRead(meta, key)
		object = meta.RawGetString("__index")
		if fn, isFunction := object.(*lua.LFunction); isFunction && fn.IsG {
			t.doubt("it reads the field %s of an object", describeKey(key))
		}
	}
}

// recordStringMethod relies on the mod's table string for a method that is not built in.
func (t *thread) recordStringMethod(key lua.LValue) {
	fn := t.state.currentFrame.Fn
	if stringMetatable.RawGetString("__index").(*lua.LTable).RawGet(key) != lua.LNil || !isScript(fn) {
		return
	}
	t.recordRead(fn.Env, lua.LString("string"))
	if own, isTable := fn.Env.RawGetString("string").(*lua.LTable); isTable {
		t.recordRead(own, key)
	}
}

// recordView tells whether a table is a view. Only one with a tag never changes, unless that
// is a Changing.
func (t *thread) recordView(table *lua.LTable) bool {
	view := viewBehind(table)
	if view == nil {
		return false
	}
	if _, changes := view.tag.(Changing); changes || view.tag == nil {
		t.doubt("it reads a table that the host can change")
	}
	return true
}

func (t *thread) recordCall(f *frame, register, arguments int) {
	fn, isFunction := t.operand(f, register).(*lua.LFunction)
	switch {
	case isFunction && !fn.IsG:
	case !isFunction || fn.Env != pureMark:
		t.doubt("it calls %s", calleeName(f))
	default:
		for n := range arguments {
			t.recordArgument(t.state.reg.array[f.LocalBase+register+1+n])
		}
	}
}

// recordArgument is for a value that Go code will look into, out of the hook's sight.
func (t *thread) recordArgument(v lua.LValue) {
	table, isTable := v.(*lua.LTable)
	fn, isFunction := v.(*lua.LFunction)
	switch {
	case isTable && t.recordView(table):
	case !t.plain(v) || isFunction && fn.IsG:
		t.doubt("it gives an object to a library function")
	case isTable:
		t.recordRead(table, nil)
	}
}

func calleeName(f *frame) string {
	for _, call := range f.Fn.Proto.DbgCalls {
		if call.Pc == f.Pc-1 && call.Name != "?" {
			return call.Name
		}
	}
	return "a function whose result can change"
}
