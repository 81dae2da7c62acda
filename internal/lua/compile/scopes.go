package compile

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// gopher-lua knows the instruction at which each local begins, but not that at which it ends. So
// each node is compiled with a line that stands for its block too, and a block ends after the last
// instruction that has such a line.

// firstMark is above any true line.
const firstMark = 2 * maxSourceBytes

type block struct {
	parent *block // nil for a function's body
	end    int
	locals []*block // of a body: the block of each local that its statements declare, in order
}

type blockMark struct {
	line  int
	block *block
	body  *block // if the node is a function
}

type blockMarks struct {
	marks       []blockMark
	body, block *block
}

func markBlocks(statements []ast.Stmt) *blockMarks {
	main := &block{}
	m := &blockMarks{body: main, block: main}
	m.statements(statements)
	return m
}

// line undoes mark.
func (m *blockMarks) line(marked int) int {
	if marked < firstMark {
		return marked
	}
	return m.marks[marked-firstMark].line
}

func (m *blockMarks) mark(node ast.PositionHolder) {
	m.marks = append(m.marks, blockMark{line: m.line(node.Line()), block: m.block})
	node.SetLine(firstMark + len(m.marks) - 1)
}

func (m *blockMarks) declare(count int) {
	for range count {
		m.body.locals = append(m.body.locals, m.block)
	}
}

// inner is for a block that begins with some locals, and may end with a condition.
func (m *blockMarks) inner(locals int, statements []ast.Stmt, until ...ast.Expr) {
	m.block = &block{parent: m.block}
	m.declare(locals)
	m.statements(statements)
	m.expressions(until...)
	m.block = m.block.parent
}

func (m *blockMarks) statements(list []ast.Stmt) {
	const loopRegisters = 3
	for _, statement := range list {
		m.mark(statement)
		switch s := statement.(type) {
		case *ast.AssignStmt:
			m.expressions(s.Lhs...)
			m.expressions(s.Rhs...)
		case *ast.LocalAssignStmt:
			m.expressions(s.Exprs...)
			m.declare(len(s.Names))
		case *ast.FuncCallStmt:
			m.expressions(s.Expr)
		case *ast.DoBlockStmt:
			m.inner(0, s.Stmts)
		case *ast.IfStmt:
			m.expressions(s.Condition)
			m.inner(0, s.Then)
			m.inner(0, s.Else)
		case *ast.WhileStmt:
			m.expressions(s.Condition)
			m.inner(0, s.Stmts)
		case *ast.RepeatStmt:
			m.inner(0, s.Stmts, s.Condition)
		case *ast.NumberForStmt:
			m.expressions(s.Init, s.Limit, s.Step)
			m.inner(loopRegisters+1, s.Stmts)
		case *ast.GenericForStmt:
			m.expressions(s.Exprs...)
			m.inner(loopRegisters+len(s.Names), s.Stmts)
		case *ast.FuncDefStmt:
			m.expressions(s.Name.Func, s.Name.Receiver, s.Func)
		case *ast.ReturnStmt:
			m.expressions(s.Exprs...)
		}
	}
}

func (m *blockMarks) expressions(list ...ast.Expr) {
	for _, expression := range list {
		if expression == nil {
			continue
		}
		m.mark(expression)
		switch e := expression.(type) {
		case *ast.AttrGetExpr:
			m.expressions(e.Object, e.Key)
		case *ast.TableExpr:
			for _, field := range e.Fields {
				m.expressions(field.Key, field.Value)
			}
		case *ast.FuncCallExpr:
			m.expressions(e.Func, e.Receiver)
			m.expressions(e.Args...)
		case *ast.LogicalOpExpr:
			m.expressions(e.Lhs, e.Rhs)
		case *ast.RelationalOpExpr:
			m.expressions(e.Lhs, e.Rhs)
		case *ast.ArithmeticOpExpr:
			m.expressions(e.Lhs, e.Rhs)
		case *ast.UnaryMinusOpExpr:
			m.expressions(e.Expr)
		case *ast.UnaryNotOpExpr:
			m.expressions(e.Expr)
		case *ast.UnaryLenOpExpr:
			m.expressions(e.Expr)
		case *ast.FunctionExpr:
			body, outer := m.body, m.block
			m.body = &block{}
			m.block, m.marks[len(m.marks)-1].body = m.body, m.body
			m.statements(e.Stmts)
			m.body, m.block = body, outer
		}
	}
}

// endLocals restores a function's lines, and gives each of its DbgLocals the right end.
func (m *blockMarks) endLocals(p *lua.FunctionProto) {
	body := m.body
	if p.LineDefined >= firstMark {
		body = m.marks[p.LineDefined-firstMark].body
	}
	p.LineDefined, p.LastLineDefined = m.line(p.LineDefined), m.line(p.LastLineDefined)
	body.end = len(p.Code)
	for pc, line := range slices.Backward(p.DbgSourcePositions) {
		if line < firstMark {
			continue
		}
		mark := m.marks[line-firstMark]
		p.DbgSourcePositions[pc] = mark.line
		for b := mark.block; b != nil && b.end == 0 && pc < len(p.Code)-1; b = b.parent {
			b.end = pc + 1
		}
	}
	parameters := len(p.DbgLocals) - len(body.locals)
	for i, local := range p.DbgLocals {
		switch local.EndPc = body.end; {
		case i >= parameters:
			local.EndPc = body.locals[i-parameters].end
		case i >= int(p.NumParameters): // the rewriter declares arg anew where it is used
			local.Name = "(arg)"
		}
	}
}

// Local is a variable that was written in the source, and the register that holds it.
type Local struct {
	Name     string
	Register int
}

// Locals lists the variables that are in scope at an instruction, in the order of their declarations.
// One that another of the same name hides is left out.
func Locals(p *lua.FunctionProto, pc int) []Local {
	var locals []Local
	register := -1
	for _, local := range p.DbgLocals[len(p.DbgLocals):cap(p.DbgLocals)] {
		if pc < local.StartPc || pc >= local.EndPc {
			continue
		}
		register++
		i := Instruction(p.Code[pc])
		unmade := pc == local.StartPc && i.Op() == lua.OP_CLOSURE && i.A() == register && register >= int(p.NumParameters)
		if !unmade && !strings.HasPrefix(local.Name, "(") {
			locals = slices.DeleteFunc(locals, func(l Local) bool { return l.Name == local.Name })
			locals = append(locals, Local{local.Name, register})
		}
	}
	return locals
}
