package sandbox

import (
	"strings"
	"unsafe"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/compile"
)

// executing returns the instruction that a frame of a Lua function is at.
func (f *frame) executing() compile.Instruction {
	code := f.Fn.Proto.Code
	return compile.Instruction(code[:cap(code)][len(code)+f.Pc-1]) // compile.Code, with one check of bounds
}

// emulate executes one of the compile.EmulatedOps. Unless every instruction is being watched, it also
// executes any that directly follow, which saves a round of the interpreter for each.
func (t *thread) emulate(f *frame, i compile.Instruction) {
	for code := compile.Code(f.Fn.Proto); ; {
		switch i.Op() {
		case lua.OP_GETTABLE, lua.OP_GETTABLEKS:
			object, key := t.operand(f, i.B()), t.operand(f, i.C())
			value := plainGet(object, key)
			if value == nil {
				value = t.index(object, key)
			}
			t.setRegister(f, i.A(), value)
		case lua.OP_TFORLOOP:
			t.iterate(f, i)
		case lua.OP_SELF:
			object := t.operand(f, i.B())
			t.setRegister(f, i.A(), t.index(object, t.operand(f, i.C())))
			t.setRegister(f, i.A()+1, object)
		case lua.OP_SETTABLE, lua.OP_SETTABLEKS:
			t.assign(t.operand(f, i.A()), t.operand(f, i.B()), t.operand(f, i.C()))
		case lua.OP_SETLIST:
			t.setList(f, i)
		case lua.OP_SETGLOBAL:
			envOf(f.Fn).assign(t.L, f.Fn.Proto.Constants[i.Bx()], t.operand(f, i.A()))
		case lua.OP_LEN:
			t.setRegister(f, i.A(), t.lengthOf(f, i))
		default:
			t.setRegister(f, i.A(), t.remainderOf(f, i))
		}
		// A function ends with a return, so there is a next instruction.
		if i = compile.Instruction(code[f.Pc]); !i.Among(compile.EmulatedOps) || t.hooked == allOps || t.vm.instructions <= 0 {
			return
		}
		t.vm.instructions--
		f.Pc++
	}
}

func (t *thread) setRegister(f *frame, register int, value lua.LValue) {
	reg, index := t.state.reg, f.LocalBase+register
	if index >= len(reg.array) {
		t.L.SetTop(register + 1)
	}
	reg.array[index], reg.top = value, max(reg.top, index+1)
}

// plainGet finds what most lookups want, and costs no more than its instruction: a table's own
// field with a short name, or an item of its array. Otherwise it returns nil.
func plainGet(object, key lua.LValue) lua.LValue {
	table, isTable := object.(*lua.LTable)
	if !isTable {
		return nil
	}
	switch l := layoutOf(table); key := key.(type) {
	case lua.LString:
		if len(key) < copiedPerInstruction {
			return l.strdict[string(key)]
		}
	case lua.LNumber:
		if index := int(key); uint(index-1) < uint(len(l.array)) && lua.LNumber(index) == key && l.array[index-1] != lua.LNil {
			return l.array[index-1]
		}
	}
	return nil
}

// iterate is one step of a generic for. The loops of ipairs and pairs need no call.
func (t *thread) iterate(f *frame, i compile.Instruction) {
	first, results := i.A()+3, i.C()
	step, state, control := t.operand(f, i.A()), t.operand(f, i.A()+1), t.operand(f, i.A()+2)
	key, value := t.nextWithoutCall(step, state, control)
	if t.L.SetTop(first); key != nil {
		t.setRegister(f, first, key)
		for n := 1; n < results; n++ {
			t.setRegister(f, first+n, value)
			value = lua.LNil
		}
	} else {
		t.L.Push(orNil(step))
		t.L.Push(orNil(state))
		t.L.Push(orNil(control))
		t.L.Call(2, results)
		key = t.operand(f, first)
	}
	if key != lua.LNil {
		t.setRegister(f, first-1, key)
		f.Pc += compile.Instruction(f.Fn.Proto.Code[f.Pc]).Sbx()
	}
	f.Pc++
}

// nextWithoutCall does and charges what a step of ipairs or pairs would. Its key is nil if it takes
// a call, which is also so wherever there may be an error, for the sake of its wording.
func (t *thread) nextWithoutCall(step, state, control lua.LValue) (key, value lua.LValue) {
	const ample = 1 << 10
	table, isTable := state.(*lua.LTable)
	fn, _ := step.(*lua.LFunction)
	if !isTable || t.vm.instructions < ample || t.nesting > maxNesting || t.state.stack.frames.sp >= maxFrames || viewBehind(table) != nil {
		return nil, nil
	}
	switch l := layoutOf(table); fn {
	case nextItemFunction:
		if last, isNumber := control.(lua.LNumber); isNumber && last >= 0 && last < maxIndex {
			t.vm.instructions -= callCost
			if value = rawItem(table, int(last)+1); value == lua.LNil {
				return value, value
			}
			return t.vm.Number(float64(int(last) + 1)), value
		}
	case nextFunction:
		index, known := wholeKey(control)
		if known = known && index <= maxSparseIndex || control == lua.LNil; !known {
			_, known = l.placeOf(control)
		}
		if known {
			t.vm.instructions -= callCost
			return nextEntry(t.L, table, control)
		}
	}
	return nil, nil
}

// index is object[key].
func (t *thread) index(object, key lua.LValue) lua.LValue {
	switch object := object.(type) {
	case *lua.LTable:
		if value := rawGet(object, key); value != lua.LNil || object.Metatable == lua.LNil {
			t.chargeKey(key)
			return value
		}
		if parent, inherits := metafield(object, "__index").(*lua.LTable); inherits && keyCost(key) == 0 {
			if value := rawGet(parent, key); value != lua.LNil { // the first step is free
				return value
			}
		}
	case *lua.LUserData:
		if name, isName := key.(lua.LString); isName && len(name) < copiedPerInstruction && t.vm.GetField != nil {
			if value := t.vm.GetField(t.L, object, string(name)); value != nil {
				t.vm.instructions -= callCost
				return value
			}
		}
	}
	t.meterLookup(object, key)
	return Index(t.L, orNil(object), key)
}

// Index is L.GetTable, but finds sparse keys too.
func Index(L *lua.LState, object, key lua.LValue) lua.LValue {
	if _, whole := wholeKey(key); !whole {
		return L.GetTable(object, key)
	}
	for range lua.MaxTableGetLoop {
		if table, ok := object.(*lua.LTable); ok {
			if value := rawGet(table, key); value != lua.LNil {
				return value
			}
		}
		handler := metafield(object, "__index")
		if handler == lua.LNil || handler.Type() == lua.LTFunction {
			return L.GetTable(object, key) // gives nil, calls the handler, or raises the error
		}
		object = handler
	}
	raisef(L, "lua-error", "loop in gettable")
	return nil
}

// assign is object[key] = value.
func (t *thread) assign(object, key, value lua.LValue) {
	if data, isData := object.(*lua.LUserData); isData && t.vm.SetField != nil {
		if name, isName := key.(lua.LString); isName && len(name) < copiedPerInstruction && t.vm.SetField(t.L, data, string(name), value) {
			t.vm.instructions -= callCost
			return
		}
	}
	for range lua.MaxTableGetLoop {
		table, isTable := object.(*lua.LTable)
		if !isTable {
			t.chargeKey(key)
		} else if t.replace(table, key, value) {
			return
		}
		handler := metafield(object, "__newindex")
		if isTable && handler == lua.LNil {
			t.addKey(table, key, value)
			return
		}
		if isTable {
			t.charge(chainStepCost, 0)
		}
		if handler == lua.LNil || handler.Type() == lua.LTFunction {
			t.L.SetTable(orNil(object), key, value) // calls the handler, or raises the error
			return
		}
		object = handler
	}
	raisef(t.L, "lua-error", "loop in settable")
}

// setList stores a batch of a constructor's list items.
func (t *thread) setList(f *frame, i compile.Instruction) {
	batch, count := i.C(), i.B()
	if batch == 0 { // too large for the instruction, so it is the next word
		batch = int(compile.Code(f.Fn.Proto)[f.Pc])
		f.Pc++
	}
	paid := count
	if count == 0 {
		paid = t.openValues(f, i)
		count = paid - 1
	}
	t.charge(paid/slotsPerInstruction, paid*listItemBytes)
	table, first := t.operand(f, i.A()).(*lua.LTable), (batch-1)*lua.FieldsPerFlush+1
	t.vm.noteWrite(table)
	l := layoutOf(table)
	for n := range count {
		value := orNil(t.state.reg.array[f.LocalBase+i.A()+1+n])
		if first+n == len(l.array)+1 && value != lua.LNil && l.extra() == nil && first+n < maxSparseIndex {
			l.array = append(l.array, value)
		} else {
			rawSet(table, integer(first+n), value)
		}
	}
}

func (t *thread) lengthOf(f *frame, i compile.Instruction) lua.LValue {
	operand := t.operand(f, i.B())
	switch v := operand.(type) {
	case lua.LString:
		return integer(len(v))
	case *lua.LTable:
		if view := viewBehind(v); view != nil {
			v = view.backing
		}
		return integer(length(t.L, v))
	}
	handler := metafield(operand, "__len")
	if handler == lua.LNil {
		raise(t.L, t.misuse(f, "get length of", i.B()))
	}
	return callFunction(t.L, handler, operand)
}

func (t *thread) remainderOf(f *frame, i compile.Instruction) lua.LValue {
	left, right := t.operand(f, i.B()), t.operand(f, i.C())
	a, leftOK := toNumber(t.L, left)
	b, rightOK := toNumber(t.L, right)
	if leftOK && rightOK {
		return t.vm.Number(compile.Modulo(a, b))
	}
	handler := metafield(left, "__mod")
	if handler == lua.LNil {
		handler = metafield(right, "__mod")
	}
	if handler == lua.LNil {
		raise(t.L, t.explainArithmetic(f, i))
	}
	return callFunction(t.L, handler, left, right)
}

// prepareFor converts the start, limit and step of a numeric for.
func (t *thread) prepareFor(f *frame, i compile.Instruction) {
	for offset, role := range [...]string{"initial value", "limit", "step"} {
		slot := &t.state.reg.array[f.LocalBase+i.A()+offset]
		if _, ok := (*slot).(lua.LNumber); ok {
			continue
		}
		n, ok := toNumber(t.L, *slot)
		if !ok {
			raisef(t.L, "lua-error", "'for' %s must be a number", role)
		}
		*slot = lua.LNumber(n)
	}
}

// prepareCall pays for clearing the callee's registers. It also counts the arguments of pcall and
// xpcall, which would catch their own complaint.
func (t *thread) prepareCall(f *frame, i compile.Instruction) {
	callee, ok := t.operand(f, i.A()).(*lua.LFunction)
	if !ok {
		t.charge(callCost, 0)
		callee, ok = metafield(t.operand(f, i.A()), "__call").(*lua.LFunction)
	} else if callee == pcallFunction || callee == xpcallFunction {
		arguments := t.argumentCount(f, i)
		if callee == pcallFunction && arguments < 1 {
			raisef(t.L, "bad-argument", "bad argument #1 to 'pcall' (value expected)")
		} else if callee == xpcallFunction && arguments < 2 {
			raisef(t.L, "bad-argument", "bad argument #2 to 'xpcall' (value expected)")
		}
	}
	if ok {
		t.meterEntry(callee)
	}
}

// callCost is what entering and leaving a function costs, in instructions.
const callCost = 3

func (t *thread) meterEntry(callee *lua.LFunction) {
	cost := callCost
	if !callee.IsG {
		cost += int(callee.Proto.NumUsedRegisters) / slotsPerInstruction
	}
	t.charge(cost, 0)
}

// numberFormatCost is what turning a number into text costs, in instructions.
const numberFormatCost = 8

// concatenate is the .. operator: the compiler turns a chain of them into one call of it.
func concatenate(L *lua.LState) int {
	for n := L.GetTop(); n > 1; n = L.GetTop() { // from the right, as the operator associates
		first := n + 1
		for first > 1 && lua.LVCanConvToString(L.Get(first-1)) {
			first--
		}
		var result lua.LValue
		if first < n {
			result = join(L, first, n)
		} else {
			first = n - 1
			result = concatenateObjects(L, first)
		}
		L.SetTop(first - 1)
		L.Push(result)
	}
	return 1
}

// concatenateObjects applies __concat to the arguments at n and n+1.
func concatenateObjects(L *lua.LState, n int) lua.LValue {
	left, right := L.Get(n), L.Get(n+1)
	handler := metafield(left, "__concat")
	if handler == lua.LNil {
		handler = metafield(right, "__concat")
	}
	if handler == lua.LNil {
		if makeText(L, n) {
			if makeText(L, n+1) {
				return join(L, n, n+1)
			}
			n++
		}
		f := stateOf(L).currentFrame
		register := f.LocalBase + n - 1 - f.Parent.LocalBase
		raise(L, vmOf(L).describeMisuse(f.Parent, "concatenate", register, L.Get(n)))
	}
	return callFunction(L, handler, left, right)
}

// makeText tells whether an argument can be joined, and replaces one that the host has a string for.
func makeText(L *lua.LState, n int) bool {
	if textOf := vmOf(L).TextOf; textOf != nil {
		if text := textOf(L, L.Get(n)); text != nil {
			L.Replace(n, text)
		}
	}
	return lua.LVCanConvToString(L.Get(n))
}

// join concatenates a run of arguments that are all strings or numbers.
func join(L *lua.LState, first, last int) lua.LValue {
	t := threadOf(L)
	parts, size := make([]string, 0, 8), 0
	for n := first; n <= last; n++ {
		if L.Get(n).Type() == lua.LTNumber {
			t.charge(numberFormatCost, 0)
		}
		text, _ := asString(L.Get(n))
		parts = append(parts, text)
		size += len(text)
	}
	if size < minBuilderBytes {
		reserveString(L, size)
		return lua.LString(strings.Join(parts, ""))
	}
	return lua.LString(t.vm.builders.join(L, parts, size))
}

const minBuilderBytes = 256

// stringBuilders holds the buffers of the last few long results of "..", most recent first. When
// the left operand is the whole of one, the rest is written after it, where no existing string can
// see. That makes `s = s .. piece` linear; copying each time, 100 KB could cost 5 GB of the budget.
type stringBuilders [4][]byte

// forget keeps what a call is charged independent of earlier calls.
func (b *stringBuilders) forget() {
	if b[0] != nil {
		*b = stringBuilders{}
	}
}

func (b *stringBuilders) join(L *lua.LState, parts []string, size int) string {
	checkStringSize(L, size)
	slot, capacity := len(b)-1, size
	var buffer []byte
	for i, recent := range b {
		if len(recent) > 0 && len(recent) == len(parts[0]) && &recent[0] == unsafe.StringData(parts[0]) {
			slot, buffer, capacity = i, recent, min(2*size, maxStringBytes)
			break
		}
	}
	if size <= cap(buffer) {
		parts = parts[1:]
		charge(L, 4+(size-len(buffer))/copiedPerInstruction, stringBytes)
	} else {
		reserveString(L, capacity)
		buffer = make([]byte, 0, capacity)
	}
	for _, part := range parts {
		buffer = append(buffer, part...)
	}
	copy(b[1:slot+1], b[:slot])
	b[0] = buffer
	return unsafe.String(&buffer[0], len(buffer))
}
