package compile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/internal/fault"
)

// Limits on a file, beyond which gopher-lua's compiler overflows Go's stack or takes many seconds.
const (
	maxSyntaxDepth  = 1000
	maxFunctions    = 5000
	maxVariableName = 255         // globals are looked up free of charge
	maxConstantWork = 200_000_000 // it finds each constant by searching all earlier ones
)

// maxJump is the highest number that a jump instruction holds: first its label, then its distance.
const maxJump = 1<<17 - 1

// rewriter replaces the constructs that gopher-lua compiles wrongly with equivalent ones that it
// compiles correctly. The names that it introduces are in parentheses, so no script can spell them.
type rewriter struct {
	intrinsicPrefix string
	spareLocals     bool // see errLostBatch

	depth        int
	functions    int // seen so far
	breaks       int // seen so far
	argMentions  int // seen so far
	constantWork int
	scope        functionScope
	uses         variableUses
}

// functionScope is what the rewriter knows of the innermost function.
type functionScope struct {
	constants map[string]int // the position of each
	labels    int            // at least as many as the compiler will make
	usesDots  bool
}

func (r *rewriter) file(statements []ast.Stmt) []ast.Stmt {
	r.scope.constants = map[string]int{}
	r.block(statements)
	r.uses.mark()
	return r.withSpareLocal(statements)
}

func (r *rewriter) withSpareLocal(body []ast.Stmt) []ast.Stmt {
	if !r.spareLocals || len(body) == 0 {
		return body
	}
	return slices.Concat([]ast.Stmt{declare(body[0], []string{"(spare)"})}, body)
}

// at gives a new node the line of the one that it stands for.
func at[T ast.PositionHolder](source ast.PositionHolder, node T) T {
	node.SetLine(source.Line())
	node.SetLastLine(source.Line())
	return node
}

func (r *rewriter) descend(node ast.PositionHolder) {
	if r.depth++; r.depth > maxSyntaxDepth {
		reject(node.Line(), fault.New("limit", "code is nested more than %d levels deep", maxSyntaxDepth))
	}
	if r.scope.labels += labelsOf(node); r.scope.labels > maxJump {
		reject(node.Line(), fault.New("limit", "too many conditions and loops in one function; split it up"))
	}
}

// labelsOf returns the highest number of labels that the compiler makes for a node, once it is rewritten.
func labelsOf(node ast.PositionHolder) int {
	switch node.(type) {
	case *ast.RelationalOpExpr:
		return 1
	case *ast.IfStmt:
		return 3
	case *ast.LogicalOpExpr, *ast.NumberForStmt:
		return 4
	case *ast.WhileStmt, *ast.RepeatStmt, *ast.GenericForStmt:
		return 9
	}
	return 0
}

func (r *rewriter) block(statements []ast.Stmt) {
	for i, s := range statements {
		r.descend(s)
		statements[i] = r.statement(s)
		r.depth--
	}
}

func (r *rewriter) statement(statement ast.Stmt) ast.Stmt {
	switch s := statement.(type) {
	case *ast.AssignStmt:
		r.expressions(s.Lhs)
		r.expressions(s.Rhs)
		return safeAssignment(s)
	case *ast.LocalAssignStmt:
		r.expressions(s.Exprs)
		// `local f = function` must not see itself as `local function f` does. Only the latter has
		// a last line, and the compiler tells them from other declarations by their single value.
		if len(s.Exprs) == 1 && s.LastLine() == 0 {
			if _, ok := s.Exprs[0].(*ast.FunctionExpr); ok {
				s.Exprs = append(s.Exprs, at(s, &ast.NilExpr{}))
			}
		}
	case *ast.FuncCallStmt:
		s.Expr = r.expression(s.Expr)
	case *ast.DoBlockStmt:
		r.block(s.Stmts)
	case *ast.IfStmt:
		s.Condition = r.expression(s.Condition)
		r.block(s.Then)
		r.block(s.Else)
	case *ast.WhileStmt:
		// A condition can start with a jump too, so it moves behind the padding.
		exit := breakUnless(r.expression(s.Condition))
		s.Condition = at(s, &ast.TrueExpr{})
		s.Stmts = padded(s, slices.Concat(exit, r.loopBody(s, s.Stmts)))
	case *ast.RepeatStmt:
		s.Stmts = padded(s, r.loopBody(s, s.Stmts))
		s.Condition = r.expression(s.Condition)
	case *ast.NumberForStmt:
		s.Init, s.Limit, s.Step = r.expression(s.Init), r.expression(s.Limit), r.expression(s.Step)
		s.Stmts = r.loopBody(s, s.Stmts)
	case *ast.GenericForStmt:
		r.expressions(s.Exprs)
		s.Stmts = padded(s, r.loopBody(s, s.Stmts))
		return safeGenericFor(s)
	case *ast.FuncDefStmt:
		s.Name.Func, s.Name.Receiver = r.expression(s.Name.Func), r.expression(s.Name.Receiver)
		r.function(s.Func)
	case *ast.ReturnStmt:
		r.expressions(s.Exprs)
	case *ast.BreakStmt:
		r.breaks++
	case *ast.GotoStmt, *ast.LabelStmt: // gopher-lua's goto detaches closures from their variables
		reject(s.Line(), fault.New("syntax", "Lua 5.1 has no goto or labels"))
	}
	return statement
}

// loopBody rewrites the body of a loop. A break closes upvalues only if a variable of the body's
// own block has been captured, and forgets those of inner blocks; so where that could matter, a
// function that is never made captures one.
func (r *rewriter) loopBody(loop ast.Stmt, body []ast.Stmt) []ast.Stmt {
	functions, breaks := r.functions, r.breaks
	r.block(body)
	if r.functions == functions || r.breaks == breaks {
		return body
	}
	closure := at(loop, &ast.FunctionExpr{
		ParList: &ast.ParList{},
		Stmts:   []ast.Stmt{at(loop, &ast.ReturnStmt{Exprs: []ast.Expr{variable(loop, "(captured)")}})},
	})
	return slices.Concat([]ast.Stmt{
		declare(loop, []string{"(captured)"}),
		at(loop, &ast.IfStmt{
			Condition: at(loop, &ast.FalseExpr{}),
			Then:      []ast.Stmt{declare(loop, []string{"(captor)"}, closure)},
		}),
	}, body)
}

// padded keeps a loop body from starting with a jump: the compiler misreads a jump that another
// one leads back to.
func padded(loop ast.Stmt, body []ast.Stmt) []ast.Stmt {
	pad := scoped(loop, declare(loop, []string{"(pad)"}, at(loop, &ast.TrueExpr{})))
	return slices.Concat([]ast.Stmt{pad}, body)
}

func breakUnless(condition ast.Expr) []ast.Stmt {
	if _, always := condition.(*ast.TrueExpr); always {
		return nil
	}
	return []ast.Stmt{at(condition, &ast.IfStmt{
		Condition: at(condition, &ast.UnaryNotOpExpr{Expr: condition}),
		Then:      []ast.Stmt{at(condition, &ast.BreakStmt{})},
	})}
}

// safeGenericFor evaluates the loop's three values beforehand. The compiler takes as many values as
// the loop has variables, which leaves stale ones or drops results. And if the first value starts with
// a call, it overwrites that call's result.
func safeGenericFor(s *ast.GenericForStmt) ast.Stmt {
	names := []string{"(iterator)", "(state)", "(control)"}
	declaration := declare(s, names, s.Exprs...)
	s.Exprs = []ast.Expr{variable(s, names[0]), variable(s, names[1]), variable(s, names[2])}
	return scoped(s, declaration, s)
}

// safeAssignment evaluates targets and values into fresh locals and then assigns them one by one,
// wherever the compiler would write to a variable too early or not at all.
func safeAssignment(s *ast.AssignStmt) ast.Stmt {
	if len(s.Lhs) == 1 && len(s.Rhs) == 1 {
		field, toField := s.Lhs[0].(*ast.AttrGetExpr)
		if toField && !isLiteral(field.Object) || !toField && !needsFreshRegister(s.Rhs[0]) {
			return s
		}
	}
	var steps []ast.Stmt
	hold := func(e ast.Expr) ast.Expr {
		name := fmt.Sprintf("(target %d)", len(steps))
		steps = append(steps, declare(e, []string{name}, e))
		return variable(e, name)
	}
	values := make([]string, len(s.Lhs))
	for i, target := range s.Lhs {
		values[i] = fmt.Sprintf("(value %d)", i)
		if field, ok := target.(*ast.AttrGetExpr); ok {
			field.Object = hold(field.Object)
			if _, constant := field.Key.(*ast.StringExpr); !constant {
				field.Key = hold(field.Key)
			}
		}
	}
	steps = append(steps, declare(s, values, s.Rhs...))
	for i, target := range slices.Backward(s.Lhs) { // the order of Lua 5.1
		steps = append(steps, at(s, &ast.AssignStmt{Lhs: []ast.Expr{target}, Rhs: []ast.Expr{variable(s, values[i])}}))
	}
	return scoped(s, steps...)
}

// isLiteral finds the constants that the compiler mistakes for registers in `("x").y = 1`.
func isLiteral(e ast.Expr) bool {
	switch e.(type) {
	case *ast.NumberExpr, *ast.StringExpr:
		return true
	}
	return false
}

func needsFreshRegister(value ast.Expr) bool {
	switch e := value.(type) {
	case *ast.LogicalOpExpr:
		return true
	case *ast.FuncCallExpr: // assigned to the last parameter, it would be called on top of the locals
		return e.AdjustRet
	case *ast.Comma3Expr:
		return e.AdjustRet
	}
	return false
}

func variable(source ast.PositionHolder, name string) ast.Expr {
	return at(source, &ast.IdentExpr{Value: name})
}

func declare(source ast.PositionHolder, names []string, values ...ast.Expr) ast.Stmt {
	return at(source, &ast.LocalAssignStmt{Names: names, Exprs: values})
}

func scoped(source ast.PositionHolder, statements ...ast.Stmt) ast.Stmt {
	return at(source, &ast.DoBlockStmt{Stmts: statements})
}

func (r *rewriter) expressions(list []ast.Expr) {
	for i, e := range list {
		list[i] = r.expression(e)
	}
}

func (r *rewriter) expression(expression ast.Expr) ast.Expr {
	if expression == nil {
		return nil
	}
	r.descend(expression)
	defer func() { r.depth-- }()

	switch e := expression.(type) {
	case *ast.NumberExpr: // the compiler reads 0010 as octal, and 1e999 as NaN
		n, ok := ParseNumber(e.Value)
		if !ok {
			reject(e.Line(), fault.New("syntax", "malformed number near '%s'", fault.Clip(e.Value, maxNameBytes)))
		}
		e.Value = strconv.FormatFloat(n, 'g', -1, 64)
		r.countConstant(e, e.Value)
	case *ast.StringExpr:
		r.countConstant(e, e.Value)
	case *ast.IdentExpr:
		r.countConstant(e, e.Value)
		if len(e.Value) > maxVariableName {
			reject(e.Line(), fault.New("limit", "name '%s' is longer than %d characters", fault.Clip(e.Value, maxNameBytes), maxVariableName))
		}
		r.uses.add(e, e, nil)
		if e.Value == "arg" {
			r.argMentions++
		}
	case *ast.Comma3Expr:
		r.scope.usesDots = true
	case *ast.AttrGetExpr:
		e.Object, e.Key = r.expression(e.Object), r.expression(e.Key)
		r.uses.add(e, e.Object, nil)
	case *ast.TableExpr:
		r.constructor(e)
	case *ast.FuncCallExpr:
		r.countConstant(e, e.Method)
		e.Func, e.Receiver = r.expression(e.Func), r.expression(e.Receiver)
		r.expressions(e.Args)
		r.uses.add(e, e.Receiver, nil)
	case *ast.LogicalOpExpr:
		e.Lhs, e.Rhs = r.expression(e.Lhs), r.expression(e.Rhs)
	case *ast.RelationalOpExpr:
		e.Lhs, e.Rhs = r.expression(e.Lhs), r.expression(e.Rhs)
	case *ast.ArithmeticOpExpr:
		e.Lhs, e.Rhs = r.expression(e.Lhs), r.expression(e.Rhs)
		if a, ok := numeralValue(e.Lhs); ok {
			if b, ok := numeralValue(e.Rhs); ok { // the compiler would fold it with the wrong %
				return r.numeral(e, Arithmetic[e.Operator](a, b))
			}
		}
		r.uses.add(e, e.Lhs, e.Rhs)
	case *ast.StringConcatOpExpr:
		return r.concatenation(e)
	case *ast.UnaryMinusOpExpr:
		e.Expr = r.expression(e.Expr)
		if n, ok := numeralValue(e.Expr); ok {
			return r.numeral(e, -n)
		}
		r.uses.add(e, e.Expr, nil)
	case *ast.UnaryNotOpExpr:
		e.Expr = r.expression(e.Expr)
	case *ast.UnaryLenOpExpr:
		e.Expr = r.expression(e.Expr)
		r.uses.add(e, e.Expr, nil)
	case *ast.FunctionExpr:
		r.function(e)
	}
	return expression
}

func numeralValue(e ast.Expr) (float64, bool) {
	if numeral, ok := e.(*ast.NumberExpr); ok {
		return ParseNumber(numeral.Value)
	}
	return 0, false
}

// numeral stands for the result of arithmetic on constants.
func (r *rewriter) numeral(source ast.Expr, n float64) ast.Expr {
	text := strconv.FormatFloat(n, 'g', -1, 64)
	if text == "-0" { // the compiler would read an integer, which has no sign at zero
		text = "-0.0"
	}
	r.countConstant(source, text)
	return at(source, &ast.NumberExpr{Value: text})
}

// countConstant estimates the compiler's search for one more use of a constant.
func (r *rewriter) countConstant(use ast.Expr, text string) {
	position, known := r.scope.constants[text]
	if !known {
		position = len(r.scope.constants)
		r.scope.constants[text] = position
	}
	if r.constantWork += position; r.constantWork > maxConstantWork {
		reject(use.Line(), fault.New("limit", "too many different constants in one function; split the data between functions or files"))
	}
}

func (r *rewriter) constructor(table *ast.TableExpr) {
	for _, field := range table.Fields {
		field.Key, field.Value = r.expression(field.Key), r.expression(field.Value)
		if field.Key != nil { // or a call in the last field is taken for the end of the list
			singleValued(field.Value)
		}
	}
}

// concatenation turns a chain of .. into one call, which is charged for and formats numbers properly.
func (r *rewriter) concatenation(chain *ast.StringConcatOpExpr) ast.Expr {
	var operands []ast.Expr
	var rest ast.Expr = chain
	for link, ok := chain, true; ok; link, ok = rest.(*ast.StringConcatOpExpr) {
		operands, rest = append(operands, link.Lhs), link.Rhs
	}
	operands = append(operands, singleValued(rest))
	r.expressions(operands)
	return r.intrinsicCall(chain, ConcatIntrinsic, operands...)
}

func (r *rewriter) intrinsicCall(source ast.Expr, name string, args ...ast.Expr) ast.Expr {
	placeholder := at(source, &ast.StringExpr{Value: r.intrinsicPrefix + name})
	r.countConstant(source, placeholder.Value)
	return at(source, &ast.FuncCallExpr{Func: placeholder, Args: args, AdjustRet: true})
}

func singleValued(expression ast.Expr) ast.Expr {
	switch e := expression.(type) {
	case *ast.FuncCallExpr:
		e.AdjustRet = true
	case *ast.Comma3Expr:
		e.AdjustRet = true
	}
	return expression
}

// function rewrites a function's body. Lua 5.1 gives a vararg function that never says ... a table
// named arg; here it is built only if it is mentioned.
func (r *rewriter) function(f *ast.FunctionExpr) {
	if r.functions++; r.functions > maxFunctions {
		reject(f.Line(), fault.New("limit", "more than %d functions in one file", maxFunctions))
	}
	outer, argMentions := r.scope, r.argMentions
	r.scope = functionScope{constants: map[string]int{}}
	r.block(f.Stmts)
	if f.ParList.HasVargs && !r.scope.usesDots && r.argMentions > argMentions {
		pack := r.intrinsicCall(f, PackIntrinsic, at(f, &ast.Comma3Expr{}))
		f.Stmts = slices.Concat([]ast.Stmt{declare(f, []string{"arg"}, pack)}, f.Stmts)
	}
	f.Stmts = r.withSpareLocal(f.Stmts)
	r.scope = outer
}

// Spaces are the characters that may surround a numeral.
const Spaces = " \t\n\v\f\r"

// ParseNumber reads a decimal or hexadecimal numeral, with optional sign and surrounding space.
func ParseNumber(text string) (float64, bool) {
	text = strings.Trim(text, Spaces)
	if strings.Contains(text, "_") { // Go allows it between digits
		return 0, false
	}
	if strings.ContainsAny(text, "xX") && !strings.ContainsAny(text, "pP") {
		text += "p0" // Go requires the exponent
	}
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil || errors.Is(err, strconv.ErrRange)
}

// Modulo is Lua 5.1's definition. The conversion keeps Go from fusing the last two operations.
func Modulo(a, b float64) float64 { return a - float64(math.Floor(a/b)*b) }

// Arithmetic has the meaning of each binary operator on numbers.
var Arithmetic = map[string]func(a, b float64) float64{
	"+": func(a, b float64) float64 { return a + b },
	"-": func(a, b float64) float64 { return a - b },
	"*": func(a, b float64) float64 { return a * b },
	"/": func(a, b float64) float64 { return a / b },
	"%": Modulo,
	"^": math.Pow,
}
