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
	// maxEventBytes bounds the events of one agent, as weigh estimates them.
	maxEventBytes = 8 << 20
	// maxStanding bounds the events that are kept from before the history's start.
	maxStanding = 4096
)

// history is the recent past of one agent.
type history struct {
	// borrowed is set if the agent is traced only for the studio.
	borrowed bool
	// joined is the frame in which the history began.
	joined int64

	moments   []moment
	lastAlive int64
	// values are those behind the keys of the last moment.
	values []blackboard.Value
	asked  *askedQuery
	// messages are apart from logs, so that many of one hide none of the other.
	logs, messages []logLine

	// events are never written over, so a request may keep an earlier slice.
	events []trace.Event
	weight int
	// standing holds the last forgotten event of each kind about each node or key,
	// without which a task that has run for long would seem never to have started.
	standing  map[topic]*numbered
	forgotten int
	// whole is the first frame of which no event is forgotten.
	whole int64

	// lastTasks has the task that started last in each tree that the agent is in,
	// from the outside in.
	lastTasks []place
}

type topic struct {
	kind                 trace.Kind
	mod, tree, node, key string
}

type numbered struct {
	trace.Event
	number int
}

// story is an agent's events, for use away from the game's goroutine.
type story struct {
	before                 []*numbered
	events                 []trace.Event
	joined, oldest, latest int64
}

func newHistory(borrowed bool) *history {
	return &history{borrowed: borrowed, standing: map[topic]*numbered{}}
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
	for p.weight += weigh(e); p.weight > maxEventBytes; {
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

func weigh(e *trace.Event) int {
	weight := 400 + len(e.Text) + len(e.Message) + weighPlain(e.Value)
	for _, read := range e.Reads {
		weight += 32 + weighPlain(read.Value)
	}
	return weight
}

func weighPlain(plain any) int {
	weight := 16
	switch v := plain.(type) {
	case string:
		weight += len(v)
	case []any:
		for _, item := range v {
			weight += weighPlain(item)
		}
	case map[string]any:
		for name, item := range v {
			weight += 32 + len(name) + weighPlain(item)
		}
	}
	return weight
}

func (p *history) forgetEvent() {
	e := &p.events[0]
	about := topic{e.Kind, e.Mod, e.Tree, e.Node, e.Key}
	if p.forgotten++; len(p.standing) < maxStanding || p.standing[about] != nil {
		p.standing[about] = &numbered{*e, p.forgotten}
	}
	p.events, p.weight, p.whole = p.events[1:], p.weight-weigh(e), e.Frame+1
}

func (p *history) forgetBefore(frame int64) {
	for len(p.events) > 0 && p.events[0].Frame < frame {
		p.forgetEvent()
	}
	for len(p.moments) > 1 && p.moments[0].frame < max(frame, p.whole) {
		p.moments[0], p.moments = moment{}, p.moments[1:]
	}
}

func (p *history) oldest() int64 { return p.moments[0].frame }

// at returns the moment of a frame, or the nearest that there is.
func (p *history) at(frame int64) moment {
	if frame == now {
		return p.moments[len(p.moments)-1]
	}
	after := sort.Search(len(p.moments), func(i int) bool { return p.moments[i].frame > frame })
	return p.moments[max(after-1, 0)]
}

func (p *history) story(latest int64) story {
	return story{slices.Collect(maps.Values(p.standing)), p.events, p.joined, p.oldest(), latest}
}

func (s story) all() []trace.Event {
	if len(s.before) == 0 {
		return s.events
	}
	slices.SortFunc(s.before, func(a, b *numbered) int { return cmp.Compare(a.number, b.number) })
	events := make([]trace.Event, 0, len(s.before)+len(s.events))
	for _, e := range s.before {
		events = append(events, e.Event)
	}
	return append(events, s.events...)
}
