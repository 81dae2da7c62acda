package bindings

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// condition is a decorator's Condition hook. Its reads are tracked, and if it read
// only keys, parameters and constants, the host keeps the answer until one of
// those keys is written, and other agents with the same values reuse it.
func (s *luaType) condition(c host.Context) (bool, error) {
	const cb = performConditionCheck
	n := s.node(c)
	polls := n.polls
	n.polls, n.changedBy = false, ""
	var result lua.LValue
	// Only read tracking can tell whether the call counts against a work budget, or begins a rest.
	uncacheable := n.rt.uncached || polls && !backend.HasWorkBudget(c.Host())
	if uncacheable && !backend.HasCheckEvery(c.Node()) || n.barred() || !n.can(cb) {
		result = n.run(cb)
	} else if n.begin() {
		result = n.trackCondition()
	}
	if result == nil {
		return false, host.ErrReported
	}
	return lua.LVAsBool(result) || !n.can(cb), nil
}

// recall is a decorator's Recall hook. It looks an agent up in the memo, unless that has state in self.
func (s *luaType) recall(c host.Context) (answer, found bool) {
	site, _ := (*c.Cache()).(*site)
	if site == nil || site.class.quarantined() || site.rt.uncached {
		return false, false
	}
	hasState := s.has[initializeMemory] || s.has[cleanupMemory]
	if n := site.own(c); n != nil {
		hasState = !n.begun || n.quarantined || !sandbox.Empty(&n.self) || len(n.barredWraps) > 0 || n.changedBy != ""
	}
	if hasState {
		return false, false
	}
	known := site.lookUp(c)
	if d := s.scripts.options.debugger; d != nil && (known == passes || known == fails) {
		d.recalled(site, c)
	}
	site.polls = known == polled
	return known == passes, known == passes || known == fails
}

func (n *node) trackCondition() lua.LValue {
	const cb = performConditionCheck
	rt, depth := n.rt, len(n.rt.readTrackers)
	rt.readTrackers = slices.Grow(rt.readTrackers, 1)[:depth+1]
	if rt.readTrackers[depth] == nil {
		rt.readTrackers[depth] = &readTracker{}
	}
	r := rt.readTrackers[depth]
	r.node, r.reads, r.mayRest = n, r.reads[:0], backend.HasCheckEvery(n.context.Node())
	defer func() { rt.readTrackers = rt.readTrackers[:depth] }()

	fn, withPawn := n.function(cb)
	var room [3]lua.LValue
	outer, epoch, shareable := rt.call, rt.epoch, sandbox.Empty(&n.self)
	rt.call, n.running = call{node: n, callback: cb}, true
	result, whyUncached, err := rt.vm.TrackReads(r, fn, n.firstArguments(room[:0], withPawn)...)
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
	switch {
	case whyUncached != "":
		backend.NotePolled(n.context, whyUncached)
	case lua.LVAsBool(result):
		outcome = passes
	default:
		outcome = fails
	}
	switch {
	case outcome == polled:
	case rt.uncached:
		backend.ExemptCondition(n.context)
	default:
		backend.KeepAnswer(n.context)
	}
	if shareable && !n.remember(n.context, withPawn, r.reads, outcome) && outcome == polled {
		n.rememberPolled(rt.agentOf(n.context.Agent()), withPawn, r.reads)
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

// readTracker notes the keys that one call of a condition reads.
type readTracker struct {
	node  *node
	reads []read
	// mayRest is set for a node with check_every, which acts later if its condition is polled. So
	// whether it is polled must go by what a save holds, and not by the writes seen since loading.
	mayRest bool
}

// read is a key, by the name that it has where the node stands, and its value.
type read struct {
	key      string
	declared *blackboard.Key
	value    blackboard.Value
	small    int // the value's index in choice.small, or -1
}

func (r *readTracker) Thorough() bool {
	return !r.mayRest && backend.HasWorkBudget(r.node.context.Host())
}

func (r *readTracker) IsState(object any) bool { return r.mayRest && r.node.rt.loaded.IsState(object) }

// Plain holds for a vector, and for any actor but the pawn, which differs from agent to agent.
func (r *readTracker) Plain(v *lua.LUserData) bool {
	switch value := v.Value.(type) {
	case *vector:
		return true
	case *actor:
		return value.id != r.node.context.Agent().Pawn()
	}
	return false
}

func (r *readTracker) Index(object, key lua.LValue) (known bool, next *lua.LTable, whyUncached string) {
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
	case *vector:
		return true, nil, ""
	case *agent:
		if value.Agent == own && name == "bb" {
			return true, nil, ""
		}
		return true, nil, r.explain("it uses agent.", key)
	case *board:
		if value.Agent == own && isName {
			return true, nil, r.readKey(string(name))
		}
		return true, nil, "it reads another agent's keys"
	case *actor:
		return true, nil, r.explain("it reads an actor's ", key)
	case theWorld:
		return true, nil, r.explain("it uses world.", key)
	}
	return false, nil, ""
}

// explain completes the reason that a condition cannot be cached, if a profile will show it.
func (r *readTracker) explain(what string, key lua.LValue) string {
	if r.node.rt.vm.Explain {
		return what + ShowKey(key)
	}
	return what
}

func (r *readTracker) indexSelf(key lua.LValue) (known bool, next *lua.LTable, whyUncached string) {
	n := r.node
	switch arg := n.keyed[key]; {
	case sandbox.RawGet(&n.self, key) != lua.LNil:
		return true, nil, r.explain("it reads what is stored in self.", key)
	case arg != nil:
		return true, nil, r.readKey(arg.Key.Name)
	}
	return true, n.fixed, ""
}

func (r *readTracker) readKey(name string) (whyUncached string) {
	const maxKeys = 64
	c := r.node.context
	ref, err := c.Key(name)
	switch {
	case err != nil:
		return "it reads an undeclared key"
	case slices.ContainsFunc(r.reads, func(earlier read) bool { return earlier.key == name }):
	case len(r.reads) == maxKeys:
		return "it reads very many keys"
	default:
		backend.DependOn(c, ref)
		n, isNumber := ref.Number()
		small, isSmall := smallIndex(n)
		if !isNumber || !isSmall {
			small = -1
		}
		r.reads = append(r.reads, read{name, ref.Key(), ref.Get(), small})
	}
	return ""
}

// Bounds on the search for the keys of one condition.
const (
	maxMentions = 256
	maxFollowed = 32 // functions
)

// mentions lists the strings in the code of a class's condition, and of the
// functions that it names among its upvalues, its class and its modules. The keys
// that it reads are among them, unless it computes their names.
func (c *class) mentions() []string {
	m := mentionFinder{class: c, seen: map[any]bool{}}
	for _, fn := range c.functions(performConditionCheck) {
		m.follow(fn)
	}
	return m.names
}

type mentionFinder struct {
	class    *class
	names    []string
	seen     map[any]bool // strings and prototypes
	followed int
}

func (m *mentionFinder) follow(value lua.LValue) {
	fn, _ := value.(*lua.LFunction)
	if fn == nil || fn.IsG || m.class.rt.entries[fn] != nil || m.seen[fn.Proto] || m.followed == maxFollowed {
		return
	}
	m.seen[fn.Proto] = true
	m.followed++
	names := stringsOf(nil, fn.Proto)
	for _, name := range names {
		if !m.seen[name] && len(m.names) < maxMentions {
			m.seen[name], m.names = true, append(m.names, name)
		}
	}
	var holders []*lua.LTable
	for c := m.class; c != nil; c = c.parent {
		holders = append(holders, c.table)
	}
	for _, upvalue := range fn.Upvalues {
		if upvalue == nil {
			continue
		}
		if module, isTable := upvalue.Value().(*lua.LTable); isTable {
			holders = append(holders, module)
		}
		m.follow(upvalue.Value())
	}
	for _, holder := range holders {
		for _, name := range names {
			m.follow(holder.RawGetString(name))
		}
	}
}

func stringsOf(list []string, proto *lua.FunctionProto) []string {
	for _, constant := range proto.Constants {
		if text, isText := constant.(lua.LString); isText && len(list) < maxMentions {
			list = append(list, string(text))
		}
	}
	for _, inner := range proto.FunctionPrototypes {
		list = stringsOf(list, inner)
	}
	return list
}
