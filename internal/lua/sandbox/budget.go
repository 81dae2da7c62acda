package sandbox

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/fault"
)

// Approximate sizes of gopher-lua's objects. They are constants so that a budget ends at the same
// instruction on every platform.
const (
	tableBytes      = 96
	listItemBytes   = 32 // twice a slot, as lists grow by copying
	sparsePartBytes = 112
	sparseKeyBytes  = 48
	hashPartBytes   = 600
	hashKeyBytes    = 160
	closureBytes    = 64
	upvalueBytes    = 56
	stringBytes     = 16
	maxStringBytes  = 1 << 20
)

// How much bulk work counts as one instruction.
const (
	bytesPerInstruction  = 16 // examined one at a time
	copiedPerInstruction = 64 // bytes copied, hashed or tested for equality
	slotsPerInstruction  = 4  // values moved or skipped
)

// budget is what remains to the running call.
type budget struct {
	instructions, bytes         int64
	instructionLimit, byteLimit int64
	lent                        Cost   // paid for calls within this one
	overrun                     *Error // once set, ends every call until the next refill
}

func newBudget(instructions, bytes int64) budget {
	return budget{instructions: instructions, bytes: bytes, instructionLimit: instructions, byteLimit: bytes}
}

func (b *budget) used() Cost { return Cost{b.instructionLimit - b.instructions, b.byteLimit - b.bytes} }

func (b *budget) ownCost() Cost {
	used := b.used()
	return Cost{used.Instructions - b.lent.Instructions, used.Bytes - b.lent.Bytes}
}

// payFor charges for a call that had a budget of its own. The overrun, if any, comes with the next charge.
func (b *budget) payFor(nested Cost) {
	nested.Bytes = min(nested.Bytes, b.bytes)
	b.instructions, b.lent.Instructions = b.instructions-nested.Instructions, b.lent.Instructions+nested.Instructions
	b.bytes, b.lent.Bytes = b.bytes-nested.Bytes, b.lent.Bytes+nested.Bytes
}

// refill starts a new budget, unless a call is in progress.
func (vm *VM) refill(instructions, bytes int64) {
	if vm.depth == vm.floor {
		vm.budget = newBudget(instructions, bytes)
		vm.builders.forget()
	}
}

// Charge counts a Go function's work against the running call, and raises the overrun if the
// budget does not cover it. Charge before doing the work.
func (vm *VM) Charge(L *lua.LState, instructions, bytes int64) {
	if instructions > vm.instructions || bytes > vm.bytes || vm.instructions < 0 {
		threadOf(L).exhausted(bytes > vm.bytes)
	}
	vm.instructions -= max(instructions, 0)
	vm.bytes -= max(bytes, 0)
}

func (t *thread) exhausted(ofBytes bool) {
	vm := t.vm
	if vm.overrun == nil {
		cause := fault.New("overrun", "exceeded the budget of %d instructions; is this an endless loop?", vm.instructionLimit)
		if ofBytes {
			cause = fault.New("overrun", "exceeded the memory budget of %d bytes", vm.byteLimit)
		}
		vm.overrun = t.errorHere(cause)
		vm.overrun.Overrun = true
	}
	vm.instructions = -1
	throw(lua.LString(vm.overrun.Error()), vm.overrun)
}

// meteredOps are the instructions that allocate, are slow, or need correcting.
const meteredOps uint64 = 1<<lua.OP_NEWTABLE | 1<<lua.OP_CLOSURE |
	1<<lua.OP_SELF | 1<<lua.OP_EQ | 1<<lua.OP_LT | 1<<lua.OP_LE | 1<<lua.OP_VARARG |
	1<<lua.OP_CALL | 1<<lua.OP_TAILCALL | 1<<lua.OP_RETURN | 1<<lua.OP_CLOSE | 1<<lua.OP_POW |
	1<<lua.OP_LOADNIL | 1<<lua.OP_MOVEN | 1<<lua.OP_FORPREP | 1<<lua.OP_SETUPVAL | takenOps

// hookedOps returns the instructions that Done must look at, outside a recording.
func (vm *VM) hookedOps() uint64 {
	if vm.Follower != nil || vm.late != nil {
		return ^uint64(0)
	}
	return meteredOps
}

// Done is the hook that runs before each instruction. It never reports that the context is done,
// but raises the overrun itself.
func (t *thread) Done() <-chan struct{} {
	t.vm.instructions--
	if t.vm.instructions < 0 {
		t.exhausted(false)
	}
	f := t.state.currentFrame
	if i := f.executing(); i.among(t.hooked) {
		if t.vm.Follower != nil {
			t.vm.Follower.follow(t, f, i)
		}
		if t.vm.late != nil {
			t.followLate(f, i)
		}
		if t.recording != nil {
			t.record(f, i)
		}
		if i.among(takenOps) {
			t.operate(f, i)
		} else {
			t.meter(f, i)
		}
	}
	return nil
}

// meter charges for what an instruction is about to do.
func (t *thread) meter(f *frame, i instruction) {
	switch i.op() {
	case lua.OP_FORPREP:
		t.prepareFor(f, i)
	case lua.OP_CALL:
		t.prepareCall(f, i)
	case lua.OP_TAILCALL:
		t.prepareCall(f, i)
		t.meterOpenUpvalues(1)
	case lua.OP_RETURN:
		if i.b() == 0 {
			t.charge(t.openValues(f, i)/slotsPerInstruction, 0)
		}
		t.meterOpenUpvalues(1)
	case lua.OP_CLOSE:
		t.meterOpenUpvalues(1)
	case lua.OP_VARARG:
		t.charge(max(f.NArgs, i.b())/slotsPerInstruction, 0)
	case lua.OP_LOADNIL:
		t.charge((i.b()-i.a())/slotsPerInstruction, 0)
	case lua.OP_MOVEN:
		t.charge(i.c()/2, 0)
	case lua.OP_POW:
		t.charge(seriesMathCost, 0)
	case lua.OP_EQ:
		t.meterComparison(f, i, copiedPerInstruction)
	case lua.OP_LT, lua.OP_LE:
		t.meterComparison(f, i, bytesPerInstruction)
	case lua.OP_SELF:
		t.meterLookup(t.operand(f, i.b()), t.operand(f, i.c()))
	case lua.OP_SETUPVAL:
		t.vm.noteUpvalueWrite(f.Fn.Upvalues[i.b()])
	case lua.OP_NEWTABLE:
		t.charge(2, tableBytes+(i.b()+i.c())*listItemBytes)
	case lua.OP_CLOSURE:
		upvalues := int(f.Fn.Proto.FunctionPrototypes[i.bx()].NumUpvalues)
		t.charge(2+upvalues, closureBytes+upvalues*upvalueBytes)
		t.meterOpenUpvalues(upvalues)
	}
}

func (t *thread) charge(instructions, bytes int) {
	t.vm.Charge(t.L, int64(instructions), int64(bytes))
}

// openValues counts the operands of an instruction that takes everything up to the top of the stack.
func (t *thread) openValues(f *frame, i instruction) int {
	return t.state.reg.top - f.LocalBase - i.a()
}

func (t *thread) meterComparison(f *frame, i instruction, perInstruction int) {
	if left, ok := t.operand(f, i.b()).(lua.LString); ok && len(left) >= perInstruction {
		if right, ok := t.operand(f, i.c()).(lua.LString); ok {
			t.charge(min(len(left), len(right))/perInstruction, 0)
		}
	}
}

// keyCost is the work of hashing a key, which only a long string makes.
func keyCost(key lua.LValue) int {
	s, _ := key.(lua.LString)
	return len(s) / copiedPerInstruction
}

func (t *thread) chargeKey(key lua.LValue) {
	if cost := keyCost(key); cost > 0 {
		t.charge(cost, 0)
	}
}
