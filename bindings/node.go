package bindings

import (
	"fmt"
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// site is what all agents of one host share for one node.
type site struct {
	rt    *runtime
	class *class
	// meta is the metatable of every self of this node.
	meta *lua.LTable
	// fixed is where self finds its literal parameters, its methods and then its class.
	fixed *lua.LTable
	keyed map[lua.LValue]*host.Arg
	keys  []knownKey
	memo  memo
	// polls is set from when the memo says that an agent's condition is polled until that is called.
	polls bool
	// owners counts the agents that have a node of their own; the others borrow spare.
	owners int
	spare  *node
}

// node is one scripted node of one agent.
type node struct {
	self lua.LTable
	*site
	context host.Context
	waits   []wait
	// allocated and written count the bytes that the node has made, and has put in
	// keys and messages, since the last audit.
	allocated, written int64
	// begun is set once InitializeMemory has been called.
	begun                bool
	quarantined, removed bool
	adopted, running     bool
	// finishing is set from a call of FinishExecute or FinishAbort until it takes effect.
	finishing bool
	// barredWraps names the wraps that are quarantined for this node.
	barredWraps []string
	// changedBy is the mod whose wrap changed the last answer of the condition.
	changedBy string
}

// call is the callback that is running.
type call struct {
	node     *node
	callback callback
	// awaited is set as the callback is about to wait.
	awaited
	// droppedBy is the innermost wrap that got a task's result from inner and returned nothing.
	droppedBy *wrap
}

func (s *luaType) site(c host.Context) *site {
	cache := c.Cache()
	known, _ := (*cache).(*site)
	if known == nil {
		rt := s.scripts.runtimeOf(c.Host())
		known = &site{rt: rt, class: rt.classes[s.index]}
		known.makeSelfMeta(c.Node())
		*cache = known
	}
	return known
}

// function returns the variant of a callback that suits the agent, or nil, and
// whether it is the one that takes the pawn.
func (n *node) function(cb callback) (fn *lua.LFunction, withPawn bool) {
	if variant := n.class.withPawn[cb]; variant != nil && n.context.Agent().Pawn() != 0 {
		return variant, true
	}
	return n.class.plain[cb], false
}

func (n *node) can(cb callback) bool {
	fn, _ := n.function(cb)
	return fn != nil
}

// run calls a callback, if the class has it, and returns its result: LNil if it
// gave none or waits, and nil if it failed.
func (n *node) run(cb callback, extra ...lua.LValue) lua.LValue {
	if n.barred() {
		return nil
	}
	fn, withPawn := n.function(cb)
	if fn == nil {
		n.warnOfNoPawn(cb)
		return lua.LNil
	}
	if !n.begin() {
		return nil
	}
	var room [5]lua.LValue
	return n.start(cb, fn, append(n.firstArguments(room[:0], withPawn), extra...))
}

func (n *node) firstArguments(args []lua.LValue, withPawn bool) []lua.LValue {
	agent := n.context.Agent()
	args = append(args, &n.self, n.rt.agentValue(agent))
	if withPawn {
		args = append(args, n.rt.actorOf(agent.Pawn()))
	}
	return args
}

// begin calls InitializeMemory if that is still to be done, and tells whether all is well.
func (n *node) begin() bool {
	if n.begun {
		return true
	}
	n.begun = true
	return n.run(initializeMemory) != nil
}

func (n *node) warnOfNoPawn(cb callback) {
	if n.class.withPawn[cb] != nil {
		n.context.Warn(failureAt("no-pawn", n.class.placeOf(cb),
			"%s:%s is not called, since the agent has no pawn; run a scene, or define %s too", n.class.name, cb.withPawn(), cb))
	}
}

func (n *node) start(cb callback, fn *lua.LFunction, args []lua.LValue) lua.LValue {
	rt := n.rt
	outer := rt.call
	rt.call, n.running = call{node: n, callback: cb}, true
	result, suspended, err := rt.vm.Start(fn, args...)
	return n.returned(outer, result, suspended, err)
}

// returned ends a call, or a part of one between waits.
func (n *node) returned(outer call, result lua.LValue, suspended *sandbox.Suspended, err *sandbox.Error) lua.LValue {
	ended := n.rt.call
	n.rt.call, n.running = outer, false
	switch {
	case err != nil:
		ended.game.cancel()
		if n.fail(ended.callback, err); ended.move != 0 {
			moves.CancelMove(n.context, ended.move)
		}
		result = nil
	case suspended != nil:
		n.adopt()
		n.waits = append(n.waits, wait{ended.awaited, ended.callback, suspended})
		if n.context.SetAlarm(n.nextDeadline()); ended.move != 0 {
			n.context.AwaitWorld(true)
		}
	case (ended.droppedBy != nil || n.class.parent != nil) && result == lua.LNil:
		n.warnOfLostResult(ended)
	}
	if !n.charge(ended.callback) {
		return nil
	}
	return result
}

func (n *node) fail(cb callback, err *sandbox.Error) {
	failure := failureIn(n, err)
	if err.Overrun && !n.quarantined {
		failure.Message = fmt.Sprintf("%s:%s %s", n.class.name, cb, err.Message)
		if n.class.isTest {
			failure.Message = n.class.name + " " + err.Message
		}
		n.quarantine(ofNode, failure)
		return
	}
	n.context.Error(failure)
}

// status tells what the result of a callback means for a task.
func (n *node) status(cb callback, result lua.LValue) host.Status {
	done, isBool := result.(lua.LBool)
	switch {
	case result == nil:
		return host.Failed
	case !isBool:
		if result != lua.LNil && n.class.finishesBy(cb) {
			n.context.Warn(n.class.wrongResult(cb, "true or false to finish, or nothing to run on", result))
		}
	case n.context.Aborting():
		if done && (cb == receiveAbort || cb == receiveTick) {
			return host.Aborted
		}
	case cb != receiveExecute && cb != receiveTick:
	case bool(done):
		return host.Succeeded
	default:
		return host.Failed
	}
	return host.Running
}

func (n *node) tick(dt float64) host.Status {
	for _, w := range n.waits {
		if w.callback == receiveTick {
			return host.Running
		}
	}
	return n.status(receiveTick, n.run(receiveTick, n.rt.vm.Number(dt)))
}

func (n *node) score() float64 {
	result := n.run(calculateScore)
	score, isNumber := result.(lua.LNumber)
	if result != nil && (!isNumber || math.IsNaN(float64(score))) {
		n.context.Error(n.class.wrongResult(calculateScore, "a number", result))
		return 0
	}
	return float64(score)
}

func (n *node) cleanUp() {
	n.dropWaits()
	if n.begun {
		n.run(cleanupMemory)
	}
	n.forget()
	n.self.Metatable = lua.LNil // what a script has kept of it is a plain table now
}

// Most classes only read parameters through self. Agents then take turns with one
// node, and get their own only when there is something to remember.

// stateless tells whether no callback of the class can store in self, or keep it.
func (c *class) stateless() bool {
	keepsSelf := func(fn *lua.LFunction) bool { return fn != nil && !sandbox.OnlyReadsFirst(fn) }
	return !c.has(initializeMemory) && !c.has(cleanupMemory) &&
		!slices.ContainsFunc(c.plain[:], keepsSelf) && !slices.ContainsFunc(c.withPawn[:], keepsSelf)
}

// own returns the agent's own node, or nil.
func (s *site) own(c host.Context) *node {
	if s.owners == 0 { // saves a read that would miss the cache
		return nil
	}
	n, _ := (*c.Memory()).(*node)
	return n
}

// node returns the node to run a callback on. A borrowed one is good until that
// callback has returned.
func (s *luaType) node(c host.Context) *node {
	site := s.site(c)
	n := site.own(c)
	if n != nil {
		return n
	}
	if n = site.spare; n == nil || n.running {
		n = &node{site: site, begun: s.stateless}
		n.self.Metatable = site.meta
	}
	if n.context = backend.AnyRun(c); s.stateless {
		site.spare = n
	} else {
		n.adopt()
	}
	return n
}

// adopt makes the node its agent's own.
func (n *node) adopt() {
	if n.adopted {
		return
	}
	if n.spare == n {
		n.spare = nil
	}
	if other := n.own(n.context); other != nil {
		// A call within this one was adopted first. It cannot have waited.
		n.quarantined = n.quarantined || other.quarantined
		other.forget()
	}
	n.adopted = true
	n.owners++
	*n.context.Memory() = n
	n.rt.nodes[&n.self] = n
	n.rt.enlist(n)
}

func (n *node) forget() {
	delete(n.rt.nodes, &n.self)
	n.owners--
	n.removed = true
}
