package bindings

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/query"
)

// Bounds on what one set of mods can define.
const (
	maxClasses = 20000
	maxParams  = 256
)

const checkOnlyOnChange = "CheckOnlyOnBlackboardChange"

// class is a node type that a script defined, in one runtime.
type class struct {
	index  int // in runtime.classes
	rt     *runtime
	mod    *modState
	kind   host.Kind
	name   string
	doc    string
	pos    diag.Pos
	params []host.Param
	table  *lua.LTable

	// extends is the name that it gave for parent, and bare has the parameters for which it gave only a value.
	extends string
	parent  *class
	bare    map[string]bool
	chains  []*chain
	// strayExtends is set if the option seems to stand among the parameters.
	strayExtends bool
	// isTest is set for the class that stands for the test of an If.
	isTest bool

	// The callbacks are read once the files have run, so later changes to the
	// table do not count.
	plain, withPawn [callbackCount]*lua.LFunction
	polled          bool
	// overruns counts the agents that have overrun their budget in this class.
	overruns int
	step     *step
	// lastAllocated is the callback to point at if the class hoards memory.
	lastAllocated callback
}

// classMaker makes bt.task and its like, which take (name, parameters, options).
func (rt *runtime) classMaker(m *modState, kind host.Kind) lua.LGFunction {
	function := "bt." + kindName(kind)
	return func(L *lua.LState) int {
		name := rt.args(L, function).Text(1)
		switch {
		case !rt.loading:
			rt.vm.Fail(L, "bad-call", "%s works only while the mod loads: call it at the top of a file in nodes/", function)
		case name == "" || len(name) > 200 || strings.Contains(name, ":"):
			rt.vm.Fail(L, "bad-name", "the name of a %s needs from 1 to 200 bytes, and no colon", kindName(kind))
		case len(rt.classes) >= maxClasses:
			rt.vm.Fail(L, "limit", "there are more than %d classes, which is the limit", maxClasses)
		}
		rt.vm.Charge(L, 100, 1000)
		c := &class{index: len(rt.classes), rt: rt, mod: m, kind: kind, name: name, table: rt.vm.Table(0, 4)}
		c.pos.File, c.pos.Line = rt.vm.Where(L)
		rt.readOptions(L, c, function)
		for key, value := range Entries(rt.args(L, function).Table(2)) {
			p := rt.parameter(L, c, key, value)
			if p.Name == "extends" && value.Type() == lua.LTString {
				c.strayExtends = c.extends == ""
			}
			if !c.bare[p.Name] { // which may yet get another type
				rt.check(L, checkParam(&p, kind))
			}
			if c.params = append(c.params, p); len(c.params) > maxParams {
				rt.vm.Fail(L, "limit", "%s has more than %d parameters, which is the limit", name, maxParams)
			}
			rt.vm.Charge(L, 20, 200)
		}
		if c.extends != "" {
			rt.vm.Charge(L, int64(len(rt.namesakes[c.extends[strings.IndexByte(c.extends, ':')+1:]])), 0)
			// The mod's own class may be yet to come, and finishSubclasses tells if it does not.
			_ = rt.extend(c)
		}
		rt.namesakes[name] = append(rt.namesakes[name], c)
		rt.classes = append(rt.classes, c)
		rt.loaded.AddFixed(m.name, kindName(kind)+" "+name, c.table)
		return give(L, c.table)
	}
}

func (rt *runtime) readOptions(L *lua.LState, c *class, function string) {
	for key, value := range Entries(rt.args(L, function).Table(3)) {
		switch text, isText := value.(lua.LString); {
		case key == lua.LString("doc") && isText:
			c.doc = string(text)
		case key == lua.LString("extends") && text != "":
			c.extends, c.bare = string(text), map[string]bool{}
		case key == lua.LString("extends"):
			rt.vm.Fail(L, "bad-class", `extends takes the name of a class, as in { extends = "colony:Chop" }`)
		default:
			rt.vm.Fail(L, "unknown-field", `the only options of %s are doc and extends, as in { doc = "What it does." }`, function)
		}
	}
}

func checkParam(p *host.Param, kind host.Kind) error {
	switch {
	case kind < generator:
		return backend.Check(p, kind)
	case query.Reserved(p.Name):
		return fault.New("bad-parameter", "a %s cannot have a parameter called %q, since query files use that name", kindName(kind), p.Name)
	case p.Form == host.KeyName:
		return fault.New("bad-parameter", "a %s cannot name a key; give it a value through the query's [params]", kindName(kind))
	}
	return nil
}

func (c *class) has(cb callback) bool { return c.plain[cb] != nil || c.withPawn[cb] != nil }

// finishesBy tells whether true or false from a callback ends the class's task.
func (c *class) finishesBy(cb callback) bool {
	return c.kind == host.Task && (cb == receiveExecute || cb == receiveTick)
}

// callbackNames lists the callbacks of a kind, with their AI variants.
func callbackNames(of func(kinds) bool) []string {
	var names []string
	for cb := range callbackCount {
		if of(callbacks[cb].of) {
			names = append(names, cb.String())
			if variant := cb.withPawn(); variant != "" {
				names = append(names, variant)
			}
		}
	}
	return names
}

// check reports the fields of a class that were probably meant otherwise.
func (c *class) check(faults *fault.List) {
	own := callbackNames(func(k kinds) bool { return k.has(c.kind) })
	others := callbackNames(func(k kinds) bool { return !k.has(c.kind) })
	if c.kind >= generator && !c.has(provideItems) && !c.has(testItem) {
		faults.Errorf("bad-class", c.pos, "the %s %s needs the callback %s", kindName(c.kind), c.name, own[0])
	}
	if c.strayExtends {
		faults.Warnf("bad-parameter", c.pos, "%s has a parameter called extends, and no parent; extends belongs in the third argument, as in bt.%s(%q, {}, { extends = ... })",
			c.name, kindName(c.kind), c.name)
	}
	for key, value := range Entries(c.table) {
		fn, isFunction := value.(*lua.LFunction)
		if ch := c.rt.entries[fn]; ch != nil { // look at what the class itself has there
			if value = ch.own[max(slices.Index(ch.entries[:], fn), 0)]; value == lua.LNil {
				continue
			}
			fn, isFunction = value.(*lua.LFunction)
		}
		name, at := ShowKey(key), c.definedAt(fn)
		isCallback := slices.Contains(own, name)
		switch {
		case isCallback && !isFunction:
			faults.Errorf("bad-class", at, "%s.%s must be a function, not a %s", c.name, name, typeName(value))
		case isCallback && slices.Contains([]string{"agent", "a", "ag", "ai"}, firstParameter(fn)):
			faults.Warnf("bad-class", at, "%s.%s is given self first, so its %q is not the agent; define it with a colon: function %s:%s(agent)",
				c.name, name, firstParameter(fn), c.name, name)
		case isCallback:
		case isFunction && slices.Contains(others, name):
			faults.Warnf("no-effect", at, "%s is a %s, and a %s has no callback %s, so it is never called", c.name, kindName(c.kind), kindName(c.kind), name)
		case isFunction && c.meantAs(name) != "":
			faults.Warnf("no-effect", at, "%s is a name from Go or C++, so it is never called; in Lua it is %s", name, c.meantAs(name))
		case isFunction && fault.Suggest(name, own) != "":
			faults.Warnf("no-effect", at, "%s is not a callback of a %s, so it is never called%s", name, kindName(c.kind), fault.Suggest(name, own))
		case c.kind == host.Decorator && name != checkOnlyOnChange && fault.Suggest(name, []string{checkOnlyOnChange}) != "":
			faults.Warnf("no-effect", at, "%s.%s has no effect%s", c.name, name, fault.Suggest(name, []string{checkOnlyOnChange}))
		}
	}
}

func firstParameter(fn *lua.LFunction) string {
	if fn.Proto == nil || fn.Proto.NumParameters == 0 {
		return ""
	}
	for _, use := range fn.Proto.DbgLocals {
		if use.EndPc == 0 { // in the sandbox's debug information, that is the register
			return use.Name
		}
	}
	return ""
}

// otherNames are what the callbacks are called in Go nodes and in Unreal's C++.
var otherNames = map[callback][]string{
	receiveExecute:             {"Execute", "ExecuteTask"},
	receiveTick:                {"Tick", "TickTask", "TickNode"},
	receiveAbort:               {"Abort", "AbortTask"},
	receiveFinished:            {"Finished", "OnTaskFinished"},
	receiveMessage:             {"Message", "OnMessage"},
	performConditionCheck:      {"Condition", "CheckCondition", "CalculateRawConditionValue"},
	receiveExecutionStart:      {"Enter", "OnNodeActivation"},
	receiveExecutionFinish:     {"Leave", "OnNodeDeactivation"},
	receiveObserverActivated:   {"Activate", "OnBecomeRelevant"},
	receiveObserverDeactivated: {"Deactivate", "OnCeaseRelevant"},
	receiveActivation:          {"Activate", "OnBecomeRelevant"},
	receiveDeactivation:        {"Deactivate", "OnCeaseRelevant"},
	receiveSearchStart:         {"SearchStart", "OnSearchStart"},
	initializeMemory:           {"Init"},
	cleanupMemory:              {"Cleanup"},
}

// meantAs returns the missing callback that a method's name stands for, or "". A
// method that the class itself calls is a helper.
func (c *class) meantAs(method string) string {
	for cb, names := range otherNames {
		if slices.Contains(names, method) && callbacks[cb].of.has(c.kind) && !c.has(cb) && !c.calls(method) {
			return cb.String()
		}
	}
	return ""
}

func (c *class) calls(method string) bool {
	for _, value := range Entries(c.table) {
		fn, _ := value.(*lua.LFunction)
		if _, fn = c.rt.chainsBehind(fn, 0); fn != nil && !fn.IsG && slices.Contains(stringsOf(nil, fn.Proto), method) {
			return true
		}
	}
	return false
}

// callback is one of the functions that a class can define.
type callback uint8

const (
	receiveExecute callback = iota
	receiveTick
	receiveAbort
	receiveFinished
	receiveMessage
	performConditionCheck
	receiveExecutionStart
	receiveExecutionFinish
	receiveObserverActivated
	receiveObserverDeactivated
	calculateScore
	receiveActivation
	receiveDeactivation
	receiveSearchStart
	provideItems
	testItem
	initializeMemory
	cleanupMemory
	migrateMemory
	handleEvent
	callbackCount
)

// kinds is a set of the kinds of node.
type kinds uint8

const (
	tasks      kinds = 1 << host.Task
	decorators kinds = 1 << host.Decorator
	services   kinds = 1 << host.Service
	allKinds         = tasks | decorators | services
)

// kindName names a kind of class as bt does.
func kindName(kind host.Kind) string {
	switch kind {
	case generator:
		return "generator"
	case queryTest:
		return "query_test"
	case handler:
		return "handler"
	}
	return kind.String()
}

func (k kinds) has(kind host.Kind) bool { return k&(1<<kind) != 0 }

// callbacks gives each one's name, the kinds that have it, and the kinds in
// which it may wait.
var callbacks = [callbackCount]struct {
	name       string
	of, waitIn kinds
}{
	receiveExecute:             {"ReceiveExecute", tasks, tasks},
	receiveTick:                {"ReceiveTick", allKinds, tasks | services},
	receiveAbort:               {"ReceiveAbort", tasks, tasks},
	receiveFinished:            {"ReceiveFinished", tasks, 0},
	receiveMessage:             {"ReceiveMessage", tasks | services, tasks | services},
	performConditionCheck:      {"PerformConditionCheck", decorators, 0},
	receiveExecutionStart:      {"ReceiveExecutionStart", decorators, 0},
	receiveExecutionFinish:     {"ReceiveExecutionFinish", decorators, 0},
	receiveObserverActivated:   {"ReceiveObserverActivated", decorators, 0},
	receiveObserverDeactivated: {"ReceiveObserverDeactivated", decorators, 0},
	calculateScore:             {"CalculateScore", decorators, 0},
	receiveActivation:          {"ReceiveActivation", services, services},
	receiveDeactivation:        {"ReceiveDeactivation", services, 0},
	receiveSearchStart:         {"ReceiveSearchStart", services, 0},
	provideItems:               {"ProvideItems", 1 << generator, 0},
	testItem:                   {"TestItem", 1 << queryTest, 0},
	initializeMemory:           {"InitializeMemory", allKinds, 0},
	cleanupMemory:              {"CleanupMemory", allKinds, 0},
	migrateMemory:              {"MigrateMemory", allKinds, 0},
	handleEvent:                {"(handler)", 1 << handler, 0},
}

func (cb callback) String() string { return callbacks[cb].name }

// withPawn returns the name of the variant that is given the pawn, or "".
func (cb callback) withPawn() string {
	if cb == performConditionCheck || strings.HasPrefix(cb.String(), "Receive") {
		return cb.String() + "AI"
	}
	return ""
}
