package sandbox

import lua "github.com/yuin/gopher-lua"

// Apart runs f as though no call were in progress: each call that f makes has a full
// budget, and the call around it pays for none of them. The caller must bound f itself.
func (vm *VM) Apart(f func()) {
	outer, floor := vm.budget, vm.floor
	defer func() { vm.budget, vm.floor = outer, floor }()
	vm.floor = vm.depth
	f()
}

// Function returns a file as a function, for Env.Call.
func (e *Env) Function(c *Chunk) *lua.LFunction {
	e.vm.files[c.proto.SourceName] = true
	return &lua.LFunction{Proto: c.proto, Env: e.globals}
}

// Call is VM.Call for a function that may write the Env's globals. If it is the
// outermost call, it has the given budget.
func (e *Env) Call(fn *lua.LFunction, budget Cost) *Error {
	e.vm.refill(budget.Instructions, budget.Bytes)
	e.loading++
	_, _, err := e.vm.run(fn, nil, nil, false)
	e.loading--
	return err
}

// Get returns a global.
func (e *Env) Get(name string) lua.LValue { return e.globals.RawGetString(name) }

// KeepGlobals returns a function that gives all globals their present values again.
func (e *Env) KeepGlobals() (restore func()) {
	var names []lua.LValue
	kept := map[lua.LValue]lua.LValue{}
	for name, value := range entries(e.globals) {
		names, kept[name] = append(names, name), value
	}
	return func() {
		e.vm.noteWrite(e.globals)
		for name := range entries(e.globals) {
			rawSet(e.globals, name, orNil(kept[name]))
		}
		for _, name := range names {
			rawSet(e.globals, name, kept[name])
		}
	}
}
