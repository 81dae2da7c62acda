package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/fault"
)

// Call is work of the game's that a node waits for. Its methods may be called from any
// goroutine, at any time. The first answer is taken as the next frame begins, if the
// node still waits; any other does nothing. Nothing waits for the zero Call.
type Call struct {
	// A Call does not lead to its host, so one that is never answered keeps no host alive.
	id     int64
	inbox  *inbox
	ctx    context.Context
	closed atomic.Bool
}

// Context is cancelled once the node no longer waits, for whatever reason.
func (c *Call) Context() context.Context { return cmp.Or(c.ctx, context.Background()) }

// Return answers the call. The values are copied in the next frame, and must not change
// until then. If the last is an error that is not nil, Return does as Fail.
func (c *Call) Return(values ...any) {
	values = slices.Clone(values)
	if last := len(values) - 1; last >= 0 {
		if err, isError := values[last].(error); isError {
			if !isNil(err) {
				c.Fail(err)
				return
			}
			values[last] = nil
		}
	}
	c.reply(reply{values: values})
}

// isNil also knows the nil of a concrete type, such as a function's result of the type *MyError.
func isNil(err error) bool {
	switch v := reflect.ValueOf(err); v.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Func:
		return v.IsNil()
	default:
		return err == nil
	}
}

// Fail answers the call with a failure. A script gets nil and the error's text; for a Go
// task the text goes to the trace, as a log.
func (c *Call) Fail(err error) {
	if isNil(err) {
		err = errors.New("failed")
	}
	c.reply(reply{failed: true, text: fmt.Sprint(err)}) // which survives a panic in Error
}

func (c *Call) reply(r reply) {
	if c.inbox == nil {
		return
	}
	c.inbox.unanswered.Delete(c.id)
	if c.closed.Swap(true) {
		return
	}
	r.id = c.id
	c.inbox.mu.Lock()
	defer c.inbox.mu.Unlock()
	c.inbox.replies = append(c.inbox.replies, r)
}

// inbox is all that a host shares with other goroutines.
type inbox struct {
	mu      sync.Mutex
	replies []reply
	// unanswered has the context.CancelFunc of each such call by its id, for when the host is
	// collected. It is an object of its own, since the values of a reply may lead to the host.
	unanswered *sync.Map
}

// reply is an answer as the game gave it.
type reply struct {
	id     int64
	values []any
	failed bool
	text   string
}

// Answer is how a call ended, in values that a recording can hold.
type Answer struct {
	Values []blackboard.Value
	// Failed is set by Call.Fail, and Text is then the error's.
	Failed bool
	Text   string
	// Code is set if the game's code was at fault, and Text then says how.
	Code string
}

// Err returns the fault of the game's code, or nil.
func (a Answer) Err() error {
	if a.Code == "" {
		return nil
	}
	return fault.New(a.Code, "%s", a.Text)
}

func faultyAnswer(err error) Answer {
	return Answer{Code: cmp.Or(fault.Of(err).Code, "go-error"), Text: err.Error()}
}

// Interrupted is the failure of a call that was in flight when its game was saved.
const Interrupted = "interrupted"

// Caller is a script's side of a call.
type Caller interface {
	// Convert copies the values of Call.Return.
	Convert(values []any) ([]blackboard.Value, error)
	// Answered is called outside the agent's turn, and may only set an alarm.
	Answered(Context, Answer)
}

// pendingCall is the host's side of a call in flight.
type pendingCall struct {
	*Call
	cancel context.CancelFunc
	node   Context
	mod    string
	caller Caller // nil for Context.Await
}

// calls is made when a host first needs it.
type calls struct {
	inbox   *inbox
	lastID  int64
	byID    map[int64]*pendingCall
	byAgent map[*Agent][]*pendingCall
	byMod   map[string]int
	// refusals has, in a replay, the faults of calls that are yet to begin.
	refusals map[int64]Answer
}

func (h *Host) needCalls() *calls {
	if h.calls == nil {
		in := &inbox{unanswered: &sync.Map{}}
		runtime.AddCleanup(h, cancelAll, in.unanswered)
		h.calls = &calls{
			inbox: in, byID: map[int64]*pendingCall{}, byAgent: map[*Agent][]*pendingCall{},
			byMod: map[string]int{}, refusals: map[int64]Answer{},
		}
	}
	return h.calls
}

// cancelAll runs outside any bubble of testing/synctest, where to cancel a context of the bubble's
// can be fatal. So it gets only the calls that someone may still work on.
func cancelAll(unanswered *sync.Map) {
	for _, cancel := range unanswered.Range {
		cancel.(context.CancelFunc)()
	}
}

func (c Context) beginCall(mod string, caller Caller) *pendingCall {
	h := c.agent.host
	cs := h.needCalls()
	cs.lastID++
	p := &pendingCall{Call: &Call{id: cs.lastID, inbox: cs.inbox}, node: c, mod: mod, caller: caller}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	cs.inbox.unanswered.Store(p.id, p.cancel)
	p.closed.Store(h.options.replays != 0) // the recording has the answer
	cs.byID[p.id], cs.byAgent[c.agent] = p, append(cs.byAgent[c.agent], p)
	cs.byMod[mod]++
	return p
}

// end forgets a call, unless that has been done.
func (cs *calls) end(p *pendingCall) {
	if p == nil || cs.byID[p.id] != p {
		return
	}
	p.closed.Store(true)
	p.cancel()
	cs.inbox.unanswered.Delete(p.id)
	delete(cs.byID, p.id)
	cs.byMod[p.mod]--
	a := p.node.agent
	if cs.byAgent[a] = slices.DeleteFunc(cs.byAgent[a], func(other *pendingCall) bool { return other == p }); len(cs.byAgent[a]) == 0 {
		delete(cs.byAgent, a)
	}
}

// pendingCalls lists the agent's calls, oldest first.
func (a *Agent) pendingCalls() []*pendingCall {
	if a.host.calls == nil {
		return nil
	}
	return a.host.calls.byAgent[a]
}

// cancelCalls ends the calls of a node.
func (a *Agent) cancelCalls(s *site) {
	if a.host.calls != nil {
		a.cancelCallsOf(s)
	}
}

func (a *Agent) cancelCallsOf(s *site) {
	for _, p := range slices.Backward(a.pendingCalls()) { // so that a deletion moves only what is done
		if p.node.site == s {
			a.host.calls.end(p)
		}
	}
}

func (a *Agent) hasCall(s *site) bool {
	return slices.ContainsFunc(a.pendingCalls(), func(p *pendingCall) bool { return p.node.site == s })
}

// moveCalls follows the agent's nodes through a reload, and ends the calls of those that do not go on.
func (a *Agent) moveCalls(was *shape, m *matches) {
	for _, p := range slices.Backward(a.pendingCalls()) {
		if p.node.site = m.sites[was.pos(p.node.site)]; p.node.site == nil || !a.is(p.node.site, isActive|isLive) {
			a.host.calls.end(p)
		}
	}
}

var errCannotAwait = fault.New("cannot-wait", "Await works only in a hook of a task that is running or aborting")

// Await returns a call that ends this run of a task: Return makes it succeed, and Fail
// fail. The hook then returns Running, and the agent may sleep. Asked again in the same
// run, it returns the same call. An abort cancels that; one got during the abort ends it.
func (c Context) Await() *Call {
	a := c.agent
	if a.host.active != a || !c.is(isActive) {
		c.Error(errCannotAwait)
		ctx, cancel := context.WithCancel(context.Background())
		cancel()
		return &Call{ctx: ctx}
	}
	c = Context{agent: a, site: c.present()}
	for _, p := range a.pendingCalls() {
		if p.node.site == c.site && p.caller == nil {
			return p.Call
		}
	}
	return c.beginCall("", nil).Call
}

// StartCall begins a script's call, and gives it to the game's code through start. A replay
// does not call start, but returns any error that it gave in the recorded run.
func (Backend) StartCall(c Context, mod string, caller Caller, start func(*Call) error) (*Call, error) {
	h := c.agent.host
	p := c.beginCall(mod, caller)
	refusal := h.calls.refusals[p.id]
	delete(h.calls.refusals, p.id)
	if h.options.replays == 0 {
		if err := start(p.Call); err != nil {
			refusal = faultyAnswer(err)
			h.tellAnswer(InputRefusal, p, refusal)
		}
	}
	if refusal.Code != "" {
		h.calls.end(p)
	}
	return p.Call, refusal.Err()
}

// CancelCall ends a call, unless it has ended.
func (Backend) CancelCall(h *Host, call *Call) {
	if call != nil {
		h.calls.end(h.calls.byID[call.id])
	}
}

// CallsOf counts the calls in flight of a mod's scripts.
func (Backend) CallsOf(h *Host, mod string) int { return h.needCalls().byMod[mod] }

// takeReplies empties the inbox. The order is that of the calls, whichever goroutine was first.
func (h *Host) takeReplies() []reply {
	if h.calls == nil {
		return nil
	}
	in := h.calls.inbox
	in.mu.Lock()
	replies := in.replies
	in.replies = nil
	in.mu.Unlock()
	slices.SortFunc(replies, func(a, b reply) int { return cmp.Compare(a.id, b.id) })
	return replies
}

func (h *Host) answerCalls(replies []reply) {
	for _, r := range replies {
		p := h.calls.byID[r.id]
		if p == nil {
			continue
		}
		answer := Answer{Failed: r.failed, Text: r.text}
		if p.caller != nil && !r.failed {
			var err error
			if answer.Values, err = p.caller.Convert(r.values); err != nil {
				answer = faultyAnswer(err)
			}
		}
		h.tellAnswer(InputAnswer, p, answer)
		h.answer(p, answer)
	}
}

func (h *Host) answer(p *pendingCall, answer Answer) {
	h.calls.end(p)
	a := p.node.agent
	a.enter()
	defer a.exit()
	switch {
	case p.caller != nil:
		p.caller.Answered(p.node, answer)
	case answer.Failed:
		p.node.Log("the call failed: " + answer.Text)
		a.conclude(p.node.site, Failed)
	default:
		a.conclude(p.node.site, Succeeded)
	}
}

// tellAnswer records an input as one of the frame's beginning, so a replay has a refusal before its call.
func (h *Host) tellAnswer(kind InputKind, p *pendingCall, answer Answer) {
	if h.inputHook != nil {
		h.inputHook(Input{Kind: kind, Agent: p.node.agent.id, Number: p.id, Answer: answer}, true)
	}
}

func (h *Host) repeatAnswer(in Input) error {
	switch p := h.needCalls().byID[in.Number]; {
	case in.Kind == InputRefusal:
		h.calls.refusals[in.Number] = in.Answer
	case p == nil || p.node.agent.id != in.Agent:
		return errors.New("the agent does not wait for the call that was answered")
	default:
		h.answer(p, in.Answer)
	}
	return nil
}

// awaitingTasks lists the tasks that wait for a call from Await. Scripts save their own calls.
func (h *Host) awaitingTasks() (tasks []Context) {
	if h.calls == nil {
		return nil
	}
	for _, id := range slices.Sorted(maps.Keys(h.calls.byID)) {
		if p := h.calls.byID[id]; p.caller == nil {
			tasks = append(tasks, p.node)
		}
	}
	return tasks
}
