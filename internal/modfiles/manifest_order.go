package modfiles

import (
	"fmt"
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
			faults.Errorf("duplicate", m.namePos, "there is already a mod called %q, at %s; load only one, or give one another name in its mod.toml",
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
	faults.Errorf("cycle", waiting[name].waitsFor(waiting).pos, "the mods depend on each other, in a cycle: %s -> %s", cycle, name)
	waiting[name].Incomplete = true
	return name
}

const (
	maxSuggestions = 100
	dropVersion    = "; a dependency has no version, so write %q"
)

func (m *Manifest) reportMissing(need dependency, loaded []string, faults *fault.List) {
	hint := ""
	if len(*faults) < maxSuggestions {
		hint = fault.Suggest(need.name, slices.DeleteFunc(slices.Clone(loaded), func(name string) bool { return name == m.Name }))
	}
	if bare, versioned := withoutVersion(need.name); versioned {
		hint = fmt.Sprintf(dropVersion, bare)
	}
	missing := ""
	if hint == "" {
		hint, missing = "; give its folder too", need.name
	}
	faults.Errorf("unknown-mod", need.pos, "the mod %q depends on the mod %q, which is not loaded%s", m.Name, need.name, hint)
	(*faults)[len(*faults)-1].MissingMod = missing
}

func withoutVersion(name string) (bare string, versioned bool) {
	if end := strings.IndexAny(name, "<>=@^~"); end > 0 {
		return strings.TrimSpace(name[:end]), true
	}
	return name, false
}

// warnOfNearMisses is for an absent optional dependency whose name is nearly that of
// a loaded mod. Mods that m lists or that list m cannot be meant, and one that
// differs only in digits is another of a series.
func (m *Manifest) warnOfNearMisses(mods map[string]*Manifest, loaded []string, faults *fault.List) {
	const maxChecked = 100
	for _, need := range m.needs[:min(len(m.needs), maxChecked)] {
		if !need.optional || mods[need.name] != nil || len(*faults) >= maxSuggestions {
			continue
		}
		others := slices.DeleteFunc(slices.Clone(loaded), func(name string) bool {
			return name == m.Name || m.listed[name] || mods[name].listed[m.Name] || withoutDigits(name) == withoutDigits(need.name)
		})
		hint := fault.Suggest(need.name, others)
		if bare, versioned := withoutVersion(need.name); versioned && slices.Contains(others, bare) {
			hint = fmt.Sprintf(dropVersion, bare)
		}
		if hint != "" {
			faults.Warnf("unknown-mod", need.pos, "the optional dependency %q is not loaded%s", need.name, hint)
		}
	}
}

func withoutDigits(name string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, name)
}
