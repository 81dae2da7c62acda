package sandbox

import (
	"math"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// Intrinsics are Go functions that rewritten code calls. They are constants of the compiled
// function, so they need no global or upvalue, and a script cannot replace them.
const (
	concatIntrinsic = "concat"
	packIntrinsic   = "pack"
)

var intrinsics = map[string]*lua.LFunction{
	concatIntrinsic: pure(goFunction(concatenate)),
	packIntrinsic:   goFunction(packArguments),
}

// repair makes the corrections to compiled code that its syntax tree cannot express.
func repair(p *lua.FunctionProto, intrinsicPrefix string) {
	if len(p.DbgUpvalues) > math.MaxUint8 {
		reject(p.LineDefined, "function uses more than %d variables of enclosing functions", math.MaxUint8)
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
	takeOver(p)

	// The compiler leaves about 15 KB of spare capacity in each function.
	p.DbgSourcePositions, p.DbgCalls = slices.Clone(p.DbgSourcePositions), slices.Clone(p.DbgCalls)

	for _, inner := range p.FunctionPrototypes {
		repair(inner, intrinsicPrefix)
	}
}

// rejectOverflows finds the operands that the compiler lets wrap around.
func rejectOverflows(p *lua.FunctionProto) {
	for pc := 0; pc < len(p.Code); pc += instruction(p.Code[pc]).width(p) {
		switch i := instruction(p.Code[pc]); i.op() {
		case lua.OP_JMP, lua.OP_FORLOOP: // too long a jump back lands twice maxJump past its target
			if pc+i.sbx() > 2*maxJump {
				reject(p.DbgSourcePositions[pc], "%s", tooLongToJump)
			}
		case lua.OP_CLOSURE: // the compiler counts the registers of every other instruction
			if i.a() == math.MaxUint8 {
				reject(p.DbgSourcePositions[pc], "%s", tooManyRegisters)
			}
		}
	}
}

// lostBatch is the error for a constructor whose last batch has lost its number. One past 511 takes
// a word of its own, which in a function without locals the compiler may drop as a needless move.
// Compile then tries again with a spare local in each function.
const lostBatch = "this table has too many items to be used here; assign it to a local first"

// repairConstructors renumbers the batches of 50 in which a constructor stores its list items. The
// compiler loses numbers past 511, gives a final call the number of a full batch before it, and
// repeats a full batch, from spoilt registers, after each keyed field that follows it.
func repairConstructors(p *lua.FunctionProto) {
	const nop = uint32(lua.OP_NOP) << 26
	var batches [256]int // stored so far, by the table's register
	var previous instruction
	for pc := 0; pc < len(p.Code); {
		i := instruction(p.Code[pc])
		width := i.width(p)
		afterKeyedField := previous.a() == i.a() && (previous.op() == lua.OP_SETTABLE || previous.op() == lua.OP_SETTABLEKS)
		switch {
		case i.op() == lua.OP_SETLIST && width == 2 && !isPlaceholder(instruction(p.Code[pc+1])):
			reject(p.DbgSourcePositions[pc], lostBatch)
		case i.op() == lua.OP_NEWTABLE:
			batches[i.a()] = 0
		case i.op() != lua.OP_SETLIST:
		case afterKeyedField && i.b() == lua.FieldsPerFlush:
			p.Code[pc], p.Code[pc+width-1] = nop, nop
		default:
			batches[i.a()]++
			switch batch := batches[i.a()]; {
			case width == 2:
				p.Code[pc+1] = uint32(batch)
			case batch <= 511:
				p.Code[pc] = uint32(i.withC(batch))
			default:
				reject(p.DbgSourcePositions[pc], "put this last item in parentheses: the table is too long to end with several values")
			}
		}
		previous = i
		pc += width
	}
}

// isPlaceholder knows the zero that stands for a batch's number, also once it was merged with moves.
func isPlaceholder(word instruction) bool {
	return word == 0 || word.op() == lua.OP_MOVEN && word.a() == 0 && word.b() == 0
}
