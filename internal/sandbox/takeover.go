package sandbox

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// gopher-lua's % rounds differently from Lua's and takes up to 2,000 steps, its # obeys __len on
// tables, and it reaches a field of a userdata only through a call. The hook cannot cancel an
// instruction, so the interpreter is given OP_NOP in place of these, and the hook does their work.
const takenOps uint64 = 1<<lua.OP_MOD | 1<<lua.OP_LEN |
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
		if value := object.RawGet(key); value != lua.LNil || object.Metatable == lua.LNil {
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
	return t.L.GetTable(orNil(object), key)
}

// assign is object[key] = value.
func (t *thread) assign(object, key, value lua.LValue) {
	if data, isData := object.(*lua.LUserData); isData && t.vm.SetField != nil {
		if name, isName := key.(lua.LString); isName && len(name) < copiedPerInstruction && t.vm.SetField(t.L, data, string(name), value) {
			t.vm.instructions -= callCost
			return
		}
	}
	t.meterAssignment(object, key)
	t.L.SetTable(orNil(object), key, value)
}
