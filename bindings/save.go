package bindings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
	"github.com/btlua/btlua/internal/wire"
)

// The kinds of "our own" values: those that this package gives to scripts, and the
// sandbox calls foreign. Saves hold these numbers.
const (
	savedValue = iota // a vector, or a read-only table
	savedActor
	savedAgent
	savedBoard
	savedActorTags
	savedDeclaration
	savedStep
	savedGoMethod
	savedComponent
	savedModule
	savedKinds
)

// Saving writes the scripts' sections of a save.
type Saving struct {
	rt          *runtime
	host        *host.Saving
	packer      *sandbox.Packer
	roots, data *wire.Writer
	places      map[*site]string
	// optionalBegun is set once Flush has reached what a save may leave out: the
	// libraries' values, the tables written in trees, and load-time objects.
	optionalBegun bool
}

// BeginSave starts a save, and writes each mod's bt.shared.
func (s *Scripts) BeginSave(h *host.Host, agents *host.Saving, strings *wire.Strings) (*Saving, error) {
	rt := s.runtimeOf(h)
	v := &Saving{rt: rt, host: agents, roots: strings.Writer(), data: strings.Writer(), places: map[*site]string{}}
	v.packer, agents.Shown = rt.loaded.NewPacker(v, strings), rt.shown
	for _, m := range rt.modOrder {
		if err := v.packer.Value(v.roots, m.shared(), lua.LString(fmt.Sprintf("the mod %q: bt.shared", m.name))); err != nil {
			return nil, err
		}
	}
	data := s.constantTables()
	maps.Copy(data, rt.dataInUse())
	for _, name := range slices.Sorted(maps.Keys(data)) {
		v.data.Text(name)
		if err := agents.Value(v.data, data[name]); err != nil {
			return nil, fmt.Errorf("the data file %q: %w", name, err)
		}
	}
	return v, nil
}

var errNotSaved = fault.New("cannot-save", "it is an object of the game's, which cannot be saved; keep an id or an actor in its place")

// Check tells whether a value is one of our own.
func (v *Saving) Check(value lua.LValue) (is bool, err error) {
	switch own := v.own(value).(type) {
	case object:
		return true, errNotSaved
	case blackboard.Value:
		return true, checkPlain(own)
	default:
		return own != nil, nil
	}
}

// own returns the Go value behind one of our own values, or nil.
func (v *Saving) own(value lua.LValue) any {
	switch value := value.(type) {
	case *lua.LTable:
		if n := v.rt.nodes[value]; n != nil {
			return n
		}
		_, tag, _ := sandbox.ViewOf(value)
		return tag
	case *lua.LFunction:
		if key, isMethod := v.rt.goMethodKeys[value]; isMethod {
			return key
		}
	case *lua.LUserData:
		switch value.Value.(type) {
		case *vector, *componentRef, *actor, *agent, *board, object:
			return value.Value
		case declaration:
			if !v.rt.loaded.Has(value) {
				return value.Value
			}
		}
	}
	return nil
}

func (v *Saving) placeOf(n *node) string {
	if n.context.Running() || n.context.Aborting() {
		return "" // the host itself warns of that one
	}
	if v.places[n.site] == "" {
		v.places[n.site] = n.place()
	}
	return v.places[n.site]
}

// checkPlain finds a game's object within a value.
func checkPlain(v blackboard.Value) error {
	if _, isAgent := v.Object().(*host.Agent); v.Type() == blackboard.Object && !isAgent {
		return errNotSaved
	}
	var err error
	if data := v.Data(); data != nil {
		for i := 0; i < len(data.List) && err == nil; i++ {
			err = checkPlain(data.List[i])
		}
		for i := 0; i < len(data.Entries) && err == nil; i++ {
			err = checkPlain(data.Entries[i].Value)
		}
	}
	return err
}

// Write writes one of our own values.
func (v *Saving) Write(w *wire.Writer, value lua.LValue) (withContent bool, err error) {
	switch own := v.own(value).(type) {
	case *node:
		w.Text(v.placeOf(own))
		return true, nil
	case blackboard.Value:
		w.Count(savedValue)
		err = v.host.Value(w, own)
	case *vector:
		w.Count(savedValue)
		err = v.host.Value(w, blackboard.VectorValue(own.Vec))
	case actorTags:
		w.Count(savedActorTags)
		wire.WriteList(w, own.Tags(), w.Text)
	case *actor:
		w.Count(savedActor)
		w.Uint(uint64(own.id))
		w.Text(own.name)
	case *componentRef:
		w.Count(savedComponent)
		own.write(w)
	case *agent:
		w.Count(savedAgent)
		v.host.Agent(w, own.Agent)
	case *board:
		w.Count(savedBoard)
		v.host.Agent(w, own.Agent)
	case declaration: // only loading can look into one
		w.Count(savedDeclaration)
	case *step:
		w.Count(savedStep)
		w.Text(own.class.fullName())
		wire.WriteList(w, own.class.params, func(p host.Param) {
			w.Text(p.Name)
			err = cmp.Or(err, v.host.Value(w, own.args[p.Name]))
		})
	case moduleName:
		w.Count(savedModule)
		w.Text(string(own))
	case methodKey:
		w.Count(savedGoMethod)
		w.Text(own.of.String())
		w.Text(own.name)
	default:
		err = errNotSaved
	}
	return false, err
}

// Object writes what an object key holds.
func (v *Saving) Object(w *wire.Writer, object any) error {
	value, isLua := object.(lua.LValue)
	if !isLua {
		return errNotSaved
	}
	return v.packer.Value(w, value, lua.LString("an object key's value"))
}

// Memory writes a node's Memory, and tells whether it is a script's.
func (v *Saving) Memory(w *wire.Writer, memory any) (bool, error) {
	n, isScript := memory.(*node)
	if !isScript {
		return false, nil
	}
	w.Bool(n.begun)
	w.Bool(n.quarantined)
	err := v.packer.Value(w, &n.self, nodePath{lua.LNil, n, "self"})
	wire.WriteList(w, n.barredWraps, w.Text)
	w.Text(n.changedBy)
	writeBytes(w, &n.allocated, &n.written)
	w.Count(int(n.class.lastAllocated))
	wire.WriteList(w, n.waits, func(waiting wait) {
		if waiting.game != nil {
			waiting.until = 0 // a wait for nothing else is one for the game
		}
		w.Int(int64(waiting.until))
		w.Uint(uint64(waiting.move))
		wire.WriteList(w, waiting.messages, w.Text)
		w.Text(waiting.callback.String())
		kept := !waiting.suspended.Dropped()
		w.Bool(kept)
		if kept && err == nil {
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
	return fmt.Sprintf("the mod %q: agent %d, the node %q: %s", p.node.class.mod.name, p.node.context.Agent().ID(), p.node.context.Node().Path(), p.what)
}

// Flush writes what is yet to be written, and tells whether there was any. What the agents and
// bt.shared hold comes first, so that an error has the path from there.
func (v *Saving) Flush() (bool, error) {
	some, err := v.packer.Flush()
	if some || err != nil || v.optionalBegun {
		return some, err
	}
	v.optionalBegun = true
	for _, lib := range v.rt.requiredModules() {
		if v.packer.Check(lib.value) != nil {
			lib.value = lua.LNil
		}
		err = cmp.Or(err, v.packer.Value(v.roots, lib.value, lua.LString(lib.path)))
	}
	for name, table := range literals(v.rt.host.Library()) {
		if checkPlain(table) == nil {
			v.roots.Text(name)
			err = cmp.Or(err, v.host.Value(v.roots, table))
		}
	}
	return true, cmp.Or(err, v.packer.AddLoaded())
}

// Finish writes all that was gathered, and warns of what was left out.
func (v *Saving) Finish(w *wire.Writer) {
	rt := v.rt
	w.Bytes(v.data.Data())
	wire.WriteList(w, rt.modSummaries(), func(m modSummary) {
		w.Text(m.name)
		w.Text(m.version)
		w.Bool(m.quarantined)
		w.Bool(m.hasState)
		w.Hash(m.code)
		wire.WriteList(w, slices.Sorted(maps.Keys(m.overruns)), func(class string) {
			w.Text(class)
			w.Int(int64(m.overruns[class]))
		})
	})
	rt.writeSwitches(w)
	rt.writeAuditor(w)
	last := 0
	wire.WriteList(w, slices.Sorted(slices.Values(rt.spawned.ids)), func(id int) {
		w.Int(int64(id - last))
		last = id
	})
	wire.WriteList(w, rt.requiredModules(), func(lib module) {
		w.Text(lib.mod)
		w.Text(lib.path)
		w.Hash(lib.code)
	})
	v.packer.Finish(w)
	w.Bytes(v.roots.Data())
	for _, err := range v.packer.LeftOut[:min(len(v.packer.LeftOut), maxWarnings)] {
		rt.warnf("state-left-out", "%v", err)
	}
}
