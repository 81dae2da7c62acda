package sandbox

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"
	"weak"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/compile"
)

// HostReads tells TrackReads about the host's own values.
type HostReads interface {
	// Plain tells whether a userdata is the same to every caller, and never changes.
	Plain(*lua.LUserData) bool
	// Index is asked about each object[key] where object is a userdata, or a table with a metatable.
	// known is true if the object is the host's. The host may then give a table in which the lookup
	// goes on, or the reason that the result cannot be cached.
	Index(object, key lua.LValue) (known bool, next *lua.LTable, reason string)
	// Thorough makes tracking go on past a table or variable that changes, for OnlyChanges.
	Thorough() bool
	// IsState tells whether a table or a variable is to count as changing, though no write was seen.
	IsState(object any) bool
}

// A readTracker follows one call instruction by instruction, to learn whether its result can be
// cached. The tables and variables that it reads count as constants until they are written.
type readTracker struct {
	HostReads
	reason  string // why the result cannot be cached, or ""
	stopped bool
	fresh   []*lua.LTable // made by this call, so it may write them
	// newTable is 1 + the register of a table that the last instruction made.
	newTable int
}

// TrackReads is Start for a call whose result the host would like to cache. reason is empty if the
// call changed nothing, and read only constants and what the host was asked about; the result then
// holds until VM.Changed is called. Otherwise reason says where and why it cannot be cached.
func (vm *VM) TrackReads(host HostReads, fn *lua.LFunction, args ...lua.LValue) (result lua.LValue, reason string, err *Error) {
	tracker := &vm.trackers[vm.depth]
	*tracker = readTracker{HostReads: host, fresh: tracker.fresh[:0]}
	if fn.IsG {
		tracker.reason, tracker.stopped = "it is not a Lua function", true
	} else {
		vm.nextTracker = tracker
	}
	result, suspended, err := vm.runApart(fn, args, nil)
	suspended.Drop()
	clear(tracker.fresh)
	vm.nextTracker = nil
	return result, tracker.reason, err
}

// OnlyChanges tells whether the thorough TrackReads that has just returned found nothing worse than
// reads of tables and variables that change. Unlike the reason, this does not depend on earlier calls.
func (vm *VM) OnlyChanges() bool { return !vm.trackers[vm.depth].stopped }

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
	for name, member := range l {
		if fn, ok := member.(*lua.LFunction); ok && fn.IsG && !slices.Contains(names, name) {
			pure(fn)
		}
	}
	return l
}

// cannotCache notes the reason and stops tracking. The call goes on.
func (t *thread) cannotCache(format string, args ...any) {
	if tracker := t.tracker; tracker != nil {
		t.noteReason(format, args...)
		tracker.stopped, t.tracker, t.hooked = true, nil, t.vm.hookedOps()
	}
}

// readsChanging is cannotCache for a table or a variable that changes, past which thorough tracking goes on.
func (t *thread) readsChanging(format string, args ...any) {
	if t.tracker != nil && t.tracker.Thorough() {
		t.noteReason(format, args...)
	} else {
		t.cannotCache(format, args...)
	}
}

// noteReason keeps the first reason.
func (t *thread) noteReason(format string, args ...any) {
	if tracker := t.tracker; tracker.reason == "" {
		if tracker.reason = "?"; t.vm.Explain {
			file, line := t.where()
			tracker.reason = place(file, line) + fmt.Sprintf(format, args...)
		}
	}
}

func (t *thread) track(f *frame, i compile.Instruction) {
	tracker := t.tracker
	if tracker.newTable > 0 {
		tracker.fresh, tracker.newTable = append(tracker.fresh, t.state.reg.array[tracker.newTable-1].(*lua.LTable)), 0
	}
	switch i.Op() {
	case lua.OP_NEWTABLE:
		const maxFresh = 64
		if tracker.newTable = f.LocalBase + i.A() + 1; len(tracker.fresh) == maxFresh {
			t.cannotCache("it makes many tables")
		}
	case lua.OP_GETGLOBAL:
		t.trackRead(f.Fn.Env, f.Fn.Proto.Constants[i.Bx()])
	case lua.OP_GETUPVAL, lua.OP_SETUPVAL:
		t.trackUpvalue(f, i)
	case lua.OP_GETTABLE, lua.OP_GETTABLEKS, lua.OP_SELF:
		t.trackLookup(t.operand(f, i.B()), t.operand(f, i.C()))
	case lua.OP_SETTABLE, lua.OP_SETTABLEKS:
		if table, _ := t.operand(f, i.A()).(*lua.LTable); !slices.Contains(tracker.fresh, table) || !t.plain(t.operand(f, i.B())) {
			t.cannotCache("it writes the field %s", describeKey(t.operand(f, i.B())))
		}
	case lua.OP_SETGLOBAL:
		t.cannotCache("it writes a global")
	case lua.OP_EQ:
		if a, b := t.operand(f, i.B()), t.operand(f, i.C()); a.Type() == b.Type() {
			t.trackOperands(a, b)
		}
	case lua.OP_LEN:
		t.trackArgument(t.operand(f, i.B()))
	case lua.OP_ADD, lua.OP_SUB, lua.OP_MUL, lua.OP_DIV, lua.OP_MOD, lua.OP_POW, lua.OP_LT, lua.OP_LE:
		t.trackOperands(t.operand(f, i.B()), t.operand(f, i.C()))
	case lua.OP_UNM:
		t.trackOperands(t.operand(f, i.B()), lua.LNil)
	case lua.OP_CALL, lua.OP_TAILCALL:
		t.trackCall(f, i.A(), t.argumentCount(f, i))
	case lua.OP_TFORLOOP:
		t.trackCall(f, i.A(), 2)
	}
}

// plain tells whether a value has no behaviour of its own, and is the same to every caller.
func (t *thread) plain(v lua.LValue) bool {
	switch v := v.(type) {
	case *lua.LTable:
		return v.Metatable == lua.LNil
	case *lua.LUserData:
		return t.tracker != nil && t.tracker.Plain(v)
	}
	return true
}

func (t *thread) trackOperands(a, b lua.LValue) {
	if !t.plain(a) || !t.plain(b) {
		t.cannotCache("it compares or computes with an object")
		return
	}
	for _, v := range [...]lua.LValue{a, b} {
		if table, ok := v.(*lua.LTable); ok {
			t.trackRead(table, nil) // it could be given a metatable
		}
	}
}

func (t *thread) trackUpvalue(f *frame, i compile.Instruction) {
	u := f.Fn.Upvalues[i.B()]
	switch layout := upvalueOf(u); {
	case !layout.closed && layout.reg == t.state.reg: // a local of this very call
	case i.Op() == lua.OP_SETUPVAL:
		t.cannotCache("it writes the variable %s", f.Fn.Proto.DbgUpvalues[i.B()])
	case !layout.closed || t.tracker.IsState(u) || !t.vm.constants.watchUpvalue(u):
		t.readsChanging("it reads the variable %s, which changes", f.Fn.Proto.DbgUpvalues[i.B()])
	}
}

// trackRead watches a table's content and metatable. key is only for the reason.
func (t *thread) trackRead(table *lua.LTable, key lua.LValue) {
	if t.tracker == nil || slices.Contains(t.tracker.fresh, table) ||
		!t.tracker.IsState(table) && t.vm.constants.watchTable(table) {
		return
	}
	if key == nil {
		t.readsChanging("it reads a table that changes")
	} else {
		t.readsChanging("it reads the field %s of a table that changes", describeKey(key))
	}
}

// trackLookup follows object[key] along __index.
func (t *thread) trackLookup(object, key lua.LValue) {
	if !t.plain(key) {
		t.cannotCache("it uses an object as a table's key")
	}
	for step := 0; t.tracker != nil && step < lua.MaxTableGetLoop; step++ {
		table, isTable := object.(*lua.LTable)
		if _, isData := object.(*lua.LUserData); isData || isTable && table.Metatable != lua.LNil {
			known, next, reason := t.tracker.Index(object, key)
			switch {
			case reason != "":
				t.cannotCache("%s", reason)
			case next != nil:
				object = next
				continue
			case isData && !known:
				t.cannotCache("it reads the field %s of an object", describeKey(key))
			}
			if known {
				return
			}
		}
		if object.Type() == lua.LTString {
			t.trackStringMethod(key)
		}
		if !isTable || t.trackView(table) {
			return
		}
		if t.trackRead(table, key); rawGet(table, key) != lua.LNil {
			return
		}
		meta, _ := table.Metatable.(*lua.LTable)
		if meta == nil {
			return
		}
		t.trackRead(meta, key)
		object = meta.RawGetString("__index")
		if fn, isFunction := object.(*lua.LFunction); isFunction && fn.IsG {
			t.cannotCache("it reads the field %s of an object", describeKey(key))
		}
	}
}

// trackStringMethod watches the mod's table string for a method that is not built in.
func (t *thread) trackStringMethod(key lua.LValue) {
	fn := t.state.currentFrame.Fn
	if stringMetatable.RawGetString("__index").(*lua.LTable).RawGet(key) != lua.LNil || !isScript(fn) {
		return
	}
	t.trackRead(fn.Env, lua.LString("string"))
	if own, isTable := fn.Env.RawGetString("string").(*lua.LTable); isTable {
		t.trackRead(own, key)
	}
}

// trackView tells whether a table is a view. Reading one prevents caching if it has no tag, or
// if its tag is a Changing.
func (t *thread) trackView(table *lua.LTable) bool {
	view := viewBehind(table)
	if view == nil {
		return false
	}
	if _, changes := view.tag.(Changing); changes || view.tag == nil {
		t.cannotCache("it reads a table that the host can change")
	}
	return true
}

func (t *thread) trackCall(f *frame, register, arguments int) {
	fn, isFunction := t.operand(f, register).(*lua.LFunction)
	switch {
	case isFunction && !fn.IsG:
	case !isFunction || fn.Env != pureMark:
		t.cannotCache("it calls %s", cmp.Or(f.calleeName(), "a function whose result can change"))
	default:
		for n := range arguments {
			t.trackArgument(t.state.reg.array[f.LocalBase+register+1+n])
		}
	}
}

// trackArgument is for a value that Go code will look into, out of the hook's sight.
func (t *thread) trackArgument(v lua.LValue) {
	table, isTable := v.(*lua.LTable)
	fn, isFunction := v.(*lua.LFunction)
	switch {
	case isTable && t.trackView(table):
	case !t.plain(v) || isFunction && fn.IsG:
		t.cannotCache("it gives an object to a library function")
	case isTable:
		t.trackRead(table, nil)
	}
}

// The instructions that may take a register's value, by the operand that names it.
const (
	takesA uint64 = 1<<lua.OP_SETGLOBAL | 1<<lua.OP_SETUPVAL | 1<<lua.OP_SETTABLE | 1<<lua.OP_SETTABLEKS |
		1<<lua.OP_CALL | 1<<lua.OP_TAILCALL | 1<<lua.OP_RETURN | 1<<lua.OP_FORLOOP | 1<<lua.OP_FORPREP |
		1<<lua.OP_TFORLOOP | 1<<lua.OP_SETLIST
	takesBAndC uint64 = 1<<lua.OP_SETTABLE | 1<<lua.OP_SETTABLEKS | 1<<lua.OP_SELF | 1<<lua.OP_ADD | 1<<lua.OP_SUB |
		1<<lua.OP_MUL | 1<<lua.OP_DIV | 1<<lua.OP_POW | 1<<lua.OP_MOD | 1<<lua.OP_CONCAT | 1<<lua.OP_EQ | 1<<lua.OP_LT | 1<<lua.OP_LE
	takesB = takesBAndC | 1<<lua.OP_MOVE | 1<<lua.OP_MOVEN | 1<<lua.OP_UNM | 1<<lua.OP_LEN | 1<<lua.OP_TESTSET
	takesC = takesBAndC | 1<<lua.OP_GETTABLE | 1<<lua.OP_GETTABLEKS
)

// OnlyReadsFirst tells whether a function does no more with its first argument than read fields of
// it. It then cannot change, keep or recognise that value.
func OnlyReadsFirst(fn *lua.LFunction) bool {
	if fn.IsG || fn.Proto.NumParameters == 0 {
		return !fn.IsG && fn.Proto.IsVarArg == 0
	}
	// The words that follow OP_CLOSURE and name captured registers look like moves, so a capture counts as a use.
	for _, word := range compile.Code(fn.Proto) {
		i := compile.Instruction(word)
		returnsNothing := i.Op() == lua.OP_RETURN && i.B() == 1
		if i.Among(takesA) && i.A() == 0 && !returnsNothing || i.Among(takesB) && i.B() == 0 || i.Among(takesC) && i.C() == 0 {
			return false
		}
	}
	return true
}

// maxConstants bounds the tables and variables that tracked calls may ever rely on. It also
// bounds the calls of VM.Changed, since each can change only once.
const maxConstants = 4096

// constants is what tracked calls have read. An object counts as constant until it is first written.
type constants struct {
	written map[weakObject]bool
	// filter has a bit for the address of each that is still constant, so that nearly every write
	// is ruled out with one test. A false hit only costs time.
	filter [64]uint64
	// recent has some entries of written by address, since making a weak pointer is slow.
	recent [64]recentObject
}

type recentObject struct {
	weakObject
	written bool
}

func (c *constants) recentAt(object any) *recentObject {
	at, _ := filterBit(object, len(c.recent))
	return &c.recent[at]
}

// watchTable tells whether a table still counts as constant, and if so watches it from now on.
func (c *constants) watchTable(table *lua.LTable) bool {
	r := c.recentAt(table)
	if r.table.Value() != table {
		r.weakObject = weakObject{table: weak.Make(table)}
		r.written = !c.watch(r.weakObject, table)
	}
	return !r.written
}

func (c *constants) watchUpvalue(u *lua.Upvalue) bool {
	r := c.recentAt(u)
	if r.upvalue.Value() != u {
		r.weakObject = weakObject{upvalue: weak.Make(u)}
		r.written = !c.watch(r.weakObject, u)
	}
	return !r.written
}

// filterBit places an object in a filter whose number of words is a power of two.
func filterBit(object any, words int) (word int, bit uint64) {
	address := (*[2]uintptr)(unsafe.Pointer(&object))[1] // every store asks, and reflect is not inlined
	hash := uint64(address) * 0x9e3779b97f4a7c15
	return int(hash>>30) & (words - 1), 1 << (hash >> 58)
}

func (c *constants) watch(name weakObject, object any) bool {
	written, known := c.written[name]
	if known || len(c.written) == maxConstants {
		return known && !written
	}
	if c.written == nil {
		c.written = map[weakObject]bool{}
	}
	c.written[name] = false
	word, bit := filterBit(object, len(c.filter))
	c.filter[word] |= bit
	return true
}

func (c *constants) mayHold(object any) bool {
	if c.written == nil {
		return false
	}
	word, bit := filterBit(object, len(c.filter))
	return c.filter[word]&bit != 0
}

// noteWrite must come before any change to a table's content or metatable.
func (vm *VM) noteWrite(table *lua.LTable) { vm.noteFieldWrite(table, nil) }

// noteFieldWrite is noteWrite for one field.
func (vm *VM) noteFieldWrite(table *lua.LTable, key lua.LValue) {
	vm.noteLoadedWrite(table, key)
	if !vm.constants.mayHold(table) {
		return
	}
	if r := vm.constants.recentAt(table); !r.written || r.table.Value() != table {
		vm.markWritten(weakObject{table: weak.Make(table)}, r)
	}
}

func (vm *VM) noteUpvalueWrite(u *lua.Upvalue) {
	vm.noteLoadedWrite(u, lua.LNil)
	if !vm.constants.mayHold(u) {
		return
	}
	if r := vm.constants.recentAt(u); !r.written || r.upvalue.Value() != u {
		vm.markWritten(weakObject{upvalue: weak.Make(u)}, r)
	}
}

func (vm *VM) markWritten(name weakObject, recent *recentObject) {
	written, known := vm.constants.written[name]
	if known {
		*recent = recentObject{name, true}
	}
	if known && !written {
		vm.constants.written[name] = true
		if vm.Changed != nil {
			vm.Changed()
		}
	}
}

// newKeyWatcher is attached to a metatable by WatchNewKeys.
type newKeyWatcher func(*lua.LTable)

// WatchNewKeys has a function called before any table with that metatable gains a key. Scripts
// must be unable to get the metatable.
func WatchNewKeys(meta *lua.LTable, before func(*lua.LTable)) {
	attach(meta, new(newKeyWatcher(before)))
}

// ForgetConstants starts afresh, for a host that has dropped all cached results.
func (vm *VM) ForgetConstants() { vm.constants = constants{} }
