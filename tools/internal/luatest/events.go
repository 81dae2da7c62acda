package luatest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
	"github.com/btlua/btlua/tools/internal/describe"
)

// expectedError is what sim:expect_error was told.
type expectedError struct {
	text string
	file string
	line int
	came bool
}

// record is the host's trace.
func (s *sim) record(e *trace.Event) {
	if e.Kind.Explains() {
		return
	}
	s.events = append(s.events, new(*e))
	s.tester.spent += eventCost + float64(len(e.Text)+len(e.Hint))
	if e.Kind != trace.Error {
		return
	}
	expected := false
	for i := range s.expected {
		if strings.Contains(e.Words(), s.expected[i].text) {
			s.expected[i].came, expected = true, true
		}
	}
	if !expected && s.unexpected == nil {
		s.unexpected = s.events[len(s.events)-1]
	}
}

// expectError is sim:expect_error(text).
func (s *sim) expectError(L *lua.LState, function string) lua.LValue {
	var e expectedError
	if L.Get(2) != lua.LNil {
		e.text = s.tester.Args(L, function).Text(2)
	}
	s.tester.VM.Charge(L, missCost, 0)
	e.file, e.line = s.tester.VM.Where(L)
	s.expected = append(s.expected, e)
	return lua.LNil
}

// takeScriptError describes an error that nobody expected, or returns "".
func (t *tester) takeScriptError() (text string) {
	for _, s := range t.sims {
		if e := s.unexpected; e != nil && text == "" {
			text = strings.Join(slices.Concat([]string{"a script raised an error: " + e.Words()}, e.Traceback, describe.Locals(e.Locals)), "\n  ")
		}
		s.unexpected = nil
	}
	return text
}

// takeMissedError ends all expectations, and returns the first that was not met.
func (t *tester) takeMissedError() (missed *sandbox.Error) {
	for _, s := range t.sims {
		for _, e := range s.expected {
			if !e.came && missed == nil {
				missed = &sandbox.Error{File: e.file, Line: e.line, Message: fmt.Sprintf("expected a script error with %q, but none came", e.text)}
			}
		}
		s.expected = nil
	}
	return missed
}

// history returns the events, for a script that pays for looking through them.
func (s *sim) history(L *lua.LState) []*trace.Event {
	s.tester.VM.Charge(L, int64(len(s.events)/4), 0)
	return s.events
}

// logs is sim:logs(agent).
func (s *sim) logs(L *lua.LState, function string) lua.LValue {
	a, ofOne := bindings.Unwrap(L.Get(2)).(*host.Agent)
	if !ofOne && L.Get(2) != lua.LNil {
		s.tester.Args(L, function).Wrong(2, "agent")
	}
	list := s.tester.VM.Table(0, 0)
	for _, e := range s.history(L) {
		if e.Kind == trace.Log && (!ofOne || e.Agent == a.ID()) {
			s.tester.VM.Charge(L, 2, 32)
			list.Append(lua.LString(e.Text))
		}
	}
	return list
}

// eventFields are named as in a written trace, but text includes the hint.
var eventFields = []string{
	"frame", "time", "agent", "event", "mod", "tree", "node", "type", "name",
	"result", "cause", "by", "key", "message", "value", "writer", "ok", "text", "code",
}

func (s *sim) eventField(e *trace.Event, field string) lua.LValue {
	switch {
	case field == "frame":
		return lua.LNumber(e.Frame)
	case field == "time":
		return lua.LNumber(e.Time)
	case field == "agent":
		return lua.LNumber(e.Agent)
	case field == "value":
		return s.plainToLua(e.Value)
	case field == "writer" && e.Writer != 0:
		return lua.LNumber(e.Writer)
	case field == "ok" && e.OK != nil:
		return lua.LBool(*e.OK)
	case field == "text" && (e.Text != "" || e.Kind == trace.Log):
		return lua.LString(e.Words())
	}
	names := [...]string{"event", "mod", "tree", "node", "type", "name", "result", "cause", "by", "key", "message", "code"}
	texts := [len(names)]string{string(e.Kind), e.Mod, e.Tree, e.Node, e.Type, e.Name, e.Result, e.Cause, e.By, e.Key, e.Message, e.Code}
	if i := slices.Index(names[:], field); i >= 0 && texts[i] != "" {
		return lua.LString(texts[i])
	}
	return lua.LNil
}

func (s *sim) plainToLua(value any) lua.LValue {
	switch value := value.(type) {
	case bool:
		return lua.LBool(value)
	case float64:
		return lua.LNumber(value)
	case string:
		return lua.LString(value)
	case []any:
		list := s.tester.VM.Table(len(value), 0)
		for i, item := range value {
			sandbox.Fill(list, lua.LNumber(i+1), s.plainToLua(item))
		}
		return list
	case map[string]any:
		fields := s.tester.VM.Table(0, len(value))
		for _, name := range slices.Sorted(maps.Keys(value)) {
			sandbox.FillField(fields, name, s.plainToLua(value[name]))
		}
		return fields
	}
	return lua.LNil
}

func (s *sim) eventToLua(L *lua.LState, e *trace.Event) lua.LValue {
	s.tester.VM.Charge(L, 300, 1200)
	fields := s.tester.VM.Table(0, 10)
	for _, name := range eventFields {
		if value := s.eventField(e, name); value != lua.LNil {
			sandbox.FillField(fields, name, value)
		}
	}
	return fields
}

// listEvents is sim:events(filter).
func (s *sim) listEvents(L *lua.LState, function string) lua.LValue {
	list := s.tester.VM.Table(0, 0)
	for _, e := range s.filtered(L, 2, function) {
		list.Append(s.eventToLua(L, e))
	}
	return list
}

// filtered returns the events that an argument chooses: a kind of event, an agent,
// a table of fields, a function, or nil for all.
func (s *sim) filtered(L *lua.LState, n int, function string) (chosen []*trace.Event) {
	keep := func(*trace.Event) bool { return true }
	switch filter := s.tester.functionFor(L, L.Get(n)).(type) {
	case *lua.LNilType:
	case lua.LString:
		keep = s.fieldFilter(L, "event", filter)
	case *lua.LUserData:
		keep = s.fieldFilter(L, "agent", filter)
	case *lua.LFunction:
		keep = func(e *trace.Event) bool { return holds(L, filter, s.eventToLua(L, e)) }
	case *lua.LTable:
		for field, wanted := range bindings.Entries(bindings.ContentOf(filter)) {
			others, this := keep, s.fieldFilter(L, bindings.ShowKey(field), wanted)
			keep = func(e *trace.Event) bool { return others(e) && this(e) }
		}
	default:
		s.tester.Args(L, function).Wrong(n, "string, agent, table or function")
	}
	for _, e := range s.history(L) {
		if keep(e) {
			chosen = append(chosen, e)
		}
	}
	return chosen
}

var eventKinds = []string{
	string(trace.TaskStart), string(trace.TaskFinish), string(trace.Abort), string(trace.ObserverOn), string(trace.ObserverOff),
	string(trace.ServiceOn), string(trace.ServiceOff), string(trace.Set), string(trace.Log), string(trace.Error),
	string(trace.Warning), string(trace.TreeEnd), string(trace.Message), string(trace.Reload),
}

func (s *sim) fieldFilter(L *lua.LState, field string, wanted lua.LValue) func(*trace.Event) bool {
	if a, isAgent := bindings.Unwrap(wanted).(*host.Agent); isAgent {
		wanted = lua.LNumber(a.ID())
	}
	text, isText := wanted.(lua.LString)
	switch kind := string(text); {
	case !slices.Contains(eventFields, field):
		s.tester.VM.Fail(L, "unknown-field", "events have no field %.80q%s", field, fault.Suggest(field, eventFields))
	case field == "event" && isText:
		if !slices.Contains(eventKinds, kind) {
			s.tester.VM.Fail(L, "unknown-name", "there is no event %.80q%s", kind, cmp.Or(fault.Suggest(kind, eventKinds), "; the events are "+strings.Join(eventKinds, ", ")))
		}
		return func(e *trace.Event) bool { return string(e.Kind) == kind }
	case field == "node" && isText:
		return func(e *trace.Event) bool { return e.Name == string(text) || endsPath(e.Node, string(text)) }
	}
	return func(e *trace.Event) bool { return s.tester.same(L, wanted, s.eventField(e, field)) }
}

// endsPath tells whether end is a path, or its last parts.
func endsPath(path, end string) bool {
	rest, ends := strings.CutSuffix(path, end)
	return ends && (rest == "" || rest[len(rest)-1] == '/')
}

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
	if t.halted == "" && err.Code == "lua-error" { // a failed assertion has said what matters
		o.Details = append(o.Details, describe.Locals(bindings.LocalsOf(err))...)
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
