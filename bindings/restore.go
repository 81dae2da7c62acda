package bindings

import (
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/sandbox"
	"github.com/btlua/btlua/internal/script"
	"github.com/btlua/btlua/internal/seam"
	"github.com/btlua/btlua/internal/wire"
	"github.com/btlua/btlua/nodes"
)

// restoring reads the scripts' part of a save. Faults go
// to the Reader.
type restoring struct {
	rt       *runtime
	host     seam.Restoring[*host.Agent]
	unpacker *sandbox.Unpacker
	// unbound holds the selves whose node has not been met, and may be gone.
	unbound map[lua.LValue]*node
	// broken lists the waiting callbacks whose code has changed.
	broken []brokenWait
}

type brokenWait struct {
	node *node
	wait
}

// BeginRestore takes the place of Attach, and reads all the Lua values.
func (s *scripts) BeginRestore(h *host.Host, agents seam.Restoring[*host.Agent], r *wire.Reader) script.Restoring {
	rt := newRuntime(s, h)
	rt.quiet = true // what the files print was printed before the save
	if err := s.attach(rt); err != nil {
		r.Failf("%w", err)
	}
	v := &restoring{rt: rt, host: agents, unpacker: rt.vm.NewUnpacker(rt.fixtures), unbound: map[lua.LValue]*node{}}
	v.unpacker.Foreign, v.unpacker.Chunk = v.foreign, rt.chunk
	rt.quiet = false
	mods := wire.ReadList(r, func() *modState {
		m, quarantined, required := rt.mods[r.Text()], r.Bool(), wire.ReadList(r, r.Text)
		if m != nil && len(required) <= 4*len(m.libraries) {
			m.quarantined = quarantined
			rt.requireAgain(m, slices.Compact(required))
		}
		return m
	})
	overruns := map[string]int{}
	for range r.Count() {
		name := r.Text()
		overruns[name] = int(r.Between(0, quarantineAfter))
	}
	for _, c := range rt.classes {
		c.overruns = overruns[c.fullName()]
	}
	v.unpacker.ReadObjects(r)
	roots := r.Part()
	for _, m := range mods {
		if shared := v.unpacker.Value(roots); m != nil {
			m.bt.RawSetString("shared", shared)
		}
	}
	return v
}

func (rt *runtime) chunk(env *sandbox.Env, hash uint64) *sandbox.Chunk {
	for _, m := range rt.modOrder {
		if m.env != env {
			continue
		}
		if m.byHash == nil {
			m.byHash = map[uint64]*sandbox.Chunk{}
			for _, chunk := range m.chunks() {
				m.byHash[chunk.Hash()] = chunk
			}
		}
		return m.byHash[hash]
	}
	return nil
}

func (v *restoring) foreign(r *wire.Reader, isSelf bool) lua.LValue {
	rt := v.rt
	if isSelf {
		n := &node{self: lua.LTable{Metatable: lua.LNil}}
		v.unbound[&n.self] = n
		return &n.self
	}
	kind, _ := r.Below(savedBoard + 1)
	switch kind {
	case savedValue:
		if value := v.host.Value(r); value.Type()&(blackboard.Vector|blackboard.Table|blackboard.Tags) != 0 {
			return rt.toLua(value)
		}
	case savedActor:
		id, name := world.ActorID(r.Uint()), r.Text()
		if rt.actors.known[id] == nil {
			a := &actor{id: id, name: name}
			a.self = lua.LUserData{Value: a, Metatable: rt.actorMeta}
			rt.actors.known[id], rt.actors.sweepAt = a, rt.actors.sweepAt+2 // the world is not there yet to ask
		}
		return &rt.actors.known[id].self
	default:
		if a := v.host.Agent(r); a != nil && kind == savedAgent {
			return rt.agentOf(a).self
		} else if a != nil {
			return rt.agentOf(a).board
		}
	}
	r.Failf("a script holds a value that makes no sense")
	return lua.LNil
}

// Object reads what an object key holds.
func (v *restoring) Object(r *wire.Reader) any {
	if value := v.unpacker.Value(r); value.Type() == lua.LTTable || value.Type() == lua.LTFunction {
		return value
	}
	return nil
}

// Memory reads a node's Memory, and tells whether the node is a script's.
func (v *restoring) Memory(r *wire.Reader, c host.Context) (any, bool) {
	rt := v.rt
	its := rt.scripts.luaTypes[c.Node().Type]
	if its == nil {
		return nil, false
	}
	begun, quarantined, self := r.Bool(), r.Bool(), v.unpacker.Value(r)
	n := v.unbound[self]
	if delete(v.unbound, self); n == nil {
		r.Failf("a node has no self of its own")
		return nil, true
	}
	n.begun, n.quarantined = begun, quarantined
	site := its.site(c)
	for count := r.Count(); count > 0 && r.Err() == nil; count-- {
		v.readWait(r, n, site.class.kind)
	}
	n.bind(site, c)
	rt.nodes[&n.self] = n
	rt.enlist(n)
	return n, true
}

func (v *restoring) readWait(r *wire.Reader, n *node, kind host.Kind) {
	w := wait{awaited: awaited{host.Deadline(r.Int()), world.MoveID(r.Uint()), wire.ReadList(r, r.Text)}, callback: callbackCount}
	name := r.Text()
	for cb := range callbackCount {
		if cb.String() == name && callbacks[cb].waitIn.has(kind) {
			w.callback = cb
		}
	}
	if w.callback == callbackCount || len(n.waits) == maxWaits || len(w.messages) > maxAwaitedNames || w.move != 0 && kind != host.Task {
		r.Failf("a callback waits where none can")
		return
	}
	if r.Bool() {
		w.suspended = v.unpacker.Suspended(r)
	}
	if w.suspended == nil {
		v.broken = append(v.broken, brokenWait{n, w})
	} else {
		n.waits = append(n.waits, w)
	}
}

// Finish acts on what could not be restored. It comes after the host's Finish.
func (v *restoring) Finish() {
	if lost := v.unpacker.Lost; lost > 0 {
		v.rt.host.Emit(trace.Event{Kind: trace.Warning, Text: fmt.Sprintf(
			"the save held functions or tables of scripts that have changed since; in %d places they are nil now", lost)})
	}
	for _, b := range v.broken {
		n, c := b.node, b.node.context
		outcome := "the rest of that call is dropped"
		switch {
		case n.removed || !c.Running() && !c.Aborting() && !c.Live():
			continue
		case c.Running():
			outcome = "the task starts afresh"
		}
		c.Warn(&host.Failure{
			Pos:     n.class.placeOf(b.callback),
			Message: fmt.Sprintf("%s:%s was waiting, and its code has changed since the save, so %s", n.class.name, b.callback, outcome),
		})
		if b.move != 0 {
			nodes.CancelMove(c, b.move)
		}
		c.Finish(host.Aborted)
		engine.StartAfresh(c)
	}
}
