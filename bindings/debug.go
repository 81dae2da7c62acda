package bindings

import (
	"cmp"
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// Control decides where scripts stop. They stand still for as long as one of its methods takes.
// The methods are those of sandbox.Debugger.
type Control interface {
	Enter(c *Call, from *sandbox.Suspended)
	Reach(c *Call, newLine bool)
	Fail(c *Call, err *sandbox.Error)
	Leave(c *Call, waits *sandbox.Suspended)
	// MayStop is false while no line could be a stop.
	MayStop() bool
}

// Debugger shows the calls and the values of scripts, and changes none. It serves all hosts and
// drivers of the scripts that it is given to, so only one of them may run at a time.
type Debugger struct {
	control Control
	calls   []*Call // in progress, innermost last
	latest  *debuggedVM
	// repeating is set while a condition runs whose answer is known.
	repeating bool
	// ran is set once anything has been attached.
	ran     bool
	watches map[string]*sandbox.Chunk
}

// NewDebugger returns a debugger that is yet to be given to Options.Debug.
func NewDebugger(control Control) *Debugger { return &Debugger{control: control} }

// Debug has the scripts run under a debugger.
func (o *Options) Debug(d *Debugger) { o.debugger = d }

// Call is a call of a script that is in progress.
type Call struct {
	*sandbox.Call
	// Agent is nil for a file that loads, a test, and an event of no agent.
	Agent *host.Agent
	owner
}

// owner says on whose behalf a call runs. node is nil outside callbacks.
type owner struct {
	in       *debuggedVM
	rt       *runtime
	node     *node
	callback callback
}

// debuggedVM is the sandbox.Debugger of one interpreter.
type debuggedVM struct {
	*Debugger
	first  *runtime
	driver *Driver
	// spare has the caches that expressions use in place of those of first.
	spare spareCaches
}

func (d *Debugger) attach(rt *runtime) {
	if rt.vm.Debugger == nil {
		rt.vm.Debugger = &debuggedVM{Debugger: d, first: rt}
	}
	d.latest, d.ran = rt.vm.Debugger.(*debuggedVM), true
	d.latest.driver = rt.driver
}

// failedToLoad runs the files again, so that there is something to debug. A broken edit of a
// running mod is only reported.
func (d *Debugger) failedToLoad(s *Scripts) {
	if !d.ran {
		rt := newRuntime(s, nil)
		d.attach(rt)
		rt.load(new(fault.List))
	}
}

// recalled runs a condition for the sake of its breakpoints. To go without the memo instead
// would change what the run spends of its budgets.
func (d *Debugger) recalled(s *site, c host.Context) {
	if d.repeating || !d.control.MayStop() {
		return
	}
	n := &node{site: s, context: backend.AnyRun(c), begun: true}
	n.self.Metatable = s.meta
	in := s.rt.vm.Debugger.(*debuggedVM)
	if fn, withPawn := n.function(performConditionCheck); fn != nil {
		d.repeating = true
		owner{in, s.rt, n, performConditionCheck}.aside(func() { s.rt.vm.Repeat(in, fn, n.firstArguments(nil, withPawn)...) })
		d.repeating = false
	}
}

// runtimes lists those that share the interpreter, oldest first.
func (v *debuggedVM) runtimes() []*runtime {
	all := []*runtime{v.first}
	if v.driver != nil {
		for h := range v.driver.attached {
			all = append(all, h.rt)
		}
	}
	return all
}

func (v *debuggedVM) Enter(call *sandbox.Call, from *sandbox.Suspended) {
	c := &Call{Call: call, owner: owner{in: v, rt: v.first}}
	for _, rt := range v.runtimes() {
		if n := rt.call.node; n != nil {
			c.owner = owner{v, rt, n, rt.call.callback}
		}
	}
	if c.node != nil && c.node.context.Agent().ID() != 0 {
		c.Agent = c.node.context.Agent()
	}
	v.calls, v.latest = append(v.calls, c), v
	v.control.Enter(c, from)
}

func (d *Debugger) innermost() *Call { return d.calls[len(d.calls)-1] }

func (v *debuggedVM) Reach(_ *sandbox.Call, newLine bool) { v.control.Reach(v.innermost(), newLine) }

func (v *debuggedVM) Fail(_ *sandbox.Call, err *sandbox.Error) {
	// pending() and the like end a test as an overrun does.
	if c := v.innermost(); !v.repeating && (!err.Overrun || c.node != nil || v.first.loading || !c.InGo()) {
		v.control.Fail(c, err)
	}
}

func (v *debuggedVM) Leave(_ *sandbox.Call, waits *sandbox.Suspended) {
	c := v.innermost()
	v.calls = v.calls[:len(v.calls)-1]
	v.control.Leave(c, waits)
}

// Calls lists the calls in progress, innermost last.
func (d *Debugger) Calls() []*Call { return d.calls }

// shown returns the runtime whose agents are listed, or nil: the one that runs, or else the latest that has any.
func (d *Debugger) shown() *runtime {
	if len(d.calls) > 0 && d.innermost().node != nil {
		return d.innermost().rt
	}
	if d.latest != nil {
		for _, rt := range slices.Backward(d.latest.runtimes()) {
			if rt.host != nil && rt.host.Len() > 0 {
				return rt
			}
		}
	}
	return nil
}

// Host returns the host whose agents can be looked at, or nil.
func (d *Debugger) Host() *host.Host {
	if rt := d.shown(); rt != nil {
		return rt.host
	}
	return nil
}

// Frame is a function in progress, or stands for an agent that is in none.
type Frame struct {
	sandbox.Frame
	// Call is set if it runs, and Waits if it waits.
	Call  *Call
	Waits *sandbox.Suspended
	agent *host.Agent
	owner
}

func (o owner) frames(of []sandbox.Frame, like Frame) []*Frame {
	frames := make([]*Frame, len(of))
	for i, f := range of {
		if f.Name == "" && o.node != nil {
			f.Name = fmt.Sprintf("%s:%s", o.node.class.name, o.callback)
		}
		like.Frame, like.owner = f, o
		like.Name = cmp.Or(f.Name, "function")
		frames[i] = new(like)
	}
	return frames
}

// Stack lists the frames of an agent, or of no agent, innermost first: those that run, with all
// that has led to them, and then those that wait.
func (d *Debugger) Stack(a *host.Agent) (frames []*Frame) {
	for _, c := range slices.Backward(d.calls) {
		if c.Agent == a || len(frames) > 0 {
			frames = append(frames, c.frames(c.Frames(), Frame{Call: c, agent: c.Agent})...)
		}
	}
	rt := d.shown()
	if a == nil || rt == nil {
		return frames
	}
	for _, n := range rt.all {
		for _, w := range n.waits {
			if !n.removed && n.context.Agent() == a {
				frames = append(frames, owner{d.latest, rt, n, w.callback}.frames(w.suspended.Frames(), Frame{Waits: w.suspended, agent: a})...)
			}
		}
	}
	if len(frames) == 0 {
		idle := &Frame{agent: a, owner: owner{in: d.latest, rt: rt}}
		idle.Name = "not in a script"
		frames = append(frames, idle)
	}
	return frames
}

// Top returns the innermost frame of a call that has reached a line.
func (c *Call) Top() *Frame { return c.frames(c.Frames()[:1], Frame{Call: c, agent: c.Agent})[0] }

// Scope is a group of a frame's variables.
type Scope struct {
	Name      string
	Variables func() []sandbox.Variable
}

// Scopes lists those that the frame has.
func (f *Frame) Scopes() (scopes []Scope) {
	of := func(v lua.LValue) func() []sandbox.Variable {
		return func() []sandbox.Variable {
			items, fields := f.Parts(v)
			return append(items, fields...)
		}
	}
	if f.File != "" {
		scopes = append(scopes, Scope{"Locals", f.Locals}, Scope{"Upvalues", f.Upvalues})
	}
	if f.node != nil {
		scopes = append(scopes, Scope{"self", of(&f.node.self)})
	}
	if f.agent != nil {
		scopes = append(scopes, Scope{"Blackboard", of(&f.rt.agentOf(f.agent).board)})
	}
	return scopes
}
