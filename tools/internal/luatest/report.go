package luatest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// How much a failure shows.
const (
	shownAgents = 4
	shownEvents = 10
)

// outcome describes an error, and how things stand just after it.
func (t *tester) outcome(err *sandbox.Error) Outcome {
	if t.pending {
		return Outcome{Pending: true}
	}
	failure := *err
	if t.halted != "" {
		failure.Message, failure.Hint = t.halted, ""
	}
	o := Outcome{Failure: failure.Error()}
	if len(err.Traceback) > 1 {
		for _, call := range err.Traceback[1:] {
			o.Details = append(o.Details, "called from "+call)
		}
	}
	for _, line := range t.printed {
		o.Details = append(o.Details, "printed: "+line)
	}
	if t.subject != nil {
		o.Details = append(o.Details, simOf(t.subject).describe(t.subject)...)
		return o
	}
	for _, s := range slices.Backward(t.sims) {
		if s != t.libraries && s.host != nil {
			o.Details = append(o.Details, s.describe(nil)...)
			break
		}
	}
	return o
}

// describe tells of one agent or, given nil, of the first few.
func (s *sim) describe(only *host.Agent) []string {
	h := s.Host()
	heading := fmt.Sprintf("seed %d, %d Hz, frame %d", h.Seed(), h.Hz(), h.Frame())
	if s.scene != "" {
		heading += ", scene " + s.scene
	}
	lines, agents := []string{heading}, []*host.Agent{only}
	if only == nil {
		agents = slices.Collect(h.Agents())
	}
	for _, a := range agents[:min(len(agents), shownAgents)] {
		lines = append(lines, s.describeAgent(a)...)
	}
	if len(agents) > shownAgents {
		lines = append(lines, fmt.Sprintf("and %d more agents", len(agents)-shownAgents))
	}
	var last []string
	for _, e := range slices.Backward(s.events) {
		if len(last) < shownEvents && (only == nil || e.Agent == only.ID()) {
			last = slices.Insert(last, 0, "  "+eventLine(e))
		}
	}
	if last != nil {
		lines = append(lines, "last events (frame, agent, event):")
	}
	return append(lines, last...)
}

func (s *sim) describeAgent(a *host.Agent) []string {
	who := fmt.Sprintf("agent %d", a.ID())
	if a.Pawn() != 0 {
		who += " (" + a.Host().ActorName(a.Pawn()) + ")"
	}
	lines := []string{fmt.Sprintf("%s, tree %s: %s", who, a.Tree().Name, activeBranch(a))}
	for _, key := range a.Keys() {
		lines = append(lines, fmt.Sprintf("  %s = %s", key.Key().Name, bindings.Show(s.ToLua(key.Get()))))
	}
	return lines
}

func activeBranch(a *host.Agent) string {
	var paths []string
	for _, task := range a.Tasks() {
		paths = append(paths, task.Node().Path())
	}
	switch {
	case a.Removed():
		return "removed"
	case a.Stopped():
		return "stopped"
	case a.Host().Frame() == 0:
		return "nothing runs before the first sim:step()"
	case paths == nil && backend.LastTask(a) != nil:
		return backend.LastTask(a).Path() + " (just finished)"
	case paths == nil:
		return "no task is running"
	case a.Paused():
		return strings.Join(paths, ", ") + " (paused)"
	}
	return strings.Join(paths, ", ")
}

// eventLine words an event for failures and snapshots. It is the same whichever
// other mods are loaded, so it leaves out the places of errors.
func eventLine(e *trace.Event) string {
	words := []string{fmt.Sprintf("%d #%d %s", e.Frame, e.Agent, e.Kind), e.Node, e.Result}
	switch e.Kind {
	case trace.Abort:
		words = append(words, "("+e.Cause+")")
	case trace.Set:
		value, _ := json.Marshal(e.Value) // plain data always can be
		words = append(words, e.Key, "=", string(value))
	case trace.Message:
		if words = append(words, e.Message); e.Value != nil {
			value, _ := json.Marshal(e.Value)
			words = append(words, string(value))
		}
	case trace.Log:
		words = append(words, strconv.Quote(e.Text))
	case trace.Error, trace.Warning:
		words = append(words, strconv.Quote(errorPlace.ReplaceAllString(e.Words(), "")))
	}
	line := strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
	return strings.ReplaceAll(line, "\n", `\n`)
}
