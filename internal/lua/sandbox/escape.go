package sandbox

import lua "github.com/yuin/gopher-lua"

// The instructions that may take a register's value, by the operand that names it.
const (
	takesA uint64 = 1<<lua.OP_SETGLOBAL | 1<<lua.OP_SETUPVAL | 1<<lua.OP_SETTABLE | 1<<lua.OP_SETTABLEKS |
		1<<lua.OP_CALL | 1<<lua.OP_TAILCALL | 1<<lua.OP_RETURN | 1<<lua.OP_FORLOOP | 1<<lua.OP_FORPREP |
		1<<lua.OP_TFORLOOP | 1<<lua.OP_SETLIST
	takesBAndC uint64 = 1<<lua.OP_SETTABLE | 1<<lua.OP_SETTABLEKS | 1<<lua.OP_SELF | 1<<lua.OP_ADD | 1<<lua.OP_SUB |
		1<<lua.OP_MUL | 1<<lua.OP_DIV | 1<<lua.OP_POW | 1<<lua.OP_MOD | 1<<lua.OP_CONCAT | 1<<lua.OP_EQ | 1<<lua.OP_LT | 1<<lua.OP_LE
	takesB = takesBAndC | 1<<lua.OP_MOVE | 1<<lua.OP_MOVEN | 1<<lua.OP_UNM | 1<<lua.OP_LEN | 1<<lua.OP_TESTSET
	takesC = takesBAndC | 1<<lua.OP_GETTABLE | 1<<lua.OP_GETTABLEKS
)

// OnlyReadsFirst tells whether a function does no more with its first argument than read fields of
// it. It then cannot change, keep or recognise that value.
func OnlyReadsFirst(fn *lua.LFunction) bool {
	if fn.IsG || fn.Proto.NumParameters == 0 {
		return !fn.IsG && fn.Proto.IsVarArg == 0
	}
	// The words that follow OP_CLOSURE and name captured registers look like moves, which suits.
	for _, word := range codeOf(fn.Proto) {
		i := instruction(word)
		op := uint64(1) << i.op()
		returnsNothing := i.op() == lua.OP_RETURN && i.b() == 1
		if op&takesA != 0 && i.a() == 0 && !returnsNothing || op&takesB != 0 && i.b() == 0 || op&takesC != 0 && i.c() == 0 {
			return false
		}
	}
	return true
}
