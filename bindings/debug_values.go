package bindings

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// spareCaches are copies of a runtime's caches, which are made anew once the originals have changed.
// What the originals hold decides what scripts are charged, so a debugger must not add to them.
type spareCaches struct {
	views  viewCache
	actors actorCache
	// What the originals were like.
	viewSizes, actorSizes [2]int
}

func (s *spareCaches) update(rt *runtime) {
	if sizes := [2]int{len(rt.views.recent), rt.views.bytes}; sizes != s.viewSizes {
		s.views, s.viewSizes = viewCache{recent: maps.Clone(rt.views.recent), older: maps.Clone(rt.views.older)}, sizes
	}
	if sizes := [2]int{len(rt.actors.known), rt.actors.sweepAt}; sizes != s.actorSizes || s.actors.known == nil {
		s.actors, s.actorSizes = actorCache{maps.Clone(rt.actors.known), math.MaxInt}, sizes
	}
}

// aside is VM.Aside that also leaves the runtimes as they were. Keys are named as the owner's node names them.
func (o owner) aside(f func()) {
	for _, rt := range o.in.runtimes() {
		spare := &o.in.spare
		if rt != o.in.first {
			spare = new(spareCaches)
		}
		spare.update(rt)
		views, actors, data, running := rt.views, rt.actors, rt.dataRead, rt.call
		rt.views, rt.actors, rt.dataRead, rt.call = spare.views, spare.actors, maps.Clone(data), call{}
		defer func() { rt.views, rt.actors, rt.dataRead, rt.call = views, actors, data, running }()
	}
	o.rt.call = call{node: o.node, callback: o.callback}
	o.rt.vm.Aside(o.mayCall, f)
}

// readers are the functions that change nothing, though their results can change. Those that
// search the world are not among them, since its work is counted.
var (
	readingMethods   = []string{"IsValid", "HasTag", "Find", "IsTaskExecuting", "IsTaskAborting", "IsDecoratorExecutionActive", "IsDecoratorObserverActive", "IsServiceActive"}
	readingFunctions = []string{"time", "frame", "copy", "inspect", "agents"}
)

// mayCall is a sandbox.HostCalls.
func (o owner) mayCall(fn *lua.LFunction, first, second lua.LValue) (allowed, known bool) {
	for _, rt := range o.in.runtimes() {
		// Asking for a key can add the tree that has it to the agent.
		if b, isBoard := userValue[*board](first); isBoard && rt.boardMeta.RawGetString("__index") == fn && !o.in.repeating {
			if name := ShowKey(second); !slices.Contains(o.keyNames(b.Agent), name) {
				panic(&lua.ApiError{Object: lua.LString(fmt.Sprintf("agent %d has no key %.60q%s", b.ID(), name, fault.Suggest(name, o.keyNames(b.Agent))))})
			}
		}
		if slices.ContainsFunc(readingMethods, func(name string) bool { return rt.methods[name] == fn }) {
			return true, true
		}
		for _, m := range rt.modOrder {
			if slices.ContainsFunc(readingFunctions, func(name string) bool { return m.bt.RawGetString(name) == fn }) {
				return true, true
			}
		}
	}
	return false, false
}

func (o owner) keyNames(a *host.Agent) (names []string) {
	if a == nil || a.ID() == 0 {
		return nil
	}
	for _, ref := range a.Keys() {
		names = append(names, ref.Key().Name)
	}
	if n := o.node; n != nil && n.context.Agent() == a && backend.HasNode(n.context) {
		for _, key := range n.context.Node().Tree.Keys {
			names = append(names, key.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// fields reads object[name] for each name. One that cannot be read gives its error.
func (o owner) fields(object lua.LValue, names ...string) (fields []sandbox.Variable) {
	o.aside(func() {
		for _, name := range names {
			value, err := o.rt.vm.Call(o.rt.vm.Function(func(L *lua.LState) int { return give(L, sandbox.Index(L, object, lua.LString(name))) }))
			if err != nil {
				value = lua.LString(err.Message)
			}
			fields = append(fields, sandbox.Variable{Name: name, Value: value})
		}
	})
	return fields
}

// HasParts tells whether a value is worth giving to Parts.
func HasParts(v lua.LValue) bool { return v.Type() == lua.LTTable || v.Type() == lua.LTUserData }

// Parts lists what a value holds: the items of a list, and all else.
func (f *Frame) Parts(v lua.LValue) (items, fields []sandbox.Variable) {
	for key, value := range Entries(ContentOf(v)) {
		switch name, _ := key.(lua.LString); {
		case key == lua.LNumber(len(items)+1):
			items = append(items, sandbox.Variable{Name: "[" + key.String() + "]", Value: value})
		case plainName.MatchString(string(name)):
			fields = append(fields, sandbox.Variable{Name: string(name), Value: value})
		default:
			fields = append(fields, sandbox.Variable{Name: "[" + Show(key) + "]", Value: value})
		}
	}
	var names []string
	switch value, _ := userValue[any](v); value := value.(type) {
	case *vector:
		names = []string{"x", "y", "z"}
	case *agent:
		names = []string{"id", "pawn", "bb"}
	case *board:
		names = f.keyNames(value.Agent)
	case *actor:
		names = slices.Clone(actorFields)
	}
	if f.node != nil && v == &f.node.self {
		for _, p := range f.node.class.params {
			if f.node.self.RawGetString(p.Name) == lua.LNil {
				names = append(names, p.Name)
			}
		}
	}
	if f.rt.host != nil {
		if x := f.rt.exposedOf(f.rt.goValueOf(v)); x != nil {
			names = append(names, slices.Sorted(maps.Keys(x.fields))...)
		}
	}
	if len(names) > 0 {
		fields = append(fields, f.fields(v, names...)...)
	}
	return items, fields
}

// TypeName is the name that errors have for a value's type.
func TypeName(v lua.LValue) string { return typeName(v) }

var identifier = regexp.MustCompile(`[A-Za-z_]\w*`)

// maxWatches bounds the compiled expressions that are kept.
const maxWatches = 256

// Evaluate gives the value of an expression, which sees the frame's variables, its globals, and
// failing those self, agent and the agent's keys.
func (f *Frame) Evaluate(expression string) (value lua.LValue, err error) {
	var env *sandbox.Env
	var visible []sandbox.Variable // later ones hide earlier ones
	if f.node != nil {
		visible = append(visible, sandbox.Variable{Name: "self", Value: &f.node.self})
	}
	if f.agent != nil {
		visible = append(visible, sandbox.Variable{Name: "agent", Value: f.rt.agentValue(f.agent)})
	}
	switch {
	case f.File != "":
		env, visible = f.Env(), slices.Concat(visible, f.Upvalues(), f.Locals())
	case len(f.rt.modOrder) > 0:
		env = f.rt.modOrder[len(f.rt.modOrder)-1].env
	default:
		return nil, errors.New("no mod is loaded")
	}
	slices.Reverse(visible)

	var names []string
	var values []lua.LValue
	keys := f.keyNames(f.agent)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(identifier.FindAllString(expression, -1)))) {
		if i := slices.IndexFunc(visible, func(v sandbox.Variable) bool { return v.Name == name }); i >= 0 {
			names, values = append(names, name), append(values, visible[i].Value)
		} else if slices.Contains(keys, name) && env.Get(name) == lua.LNil && isVariableName(name) {
			names, values = append(names, name), append(values, f.fields(&f.rt.agentOf(f.agent).board, name)[0].Value)
		}
	}
	chunk, failure := f.in.compile(expression, names)
	if failure == nil {
		f.aside(func() { value, failure = env.Evaluate(chunk, values) })
	}
	if failure != nil {
		return nil, errors.New(fault.Join(failure.Message, failure.Hint))
	}
	return value, nil
}

// isVariableName is false for a keyword, which a key may be called.
func isVariableName(name string) bool {
	return !slices.Contains(strings.Fields("and break do else elseif end false for function goto if in local nil not or repeat return then true until while"), name)
}

func (d *Debugger) compile(expression string, names []string) (chunk *sandbox.Chunk, err *sandbox.Error) {
	key := strings.Join(names, ",") + " " + expression
	if chunk = d.watches[key]; chunk != nil {
		return chunk, nil
	}
	if d.watches == nil || len(d.watches) == maxWatches {
		d.watches = map[string]*sandbox.Chunk{}
	}
	if chunk, err = sandbox.CompileWatch(expression, names); err == nil {
		d.watches[key] = chunk
	}
	return chunk, err
}
