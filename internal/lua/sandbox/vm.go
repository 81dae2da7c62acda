package sandbox

import (
	"cmp"
	"math/rand/v2"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/fault"
)

// Limits bounds the work of a script. A field left at zero takes its default.
type Limits struct {
	// Instructions is the budget of one Start, Resume or outermost Call; library functions count
	// their work in the same unit.
	Instructions int64

	// Bytes is what such a call may allocate, garbage included.
	Bytes int64

	// LoadInstructions and LoadBytes are the budget of an outermost Env.Run, with the files that it
	// requires. The defaults are 20 million and 128 MiB.
	LoadInstructions, LoadBytes int64
}

// The default budget of a call, and what it grows to for each agent of a crowd: one callback may
// have to visit them all.
const (
	defaultInstructions, instructionsPerAgent = 4_000_000, 400
	defaultBytes, bytesPerAgent               = 64 << 20, 4 << 10
)

// maxCallDepth bounds calls that re-enter the VM from a Go function.
const maxCallDepth = 32

// VM runs Lua functions. It is not safe for concurrent use; separate VMs share nothing that changes.
type VM struct {
	// Random is the source of math.random. While it is nil a fixed sequence is used.
	Random func() uint64

	// Changed is called when a table or variable that a tracked call has read is first written.
	Changed func()

	// GetField and SetField are short cuts to the __index and __newindex of a userdata.
	// They must do as those would, or else return nil or false to have them called.
	GetField func(L *lua.LState, object *lua.LUserData, name string) lua.LValue
	SetField func(L *lua.LState, object *lua.LUserData, name string, value lua.LValue) bool

	// Arithmetic is such a short cut to __add, __sub, __mul and __div, given the instruction. It may
	// take only userdata and numbers, and charge only a few instructions.
	Arithmetic func(L *lua.LState, op int, left, right lua.LValue) lua.LValue

	// TextOf gives the string that stands for a userdata in "..", or nil. It may be nil.
	TextOf func(L *lua.LState, v lua.LValue) lua.LValue

	// HasFields tells whether pairs and next take a userdata, and NextField is then next. Both may be nil.
	HasFields func(*lua.LUserData) bool
	NextField func(L *lua.LState, object *lua.LUserData, after lua.LValue) (key, value lua.LValue)

	// Explain makes TrackReads put its reasons in words, which takes time.
	Explain bool

	// Follower, if set, learns what code runs. It serves one VM.
	Follower *Follower

	// Debugger, if any, must be set before the first call.
	Debugger Debugger

	// NameOf gives what errors call a userdata. While it is nil they say "userdata".
	NameOf func(lua.LValue) string

	// MethodHint gives the end of the error for calling a method that is nil, or "". It may be nil.
	MethodHint func(receiver lua.LValue, method string) string
	// Agents gives the size of the crowd, with which the default budget of a call grows. It may be nil.
	Agents func() int
	// LimitsOf, if set, gives the limits for a payer in a call that begins now.
	LimitsOf func(payer string) Limits

	limits Limits
	budget
	nestedCost Cost
	bills      []Bill
	caught     caught
	lookup     *lookup
	readOnly   *readOnly // set within Aside

	threads []*thread // one for each level of re-entry, made on first use
	depth   int       // how many of them are running
	floor   int       // the depth at which a call counts as the outermost

	watched     watched
	late        *lateLoad
	constants   constants
	trackers    [maxCallDepth + 1]readTracker
	nextTracker *readTracker

	files         map[string]*Env // by the name of every chunk that has run
	builders      stringBuilders
	numbers       *numberBlock // of which the first numbersLeft are yet to be used
	numbersLeft   int
	serials       serials
	defaultRandom rand.PCG
}

// New returns a VM with no environments.
func New(limits Limits) *VM {
	vm := &VM{files: map[string]*Env{}, serials: serials{numbers: map[weakObject]int{}}}
	vm.SetLimits(limits)
	return vm
}

// SetLimits changes the limits of the calls to come.
func (vm *VM) SetLimits(limits Limits) {
	limits.LoadInstructions = cmp.Or(limits.LoadInstructions, 20_000_000)
	limits.LoadBytes = cmp.Or(limits.LoadBytes, 128<<20)
	vm.limits = limits
}

// callLimits returns a payer's budget in a call that begins now.
func (vm *VM) callLimits(payer string) (instructions, bytes int64) {
	instructions, bytes = vm.limits.Instructions, vm.limits.Bytes
	if vm.LimitsOf != nil {
		own := vm.LimitsOf(payer)
		instructions, bytes = own.Instructions, own.Bytes
	}
	var agents int64
	if vm.Agents != nil {
		agents = int64(vm.Agents())
	}
	return cmp.Or(instructions, max(defaultInstructions, instructionsPerAgent*agents)),
		cmp.Or(bytes, max(defaultBytes, bytesPerAgent*agents))
}

// Function makes a Go function callable from Lua.
func (vm *VM) Function(f lua.LGFunction) *lua.LFunction { return goFunction(f) }

func goFunction(f lua.LGFunction) *lua.LFunction { return &lua.LFunction{IsG: true, GFunction: f} }

// Table returns an empty table with room for the given numbers of list items and string keys.
func (vm *VM) Table(array, hash int) *lua.LTable {
	table := newTable(array, hash)
	vm.noteMade(table)
	return table
}

// UserData wraps a Go value. Scripts can neither read nor replace meta, which may be nil.
func (vm *VM) UserData(value any, meta *lua.LTable) *lua.LUserData {
	data := &lua.LUserData{Value: value, Metatable: lua.LNil}
	if meta != nil {
		data.Metatable = meta
	}
	vm.noteMade(data)
	return data
}

// Made must be told of a userdata that the host has made in memory of its own, in place of UserData.
func (vm *VM) Made(data *lua.LUserData) {
	if vm.noteMade(data); vm.depth > 0 {
		vm.threads[vm.depth-1].hooked |= arithmeticOps
	}
}

// Call runs fn, which may not suspend, and returns its first result or LNil. Made from within
// another call, it draws on that call's budget.
func (vm *VM) Call(fn *lua.LFunction, args ...lua.LValue) (lua.LValue, *Error) {
	vm.refill(vm.callLimits(""))
	result, _, err := vm.run(fn, args, nil, false)
	return result, err
}

// Start is Call for a function that may suspend. If it does, the result is LNil and the Suspended
// is not nil. It always has a budget of its own, so that its overrun spares the call around it.
// Short of an overrun, that call pays for it afterwards, which bounds a cascade of calls.
func (vm *VM) Start(fn *lua.LFunction, args ...lua.LValue) (lua.LValue, *Suspended, *Error) {
	return vm.runApart(fn, args, nil)
}

func (vm *VM) runApart(fn *lua.LFunction, args []lua.LValue, from *Suspended) (lua.LValue, *Suspended, *Error) {
	instructions, bytes := vm.callLimits("")
	if vm.depth == vm.floor {
		vm.refill(instructions, bytes)
		return vm.settle(vm.run(fn, args, from, true))
	}
	outer := vm.budget
	// What the calls in progress have allocated may all be alive, so less is left for this one.
	vm.budget = newBudget(instructions, min(bytes, max(outer.bytes, bytes/32)))
	result, suspended, err := vm.settle(vm.run(fn, args, from, true))
	if vm.overrun == nil {
		outer.payFor(vm.used())
	}
	vm.nestedCost, vm.budget = vm.ownCost(), outer
	return result, suspended, err
}

// Cost is an amount of work and of allocation.
type Cost struct{ Instructions, Bytes int64 }

// Spent returns the cost of the Start, Resume or outermost call that has just returned, without
// that of any Start or Resume within it.
func (vm *VM) Spent() Cost {
	if vm.depth > vm.floor {
		return vm.nestedCost
	}
	return vm.ownCost()
}

// run calls fn on a free thread or, given a suspended call, continues that with args.
func (vm *VM) run(fn *lua.LFunction, args []lua.LValue, from *Suspended, maySuspend bool) (
	result lua.LValue, suspended *Suspended, err *Error,
) {
	if vm.depth == len(vm.threads) {
		if vm.depth == maxCallDepth {
			from.Drop()
			return lua.LNil, nil, vm.threads[vm.depth-1].errorHere(fault.New("limit", "stack overflow (callbacks are nested too deeply)"))
		}
		vm.threads = append(vm.threads, newThread(vm))
	}
	t := vm.threads[vm.depth]
	t.entry, t.maySuspend, t.hooked = fn, maySuspend, vm.hookedOps()
	if vm.nextTracker != nil {
		t.tracker, t.hooked, vm.nextTracker = vm.nextTracker, allOps, nil
	}
	vm.depth++
	if vm.Debugger != nil {
		t.enterDebugged(from)
	}

	returned := false
	defer func() {
		vm.depth--
		if !returned {
			result, suspended, err = lua.LNil, nil, t.failure(recover())
		}
		if t.debugged != nil {
			t.leaveDebugged(suspended, err)
		}
		t.reset()
	}()

	if from != nil {
		t.restore(from, args)
		t.interpret(t.L, nil)
	} else {
		t.call(fn, args)
	}
	returned = true

	switch {
	case vm.overrun != nil: // a Go function ignored the failure of a nested call
		return lua.LNil, nil, vm.overrun
	case t.suspending:
		return lua.LNil, t.save(from), nil
	}
	if reg := t.state.reg; reg.top > 0 {
		return reg.array[0], nil, nil
	}
	return lua.LNil, nil, nil
}

func orNil(v lua.LValue) lua.LValue {
	if v == nil {
		return lua.LNil
	}
	return v
}
