package host

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/fault"
)

// Failure is an error that knows its place in a file. Any other error of a node
// is blamed on the node's place in its tree.
type Failure struct {
	Pos     diag.Pos
	Message string
	// Code names the kind of error for tools, and Hint says what to do about it. Both may be empty.
	Code, Hint string
	// Traceback lists the script's calls, innermost first.
	Traceback []string
	// Mod names the mod whose code failed. Left empty, it is the tree's.
	Mod string

	// A failure that repeats is written every time with always, and only the first time with once.
	always, once bool
	// locals, if set, is called only for a failure that is written.
	locals func() []trace.Local
}

func (f *Failure) Error() string {
	return fault.Join(f.text(), f.Hint)
}

func (f *Failure) text() string {
	if f.Pos.File == "" {
		return f.Message
	}
	return f.Pos.String() + ": " + f.Message
}

// failureOf returns a copy of the Failure in err, or makes one without a place.
func failureOf(err error) Failure {
	if own, ok := errors.AsType[*Failure](err); ok {
		return *own
	}
	f := fault.Of(err)
	return Failure{Message: f.Text, Code: f.Code, Hint: f.Hint}
}

// reporter thins repeated errors and warnings, and bounds logs.
type reporter struct {
	event    trace.Event
	outlined bool // the trace has the library's outlines, or continues one that has
	errors   int
	errorsOf map[string]int // by mod
	repeats  map[*Node]map[string]int
	logs     int
	logAgent *Agent
	logFrame int64
}

// Errors returns how many errors nodes have raised, reported or not.
func (h *Host) Errors() int { return h.errors }

// Error writes an error event about the node, and returns Failed for a task to
// return. One that repeats is written the 1st, 10th, 100th time and so on,
// counted over all agents.
func (c Context) Error(err error) Status {
	if !errors.Is(err, ErrReported) {
		c.agent.report(trace.Error, c.site, err)
	}
	return Failed
}

// Warn writes a warning event about the node, thinned as errors are.
func (c Context) Warn(err error) { c.agent.report(trace.Warning, c.site, err) }

func (c Context) reportIf(err error) {
	if err != nil {
		c.Error(err)
	}
}

func (a *Agent) report(kind trace.Kind, s *site, err error) {
	h := a.host
	var node *Node
	failure := failureOf(err)
	if s != nil {
		if node = s.node; failure.Pos.File == "" {
			failure.Pos = node.Pos
		}
	}
	if kind == trace.Error {
		h.countError(node, failure.Mod)
	}
	count := h.countRepeat(node, clip(failure.Error()))
	if !failure.always && !isPowerOfTen(count) || failure.once && count > 1 {
		return
	}
	e := a.event(kind, s)
	if failure.locals != nil {
		e.Locals = failure.locals()
	}
	e.Text, e.Hint = clipWithHint(failure.text(), failure.Hint)
	e.Code, e.Traceback = cmp.Or(failure.Code, "go-"+string(kind)), failure.Traceback
	if kind == trace.Error && failure.Mod != "" && failure.Mod != e.Mod {
		e.Mod, e.TreeMod = failure.Mod, e.Mod
	}
	if count > 1 && !failure.always {
		e.Count = count
		e.Text += fmt.Sprintf(" (%d times so far)", count)
	}
	h.writeEvent(e)
}

// countError takes the mod whose code failed, if that is known, and a node that may be nil.
func (r *reporter) countError(n *Node, mod string) {
	if r.errorsOf == nil {
		r.errorsOf = map[string]int{}
	}
	if mod == "" && n != nil {
		mod = n.Tree.Mod
	}
	r.errors++
	r.errorsOf[mod]++
}

func (r *reporter) countRepeat(n *Node, text string) int {
	if r.repeats == nil {
		r.repeats = map[*Node]map[string]int{}
	}
	counts := r.repeats[n]
	if counts == nil {
		counts = map[string]int{}
		r.repeats[n] = counts
	}
	if counts[text] == 0 && len(counts) >= maxTexts {
		text = "" // an error that quotes the time never repeats, yet must be thinned
	}
	counts[text]++
	return counts[text]
}

func isPowerOfTen(n int) bool {
	for n%10 == 0 {
		n /= 10
	}
	return n == 1
}

func clip(text string) string {
	if len(text) <= maxText {
		return text
	}
	end := maxText
	for end > maxText-4 && text[end]&0xC0 == 0x80 { // not in the middle of a character
		end--
	}
	return fmt.Sprintf("%s... (%d bytes more)", text[:end], len(text)-end)
}

// clipWithHint bounds a text and its hint together. If they are too long, what fits is all text.
func clipWithHint(text, hint string) (string, string) {
	if whole := fault.Join(text, hint); len(whole) > maxText {
		return clip(whole), ""
	}
	return text, hint
}

var errTooManyLogs = &Failure{Code: "limit", Message: fmt.Sprintf("the agent has logged more than %d lines in one frame; the rest are dropped", maxLogs)}

// Logs tells whether anyone reads what Log writes, so that a node can save
// making the text.
func (c Context) Logs() bool { return c.agent.host.options.Trace != nil }

// Log writes a log event about the node.
func (c Context) Log(text string) {
	a, h := c.agent, c.agent.host
	if !c.Logs() {
		return
	}
	if h.logAgent != a || h.logFrame != h.frame {
		h.logAgent, h.logFrame, h.logs = a, h.frame, 0
	}
	switch h.logs++; {
	case h.logs <= maxLogs:
		e := a.event(trace.Log, c.site)
		e.Text = clip(text)
		h.options.Trace(e)
	case h.logs == maxLogs+1:
		c.Warn(errTooManyLogs)
	}
}
