package sandbox

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/internal/fault"
)

// gopher-lua records the scopes of locals wrongly, so its debug information cannot name the local
// at fault in an error. But it does copy each node's line to the node's instructions. So nodes that
// use variables are compiled with a negative line, which is an index into mentions, and then
// DbgLocals is rebuilt with an entry for each use: StartPc is the instruction, EndPc the register.

// mention is a variable, or an operation on up to two variables.
type mention struct {
	node      ast.Expr
	line      int
	variables [2]*ast.IdentExpr
}

type mentions []mention

func (m *mentions) add(node, first, second ast.Expr) {
	a, _ := first.(*ast.IdentExpr)
	b, _ := second.(*ast.IdentExpr)
	if a != nil || b != nil {
		*m = append(*m, mention{node, node.Line(), [2]*ast.IdentExpr{a, b}})
	}
}

// mark must wait until the rewriter has finished reading lines.
func (m mentions) mark() {
	for i, mention := range m {
		mention.node.SetLine(-1 - i)
	}
}

// realLine undoes mark.
func (m mentions) realLine(line int) int {
	if line < 0 {
		return m[-1-line].line
	}
	return line
}

// nameLocals restores a function's lines and rebuilds its DbgLocals.
func (m mentions) nameLocals(p *lua.FunctionProto) {
	var uses []*lua.DbgLocalInfo
	if p.NumParameters > 0 && p.DbgLocals[0].Name == "self" {
		uses = append(uses, &lua.DbgLocalInfo{Name: "self", StartPc: onEntry})
	}
	loaded := map[*ast.IdentExpr]bool{} // any other operand is a local, used where it lives
	for pc := 0; pc < len(p.Code); pc += instruction(p.Code[pc]).width(p) {
		if p.DbgSourcePositions[pc] >= 0 {
			continue
		}
		i, mention := instruction(p.Code[pc]), m[-1-p.DbgSourcePositions[pc]]
		name := func(operand, register int) {
			if v := mention.variables[operand]; v != nil && !loaded[v] {
				uses = append(uses, &lua.DbgLocalInfo{Name: fault.Clip(v.Value, maxNameBytes), StartPc: pc, EndPc: register})
			}
		}
		switch i.op() {
		case lua.OP_MOVE, lua.OP_MOVEN, lua.OP_GETGLOBAL, lua.OP_GETUPVAL:
			if v, ok := mention.node.(*ast.IdentExpr); ok {
				if i.op() == lua.OP_MOVE || i.op() == lua.OP_MOVEN {
					name(0, i.b())
				}
				loaded[v] = true
			}
		case lua.OP_SETTABLE, lua.OP_SETTABLEKS:
			name(0, i.a())
		case lua.OP_GETTABLE, lua.OP_GETTABLEKS, lua.OP_SELF, lua.OP_UNM, lua.OP_LEN:
			name(0, i.b())
		case lua.OP_ADD, lua.OP_SUB, lua.OP_MUL, lua.OP_DIV, lua.OP_MOD, lua.OP_POW:
			name(0, i.b())
			name(1, i.c())
		}
	}
	for pc, line := range p.DbgSourcePositions {
		p.DbgSourcePositions[pc] = m.realLine(line)
	}
	p.DbgLocals = slices.Clone(uses)
	for _, inner := range p.FunctionPrototypes {
		m.nameLocals(inner)
	}
}

// onEntry is the instruction at which localName finds a first parameter that is named self.
const onEntry = -1

// localName names the local that an instruction reads from a register, or returns "".
func localName(p *lua.FunctionProto, pc, register int) string {
	i, _ := slices.BinarySearchFunc(p.DbgLocals, pc, func(use *lua.DbgLocalInfo, pc int) int { return use.StartPc - pc })
	for ; i < len(p.DbgLocals) && p.DbgLocals[i].StartPc == pc; i++ {
		if p.DbgLocals[i].EndPc == register {
			return p.DbgLocals[i].Name
		}
	}
	return ""
}
