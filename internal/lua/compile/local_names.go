package compile

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/internal/fault"
)

// gopher-lua records the scopes of locals wrongly, so its debug information cannot name the local
// at fault in an error. But it does copy each node's line to the node's instructions. So nodes that
// use variables are compiled with a negative line, which is an index into variableUses, and then
// DbgLocals is rebuilt with an entry for each use: StartPc is the instruction, EndPc the register.
// The declarations, which Locals reads, move to the spare capacity after its end.

// variableUse is a variable, or an operation on up to two variables.
type variableUse struct {
	node      ast.Expr
	line      int
	variables [2]*ast.IdentExpr
}

type variableUses []variableUse

func (m *variableUses) add(node, first, second ast.Expr) {
	a, _ := first.(*ast.IdentExpr)
	b, _ := second.(*ast.IdentExpr)
	if a != nil || b != nil {
		*m = append(*m, variableUse{node, node.Line(), [2]*ast.IdentExpr{a, b}})
	}
}

// mark must wait until the rewriter has finished reading lines.
func (m variableUses) mark() {
	for i, use := range m {
		use.node.SetLine(-1 - i)
	}
}

// realLine undoes mark.
func (m variableUses) realLine(line int) int {
	if line < 0 {
		return m[-1-line].line
	}
	return line
}

// nameLocals restores a function's lines and rebuilds its DbgLocals.
func (m variableUses) nameLocals(p *lua.FunctionProto) {
	var locals []*lua.DbgLocalInfo
	if p.NumParameters > 0 && p.DbgLocals[0].Name == "self" {
		locals = append(locals, &lua.DbgLocalInfo{Name: "self", StartPc: OnEntry})
	}
	loaded := map[*ast.IdentExpr]bool{} // any other operand is a local, used where it lives
	for pc := 0; pc < len(p.Code); pc += Instruction(p.Code[pc]).Width(p) {
		if p.DbgSourcePositions[pc] >= 0 {
			continue
		}
		i, use := Instruction(p.Code[pc]), m[-1-p.DbgSourcePositions[pc]]
		name := func(operand, register int) {
			if v := use.variables[operand]; v != nil && !loaded[v] {
				locals = append(locals, &lua.DbgLocalInfo{Name: fault.Clip(v.Value, maxNameBytes), StartPc: pc, EndPc: register})
			}
		}
		switch i.Op() {
		case lua.OP_MOVE, lua.OP_MOVEN, lua.OP_GETGLOBAL, lua.OP_GETUPVAL:
			if v, ok := use.node.(*ast.IdentExpr); ok {
				if i.Op() == lua.OP_MOVE || i.Op() == lua.OP_MOVEN {
					name(0, i.B())
				}
				loaded[v] = true
			}
		case lua.OP_SETTABLE, lua.OP_SETTABLEKS:
			name(0, i.A())
		case lua.OP_GETTABLE, lua.OP_GETTABLEKS, lua.OP_SELF, lua.OP_UNM, lua.OP_LEN:
			name(0, i.B())
		case lua.OP_ADD, lua.OP_SUB, lua.OP_MUL, lua.OP_DIV, lua.OP_MOD, lua.OP_POW:
			name(0, i.B())
			name(1, i.C())
		}
	}
	for pc, line := range p.DbgSourcePositions {
		p.DbgSourcePositions[pc] = m.realLine(line)
	}
	p.DbgLocals = slices.Clip(slices.Concat(locals, p.DbgLocals))[:len(locals)]
}

// OnEntry is the instruction at which LocalName finds a first parameter that is named self.
const OnEntry = -1

// LocalName names the local that an instruction reads from a register, or returns "".
func LocalName(p *lua.FunctionProto, pc, register int) string {
	i, _ := slices.BinarySearchFunc(p.DbgLocals, pc, func(use *lua.DbgLocalInfo, pc int) int { return use.StartPc - pc })
	for ; i < len(p.DbgLocals) && p.DbgLocals[i].StartPc == pc; i++ {
		if p.DbgLocals[i].EndPc == register {
			return p.DbgLocals[i].Name
		}
	}
	return ""
}
