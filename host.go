package btlua

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/govalue"
)

// Host runs agents on a set of mods. It is not safe for use by several
// goroutines at once; give each goroutine a host of its own.
type Host struct {
	*host.Host
	mods *Mods
	// owed is the time that Advance has yet to turn into a frame, in ns × Hz.
	owed int64
	// first holds values for the keys of the agents that a scene spawns.
	first []host.KeyValue
	once  bool
	// scene names the scene that the host was made by, if any.
	scene string
	// recorder is nil unless Mods.Record made the host.
	recorder *recorder
}

// NewHost returns a host with no agents, and with a Lua interpreter of its own.
func (m *Mods) NewHost(options Options) (*Host, error) {
	core, err := backend.New(m.library, options)
	if err != nil {
		return nil, err
	}
	if err := m.scripts.Attach(core); err != nil {
		return nil, err
	}
	return &Host{Host: core, mods: m}, nil
}

// Mods returns the mods that the host runs.
func (h *Host) Mods() *Mods { return h.mods }

// Keys gives keys their first values, each a Go value as for [Host.Set].
type Keys map[string]any

// Spawn adds an agent that runs a tree, named "mod:tree" or just "tree".
//
// pawn is the actor that it controls: nil for none, an ActorID, or the game's own
// value for the actor, which has a field ID of that type or a method ActorID.
func (h *Host) Spawn(tree string, pawn any, keys Keys) (*Agent, error) {
	s, err := game{h.mods}.Spawning(h.Host, tree, pawn, keys)
	if err != nil {
		return nil, err
	}
	return h.spawn(s)
}

func (h *Host) spawn(s host.Spawning) (*Agent, error) {
	for _, first := range h.first {
		if s.Tree.Key(first.Key) != nil {
			s.Keys = append(slices.Clip(s.Keys), first)
		}
	}
	s.Once = h.once
	return h.Host.Spawn(s)
}

// Set writes an agent's key with a Go value: a bool, a number, a string, a Vec,
// an actor (an ActorID, a value with a method ActorID, or a pointer to a struct
// with a field ID of that type), any other pointer as an object, or a slice, map
// or struct as a table. nil clears the key.
func (h *Host) Set(agent *Agent, key string, value any) error {
	return game{}.Set(h.Host, agent, key, value)
}

// Send queues a message for an agent, with a payload as for [Host.Set].
func (h *Host) Send(agent *Agent, name string, payload any) error {
	return game{}.Send(h.Host, agent, name, payload)
}

// Get reads an agent's key as a Go value.
func Get[T any](agent *Agent, key string) (value T, err error) {
	v, err := agent.Get(key)
	if err != nil || v.Type() == 0 {
		return value, err
	}
	if err := govalue.Into(agent.Host(), v, reflect.ValueOf(&value).Elem()); err != nil {
		return value, fmt.Errorf("the key %q: %w", key, err)
	}
	return value, nil
}

// Advance runs as many whole frames as fit in the time that has passed, keeps the
// rest for the next call, and returns how many it ran. It never skips a frame, so
// after a long stall give it less than the true time.
func (h *Host) Advance(elapsed time.Duration) (frames int) {
	const second = int64(time.Second)
	hz := int64(h.Hz())
	elapsed = max(elapsed, 0)
	h.owed += int64(elapsed%time.Second) * hz
	// With a microsecond's grace, time.Second/60 is a frame at 60 Hz.
	whole := (h.owed + int64(time.Microsecond)*hz) / second
	h.owed -= whole * second
	frames = int(whole + int64(elapsed/time.Second)*hz)
	for range frames {
		h.Step()
	}
	return frames
}

// Raise calls the scripts' handlers of an event at once. The payload is as for [Host.Set]. It is
// returned as the handlers have left it, with a table as a map[string]any or a []any. An error of
// a handler is its mod's, and goes to the trace.
func (h *Host) Raise(name string, payload any) (any, error) {
	return game{h.mods}.Raise(h.Host, name, payload)
}

// game converts Go values, for the game and for the host that its Go nodes are given.
type game struct{ mods *Mods }

func (g game) Spawning(h *host.Host, tree string, pawn any, keys map[string]any) (host.Spawning, error) {
	t, err := g.mods.Tree(tree)
	if err != nil {
		return host.Spawning{}, err
	}
	s := host.Spawning{Tree: t, Pawn: govalue.ActorOf(pawn)}
	if pawn != nil && s.Pawn == 0 {
		return host.Spawning{}, fault.New("bad-argument", "the pawn, of the type %T, needs a field ID of the type ActorID, or a method ActorID, that is not 0", pawn)
	}
	if _, bare := pawn.(ActorID); pawn != nil && !bare && h.AgentOf(s.Pawn) == nil {
		h.SetObject(s.Pawn, pawn)
	}
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		value, err := govalue.From(h, reflect.ValueOf(keys[name]))
		if err != nil {
			return host.Spawning{}, fmt.Errorf("the key %q: %w", name, err)
		}
		s.Keys = append(s.Keys, host.KeyValue{Key: name, Value: value})
	}
	return s, nil
}

var errOtherHost = fault.New("bad-argument", "the agent belongs to another host; after a restore, find it again with Host.Agent")

func (game) Set(h *host.Host, agent *Agent, key string, value any) error {
	if agent != nil && agent.Host() != h {
		return errOtherHost
	}
	v, err := govalue.From(h, reflect.ValueOf(value))
	if err != nil {
		return fmt.Errorf("the key %q: %w", key, err)
	}
	return agent.Set(key, v)
}

func (game) Send(h *host.Host, agent *Agent, name string, payload any) error {
	if agent != nil && agent.Host() != h {
		return errOtherHost
	}
	v, err := govalue.From(h, reflect.ValueOf(payload))
	if err != nil {
		return fmt.Errorf("the message %q: %w", name, err)
	}
	return agent.Send(name, v)
}

func (g game) Raise(h *host.Host, name string, payload any) (any, error) {
	var result any
	v, err := govalue.From(h, reflect.ValueOf(payload))
	if err == nil {
		v, err = g.mods.scripts.Raise(h, name, v)
	}
	if err == nil && v.Type() != 0 {
		err = govalue.Into(h, v, reflect.ValueOf(&result).Elem())
	}
	if err != nil {
		return nil, fmt.Errorf("the event %q: %w", name, err)
	}
	return result, nil
}
