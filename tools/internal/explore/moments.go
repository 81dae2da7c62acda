package explore

import (
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
)

const (
	// maxMoments bounds those of one run.
	maxMoments = 1000
	// probesPerKey is how many of a key's values are tried at each moment that concerns it.
	probesPerKey = 3
)

// happening is a start or an end of one of the agent's tasks, or a node's write of one of its keys.
type happening struct {
	kind                 trace.Kind
	mod, tree, node, key string
}

// moment is the frame of a happening's first time in a run. A fault may need a change in the
// one frame between a write and the task that relies on it, which a random wait rarely hits.
type moment struct {
	happening
	frame int
}

type timeline struct {
	moments []moment
	met     map[happening]bool
}

func (t *timeline) mark(e *trace.Event) {
	if h := (happening{e.Kind, e.Mod, e.Tree, e.Node, e.Key}); !t.met[h] && len(t.moments) < maxMoments {
		t.met[h], t.moments = true, append(t.moments, moment{h, int(e.Frame)})
	}
}

// opening is a moment, with a script that leads to it.
type opening struct {
	script
	moment
}

// noteOpenings keeps the moments that no run had before, and plans their probes.
func (e *explorer) noteOpenings(s script, r *run) {
	for _, m := range r.moments {
		if !e.opened[m.happening] {
			o := opening{s, m}
			e.opened[m.happening], e.openings = true, append(e.openings, o)
			e.planProbes(o)
		}
	}
}

// planProbes changes a key right after its write, and those that a task is given right before its start or its end.
func (e *explorer) planProbes(o opening) {
	keys, ahead := []string{o.key}, o.frame+1
	if o.kind != trace.Set {
		keys, ahead = e.keysGivenTo(o.happening), o.frame
	}
	for _, key := range keys {
		c := e.candidatesOf(key)
		if c == nil {
			continue
		}
		values := slices.Clone(c.likely)
		e.random.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
		// A cleared key is what scripts least expect.
		if i := slices.IndexFunc(values, func(v blackboard.Value) bool { return !v.IsSet() }); i > 0 {
			values[0], values[i] = values[i], values[0]
		}
		for _, value := range values[:min(len(values), probesPerKey)] {
			e.probes = append(e.probes, probe{o.script, ahead, step{key: c.key, value: value}})
		}
	}
}

func (e *explorer) keysGivenTo(h happening) (keys []string) {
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

// probe is a script that is cut short by an input ahead of a frame.
type probe struct {
	script
	ahead int
	input step
}

func (p probe) played(wait step) script { return p.before(p.ahead).then(p.input, wait) }

// next takes turns between planned probes and variations.
func (e *explorer) next() script {
	switch {
	case len(e.probes) > 0 && e.result.Runs%2 == 0:
		p := e.probes[0]
		e.probes = e.probes[1:]
		return p.played(step{frames: hz})
	case len(e.openings) > 0 && e.hasInputs() && e.random.IntN(5) == 0:
		o := pick(e.random, e.openings)
		return probe{o.script, o.frame + e.random.IntN(2), e.input(e.random)}.played(e.wait())
	}
	return e.vary()
}
