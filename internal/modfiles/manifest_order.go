package modfiles

import (
	"cmp"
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
		m := waiting[name]
		for i, need := range m.needs {
			m.needs[i] = need.among(waiting)
		}
		m.warnOfNearMisses(waiting, names, faults)
		m.link(waiting, names, faults)
		m.checkConflicts(waiting, faults)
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

// link divides a mod's needs into those that are loaded and those that are not. A mod
// may be listed several times, and must then meet every constraint.
func (m *Manifest) link(mods map[string]*Manifest, loaded []string, faults *fault.List) {
	seen := map[string]bool{}
	m.needs = slices.DeleteFunc(m.needs, func(need relation) bool {
		other := mods[need.name]
		m.checkVersion(need, other, faults)
		if seen[need.name] {
			return true
		}
		seen[need.name] = true
		switch {
		case other != nil:
			m.Depends = append(m.Depends, need.name)
		case need.optional:
			m.Absent = append(m.Absent, slices.Compact([]string{need.name, need.text})...) // the whole text may be its name
		default:
			m.reportMissing(need, mods, loaded, faults)
			m.Incomplete = true
		}
		return other == nil
	})
}

func (m *Manifest) waitsFor(waiting map[string]*Manifest) *relation {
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

const maxSuggestions = 100

func (m *Manifest) reportMissing(need relation, mods map[string]*Manifest, loaded []string, faults *fault.List) {
	hint := ""
	if len(*faults) < maxSuggestions {
		hint = fault.Suggest(need.name, slices.DeleteFunc(slices.Clone(loaded), func(name string) bool { return name == m.Name }))
	}
	hint = cmp.Or(missingOperator(need.text, mods), hint)
	missing := ""
	if hint == "" {
		hint, missing = "; give its folder too", need.name
	}
	faults.Errorf("unknown-mod", need.pos, "the mod %q depends on the mod %q, which is not loaded%s", m.Name, need.name, hint)
	(*faults)[len(*faults)-1].MissingMod = missing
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
		if hint := cmp.Or(missingOperator(need.text, mods), fault.Suggest(need.name, others)); hint != "" {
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
