package studio

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
)

const (
	// maxEventBytes bounds the events of one agent, as eventSize estimates them.
	maxEventBytes = 8 << 20
	// maxRetained bounds the events that are kept from before the history's start.
	maxRetained = 4096
)

// history is the recent past of one agent.
type history struct {
	// studioOnly is set if the agent is traced only for the studio.
	studioOnly bool
	// joined is the frame in which the history began.
	joined int64
	// outlines are the trees as they were then. Later ones are among the events.
	outlines []trace.Event

	snapshots []snapshot
	lastAlive int64
	// values are those behind the keys of the last snapshot.
	values    []blackboard.Value
	lastQuery *queryRun
	// messages are apart from logs, so that many of one hide none of the other.
	logs, messages []logLine

	// events are never written over, so a request may keep an earlier slice.
	events []trace.Event
	size   int
	// retained holds the last dropped event of each kind about each node or key,
	// without which a task that has run for long would seem never to have started.
	retained  map[eventID]*numbered
	forgotten int
	// whole is the first frame of which no event is forgotten.
	whole int64

	// lastTasks has the task that started last in each tree that the agent is in,
	// from the outside in.
	lastTasks []place
}

type eventID struct {
	kind                         trace.Kind
	mod, tree, node, key, keyMod string
}

type numbered struct {
	trace.Event
	number int
}

// eventLog is an agent's events, for use away from the game's goroutine.
type eventLog struct {
	before                 []*numbered
	outlines, events       []trace.Event
	joined, oldest, latest int64
}

// joinLate makes up the events that lead to how an agent stands, since it was not
// traced when they happened.
func (p *history) joinLate(agent *host.Agent) {
	h := agent.Host()
	p.joined = h.Frame()
	add := func(kind trace.Kind, n *host.Node) {
		p.add(&trace.Event{
			Frame: h.Frame(), Time: h.Time(), Agent: agent.ID(), Kind: kind,
			Mod: n.Tree.Mod, Tree: n.Tree.Name, Node: n.Path(), Type: n.TypeName, Name: n.Name,
		})
	}
	for _, c := range agent.Live() {
		if c.Node().Type.Kind == host.Decorator {
			add(trace.ObserverOn, c.Node())
		} else {
			add(trace.ServiceOn, c.Node())
		}
	}
	for _, c := range agent.Tasks() {
		add(trace.TaskStart, c.Node())
	}
}

func (p *history) add(e *trace.Event) {
	switch e.Kind {
	case trace.Log:
		return
	case trace.TaskStart:
		at := placeOfEvent(e)
		depth, _ := p.lastTaskIn(at.Tree)
		p.lastTasks = append(p.lastTasks[:depth], at)
	case trace.TreeEnd:
		p.lastTasks = p.lastTasks[:0]
	}
	p.events = append(p.events, *e)
	for p.size += eventSize(e); p.size > maxEventBytes; {
		p.forgetEvent()
	}
}

func (p *history) lastTaskIn(tree string) (depth int, path string) {
	for depth, at := range p.lastTasks {
		if at.Tree == tree {
			return depth, at.Node
		}
	}
	return len(p.lastTasks), ""
}

func eventSize(e *trace.Event) int {
	size := 400 + len(e.Text) + len(e.Hint) + len(e.Message) + valueSize(e.Value)
	for _, read := range e.Reads {
		size += 32 + valueSize(read.Value)
	}
	return size
}

func valueSize(plain any) int {
	size := 16
	switch v := plain.(type) {
	case string:
		size += len(v)
	case []any:
		for _, item := range v {
			size += valueSize(item)
		}
	case map[string]any:
		for name, item := range v {
			size += 32 + len(name) + valueSize(item)
		}
	}
	return size
}

func (p *history) forgetEvent() {
	e := &p.events[0]
	about := eventID{e.Kind, e.ModOfTree(), e.Tree, e.Node, e.Key, e.KeyMod}
	if p.forgotten++; len(p.retained) < maxRetained || p.retained[about] != nil {
		p.retained[about] = &numbered{*e, p.forgotten}
	}
	p.events, p.size, p.whole = p.events[1:], p.size-eventSize(e), e.Frame+1
}

func (p *history) forgetBefore(frame int64) {
	for len(p.events) > 0 && p.events[0].Frame < frame {
		p.forgetEvent()
	}
	for len(p.snapshots) > 1 && p.snapshots[0].frame < max(frame, p.whole) {
		p.snapshots[0], p.snapshots = snapshot{}, p.snapshots[1:]
	}
}

func (p *history) oldest() int64 { return p.snapshots[0].frame }

// at returns the snapshot of a frame, or the nearest that there is.
func (p *history) at(frame int64) snapshot {
	if frame == now {
		return p.snapshots[len(p.snapshots)-1]
	}
	after := sort.Search(len(p.snapshots), func(i int) bool { return p.snapshots[i].frame > frame })
	return p.snapshots[max(after-1, 0)]
}

func (p *history) eventLog(latest int64) eventLog {
	return eventLog{slices.Collect(maps.Values(p.retained)), p.outlines, p.events, p.joined, p.oldest(), latest}
}

func (s eventLog) all() []trace.Event {
	if len(s.before)+len(s.outlines) == 0 {
		return s.events
	}
	slices.SortFunc(s.before, func(a, b *numbered) int { return cmp.Compare(a.number, b.number) })
	events := append(make([]trace.Event, 0, len(s.outlines)+len(s.before)+len(s.events)), s.outlines...)
	for _, e := range s.before {
		events = append(events, e.Event)
	}
	return append(events, s.events...)
}
