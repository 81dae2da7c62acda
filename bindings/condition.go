package bindings

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// condition is a decorator's Condition hook. The call is recorded, and if it read
// only keys, parameters and constants, the host keeps the answer until one of
// those keys is written, and other agents with the same values reuse it.
func (s *luaType) condition(c host.Context) (bool, error) {
	const cb = performConditionCheck
	known := s.known(c)
	n := s.node(c)
	var result lua.LValue
	// Under a ration, only a recording tells whether the call is to count.
	if known == polled && !backend.HasWorkBudget(c.Host()) || n.rt.uncached || n.barred() || !n.can(cb) {
		result = n.run(cb)
	} else if n.begin() {
		result = n.recordCondition()
	}
	if result == nil {
		return false, host.ErrReported
	}
	return lua.LVAsBool(result) || !n.can(cb), nil
}

// recall is a decorator's Recall hook.
func (s *luaType) recall(c host.Context) (answer, found bool) {
	known := s.known(c)
	return known == passes, known == passes || known == fails
}

// known returns what the memo has for an agent, if that has nothing of its own.
func (s *luaType) known(c host.Context) outcome {
	site, _ := (*c.Cache()).(*site)
	if site == nil || site.class.quarantined() || site.rt.uncached {
		return undecided
	}
	if n := site.own(c); n == nil && (s.has[initializeMemory] || s.has[cleanupMemory]) ||
		n != nil && (!n.begun || n.quarantined || !sandbox.Empty(&n.self)) {
		return undecided
	}
	return site.lookUp(c)
}

func (n *node) recordCondition() lua.LValue {
	const cb = performConditionCheck
	rt, depth := n.rt, len(n.rt.recorders)
	rt.recorders = slices.Grow(rt.recorders, 1)[:depth+1]
	if rt.recorders[depth] == nil {
		rt.recorders[depth] = &recorder{}
	}
	r := rt.recorders[depth]
	r.node, r.reads = n, r.reads[:0]
	defer func() { rt.recorders = rt.recorders[:depth] }()

	fn, withPawn := n.function(cb)
	var room [3]lua.LValue
	outer, epoch, alike := rt.call, rt.epoch, sandbox.Empty(&n.self)
	rt.call, n.running = call{node: n, callback: cb}, true
	result, doubt, err := rt.vm.TrackReads(r, fn, n.firstArguments(room[:0], withPawn)...)
	if r.Thorough() && rt.vm.OnlyChanges() {
		backend.ExemptCondition(n.context) // a restore forgets what has changed, and would keep the answer
	}
	if err != nil {
		backend.NotePolled(n.context, "it raises an error")
	}
	if result = n.returned(outer, result, nil, err); result == nil || epoch != rt.epoch {
		return result
	}
	outcome := polled
	if doubt == "" {
		backend.KeepAnswer(n.context)
		if outcome = fails; lua.LVAsBool(result) {
			outcome = passes
		}
	} else {
		backend.NotePolled(n.context, doubt)
	}
	if alike {
		n.remember(n.context.Agent().ID(), withPawn, r.reads, outcome)
	}
	return result
}

// forgetAnswers is for when something that was taken for a constant has changed.
func (rt *runtime) forgetAnswers() {
	rt.epoch++
	if rt.host != nil {
		backend.ForgetAnswers(rt.host)
	}
}

// recorder notes the keys that one call of a condition reads.
type recorder struct {
	node  *node
	reads []read
}

// read is a key, by the name that it has where the node stands, and its value.
type read struct {
	key      string
	declared *blackboard.Key
	value    blackboard.Value
	small    int // the value's index in choice.small, or -1
}

func (r *recorder) Thorough() bool { return backend.HasWorkBudget(r.node.context.Host()) }

// Plain holds for a vector, and for any actor but the pawn, which differs from agent to agent.
func (r *recorder) Plain(v *lua.LUserData) bool {
	switch value := v.Value.(type) {
	case vector:
		return true
	case *actor:
		return value.id != r.node.context.Agent().Pawn()
	}
	return false
}

func (r *recorder) Index(object, key lua.LValue) (known bool, next *lua.LTable, doubt string) {
	n := r.node
	name, isName := key.(lua.LString)
	if object == &n.self {
		return r.indexSelf(key)
	}
	data, isData := object.(*lua.LUserData)
	if !isData {
		if n.rt.nodeOf(object) != nil {
			return true, nil, "it reads another node's self"
		}
		return false, nil, ""
	}
	own := n.context.Agent()
	switch value := data.Value.(type) {
	case vector:
		return true, nil, ""
	case *agent:
		if value.Agent == own && name == "bb" {
			return true, nil, ""
		}
		return true, nil, r.say("it uses agent.", key)
	case *board:
		if value.Agent == own && isName {
			return true, nil, r.readKey(string(name))
		}
		return true, nil, "it reads another agent's keys"
	case *actor:
		return true, nil, r.say("it reads an actor's ", key)
	case theWorld:
		return true, nil, r.say("it uses world.", key)
	}
	return false, nil, ""
}

// say words a doubt, if anyone is to read it.
func (r *recorder) say(what string, key lua.LValue) string {
	if r.node.rt.vm.Explain {
		return what + ShowKey(key)
	}
	return what
}

func (r *recorder) indexSelf(key lua.LValue) (known bool, next *lua.LTable, doubt string) {
	n := r.node
	switch arg := n.keyed[key]; {
	case sandbox.RawGet(&n.self, key) != lua.LNil:
		return true, nil, r.say("it reads what is stored in self.", key)
	case arg != nil:
		return true, nil, r.readKey(arg.Key.Name)
	}
	return true, n.fixed, ""
}

func (r *recorder) readKey(name string) (doubt string) {
	const mostKeys = 64
	c := r.node.context
	ref, err := c.Key(name)
	switch {
	case err != nil:
		return "it reads an undeclared key"
	case slices.ContainsFunc(r.reads, func(earlier read) bool { return earlier.key == name }):
	case len(r.reads) == mostKeys:
		return "it reads very many keys"
	default:
		backend.DependOn(c, ref)
		small, isSmall := smallIndex(ref)
		if !isSmall {
			small = -1
		}
		r.reads = append(r.reads, read{name, ref.Key(), ref.Get(), small})
	}
	return ""
}
