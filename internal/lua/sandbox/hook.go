package sandbox

import (
	"cmp"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/compile"
)

// meteredOps are the instructions that allocate, are slow, or need correcting.
const meteredOps uint64 = 1<<lua.OP_NEWTABLE | 1<<lua.OP_CLOSURE |
	1<<lua.OP_EQ | 1<<lua.OP_LT | 1<<lua.OP_LE | 1<<lua.OP_VARARG |
	1<<lua.OP_CALL | 1<<lua.OP_TAILCALL | 1<<lua.OP_RETURN | 1<<lua.OP_CLOSE | 1<<lua.OP_POW |
	1<<lua.OP_LOADNIL | 1<<lua.OP_MOVEN | 1<<lua.OP_FORPREP | 1<<lua.OP_SETUPVAL | compile.EmulatedOps

const allOps = ^uint64(0)

// hookedOps returns the instructions that Done must look at, unless reads are being tracked.
func (vm *VM) hookedOps() uint64 {
	if vm.Follower != nil || vm.late != nil || vm.lookup != nil || vm.Debugger != nil || vm.readOnly != nil {
		return allOps
	}
	return meteredOps
}

// Done is the hook that runs before each instruction. It never reports that the context is done,
// but raises the overrun itself.
func (t *thread) Done() <-chan struct{} {
	f := t.state.currentFrame
	i := f.executing()
	if t.vm.instructions--; t.vm.instructions < 0 {
		t.exhausted(false)
	} else if !i.Among(t.hooked) {
		return nil
	}
	if t.arithmetic.result != nil {
		t.finishArithmetic(f)
	}
	if t.hooked == allOps || t.vm.Follower != nil { // a Follower can come during a call
		t.watch(f, i)
	}
	if i.Among(compile.EmulatedOps) {
		t.emulate(f, i)
	} else {
		t.meter(f, i)
	}
	return nil
}

// watch shows an instruction to those who follow every one.
func (t *thread) watch(f *frame, i compile.Instruction) {
	if t.debugged != nil {
		t.debugged.see(f, i)
	}
	if t.vm.readOnly != nil {
		t.vm.readOnly.see(t, f, i)
	}
	if t.vm.Follower != nil {
		t.vm.Follower.follow(t, f, i)
	}
	if t.vm.late != nil {
		t.followLate(f, i)
	}
	if t.vm.lookup != nil {
		t.vm.lookup.see(t, f, i)
	}
	if t.tracker != nil {
		t.track(f, i)
	}
}

// meter charges for what an instruction is about to do.
func (t *thread) meter(f *frame, i compile.Instruction) {
	switch i.Op() {
	case lua.OP_FORPREP:
		t.prepareFor(f, i)
	case lua.OP_CALL:
		t.prepareCall(f, i)
	case lua.OP_TAILCALL:
		t.prepareCall(f, i)
		t.meterOpenUpvalues(1)
	case lua.OP_RETURN:
		if i.B() == 0 {
			t.charge(t.openValues(f, i)/slotsPerInstruction, 0)
		}
		t.meterOpenUpvalues(1)
	case lua.OP_CLOSE:
		t.meterOpenUpvalues(1)
	case lua.OP_VARARG:
		t.charge(max(f.NArgs, i.B())/slotsPerInstruction, 0)
	case lua.OP_LOADNIL:
		t.charge((i.B()-i.A())/slotsPerInstruction, 0)
	case lua.OP_MOVEN:
		t.charge(i.C()/2, 0)
	case lua.OP_POW:
		t.charge(seriesMathCost, 0)
	case lua.OP_EQ:
		t.meterComparison(f, i, copiedPerInstruction)
	case lua.OP_LT, lua.OP_LE:
		t.meterComparison(f, i, bytesPerInstruction)
	case lua.OP_ADD, lua.OP_SUB, lua.OP_MUL, lua.OP_DIV:
		t.beginArithmetic(f, i)
	case lua.OP_SETUPVAL:
		t.vm.noteUpvalueWrite(f.Fn.Upvalues[i.B()])
	case lua.OP_NEWTABLE:
		t.charge(2, tableBytes+(i.B()+i.C())*listItemBytes)
	case lua.OP_CLOSURE:
		upvalues := int(f.Fn.Proto.FunctionPrototypes[i.Bx()].NumUpvalues)
		t.charge(2+upvalues, closureBytes+upvalues*upvalueBytes)
		t.meterOpenUpvalues(upvalues)
	}
}

func (t *thread) charge(instructions, bytes int) {
	t.vm.Charge(t.L, int64(instructions), int64(bytes))
}

// openValues counts the operands of an instruction that takes everything up to the top of the stack.
func (t *thread) openValues(f *frame, i compile.Instruction) int {
	return t.state.reg.top - f.LocalBase - i.A()
}

func (t *thread) argumentCount(f *frame, call compile.Instruction) int {
	return cmp.Or(call.B(), t.openValues(f, call)) - 1
}

func (t *thread) meterComparison(f *frame, i compile.Instruction, perInstruction int) {
	if left, ok := t.operand(f, i.B()).(lua.LString); ok && len(left) >= perInstruction {
		if right, ok := t.operand(f, i.C()).(lua.LString); ok {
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

// chainStepCost covers searching one table and its metatable, here and again in the interpreter.
const chainStepCost = 8

// meterLookup pays for a long key, and for each step along __index after the first.
func (t *thread) meterLookup(object, key lua.LValue) {
	t.chargeKey(key)
	if table, ok := object.(*lua.LTable); !ok || table.Metatable == lua.LNil {
		return // only a table's metatable is a script's to choose
	}
	if parent, ok := metafield(object, "__index").(*lua.LTable); !ok || parent.Metatable == lua.LNil {
		return
	}
	for depth := range lua.MaxTableGetLoop {
		if table, ok := object.(*lua.LTable); ok && rawGet(table, key) != lua.LNil {
			return
		}
		if object = metafield(object, "__index"); object == lua.LNil {
			return
		}
		t.chargeKey(key)
		if depth > 0 {
			t.charge(chainStepCost, 0)
		}
	}
}

// meterOpenUpvalues pays for walks along the list of every captured variable on the stack, which
// gopher-lua makes to close any of them or to find one.
func (t *thread) meterOpenUpvalues(walks int) {
	open := 0
	for u := t.state.uvcache; u != nil && walks > 0; u = u.next {
		open++
	}
	if open >= slotsPerInstruction {
		t.charge(open/slotsPerInstruction*(walks+1), 0)
	}
}

// A Follower learns what code runs. Having one makes scripts slower, and changes nothing else.
type Follower struct {
	// Counters is asked once for each function that runs, given the line of each instruction as
	// Chunk.Lines has it. The VM counts each instruction's runs in the slice that it returns.
	Counters func(file string, lines []int) []int64

	// Compared, if set, is told of each ==, < and <= between two float64s or two strings.
	Compared func(file string, line int, left, right any)

	counters map[*lua.FunctionProto][]int64
	last     *lua.FunctionProto
	ofLast   []int64
}

func (w *Follower) follow(t *thread, f *frame, i compile.Instruction) {
	p := f.Fn.Proto
	if p != w.last {
		if w.counters == nil {
			w.counters = map[*lua.FunctionProto][]int64{}
		}
		if w.counters[p] == nil {
			w.counters[p] = w.Counters(p.SourceName, compile.Lines(p))
		}
		w.last, w.ofLast = p, w.counters[p]
	}
	w.ofLast[f.Pc-1]++
	if op := i.Op(); w.Compared != nil && (op == lua.OP_EQ || op == lua.OP_LT || op == lua.OP_LE) {
		if left, right := t.operand(f, i.B()), t.operand(f, i.C()); left.Type() == right.Type() && compile.Scalar(left) != nil {
			w.Compared(p.SourceName, p.DbgSourcePositions[f.Pc-1], compile.Scalar(left), compile.Scalar(right))
		}
	}
}
