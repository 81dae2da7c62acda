package sandbox

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/compile"
)

// Chunk is a file that was compiled with this package's intrinsics, and so one that an Env can run.
type Chunk struct{ *compile.File }

var intrinsics = compile.Intrinsics{
	compile.ConcatIntrinsic: pure(goFunction(concatenate)),
	compile.PackIntrinsic:   goFunction(packArguments),
}

// Compile compiles Lua 5.1 source. The name, such as "nodes/guard.lua", appears in errors.
func Compile(name string, source []byte) (*Chunk, *Error) {
	if errLayout != nil {
		return nil, &Error{File: name, Line: 1, Code: "go-error", Message: errLayout.Error()}
	}
	file, err := compile.Source(name, source, intrinsics)
	return newChunk(name, file, err)
}

// CompileExpression is Expression.Function for this package. Env.Function makes the chunk callable.
func CompileExpression(e *compile.Expression, parameters string, spell func(name string) string, place func(offset int) diag.Pos) (*Chunk, *Error) {
	file, err := e.Function(parameters, spell, place, intrinsics)
	return newChunk(place(0).File, file, err)
}

func newChunk(name string, file *compile.File, err *compile.Error) (*Chunk, *Error) {
	if err != nil {
		return nil, &Error{File: name, Line: err.Line, Column: err.Column, Code: err.Cause.Code, Message: err.Cause.Text, Hint: err.Cause.Hint}
	}
	return &Chunk{file}, nil
}

func indexFunctions(chunks []*Chunk) *compile.FunctionIndex {
	files := make([]*compile.File, len(chunks))
	for i, c := range chunks {
		files[i] = c.File
	}
	return compile.NewFunctionIndex(files)
}

// EnvOptions connects an Env to its host.
type EnvOptions struct {
	// Print receives each line that a script prints, without a newline. Nil discards them.
	Print func(text string)

	// Require returns the value of a module, and is responsible for caching it. If the error is an
	// *Error it keeps its own file and line; any other is blamed on the call. Nil finds no module.
	Require func(name string) (lua.LValue, error)
}

// Env is the globals of one mod.
type Env struct {
	vm      *VM
	mod     string // set by Loaded.AddEnv, as is loaded
	loaded  *Loaded
	options EnvOptions
	globals *lua.LTable // scripts hold only a view of it
	loading int         // calls of Run in progress
}

// library lists the members of a library table. Its values are shared by every VM.
type library map[string]lua.LValue

// Each Env copies these tables, which are never written after init.
var (
	baseTemplate     *lua.LTable
	libraryTemplates *lua.LTable
	stringMetatable  *lua.LTable
)

func init() {
	if errLayout != nil {
		return
	}
	loadProtectedCalls()
	stringTable := stringLibrary().pureBut("gmatch").table()
	baseTemplate = baseLibrary().pureBut("getmetatable", "rawequal", "rawget", "rawset", "setmetatable", "tostring").table()
	libraryTemplates = library{
		"math":   mathLibrary().pureBut("random").table(),
		"string": stringTable,
		"table":  tableLibrary().pureBut("insert", "remove", "sort").table(),
	}.table()
	stringMetatable = newStringMetatable(stringTable)
}

// table stores the members in sorted order, which is then the order of pairs.
func (l library) table() *lua.LTable {
	table := newTable(0, len(l))
	for _, name := range slices.Sorted(maps.Keys(l)) {
		FillField(table, name, l[name])
	}
	return table
}

func copyLibrary(template *lua.LTable) *lua.LTable {
	table := newTable(0, 0)
	from, to := layoutOf(template), layoutOf(table)
	to.strdict, to.keys, to.k2i = maps.Clone(from.strdict), slices.Clone(from.keys), maps.Clone(from.k2i)
	return table
}

// NewEnv returns fresh globals: the base functions, and copies of string, table and math.
func (vm *VM) NewEnv(options EnvOptions) *Env {
	if errLayout != nil { // Compile reports it, so nothing will run here
		return &Env{vm: vm, globals: newTable(0, 0)}
	}
	e := &Env{vm: vm, options: options, globals: copyLibrary(baseTemplate)}
	attach(e.globals, e)
	for _, name := range layoutOf(libraryTemplates).keys {
		rawSet(e.globals, name, copyLibrary(libraryTemplates.RawGet(name).(*lua.LTable)))
	}
	e.Set("print", goFunction(e.print))
	e.Set("require", goFunction(e.require))
	e.Set("_G", newView(&view{backing: e.globals, writeError: "_G is not a list", env: e}))
	return e
}

func envOf(fn *lua.LFunction) *Env { return attachment[Env](fn.Env) }

// Set defines a global.
func (e *Env) Set(name string, v lua.LValue) { rawSet(e.globals, lua.LString(name), orNil(v)) }

// Run executes a file, which may not suspend, and returns its first result or LNil. Scripts can
// write the Env's globals only while a Run is in progress.
func (e *Env) Run(c *Chunk, args ...lua.LValue) (lua.LValue, *Error) {
	vm := e.vm
	fn := e.Function(c)
	vm.refill(vm.limits.LoadInstructions, vm.limits.LoadBytes)
	defer e.noteRun(c)()
	e.loading++
	result, _, err := vm.run(fn, args, nil, false)
	e.loading--
	return result, err
}

// assign is a script's assignment to a global.
func (e *Env) assign(L *lua.LState, name, value lua.LValue) {
	if e.loading == 0 {
		raisef(L, "read-only", "cannot set global '%s' from a callback: declare it local, or use self or bt.shared", describeKey(name))
	}
	RawSet(L, e.globals, name, value)
}

// printCost makes a flood of lines an overrun, whatever the host does with each.
const printCost = 500

func (e *Env) print(L *lua.LState) int {
	var line []byte
	for n := 1; n <= L.GetTop(); n++ {
		text, ok := asString(toDisplay(L, L.Get(n)))
		if !ok {
			raisef(L, "bad-result", "'tostring' must return a string to 'print'")
		}
		if n > 1 {
			line = append(line, '\t')
		}
		checkStringSize(L, len(line)+len(text))
		line = append(line, text...)
	}
	charge(L, printCost+len(line)/bytesPerInstruction, len(line))
	if e.options.Print != nil {
		e.options.Print(string(line))
	}
	return 0
}

const requireCost = 20

func (e *Env) require(L *lua.LState) int {
	name := checkString(L, 1)
	charge(L, requireCost+len(name), 0)
	if e.options.Require == nil {
		raisef(L, "unknown-module", "module '%s' not found", name)
	}
	value, err := e.options.Require(name)
	var located *Error
	switch {
	case errors.As(err, &located):
		if located != nil { // a nil *Error passed along as an error means success
			e.vm.Rethrow(L, located)
		}
	case err != nil:
		charge(L, 100*requireCost, 0) // the host may have searched its files
		cause := fault.Of(err)
		cause.Code = cmp.Or(cause.Code, "unknown-module")
		raise(L, cause)
	}
	L.Push(orNil(value))
	return 1
}

// Function returns a file as a function, for Env.Call.
func (e *Env) Function(c *Chunk) *lua.LFunction {
	e.vm.files[c.Proto.SourceName] = e
	return &lua.LFunction{Proto: c.Proto, Env: e.globals}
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

// maxUndefined bounds the warnings of one mod, each of which costs a search for a suggestion.
const maxUndefined = 200

// WarnOfUndefined reports the globals that a mod's files read, but that none writes and the Env
// lacks, and likewise the fields of the given library tables. The files should have run.
func (e *Env) WarnOfUndefined(files []*compile.Usage, libraries []string, faults *fault.List) {
	written := map[string]bool{}
	for _, u := range files {
		maps.Copy(written, u.Written)
	}
	limit := len(*faults) + maxUndefined
	for _, u := range files {
		undefined := map[string]bool{}
		for _, r := range u.Reads {
			if r.Field == "" && !written[r.Global] && !written["_G."+r.Global] && e.globals.RawGetString(r.Global) == lua.LNil {
				undefined[r.Global] = true
			}
		}
		var known []string
		if len(undefined) > 0 {
			known = slices.DeleteFunc(slices.Sorted(maps.Keys(u.Variables)), func(name string) bool { return undefined[name] })
			known = slices.Concat([]string{"true", "false", "nil"}, fieldNames(e.globals), known)
		}
		for _, r := range u.Reads {
			library, _ := e.globals.RawGetString(r.Global).(*lua.LTable)
			switch {
			case len(*faults) >= limit:
				return
			case r.Field == "" && undefined[r.Global]:
				faults.Warnf("unknown-name", r.Pos, "%w", explainUndefined(r.Global, known))
			case r.Field == "" || library == nil || !slices.Contains(libraries, r.Global):
			case !written[r.Global] && !written[r.String()] && library.RawGetString(r.Field) == lua.LNil:
				faults.Warnf("unknown-name", r.Pos, "%s has no field %.60q, so this is nil%s", r.Global, r.Field, fault.Suggest(r.Field, fieldNames(library)))
			}
		}
	}
}

func fieldNames(table *lua.LTable) []string { return slices.Sorted(maps.Keys(layoutOf(table).strdict)) }

// expectedNames are those that people take to be there, with what to do instead.
var expectedNames = map[string]string{
	"self":       "define the function with a colon, as in function Name:ReceiveExecute(agent)",
	"agent":      "add it to the function's parameters",
	"blackboard": "write agent.blackboard",
	"null":       "write nil",
	"None":       "write nil",
}

func explainUndefined(name string, known []string) error {
	if reason := withheld[name]; reason != "" {
		return fault.New("unknown-name", "%s is not available to mods: %s", name, reason)
	}
	hint := fault.Suggest(name, known)
	if advice := expectedNames[name]; advice != "" {
		hint = "; " + advice
	} else if hint == "" {
		hint = "; declare it with local above this line, or put it in quotes if it is text"
	}
	return fault.New("unknown-name", "nothing in the mod defines the global %.60q, so it is nil%s", name, hint)
}
