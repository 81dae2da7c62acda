package bindings

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/sandbox"
	"github.com/btlua/btlua/internal/script"
	"github.com/btlua/btlua/internal/seam"
	"github.com/btlua/btlua/internal/wire"
)

// What one of our own values is. Saves hold these numbers.
const (
	savedValue = iota // a vector, or a read-only table
	savedActor
	savedAgent
	savedBoard
)

// saving writes the scripts' part of a save.
type saving struct {
	rt     *runtime
	host   seam.Saving[*host.Agent]
	packer *sandbox.Packer
	roots  *wire.Writer
}

// BeginSave starts with what the mods share.
func (s *scripts) BeginSave(h *host.Host, agents seam.Saving[*host.Agent], strings *wire.Strings) (script.Saving, error) {
	rt := s.runtimeOf(h)
	v := &saving{rt: rt, host: agents, packer: rt.vm.NewPacker(rt.fixtures, strings), roots: strings.Writer()}
	v.packer.Foreign = v.foreign
	for _, m := range rt.modOrder {
		if err := v.packer.Value(v.roots, m.shared(), lua.LString(fmt.Sprintf("the mod %q: bt.shared", m.name))); err != nil {
			return nil, err
		}
	}
	return v, nil
}

var errNotSaved = errors.New("it is an object of the game's, which cannot be saved; keep an id or an actor in its place")

func (v *saving) foreign(w *wire.Writer, value lua.LValue) (is, withContent bool, err error) {
	if table, isTable := value.(*lua.LTable); isTable {
		_, tag, _ := sandbox.ViewOf(table)
		content, isView := tag.(blackboard.Value)
		if !isView {
			isSelf := v.rt.nodes[table] != nil
			return isSelf, isSelf, nil
		}
		w.Count(savedValue)
		return true, false, v.host.Value(w, content)
	}
	switch value := value.(*lua.LUserData).Value.(type) {
	case vector:
		w.Count(savedValue)
		return true, false, v.host.Value(w, blackboard.VectorValue(blackboard.Vec(value)))
	case *actor:
		w.Count(savedActor)
		w.Uint(uint64(value.id))
		w.Text(value.name)
	case *agent:
		w.Count(savedAgent)
		v.host.Agent(w, value.Agent)
	case *board:
		w.Count(savedBoard)
		v.host.Agent(w, value.Agent)
	case object:
		return true, false, errNotSaved
	default:
		return false, false, nil
	}
	return true, false, nil
}

// Object writes what an object key holds.
func (v *saving) Object(w *wire.Writer, object any) error {
	value, isLua := object.(lua.LValue)
	if !isLua {
		return errNotSaved
	}
	return v.packer.Value(w, value, lua.LString("an object key's value"))
}

// Memory writes a node's Memory, and tells whether it is a script's.
func (v *saving) Memory(w *wire.Writer, memory any) (bool, error) {
	n, isScript := memory.(*node)
	if !isScript {
		return false, nil
	}
	w.Bool(n.begun)
	w.Bool(n.quarantined)
	err := v.packer.Value(w, &n.self, nodePath{lua.LNil, n, "self"})
	wire.WriteList(w, n.waits, func(waiting wait) {
		w.Int(int64(waiting.until))
		w.Uint(uint64(waiting.move))
		wire.WriteList(w, waiting.messages, w.Text)
		w.Text(waiting.callback.String())
		if w.Bool(waiting.suspended != nil); waiting.suspended != nil && err == nil {
			err = v.packer.Suspended(w, waiting.suspended, nodePath{lua.LNil, n, "a local of the waiting " + waiting.callback.String()})
		}
	})
	return true, err
}

// nodePath begins the path in an error. It is put in words only then.
type nodePath struct {
	lua.LValue
	node *node
	what string
}

func (p nodePath) String() string {
	return fmt.Sprintf("agent %d, the node %q: %s", p.node.context.Agent().ID(), p.node.context.Node().Path(), p.what)
}

// Flush writes what is yet to be written, and tells whether there was any.
func (v *saving) Flush() (bool, error) { return v.packer.Flush() }

// Finish writes all that was gathered, and warns of state that a save does not keep.
func (v *saving) Finish(w *wire.Writer) {
	rt := v.rt
	wire.WriteList(w, rt.modOrder, func(m *modState) {
		w.Text(m.name)
		w.Bool(m.quarantined)
		wire.WriteList(w, slices.Sorted(maps.Keys(m.required)), w.Text)
	})
	overrun := slices.DeleteFunc(slices.Clone(rt.classes), func(c *class) bool { return c.overruns == 0 })
	wire.WriteList(w, overrun, func(c *class) {
		w.Text(c.fullName())
		w.Int(int64(min(c.overruns, quarantineAfter)))
	})
	v.packer.Finish(w)
	w.Bytes(v.roots.Data())
	for _, changed := range rt.fixtures.Changed() {
		what := fmt.Sprintf("the global or field %q", changed.Name)
		switch {
		case changed.File != "":
			what = fmt.Sprintf("%s: the file-level local %q", changed.File, changed.Name)
		case changed.Name == "":
			what = "a class, a module or the table bt"
		}
		rt.host.Emit(trace.Event{
			Kind: trace.Warning,
			Text: what + " has changed since the mod loaded, and a save does not keep that; use self or bt.shared",
		})
	}
}
