package bindings

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/compile"
)

// withoutResult tells what comes of a callback that never returns a value, if that cannot be meant.
var withoutResult = [callbackCount]string{
	performConditionCheck: "so the condition is always false; end it with return and the answer",
	calculateScore:        "so it gives no score; end it with return and a number",
	provideItems:          "so it gives no items; end it with return and a list",
	testItem:              "so it tells nothing of any item; end it with return and a number or a bool",
}

// checkResults warns of the callbacks and wraps that are there for their result, and never give one.
func (rt *runtime) checkResults(faults *fault.List) {
	checked := map[*lua.LFunction]bool{nil: true}
	check := func(c *class, cb callback, fn *lua.LFunction, name string) {
		if withoutResult[cb] != "" && !checked[fn] {
			if checked[fn] = true; !fn.IsG && !returnsValue(fn) && mayReturn(fn, map[*lua.LFunction]bool{}) {
				faults.Warnf("bad-result", c.definedAt(fn), "%s has no return with a value, "+withoutResult[cb], name)
			}
		}
	}
	for _, w := range rt.wraps {
		if w.chain != nil {
			check(w.chain.class, w.chain.callback, w.fn, w.String())
		}
	}
	for _, c := range rt.classes { // a parent comes first, and takes the blame for what is inherited
		for cb := range callbackCount {
			for twin, name := range cb.spellings() {
				_, fn := rt.chainsBehind([...]*lua.LFunction{c.plain[cb], c.withPawn[cb]}[twin], twin)
				check(c, cb, fn, c.name+":"+name)
			}
		}
	}
}

// mayReturn is false if each way through a function leads to error, to assert(false), or to another
// function of which that is true. known has the answers for the functions met so far.
func mayReturn(fn *lua.LFunction, known map[*lua.LFunction]bool) bool {
	if answer, met := known[fn]; met || fn.IsG || len(known) == maxFollowed {
		return answer || !met
	}
	known[fn] = true
	code, raises := compile.Code(fn.Proto), raisingCalls(fn, known)
	reached := make([]bool, len(code))
	for next := []int{0}; len(next) > 0; {
		pc := next[0]
		if next = next[1:]; pc >= len(code) || reached[pc] || raises[pc] {
			continue
		}
		reached[pc] = true
		switch i := compile.Instruction(code[pc]); i.Op() {
		case lua.OP_RETURN, lua.OP_TAILCALL:
			return true
		case lua.OP_JMP, lua.OP_FORPREP:
			next = append(next, pc+1+i.Sbx())
		case lua.OP_FORLOOP:
			next = append(next, pc+1, pc+1+i.Sbx())
		case lua.OP_EQ, lua.OP_LT, lua.OP_LE, lua.OP_TEST, lua.OP_TESTSET, lua.OP_TFORLOOP, lua.OP_LOADBOOL:
			next = append(next, pc+1, pc+2)
		default:
			next = append(next, pc+i.Width(fn.Proto))
		}
	}
	known[fn] = false
	return false
}

// raisingCalls finds the calls in a function that never return, by their instructions.
func raisingCalls(fn *lua.LFunction, known map[*lua.LFunction]bool) map[int]bool {
	code, raises := compile.Code(fn.Proto), map[int]bool{}
	held := map[int]lua.LValue{} // by register, where that is plain to see
	for pc := 0; pc < len(code); pc += compile.Instruction(code[pc]).Width(fn.Proto) {
		i := compile.Instruction(code[pc])
		var value lua.LValue
		switch i.Op() {
		case lua.OP_GETGLOBAL:
			value = fn.Env.RawGetString(fn.Proto.Constants[i.Bx()].String())
		case lua.OP_GETUPVAL:
			if upvalue := fn.Upvalues[i.B()]; upvalue != nil {
				value = upvalue.Value()
			}
		case lua.OP_LOADBOOL:
			value = lua.LBool(i.B() != 0)
		case lua.OP_CALL, lua.OP_TAILCALL:
			callee, isFunction := held[i.A()].(*lua.LFunction)
			raises[pc] = isFunction && (callee == fn.Env.RawGetString("error") || !mayReturn(callee, known) ||
				callee == fn.Env.RawGetString("assert") && held[i.A()+1] == lua.LFalse)
		}
		if i.Op() != lua.OP_JMP {
			held[i.A()] = value
		}
	}
	return raises
}
