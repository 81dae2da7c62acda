package luatest

import (
	"fmt"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
)

type nameInLibrary struct {
	library *host.Library
	name    string
}

// nodesNamed is nodesIn for a host's trees, which a reload replaces.
func (t *tester) nodesNamed(L *lua.LState, h *host.Host, name string) []*host.Node {
	key := nameInLibrary{h.Library(), name}
	nodes, known := t.named[key]
	if !known {
		for _, tree := range key.library.Trees() {
			t.VM.Charge(L, 20*int64(len(tree.Nodes)), 0)
		}
		nodes = nodesIn(key.library, name)
		t.named[key] = nodes
	}
	return nodes
}

// nodesIn finds the nodes of all trees that have a name, a type, or an end of their path.
func nodesIn(library *host.Library, name string) (nodes []*host.Node) {
	if name == "" { // which every unnamed node would have
		return nil
	}
	byPath := strings.ContainsAny(name, "/#")
	for _, tree := range library.Trees() {
		for _, n := range tree.Nodes {
			if n.Name == name || n.TypeName == name || n.Type.Name == name || n.Type.Mod+":"+n.Type.Name == name || byPath && endsPath(n.Path(), name) {
				nodes = append(nodes, n)
			}
		}
	}
	return nodes
}

func labelsOf(trees []*host.Tree) (labels []string) {
	for _, tree := range trees {
		for _, n := range tree.Nodes {
			labels = append(labels, n.Label(), n.TypeName)
		}
	}
	return labels
}

func simOf(a *host.Agent) *sim { return backend.Extension(a.Host(), simKey{}).(*sim) }

func isOf(e *trace.Event, tree *host.Tree) bool {
	return e.Tree == tree.Name && e.ModOfTree() == tree.Mod
}

// treesOf lists the trees that an agent runs or can be given as dynamic subtrees,
// and those that it ran before.
func (t *tester) treesOf(L *lua.LState, a *host.Agent) []*host.Tree {
	trees := []*host.Tree{a.Tree()}
	for _, tree := range a.Host().Library().Trees() {
		if tree != a.Tree() && slices.ContainsFunc(simOf(a).history(L), func(e *trace.Event) bool { return e.Agent == a.ID() && isOf(e, tree) }) {
			trees = append(trees, tree)
		}
	}
	for i := 0; i < len(trees); i++ {
		for _, n := range trees[i].Nodes {
			if n.Type.Name == "RunBehaviorDynamic" {
				return a.Host().Library().Trees()
			}
			if n.Subtree != nil && !slices.Contains(trees, n.Subtree) {
				trees = append(trees, n.Subtree)
			}
		}
	}
	return trees
}

// agentNodes is nodesNamed for a name that must be in the agent's trees, so that a
// misspelt one fails even an assertion that is negated.
func (t *tester) agentNodes(L *lua.LState, a *host.Agent, name string) []*host.Node {
	nodes := t.nodesNamed(L, a.Host(), name)
	if known := (namedIn{a.Tree(), name}); !t.found[known] {
		trees := t.treesOf(L, a)
		if !slices.ContainsFunc(nodes, func(n *host.Node) bool { return slices.Contains(trees, n.Tree) }) {
			t.VM.Charge(L, missCost, 0)
			t.VM.Fail(L, "unknown-node", "the tree %q has no node %.80q%s", a.Tree().Name, name, fault.Suggest(name, labelsOf(trees)))
		}
		t.found[known] = true
	}
	return nodes
}

type namedIn struct {
	tree *host.Tree
	name string
}

func (t *tester) agentArgument(L *lua.LState, n int, function string) *host.Agent {
	a, isAgent := bindings.Unwrap(L.Get(n)).(*host.Agent)
	if _, isActor := bindings.Unwrap(L.Get(n)).(world.ActorID); isActor {
		t.VM.Fail(L, "bad-argument", "%s takes an agent, and %q is an actor; give its .agent", function, strings.TrimPrefix(bindings.Show(L.Get(n)), "actor "))
	} else if !isAgent {
		t.Args(L, function).Wrong(n, "agent")
	}
	t.subject = a
	return a
}

func (t *tester) agentAndNodes(L *lua.LState, n int, function string) (a *host.Agent, name string, nodes []*host.Node) {
	a, name = t.agentArgument(L, n, function), t.Args(L, function).Text(n+1)
	nodes = t.agentNodes(L, a, name)
	t.VM.Charge(L, 30*int64(len(nodes)), 0)
	return a, name, nodes
}

// assertRunning takes (agent, node).
func (t *tester) assertRunning(L *lua.LState, function string) finding {
	a, name, nodes := t.agentAndNodes(L, 1, function)
	return finding{isRunning(a, nodes), func() (string, []string) {
		return fmt.Sprintf("agent %d %%sto be running %q", a.ID(), name), []string{"     got: " + activeBranch(a)}
	}}
}

// running is sim:running(agent, node).
func (s *sim) running(L *lua.LState, function string) lua.LValue {
	a, _, nodes := s.tester.agentAndNodes(L, 2, function)
	if simOf(a) != s {
		s.tester.VM.Fail(L, "bad-argument", "%s: agent %d is of another simulation", function, a.ID())
	}
	s.tester.subject = nil
	return lua.LBool(isRunning(a, nodes))
}

func isRunning(a *host.Agent, nodes []*host.Node) bool {
	running := slices.ContainsFunc(a.Live(), func(c host.Context) bool { return slices.Contains(nodes, c.Node()) })
	lookUpFrom := func(n *host.Node) {
		for ; n != nil; n = n.Parent {
			running = running || slices.Contains(nodes, n)
		}
	}
	for _, task := range a.Tasks() {
		lookUpFrom(task.Node())
	}
	if last := backend.LastTask(a); last != nil { // a composite also runs between two of its tasks
		lookUpFrom(last.Parent)
	}
	return running
}

// nodeSet picks out the events of some nodes and of those below them.
type nodeSet struct {
	nodes []*host.Node
	paths []string
}

func setOf(nodes []*host.Node) nodeSet {
	set := nodeSet{nodes: nodes}
	for _, n := range nodes {
		set.paths = append(set.paths, n.Path())
	}
	return set
}

func within(path, branch string) bool {
	rest, begins := strings.CutPrefix(path, branch)
	return begins && (rest == "" || rest[0] == '/')
}

func (s nodeSet) has(e *trace.Event) bool {
	for i, n := range s.nodes {
		if isOf(e, n.Tree) && within(e.Node, s.paths[i]) {
			return true
		}
	}
	return false
}

// began tells whether one of the tasks started, or one of the attachments itself went on.
func (s nodeSet) began(e *trace.Event) bool {
	switch e.Kind {
	case trace.TaskStart:
		return s.has(e)
	case trace.ServiceOn, trace.ObserverOn:
		return slices.Contains(s.paths, e.Node) && s.has(e)
	}
	return false
}

func eventsOf(L *lua.LState, a *host.Agent, keep func(*trace.Event) bool) (events []*trace.Event) {
	for _, e := range simOf(a).history(L) {
		if e.Agent == a.ID() && keep(e) {
			events = append(events, e)
		}
	}
	return events
}

// gotLine sums up the last few events, each in a few words.
func gotLine(events []*trace.Event, none string, words func(*trace.Event) string) []string {
	const limit = 12
	var parts []string
	if len(events) > limit {
		parts, events = []string{"..."}, events[len(events)-limit:]
	}
	for _, e := range events {
		parts = append(parts, words(e))
	}
	if parts == nil {
		parts = []string{none}
	}
	return []string{"     got: " + strings.Join(parts, ", ")}
}

func startedTasks(L *lua.LState, a *host.Agent) []string {
	starts := eventsOf(L, a, func(e *trace.Event) bool { return e.Kind == trace.TaskStart })
	return gotLine(starts, "no task has started", func(e *trace.Event) string { return e.Node })
}

// assertRan takes (agent, node, result).
func (t *tester) assertRan(L *lua.LState, function string) finding {
	a, name, nodes := t.agentAndNodes(L, 1, function)
	set, claim := setOf(nodes), fmt.Sprintf("agent %d %%sto have run %q", a.ID(), name)
	if L.Get(3) == lua.LNil {
		return finding{eventsOf(L, a, set.began) != nil, func() (string, []string) { return claim, startedTasks(L, a) }}
	}
	result := t.Args(L, function).Text(3)
	if !slices.Contains([]string{"succeeded", "failed", "aborted"}, result) {
		t.VM.Fail(L, "bad-argument", `a result is "succeeded", "failed" or "aborted", not %.40q`, result)
	}
	ends := eventsOf(L, a, func(e *trace.Event) bool { return e.Kind == trace.TaskFinish && set.has(e) })
	return finding{slices.ContainsFunc(ends, func(e *trace.Event) bool { return e.Result == result }), func() (string, []string) {
		return fmt.Sprintf("%s with the result %q", claim, result),
			gotLine(ends, "it has not finished", func(e *trace.Event) string { return e.Node + " " + e.Result })
	}}
}

// aborts lists an agent's aborts that hit the set. Only the innermost task has an
// abort event, so a subtree that ends aborted takes the one before its end.
func (s nodeSet) aborts(L *lua.LState, a *host.Agent) (found []*trace.Event) {
	var inner *trace.Event
	for _, e := range eventsOf(L, a, func(e *trace.Event) bool { return e.Kind == trace.Abort || e.Kind == trace.TaskFinish }) {
		switch {
		case e.Kind == trace.Abort && s.has(e):
			found, inner = append(found, e), nil
		case e.Kind == trace.Abort:
			inner = e
		case inner != nil && e.Result == host.Aborted.String() && strings.HasPrefix(e.Type, "RunBehavior") && s.has(e):
			found, inner = append(found, inner), nil
		}
	}
	return found
}

// assertAborted takes (agent, node, by), where by is a node, the branch around one, or a key.
func (t *tester) assertAborted(L *lua.LState, function string) finding {
	a, name, nodes := t.agentAndNodes(L, 1, function)
	set, claim := setOf(nodes), fmt.Sprintf("%q %%sto have been aborted", name)
	aborts := set.aborts(L, a)
	aborted := aborts != nil
	if L.Get(3) != lua.LNil {
		by := t.Args(L, function).Text(3)
		if _, noKey := a.Key(by); noKey != nil {
			t.agentNodes(L, a, by)
		}
		askers := setOf(t.nodesNamed(L, a.Host(), by)).paths
		aborted = slices.ContainsFunc(aborts, func(e *trace.Event) bool {
			// A script that is checked in every frame is told of no key, so what it read counts.
			read := e.Key == "" && slices.ContainsFunc(e.Reads, func(r trace.Read) bool { return r.Key == by })
			return e.Key == by || read || slices.ContainsFunc(askers, func(path string) bool { return within(e.By, path) })
		})
		claim += fmt.Sprintf(" by %q", by)
	}
	return finding{aborted, func() (string, []string) {
		return claim, gotLine(aborts, "it was never aborted", func(e *trace.Event) string { return e.Cause })
	}}
}

// assertOrder takes (agent, nodes). Other nodes may have run in between.
func (t *tester) assertOrder(L *lua.LState, function string) finding {
	a := t.agentArgument(L, 1, function)
	var waiting []nodeSet
	for _, item := range bindings.Entries(bindings.ContentOf(L.Get(2))) {
		name, isName := item.(lua.LString)
		if !isName {
			t.Args(L, function).Wrong(2, "list of names")
		}
		waiting = append(waiting, setOf(t.agentNodes(L, a, string(name))))
	}
	if waiting == nil {
		t.Args(L, function).Wrong(2, "list of names")
	}
	for _, e := range simOf(a).history(L) {
		if len(waiting) > 0 && e.Agent == a.ID() && waiting[0].began(e) {
			waiting = waiting[1:]
		}
	}
	return finding{len(waiting) == 0, func() (string, []string) {
		return fmt.Sprintf("agent %d %%sto have run these in order", a.ID()), append([]string{"expected: " + bindings.Show(L.Get(2))}, startedTasks(L, a)...)
	}}
}

// assertSnapshot takes (sim or agent, filter).
func (t *tester) assertSnapshot(L *lua.LState, function string) finding {
	s, isSim := bindings.Unwrap(L.Get(1)).(*sim)
	var only *host.Agent
	if !isSim {
		only = t.agentArgument(L, 1, function)
		s = simOf(only)
	}
	var text strings.Builder
	for _, e := range s.filtered(L, 2, function) {
		if only == nil || e.Agent == only.ID() {
			line := eventLine(e) + "\n"
			t.VM.Charge(L, 50, 2*int64(len(line)))
			text.WriteString(line)
		}
	}
	name := t.name
	if t.snapshots++; t.snapshots > 1 {
		name += fmt.Sprintf(" (%d)", t.snapshots)
	}
	t.VM.Charge(L, missCost, 0)
	err := t.Snapshot(name, text.String())
	return finding{err == nil, func() (claim string, more []string) {
		if err != nil {
			more = []string{err.Error()}
		}
		return "the trace %sto match its snapshot", more
	}}
}
