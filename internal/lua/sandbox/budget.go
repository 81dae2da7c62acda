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
	nestedPaid                  Cost    // paid for calls within this one
	overrun                     *Error  // once set, ends every call until the next refill
	payers                      *payers // nil while the call has only this budget
}

func newBudget(instructions, bytes int64) budget {
	return budget{instructions: instructions, bytes: bytes, instructionLimit: instructions, byteLimit: bytes}
}

func (b *budget) used() Cost { return Cost{b.instructionLimit - b.instructions, b.byteLimit - b.bytes} }

func (b *budget) ownCost() Cost {
	used := b.used()
	return Cost{used.Instructions - b.nestedPaid.Instructions, used.Bytes - b.nestedPaid.Bytes}
}

// payFor charges for a call that had a budget of its own. The overrun, if any, comes with the next charge.
func (b *budget) payFor(nested Cost) {
	nested.Bytes = min(nested.Bytes, b.bytes)
	b.instructions, b.nestedPaid.Instructions = b.instructions-nested.Instructions, b.nestedPaid.Instructions+nested.Instructions
	b.bytes, b.nestedPaid.Bytes = b.bytes-nested.Bytes, b.nestedPaid.Bytes+nested.Bytes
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

func (t *thread) exhausted(outOfBytes bool) {
	vm := t.vm
	if vm.overrun == nil {
		cause := fault.New("overrun", "exceeded the budget of %d instructions; is this an endless loop?", vm.instructionLimit)
		if outOfBytes {
			cause = fault.New("overrun", "exceeded the memory budget of %d bytes", vm.byteLimit)
		}
		vm.overrun = t.errorHere(cause)
		vm.overrun.Overrun = true
	}
	vm.instructions = -1
	throw(lua.LString(vm.overrun.Error()), vm.overrun)
}

// Apart runs f as though no call were in progress: each call that f makes has a full
// budget, and the call around it pays for none of them. The caller must bound f itself.
func (vm *VM) Apart(f func()) {
	outer, floor := vm.budget, vm.floor
	defer func() { vm.budget, vm.floor = outer, floor }()
	vm.floor = vm.depth
	f()
}
