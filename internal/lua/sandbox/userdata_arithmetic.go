package sandbox

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/compile"
)

// A metamethod costs gopher-lua several times what adding two vectors does, so the hook asks
// VM.Arithmetic first. It cannot cancel the instruction, so it gives that numbers to work on, and
// puts the registers right before the next one.

// arithmeticOps are hooked only once a call has made a userdata, so that other code pays nothing.
const arithmeticOps uint64 = 1<<lua.OP_ADD | 1<<lua.OP_SUB | 1<<lua.OP_MUL | 1<<lua.OP_DIV

// arithmetic is an instruction whose result is yet to be stored.
type arithmetic struct {
	left, right, result lua.LValue
	instruction         compile.Instruction
	hooked              uint64 // what thread.hooked was
}

func (t *thread) beginArithmetic(f *frame, i compile.Instruction) {
	left, right := t.operand(f, i.B()), t.operand(f, i.C())
	_, leftIsData := left.(*lua.LUserData)
	_, rightIsData := right.(*lua.LUserData)
	const ample = 100 // so that no overrun comes before finishArithmetic
	if !leftIsData && !rightIsData || t.vm.Arithmetic == nil || t.vm.instructions < ample {
		return
	}
	result := t.vm.Arithmetic(t.L, i.Op(), left, right)
	if result == nil {
		return
	}
	t.vm.instructions -= callCost
	a := &t.arithmetic
	a.left, a.right, a.result, a.instruction, a.hooked = left, right, result, i, t.hooked
	t.hooked = allOps
	t.setOperands(f, i, smallIntegers[1], smallIntegers[1])
}

func (t *thread) finishArithmetic(f *frame) {
	a := &t.arithmetic
	t.setOperands(f, a.instruction, a.left, a.right)
	t.state.reg.array[f.LocalBase+a.instruction.A()], t.hooked = a.result, a.hooked
	a.left, a.right, a.result = nil, nil, nil
}

// setOperands leaves a constant as it is.
func (t *thread) setOperands(f *frame, i compile.Instruction, left, right lua.LValue) {
	if i.B()&compile.ConstantBit == 0 {
		t.state.reg.array[f.LocalBase+i.B()] = left
	}
	if i.C()&compile.ConstantBit == 0 {
		t.state.reg.array[f.LocalBase+i.C()] = right
	}
}
