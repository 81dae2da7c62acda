package bindings

import (
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
	"github.com/btlua/btlua/internal/wire"
)

// Usage is what one mod's scripts have cost a host; see btlua.ModStats.
type Usage struct {
	Work, Allocated, Memory int64
	Quarantines             int
	Quarantined             []string
	Off                     bool
}

// operated is what an operator has done to a runtime. It outlasts reloads.
type operated struct {
	// switchedOff has the mods whose scripts are off, each with the version that its state is of.
	switchedOff map[string]string
	// weighed tells when Usage last measured memory.
	weighed struct {
		scripts                *Scripts
		frame, allocated, kept int64
	}
}

// Usage returns that of each mod, in the order of loading.
func (s *Scripts) Usage(h *host.Host) []Usage {
	rt := s.runtimeOf(h)
	rt.updateMemory()
	list := make([]Usage, len(rt.modOrder))
	for i, m := range rt.modOrder {
		list[i] = m.totals
		list[i].Off = m.off
	}
	for _, c := range rt.classes {
		if u := &list[c.mod.order]; c.overruns > 0 || c.mod.quarantined {
			u.Quarantined = append(u.Quarantined, c.name)
		}
	}
	for _, w := range rt.wraps {
		if u := &list[w.mod.order]; w.overruns > 0 || w.mod.quarantined {
			u.Quarantined = append(u.Quarantined, w.String())
		}
	}
	return list
}

// updateMemory measures seldom enough that asking in every frame costs little.
func (rt *runtime) updateMemory() {
	var allocated int64
	for _, m := range rt.modOrder {
		allocated += m.totals.Allocated
	}
	last := &rt.weighed
	if last.scripts == rt.scripts && rt.host.Frame()-last.frame < int64(rt.host.Hz()) && allocated-last.allocated <= last.kept/8 {
		return
	}
	last.scripts, last.frame, last.allocated, last.kept = rt.scripts, rt.host.Frame(), allocated, 0
	sizer := sandbox.NewSizer()
	for _, m := range rt.modOrder {
		m.totals.Memory = rt.weighMod(sizer, m)
	}
	for _, n := range rt.all {
		if !n.removed {
			n.class.mod.totals.Memory += n.weigh(sizer)
		}
	}
	for _, m := range rt.modOrder {
		last.kept += m.totals.Memory
	}
}

// Switched switches a mod's scripts on or off.
func (rt listener) Switched(c host.Context, mod string, on bool) error {
	m := rt.mods[mod]
	if m == nil {
		return fault.New("unknown-mod", "no mod %.80q is loaded%s", mod, fault.Suggest(mod, slices.Sorted(maps.Keys(rt.mods))))
	}
	if m.off != on {
		return nil
	}
	m.off = !on
	rt.forgetAnswers()
	if on {
		from := rt.switchedOff[mod]
		if delete(rt.switchedOff, mod); from != m.release { // it slept through a reload
			rt.migrate(m, c, lua.LString(from))
		}
		return nil
	}
	if rt.switchedOff == nil {
		rt.switchedOff = map[string]string{}
	}
	rt.switchedOff[mod] = m.release
	rt.failTasksOf(m)
	return nil
}

// failTasksOf ends a mod's running tasks, which might otherwise wait for ever for a callback.
func (rt *runtime) failTasksOf(m *modState) {
	for a := range rt.host.Agents() {
		for _, task := range a.Tasks() {
			switch t := task.Node().Type; {
			case t.Mod != m.name || rt.scripts.luaTypes[t] == nil:
			case task.Aborting():
				task.Finish(host.Aborted)
			default:
				task.Finish(host.Failed)
			}
		}
	}
}

// keepOperated brings the switches and the totals to the mods of a new load.
func (rt *runtime) keepOperated(before []modSummary) {
	for _, m := range rt.modOrder {
		_, m.off = rt.switchedOff[m.name]
	}
	for _, was := range before {
		if m := rt.mods[was.name]; m != nil {
			m.totals = was.totals
		}
	}
}

func (rt *runtime) writeSwitches(w *wire.Writer) {
	wire.WriteList(w, slices.Sorted(maps.Keys(rt.switchedOff)), func(mod string) {
		w.Text(mod)
		w.Text(rt.switchedOff[mod])
	})
}

func (rt *runtime) readSwitches(r *wire.Reader) {
	rt.switchedOff = map[string]string{}
	for _, off := range wire.ReadList(r, func() [2]string { return [2]string{r.Text(), r.Text()} }) {
		rt.switchedOff[off[0]] = off[1]
	}
}
