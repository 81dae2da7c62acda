package explore

import (
	"reflect"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
)

// Bounds on the samples of one key or message in a run, and on those that are remembered.
const samplesPerRun, maxSamples = 8, 24

// sample is a table that a key held, or the payload of a message, at an agent on the
// explored tree. What such a value must contain cannot be guessed, so only samples are used.
type sample struct {
	sampleSource
	value blackboard.Value
}

// sampleSource has a key's name or a message's.
type sampleSource struct {
	name    string
	message bool
}

// sampler takes samples between frames, since an event tells neither an actor from a
// string nor a vector from a list.
type sampler struct {
	due     []trace.Event
	looked  map[sampleSource]int
	samples []sample
}

// await notes a write or a message of the mod's, to be sampled when the frame ends.
func (r *run) await(e *trace.Event) {
	about := sampleSource{name: e.Key}
	if e.Kind == trace.Message {
		about = sampleSource{e.Message, true}
	} else if !slices.ContainsFunc(r.keys, func(ref host.Ref) bool { return ref.Key().Type == blackboard.Table && ref.Key().Name == e.Key }) {
		return
	}
	if a := r.host.Agent(e.Agent); r.looked[about] < samplesPerRun && a != nil && a.Tree() == r.agent.Tree() {
		r.looked[about]++
		r.due = append(r.due, *e)
	}
}

func (r *run) sampleDue() {
	for _, e := range r.due {
		switch a := r.host.Agent(e.Agent); {
		case a == nil:
		case e.Kind == trace.Set:
			r.sampleKey(a, e.Key)
		default:
			if payload, found := r.payloadOf(&e); found {
				r.sample(a, sampleSource{e.Message, true}, payload)
			}
		}
	}
	r.due = r.due[:0]
}

// sampleTables takes what the table keys of the first agents hold.
func (r *run) sampleTables() {
	peers := 0
	for a := range r.host.Agents() {
		if a.Tree() != r.agent.Tree() || peers == maxActors {
			continue
		}
		peers++
		for _, ref := range r.keys {
			if ref.Key().Type == blackboard.Table {
				r.sampleKey(a, ref.Key().Name)
			}
		}
	}
}

func (r *run) sampleKey(a *host.Agent, key string) {
	if value, err := a.Get(key); err == nil {
		if !value.IsSet() && value.Data() == nil {
			value = blackboard.Value{}
		}
		r.sample(a, sampleSource{name: key}, value)
	}
}

func (r *run) sample(owner *host.Agent, about sampleSource, value blackboard.Value) {
	if value, ok := r.portable(value, owner.Pawn()); ok {
		r.samples = append(r.samples, sample{about, value})
	}
}

// payloadOf finds a waiting message's payload among the host's values, unless two that differ look like it.
func (r *run) payloadOf(e *trace.Event) (payload blackboard.Value, found bool) {
	if e.Value == nil {
		return payload, true
	}
	for v := range backend.Held(r.host.Host) {
		if r.work++; v.Size() > maxValueBytes || !reflect.DeepEqual(v.Plain(r.host.ActorName), e.Value) {
			continue
		}
		if found && !v.Equal(payload) {
			return payload, false
		}
		payload, found = v, true
	}
	return payload, found
}

// learnSamples makes a table key one to write as soon as it has had two values.
func (v *dictionary) learnSamples(samples []sample) {
	remember := func(pool *[]blackboard.Value, value blackboard.Value) {
		if len(*pool) < maxSamples && !slices.ContainsFunc(*pool, value.Equal) {
			*pool = append(*pool, value)
		}
	}
	for _, s := range samples {
		if s.message {
			if m := v.message(s.name); m != nil {
				remember(&m.payloads, s.value)
			}
		} else if c := v.tables[s.name]; c != nil {
			if remember(&c.likely, s.value); len(c.likely) > 1 && !slices.Contains(v.keys, c) {
				v.keys = append(v.keys, c)
			}
		}
	}
}
