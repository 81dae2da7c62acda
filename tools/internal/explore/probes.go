package explore

import (
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
)

const (
	// maxFirstEvents bounds those of one run.
	maxFirstEvents = 1000
	// probesPerKey is how many of a key's values are tried at each first event that concerns it.
	probesPerKey = 3
)

// eventID is a start or an end of one of the agent's tasks, or a node's write of one of its keys.
type eventID struct {
	kind                 trace.Kind
	mod, tree, node, key string
}

// firstEvent is the first time that a run has an event. A fault may need a change in the
// one frame between a write and the task that relies on it, which a random wait rarely hits.
type firstEvent struct {
	eventID
	frame int
}

type timeline struct {
	firstEvents []firstEvent
	met         map[eventID]bool
}

func (t *timeline) mark(e *trace.Event, began int) {
	if h := (eventID{e.Kind, e.ModOfTree(), e.Tree, e.Node, e.Key}); !t.met[h] && len(t.firstEvents) < maxFirstEvents {
		t.met[h], t.firstEvents = true, append(t.firstEvents, firstEvent{h, int(e.Frame) - began})
	}
}

// checkpoint is a first event, with a scenario that leads to it.
type checkpoint struct {
	scenario
	firstEvent
}

// noteCheckpoints keeps the first events that no run had before, and plans their probes.
func (e *explorer) noteCheckpoints(s scenario, r *run) {
	for _, m := range r.firstEvents {
		if !e.checkpointed[m.eventID] {
			o := checkpoint{s, m}
			e.checkpointed[m.eventID], e.checkpoints = true, append(e.checkpoints, o)
			e.planProbes(o)
		}
	}
}

// planProbes changes a key right after its write, and those that a task is given right before its start or its end.
func (e *explorer) planProbes(o checkpoint) {
	keys, ahead := []string{o.key}, o.frame+1
	if o.kind != trace.Set {
		keys, ahead = e.keysGivenTo(o.eventID), o.frame
	}
	for _, key := range keys {
		c := e.candidatesOf(key)
		if c == nil {
			continue
		}
		values := slices.Clone(c.likely)
		e.random.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
		// A cleared key is what Lua code least expects.
		if i := slices.IndexFunc(values, func(v blackboard.Value) bool { return !v.IsSet() }); i > 0 {
			values[0], values[i] = values[i], values[0]
		}
		for _, value := range values[:min(len(values), probesPerKey)] {
			e.probes = append(e.probes, probe{o.scenario, ahead, step{key: c.key, value: value}})
		}
	}
}

func (e *explorer) keysGivenTo(h eventID) (keys []string) {
	tree, err := e.mods.Library().Tree(h.mod, h.tree)
	if err != nil {
		return nil
	}
	if i := slices.IndexFunc(tree.Nodes, func(n *host.Node) bool { return n.Type.Kind == host.Task && n.Path() == h.node }); i >= 0 {
		for _, arg := range tree.Nodes[i].Args {
			if arg.Key != nil {
				keys = append(keys, arg.Key.Name)
			}
		}
	}
	return keys
}

// probe is a scenario that is cut short by an input ahead of a frame.
type probe struct {
	scenario
	ahead int
	input step
}

func (p probe) played(wait step) scenario { return p.before(p.ahead).then(p.input, wait) }

// next takes turns between planned probes and variations.
func (e *explorer) next() scenario {
	switch {
	case len(e.probes) > 0 && e.result.Runs%2 == 0:
		p := e.probes[0]
		e.probes = e.probes[1:]
		return p.played(step{frames: hz})
	case len(e.checkpoints) > 0 && e.hasInputs() && e.random.IntN(5) == 0:
		o := pick(e.random, e.checkpoints)
		return probe{o.scenario, o.frame + e.random.IntN(2), e.input(e.random)}.played(e.wait())
	}
	return e.vary()
}
