package sandbox

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/fault"
)

// One call can run the code of several payers, each on a budget of its own. The payer "" is whoever
// began the call. Built-in Lua hands over between them, and outlives an overrun through guard.

// payers is a call's budgets, once it has more than one.
type payers struct {
	current string
	budgets map[string]budget // the entry of current is stale
	order   []string
}

// Bill is what one payer has spent in a call.
type Bill struct {
	Payer string
	Cost
}

// Payer returns on whose budget the call in progress runs.
func (vm *VM) Payer() string {
	if vm.payers == nil {
		return ""
	}
	return vm.payers.current
}

// Bills returns what Spent leaves out: the costs of the call's other payers.
func (vm *VM) Bills() []Bill { return vm.bills }

func (vm *VM) payAs(payer string) {
	if payer == vm.Payer() {
		return
	}
	p := vm.payers
	if p == nil {
		p = &payers{budgets: map[string]budget{}}
	}
	p.budgets[p.current] = vm.budget
	next, known := p.budgets[payer]
	if !known {
		next, p.order = newBudget(vm.callLimits(payer)), append(p.order, payer)
	}
	p.current, next.payers = payer, p
	vm.budget = next
}

// enter gives a payer a whole budget. If it had one, the present payer pays for what was used of
// that, so a loop around it is the overrun of whoever loops.
func (vm *VM) enter(L *lua.LState, payer string) {
	if p := vm.payers; p != nil && payer != p.current {
		if last, known := p.budgets[payer]; known {
			p.budgets[payer] = newBudget(vm.callLimits(payer))
			vm.Charge(L, last.used().Instructions, last.used().Bytes)
		}
	}
	vm.payAs(payer)
}

// settle ends a Start or a Resume on the budget with which it began.
func (vm *VM) settle(result lua.LValue, suspended *Suspended, err *Error) (lua.LValue, *Suspended, *Error) {
	vm.bills = nil
	if vm.payers == nil {
		return result, suspended, err
	}
	vm.payAs("")
	for _, payer := range vm.payers.order {
		b := vm.payers.budgets[payer]
		vm.bills = append(vm.bills, Bill{payer, b.ownCost()})
	}
	if vm.overrun != nil { // another payer has caught it
		suspended.Drop()
		return lua.LNil, nil, vm.overrun
	}
	return result, suspended, err
}

// caught is the last error that a guard has caught.
type caught struct {
	value lua.LValue
	err   *Error
}

// Caught describes the last error that a guard has caught.
func (vm *VM) Caught() *Error { return vm.caught.err }

// Builtin is compiled Lua of the host's own. No error is blamed on it and no traceback shows it,
// but a call can wait in it and be saved.
type Builtin struct{ Chunk *Chunk }

// CompileBuiltin panics if the source is faulty. Besides those of any Env, it has these globals:
//
//	guard(payer, f, ...)  pcall that also catches an overrun, and after an error hands over to payer
//	rethrow(problem)      raises what guard gave, from the place where it first happened
//	payer()               the present payer
//	enter(payer)          hands over to a payer, with a whole budget
//	pay(payer)            hands over to a payer, with what is left of its budget
//	within(mark)          whether a built-in function that is in progress has that first argument
func CompileBuiltin(source string) Builtin {
	chunk, err := Compile(builtinFile, []byte(source))
	if err != nil {
		panic(err)
	}
	return Builtin{chunk}
}

// RunBuiltin runs b in an Env of its own, which is named like a mod, and returns that.
func (l *Loaded) RunBuiltin(name string, b Builtin, globals map[string]lua.LValue) *Env {
	vm := l.vm
	e := vm.NewEnv(EnvOptions{})
	all := library{
		"guard":   guardFunction,
		"rethrow": goFunction(vm.rethrowCaught),
		"payer":   vm.Pure(func(L *lua.LState) int { L.Push(lua.LString(vm.Payer())); return 1 }),
		"enter":   vm.Pure(func(L *lua.LState) int { vm.enter(L, checkString(L, 1)); return 0 }),
		"pay":     vm.Pure(func(L *lua.LState) int { vm.payAs(checkString(L, 1)); return 0 }),
		"within":  vm.Pure(within),
	}
	for _, members := range []library{all, globals} {
		for key, value := range entries(members.table()) {
			e.Set(key.String(), value)
		}
	}
	l.AddEnv(name, e)
	fn := &lua.LFunction{Proto: b.Chunk.Proto, Env: e.globals}
	const enough = 1 << 20 // it only defines functions
	if err := e.Call(fn, Cost{enough, enough}); err != nil {
		panic(err)
	}
	return e
}

func (vm *VM) rethrowCaught(L *lua.LState) int {
	if problem := L.Get(1); problem == vm.caught.value {
		throw(problem, vm.caught.err)
	}
	throw(L.Get(1), &fault.Error{Code: "script-error"})
	return 0
}

func within(L *lua.LState) int {
	t, mark, found := threadOf(L), L.Get(1), false
	t.charge(t.state.currentFrame.Idx/slotsPerInstruction, 0)
	for f := t.state.currentFrame; f != nil && !found; f = f.Parent {
		found = !f.Fn.IsG && !isScript(f.Fn) && t.operand(f, 0) == mark
	}
	L.Push(lua.LBool(found))
	return 1
}

// hasEnv tells whether a function is a script's or a Builtin's.
func hasEnv(fn *lua.LFunction) bool { return fn != nil && !fn.IsG && envOf(fn) != nil }
