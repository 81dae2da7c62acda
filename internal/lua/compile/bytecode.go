package compile

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// Instruction is one word of gopher-lua's bytecode.
type Instruction uint32

// ConstantBit marks a B or C operand as the index of a constant.
const ConstantBit = 1 << 8

const nop = uint32(lua.OP_NOP) << 26

// Op is one of gopher-lua's OP_ constants.
func (i Instruction) Op() int { return int(i >> 26) }

// A is the first operand, nearly always a register.
func (i Instruction) A() int { return int(i>>18) & 0xff }

// B is the second operand.
func (i Instruction) B() int { return int(i) & 0x1ff }

// C is the third operand.
func (i Instruction) C() int { return int(i>>9) & 0x1ff }

// Bx is B and C read as one number.
func (i Instruction) Bx() int { return int(i) & 0x3ffff }

// Sbx is Bx with a sign: the distance of a jump.
func (i Instruction) Sbx() int { return i.Bx() - 0x1ffff }

func (i Instruction) withC(c int) Instruction { return i&^(0x1ff<<9) | Instruction(c)<<9 }

// Among tells whether the instruction is in a set that has a bit for each Op.
func (i Instruction) Among(ops uint64) bool { return ops&(1<<(i.Op()&63)) != 0 }

// Width is the number of words that the instruction occupies in a function.
func (i Instruction) Width(p *lua.FunctionProto) int {
	switch {
	case i.Op() == lua.OP_CLOSURE:
		return 1 + int(p.FunctionPrototypes[i.Bx()].NumUpvalues)
	case i.Op() == lua.OP_SETLIST && i.C() == 0:
		return 2
	}
	return 1
}

// EmulatedOps are the instructions that the sandbox executes itself. gopher-lua's % rounds
// differently from Lua's and takes up to 2,000 steps, its # obeys __len on tables, it reaches a field
// or a method of a userdata and steps a loop only through a call, and it knows nothing of sparse keys.
// The sandbox's hook cannot cancel an instruction, so the interpreter is given OP_NOP in place of these.
const EmulatedOps uint64 = 1<<lua.OP_MOD | 1<<lua.OP_LEN | 1<<lua.OP_SETLIST | 1<<lua.OP_SETGLOBAL |
	1<<lua.OP_GETTABLE | 1<<lua.OP_GETTABLEKS | 1<<lua.OP_SETTABLE | 1<<lua.OP_SETTABLEKS | 1<<lua.OP_SELF | 1<<lua.OP_TFORLOOP

// blankEmulatedOps keeps the true code in the spare capacity after the end of p.Code.
func blankEmulatedOps(p *lua.FunctionProto) {
	both := slices.Concat(p.Code, p.Code)
	for pc := 0; pc < len(p.Code); pc += Instruction(p.Code[pc]).Width(p) {
		if Instruction(p.Code[pc]).Among(EmulatedOps) {
			both[pc] = nop
		}
	}
	p.Code = both[:len(p.Code)]
}

// Code returns a compiled function's true instructions, with the EmulatedOps.
func Code(p *lua.FunctionProto) []uint32 { return p.Code[len(p.Code) : 2*len(p.Code)] }

// Lines gives the line of each instruction, and 0 for what the compiler adds at an "else" or an "end",
// which may be unreachable.
func Lines(p *lua.FunctionProto) []int {
	lines := make([]int, len(p.Code))
	for pc := 0; pc < len(p.Code)-1; pc += Instruction(p.Code[pc]).Width(p) {
		if op := Instruction(p.Code[pc]).Op(); op != lua.OP_JMP && op != lua.OP_CLOSE {
			lines[pc] = p.DbgSourcePositions[pc]
		}
	}
	return lines
}

// Lines gives, for each function of the file, the line of each instruction, or 0 for one that
// stands for nothing that was written.
func (c *File) Lines() (functions [][]int) {
	EachFunction(c.Proto, func(p *lua.FunctionProto) { functions = append(functions, Lines(p)) })
	return functions
}

// Literals gives, for each function of the file, its numbers as float64s, and its strings and the
// names of the fields that it uses.
func (c *File) Literals() (functions [][]any) {
	EachFunction(c.Proto, func(p *lua.FunctionProto) {
		var literals []any
		for _, constant := range p.Constants {
			if literal := Scalar(constant); literal != nil {
				literals = append(literals, literal)
			}
		}
		functions = append(functions, literals)
	})
	return functions
}

// EachFunction visits a function and all those within it, depth first.
func EachFunction(p *lua.FunctionProto, visit func(*lua.FunctionProto)) {
	visit(p)
	for _, inner := range p.FunctionPrototypes {
		EachFunction(inner, visit)
	}
}

// Scalar returns a number as a float64, a string as a string, and else nil.
func Scalar(v lua.LValue) any {
	switch v := v.(type) {
	case lua.LNumber:
		return float64(v)
	case lua.LString:
		return string(v)
	}
	return nil
}
