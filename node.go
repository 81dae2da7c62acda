package btlua

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/govalue"
)

// Task adds a task type, written as a struct. Each node of each agent has a T of
// its own. Its [Param] and [Key] fields are the parameters; the other fields are
// its memory, zero at first, so its methods need pointer receivers. *T has any of
// these methods:
//
//	Execute(*Context) Status
//	Tick(c *Context, dt float64) Status
//	Abort(*Context) Status // the abort lasts while it returns Running
//	Finished(c *Context, result Status)
//	Message(c *Context, name string, payload Value) Status
//
// Any kind of node may also have these:
//
//	Init(*Context)    // before its first other method on an agent
//	Cleanup(*Context) // when that agent is removed
//	Describe(*Context) string // how it stands, for a debugger
//	Doc() string
func Task[T any](name string) Option { return goNode[T](host.Task, name) }

// Decorator adds a decorator type, as [Task] adds a task. While it observes, its
// condition is checked every frame, and when a key that a parameter names changes.
//
//	Condition(*Context) bool
//	CheckOnlyOnBlackboardChange() bool // true turns off the check every frame
//	Enter(*Context)
//	Leave(c *Context, result Status)
//	Activate(*Context)
//	Deactivate(*Context)
//	Tick(c *Context, dt float64)
//	Score(*Context) float64
func Decorator[T any](name string) Option { return goNode[T](host.Decorator, name) }

// Service adds a service type, as [Task] adds a task.
//
//	Activate(*Context)
//	Deactivate(*Context)
//	SearchStart(*Context)
//	Tick(c *Context, dt float64)
//	Message(c *Context, name string, payload Value)
func Service[T any](name string) Option { return goNode[T](host.Service, name) }

// Composite adds a composite type, as [Task] adds a task. modes are the abort modes
// that it allows its children's decorators; with none given, all.
//
//	Enter(*Context)
//	Next(c *Context, previous int, result Status) int // as host.Hooks.Next
func Composite[T any](name string, modes ...host.AbortMode) Option {
	return goNode[T](host.Composite, name, modes...)
}

// instance is the memory of one Go node of one agent.
type instance[T any] struct {
	value   T
	context Context
}

func goNode[T any](kind host.Kind, name string, modes ...host.AbortMode) Option {
	return func(s *settings) {
		t := &host.Type{Kind: kind, Name: name, Modes: modes}
		var fields [][]int
		var err error
		t.Params, fields, err = parametersOf(reflect.TypeFor[T]())
		if err = cmp.Or(err, checkMethods[T](kind)); err != nil {
			s.faults.Errorf("bad-class", diag.Pos{}, "the Go %s %s: %v", kind, name, err)
		}
		if slices.ContainsFunc(s.types, func(other *host.Type) bool { return other.Kind == kind && other.Name == name }) {
			s.faults.Errorf("duplicate", diag.Pos{}, "there is already a Go %s called %q", kind, name)
		}
		if documented, ok := any(new(T)).(interface{ Doc() string }); ok && err == nil {
			t.Doc = documented.Doc()
		}
		t.Build = func(args *host.Args) host.Hooks {
			var blank T
			for i, index := range fields {
				field := reflect.ValueOf(&blank).Elem().FieldByIndex(index)
				field.Addr().Interface().(parameter).bind(args.Node().Args[i])
			}
			return hooksOf(blank, args.Node())
		}
		s.types = append(s.types, t)
	}
}

// parametersOf returns a struct's parameters, and the index of each one's field.
func parametersOf(t reflect.Type) (params []host.Param, fields [][]int, err error) {
	if t.Kind() != reflect.Struct {
		return nil, nil, fault.New("bad-class", "it must be a struct, not a %s", t)
	}
	tagged := govalue.Fields(t)
	for _, f := range reflect.VisibleFields(t) {
		of, isParameter := reflect.New(f.Type).Interface().(parameter)
		at := slices.IndexFunc(tagged, func(other govalue.Field) bool { return other.Name == f.Name })
		switch {
		case !isParameter && at >= 0:
			return nil, nil, fault.New("bad-class", "its field %s has a btlua tag, so it must be a btlua.Param or a btlua.Key", f.Name)
		case !isParameter || f.Anonymous:
			continue
		case at < 0 || !f.IsExported():
			return nil, nil, fault.New("bad-class", "its field %s must be exported, and have a tag such as `btlua:\"rate\"`", f.Name)
		}
		if _, err := reflect.Zero(t).FieldByIndexErr(f.Index); err != nil {
			return nil, nil, fault.New("bad-class", "its field %s lies behind a pointer; embed the struct itself", f.Name)
		}
		p, err := declare(f, tagged[at], of)
		if err != nil {
			return nil, nil, err
		}
		if slices.ContainsFunc(params, func(other host.Param) bool { return other.Name == p.Name }) {
			return nil, nil, fault.New("bad-class", "two of its parameters are called %q", p.Name)
		}
		params, fields = append(params, p), append(fields, f.Index)
	}
	return params, fields, nil
}

var methodsOf = [...][]any{
	host.Task:      {new(executer), new(taskTicker), new(aborter), new(finisher), new(taskHearer)},
	host.Decorator: {new(conditioner), new(unpolled), new(enterer), new(leaver), new(activator), new(deactivator), new(ticker), new(scorer)},
	host.Service:   {new(activator), new(deactivator), new(searcher), new(ticker), new(hearer)},
	host.Composite: {new(chooser), new(enterer)},
}

// otherNames gives what Lua nodes and Unreal's C++ ones call each method.
var otherNames = map[string][]string{
	"Execute":     {"ReceiveExecute", "ExecuteTask"},
	"Tick":        {"ReceiveTick", "TickTask", "TickNode"},
	"Abort":       {"ReceiveAbort", "AbortTask"},
	"Finished":    {"ReceiveFinished", "OnTaskFinished"},
	"Message":     {"ReceiveMessage", "OnMessage"},
	"Condition":   {"PerformConditionCheck", "CalculateRawConditionValue"},
	"Enter":       {"ReceiveExecutionStart", "OnNodeActivation"},
	"Leave":       {"ReceiveExecutionFinish", "OnNodeDeactivation"},
	"Activate":    {"ReceiveActivation", "ReceiveObserverActivated", "OnBecomeRelevant"},
	"Deactivate":  {"ReceiveDeactivation", "ReceiveObserverDeactivated", "OnCeaseRelevant"},
	"SearchStart": {"ReceiveSearchStart", "OnSearchStart"},
	"Next":        {"GetNextChild", "GetNextChildHandler"},
	"Init":        {"InitializeMemory"},
	"Cleanup":     {"CleanupMemory"},
	"Describe":    {"DescribeRuntimeValues"},
}

// onlyRead are the methods that can do their work on a copy of the node.
var onlyRead = []string{"Condition", "CheckOnlyOnBlackboardChange", "Score", "Describe", "Cleanup"}

// checkMethods refuses a method that would never be called, or would be called
// on a copy of the node's memory.
func checkMethods[T any](kind host.Kind) error {
	t, found := reflect.TypeFor[*T](), false
	var names []string
	for _, one := range slices.Concat(methodsOf[kind], []any{new(initer), new(cleaner), new(describer)}) {
		iface := reflect.TypeOf(one).Elem()
		wanted := iface.Method(0)
		_, has := t.MethodByName(wanted.Name)
		found, names = found || has, append(names, wanted.Name)
		switch {
		case !has:
			if name := misnamed(t, wanted); name != "" {
				return fault.New("bad-class", "its method %s would never be called; in Go it is %s, a %s", name, wanted.Name, wanted.Type)
			}
		case !t.Implements(iface):
			return fault.New("bad-class", "its method %s must be a %s", wanted.Name, wanted.Type)
		case !slices.Contains(onlyRead, wanted.Name):
			if field := memoryCopiedBy(t.Elem(), wanted.Name); field != "" {
				return fault.New("bad-class", "its method %s has a value receiver, so changes to its field %s would be lost; give it a pointer receiver",
					wanted.Name, field)
			}
		}
	}
	switch node := any(new(T)); {
	case !found:
		return fault.New("bad-class", "it has none of the methods of its kind: %s", strings.Join(names, ", "))
	case kind == host.Composite && !is[chooser](node):
		return fault.New("bad-class", "it needs the method Next")
	case kind == host.Task && !is[executer](node) && !is[taskTicker](node):
		return fault.New("bad-class", "it needs the method Execute or Tick")
	}
	return nil
}

// misnamed returns the method of t that looks like a misspelling of a missing one, or "".
// A similar name counts only if the signature is the same, so the node's own helpers pass.
func misnamed(t reflect.Type, wanted reflect.Method) string {
	for m := range t.Methods() {
		name := strings.TrimSuffix(m.Name, "AI")
		near := name == wanted.Name || name == "On"+wanted.Name || fault.Suggest(m.Name, []string{wanted.Name}) != ""
		// Activate and Deactivate are near each other.
		near = near && otherNames[m.Name] == nil && reflect.Zero(t).Method(m.Index).Type() == wanted.Type
		if near || slices.Contains(otherNames[wanted.Name], name) {
			return m.Name
		}
	}
	return ""
}

// memoryCopiedBy returns a field of memory that a method gets only a copy of, or "".
func memoryCopiedBy(t reflect.Type, method string) string {
	if _, byValue := t.MethodByName(method); !byValue || t.Kind() != reflect.Struct {
		return ""
	}
	for f := range t.Fields() {
		if _, promoted := f.Type.MethodByName(method); promoted && f.Anonymous {
			return memoryCopiedBy(f.Type, method)
		}
	}
	return firstMemoryField(t)
}

func firstMemoryField(t reflect.Type) string {
	for f := range t.Fields() {
		switch {
		case f.Anonymous && f.Type.Kind() == reflect.Struct:
			if name := firstMemoryField(f.Type); name != "" {
				return name
			}
		case f.Type.Size() > 0 && !is[parameter](reflect.New(f.Type).Interface()):
			return f.Name
		}
	}
	return ""
}

// The methods that a Go node can have.
type (
	initer     interface{ Init(*Context) }
	cleaner    interface{ Cleanup(*Context) }
	describer  interface{ Describe(*Context) string }
	executer   interface{ Execute(*Context) Status }
	aborter    interface{ Abort(*Context) Status }
	finisher   interface{ Finished(*Context, Status) }
	taskTicker interface {
		Tick(*Context, float64) Status
	}
	ticker     interface{ Tick(*Context, float64) }
	taskHearer interface {
		Message(*Context, string, Value) Status
	}
	hearer      interface{ Message(*Context, string, Value) }
	conditioner interface{ Condition(*Context) bool }
	unpolled    interface{ CheckOnlyOnBlackboardChange() bool }
	enterer     interface{ Enter(*Context) }
	leaver      interface{ Leave(*Context, Status) }
	activator   interface{ Activate(*Context) }
	deactivator interface{ Deactivate(*Context) }
	scorer      interface{ Score(*Context) float64 }
	searcher    interface{ SearchStart(*Context) }
	chooser     interface {
		Next(*Context, int, Status) int
	}
)

func is[I any](t any) bool {
	_, ok := t.(I)
	return ok
}

// hooksOf turns the methods of *T into hooks. blank is a T with its parameters bound.
func hooksOf[T any](blank T, node *host.Node) host.Hooks {
	get := func(c Context) (any, *Context) {
		own, _ := (*c.Memory()).(*instance[T])
		if own == nil {
			own = &instance[T]{blank, c}
			*c.Memory() = own
			if t, ok := any(&own.value).(initer); ok {
				t.Init(&own.context)
			}
		} else if own.context != c { // a task is in another run
			own.context = c
		}
		return &own.value, &own.context
	}
	t := any(&blank)
	hooks := host.Hooks{
		Remembers: true,
		NewMemory: func(c Context) any { return &instance[T]{blank, c} },
		Cleanup:   notice(t, get, cleaner.Cleanup), Enter: notice(t, get, enterer.Enter),
		Activate: notice(t, get, activator.Activate), Deactivate: notice(t, get, deactivator.Deactivate),
		SearchStart: notice(t, get, searcher.SearchStart),
		Finished:    report(t, get, finisher.Finished), Leave: report(t, get, leaver.Leave),
		Execute: question(t, get, executer.Execute), Abort: question(t, get, aborter.Abort),
		Score: question(t, get, scorer.Score),
	}
	if describe := question(t, get, describer.Describe); describe != nil {
		hooks.Describe = func(c Context) string {
			if *c.Memory() == nil { // asking must not call Init
				return ""
			}
			return describe(c)
		}
	}
	if condition := question(t, get, conditioner.Condition); condition != nil && node.Type.Kind == host.Decorator {
		hooks.Condition = func(c Context) (bool, error) { return condition(c), nil }
		hooks.Watch = node.Args
		hooks.KeyChanged = func(c Context) Status { c.Check(); return Running }
		quiet, canBeQuiet := t.(unpolled)
		hooks.Checks = !canBeQuiet || !quiet.CheckOnlyOnBlackboardChange()
	}
	addTickAndMessage(&hooks, t, get)
	if is[chooser](t) {
		hooks.Next = func(c Context, previous int, result Status) int {
			t, own := get(c)
			return t.(chooser).Next(own, previous, result)
		}
	}
	return hooks
}

// A getter returns a node's *T for an agent.
type getter = func(Context) (any, *Context)

func addTickAndMessage(hooks *host.Hooks, t any, get getter) {
	switch t.(type) {
	case taskTicker:
		hooks.Tick = func(c Context, dt float64) Status { t, own := get(c); return t.(taskTicker).Tick(own, dt) }
	case ticker:
		hooks.Tick = func(c Context, dt float64) Status { t, own := get(c); t.(ticker).Tick(own, dt); return Running }
	}
	switch t.(type) {
	case taskHearer:
		hooks.Message = func(c Context, name string, payload Value) Status {
			t, own := get(c)
			return t.(taskHearer).Message(own, name, payload)
		}
	case hearer:
		hooks.Message = func(c Context, name string, payload Value) Status {
			t, own := get(c)
			t.(hearer).Message(own, name, payload)
			return Running
		}
	}
}

// notice, report and question make the hook for a method of each shape, or nil if
// t lacks it.

func notice[I any](t any, get getter, method func(I, *Context)) func(Context) {
	if !is[I](t) {
		return nil
	}
	return func(c Context) { t, own := get(c); method(t.(I), own) }
}

func report[I any](t any, get getter, method func(I, *Context, Status)) func(Context, Status) {
	if !is[I](t) {
		return nil
	}
	return func(c Context, result Status) { t, own := get(c); method(t.(I), own, result) }
}

func question[I, R any](t any, get getter, method func(I, *Context) R) func(Context) R {
	if !is[I](t) {
		return nil
	}
	return func(c Context) R { t, own := get(c); return method(t.(I), own) }
}
