package sandbox

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// gopher-lua's % rounds differently from Lua's and takes up to 2,000 steps, its # obeys __len on
// tables, it reaches a field of a userdata only through a call, and it knows nothing of sparse keys.
// The hook cannot cancel an instruction, so the interpreter is given OP_NOP in place of these, and
// the hook does their work.
const takenOps uint64 = 1<<lua.OP_MOD | 1<<lua.OP_LEN | 1<<lua.OP_SETLIST | 1<<lua.OP_SETGLOBAL |
	1<<lua.OP_GETTABLE | 1<<lua.OP_GETTABLEKS | 1<<lua.OP_SETTABLE | 1<<lua.OP_SETTABLEKS

func (i instruction) among(ops uint64) bool { return ops&(1<<(i.op()&63)) != 0 }

// takeOver blanks the takenOps of a function, and keeps the true code after the end of p.Code.
func takeOver(p *lua.FunctionProto) {
	both := slices.Concat(p.Code, p.Code)
	for pc := 0; pc < len(p.Code); pc += instruction(p.Code[pc]).width(p) {
		if instruction(p.Code[pc]).among(takenOps) {
			both[pc] = uint32(lua.OP_NOP) << 26
		}
	}
	p.Code = both[:len(p.Code)]
}

// codeOf returns a function's instructions as they were before takeOver.
func codeOf(p *lua.FunctionProto) []uint32 { return p.Code[len(p.Code) : 2*len(p.Code)] }

// executing returns the instruction that a frame of a Lua function is at.
func (f *frame) executing() instruction { return instruction(codeOf(f.Fn.Proto)[f.Pc-1]) }

// operate executes one of the takenOps, and those that follow it at once, which saves a round
// of the interpreter for each, unless every instruction is being watched.
func (t *thread) operate(f *frame, i instruction) {
	for code := codeOf(f.Fn.Proto); ; {
		switch i.op() {
		case lua.OP_GETTABLE, lua.OP_GETTABLEKS:
			t.setRegister(f, i.a(), t.index(t.operand(f, i.b()), t.operand(f, i.c())))
		case lua.OP_SETTABLE, lua.OP_SETTABLEKS:
			t.assign(t.operand(f, i.a()), t.operand(f, i.b()), t.operand(f, i.c()))
		case lua.OP_SETLIST:
			t.setList(f, i)
		case lua.OP_SETGLOBAL:
			envOf(f.Fn).assign(t.L, f.Fn.Proto.Constants[i.bx()], t.operand(f, i.a()))
		case lua.OP_LEN:
			t.setRegister(f, i.a(), t.lengthOf(f, i))
		default:
			t.setRegister(f, i.a(), t.remainderOf(f, i))
		}
		// A function ends with a return, so there is a next instruction.
		if i = instruction(code[f.Pc]); !i.among(takenOps) || t.hooked != meteredOps || t.vm.instructions <= 0 {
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

// index is object[key].
func (t *thread) index(object, key lua.LValue) lua.LValue {
	switch object := object.(type) {
	case *lua.LTable:
		if value := rawGet(object, key); value != lua.LNil || object.Metatable == lua.LNil {
			t.chargeKey(key)
			return value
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
func (t *thread) setList(f *frame, i instruction) {
	batch, count := i.c(), i.b()
	if batch == 0 { // too large for the instruction, so it is the next word
		batch = int(codeOf(f.Fn.Proto)[f.Pc])
		f.Pc++
	}
	paid := count
	if count == 0 {
		paid = t.openValues(f, i)
		count = paid - 1
	}
	t.charge(paid/slotsPerInstruction, paid*listItemBytes)
	table, first := t.operand(f, i.a()).(*lua.LTable), (batch-1)*lua.FieldsPerFlush+1
	t.vm.noteWrite(table)
	l := layoutOf(table)
	for n := range count {
		value := orNil(t.state.reg.array[f.LocalBase+i.a()+1+n])
		if first+n == len(l.array)+1 && value != lua.LNil && l.extra() == nil && first+n < maxSparseIndex {
			l.array = append(l.array, value)
		} else {
			rawSet(table, integer(first+n), value)
		}
	}
}
