package compile

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/internal/fault"
)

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

// ParseNumber reads a decimal or hexadecimal numeral, with optional sign and surrounding space.
func ParseNumber(text string) (float64, bool) {
	text = strings.Trim(text, " \t\n\v\f\r")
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
