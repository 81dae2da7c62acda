package btlua

import "github.com/btlua/btlua/host"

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
