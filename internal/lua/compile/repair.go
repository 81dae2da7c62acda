package compile

import (
	"math"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/fault"
)

// Intrinsics are Go functions that rewritten code calls. They are constants of the compiled
// function, so they need no global or upvalue, and a script cannot replace them.
type Intrinsics map[string]*lua.LFunction

// The names of the Intrinsics.
const (
	ConcatIntrinsic = "concat" // the .. operator, for any number of operands
	PackIntrinsic   = "pack"   // makes the table arg of a vararg function
)

// repair makes the corrections to compiled code that its syntax tree cannot express.
func repair(p *lua.FunctionProto, intrinsicPrefix string, intrinsics Intrinsics) {
	if len(p.DbgUpvalues) > math.MaxUint8 {
		reject(p.LineDefined, fault.New("limit", "function uses more than %d variables of enclosing functions", math.MaxUint8))
	}
	for i, constant := range p.Constants {
		if text, ok := constant.(lua.LString); ok {
			if name, ok := strings.CutPrefix(string(text), intrinsicPrefix); ok {
				p.Constants[i] = intrinsics[name]
			}
		}
	}
	p.IsVarArg &^= lua.VarArgNeedsArg // the rewriter builds arg for the few functions that use it
	repairConstructors(p)
	rejectOverflows(p)
	blankEmulatedOps(p)

	// The compiler leaves about 15 KB of spare capacity in each function.
	p.DbgSourcePositions, p.DbgCalls = slices.Clone(p.DbgSourcePositions), slices.Clone(p.DbgCalls)
}

// rejectOverflows finds the operands that the compiler lets wrap around.
func rejectOverflows(p *lua.FunctionProto) {
	for pc := 0; pc < len(p.Code); pc += Instruction(p.Code[pc]).Width(p) {
		switch i := Instruction(p.Code[pc]); i.Op() {
		case lua.OP_JMP, lua.OP_FORLOOP: // too long a jump back lands twice maxJump past its target
			if pc+i.Sbx() > 2*maxJump {
				reject(p.DbgSourcePositions[pc], errTooLongToJump)
			}
		case lua.OP_CLOSURE: // the compiler counts the registers of every other instruction
			if i.A() == math.MaxUint8 {
				reject(p.DbgSourcePositions[pc], errTooManyRegisters)
			}
		}
	}
}

// errLostBatch is for a constructor whose last batch has lost its number. A number above 511 takes
// a word of its own, which in a function without locals the compiler may drop as a needless move.
// Source then tries again with a spare local in each function.
var errLostBatch = fault.New("limit", "this table has too many items to be used here; assign it to a local first")

// repairConstructors renumbers the batches of 50 in which a constructor stores its list items. The
// compiler loses numbers past 511, gives a final call the number of a full batch before it, and
// repeats a full batch, from spoilt registers, after each keyed field that follows it.
func repairConstructors(p *lua.FunctionProto) {
	var batches [256]int // stored so far, by the table's register
	var previous Instruction
	for pc := 0; pc < len(p.Code); {
		i := Instruction(p.Code[pc])
		width := i.Width(p)
		afterKeyedField := previous.A() == i.A() && (previous.Op() == lua.OP_SETTABLE || previous.Op() == lua.OP_SETTABLEKS)
		switch {
		case i.Op() == lua.OP_SETLIST && width == 2 && !isPlaceholder(Instruction(p.Code[pc+1])):
			reject(p.DbgSourcePositions[pc], errLostBatch)
		case i.Op() == lua.OP_NEWTABLE:
			batches[i.A()] = 0
		case i.Op() != lua.OP_SETLIST:
		case afterKeyedField && i.B() == lua.FieldsPerFlush:
			p.Code[pc], p.Code[pc+width-1] = nop, nop
		default:
			batches[i.A()]++
			switch batch := batches[i.A()]; {
			case width == 2:
				p.Code[pc+1] = uint32(batch)
			case batch <= 511:
				p.Code[pc] = uint32(i.withC(batch))
			default:
				reject(p.DbgSourcePositions[pc], fault.New("limit", "put this last item in parentheses: the table is too long to end with several values"))
			}
		}
		previous = i
		pc += width
	}
}

// isPlaceholder knows the zero that stands for a batch's number, also once it was merged with moves.
func isPlaceholder(word Instruction) bool {
	return word == 0 || word.Op() == lua.OP_MOVEN && word.A() == 0 && word.B() == 0
}
