package modfiles

import (
	"maps"
	"slices"
	"strings"

	"github.com/btlua/btlua/internal/fault"
)

// Order returns mods in the order in which they load: at each step, the first by
// name of those whose dependencies have loaded. Of two that share a name it keeps
// the earlier. Other faults leave no mod out, so that all can still be checked.
func Order(mods []*Manifest, faults *fault.List) []*Manifest {
	waiting := map[string]*Manifest{}
	for _, m := range mods {
		if first := waiting[m.Name]; first != nil {
			faults.Errorf("todo", m.namePos, "there is already a mod called %q, at %s; load only one, or give one another name in its mod.toml",
				m.Name, first.namePos)
			continue
		}
		waiting[m.Name] = m
	}
	names := slices.Sorted(maps.Keys(waiting))
	for _, name := range names {
		waiting[name].warnOfNearMisses(waiting, names, faults)
		waiting[name].link(names, faults)
	}
	var order []*Manifest
	for len(names) > 0 {
		next := slices.IndexFunc(names, func(name string) bool { return waiting[name].waitsFor(waiting) == nil })
		if next < 0 {
			next = slices.Index(names, reportCycle(names[0], waiting, faults))
		}
		order = append(order, waiting[names[next]])
		delete(waiting, names[next])
		names = slices.Delete(names, next, next+1)
	}
	return order
}

// link divides a mod's needs into those that are loaded and those that are not.
func (m *Manifest) link(loaded []string, faults *fault.List) {
	m.needs = slices.DeleteFunc(m.needs, func(need dependency) bool {
		if _, found := slices.BinarySearch(loaded, need.name); found {
			m.Depends = append(m.Depends, need.name)
			return false
		}
		if need.optional {
			m.Absent = append(m.Absent, need.name)
			return true
		}
		m.reportMissing(need, loaded, faults)
		m.Incomplete = true
		return true
	})
}

func (m *Manifest) waitsFor(waiting map[string]*Manifest) *dependency {
	for i, need := range m.needs {
		if waiting[need.name] != nil {
			return &m.needs[i]
		}
	}
	return nil
}

// reportCycle follows dependencies until they repeat, as they must when every mod
// waits. It returns the mod at which to break the cycle.
func reportCycle(name string, waiting map[string]*Manifest, faults *fault.List) string {
	var trail []string
	for !slices.Contains(trail, name) {
		trail = append(trail, name)
		name = waiting[name].waitsFor(waiting).name
	}
	cycle := strings.Join(trail[slices.Index(trail, name):], " -> ")
	faults.Errorf("todo", waiting[name].waitsFor(waiting).pos, "the mods depend on each other, in a cycle: %s -> %s", cycle, name)
	waiting[name].Incomplete = true
	return name
}
