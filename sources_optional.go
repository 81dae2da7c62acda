package btlua

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/modfiles"
)

// compile loads the required sources, and the optional ones that can be loaded with them.
//
// All are compiled together, and those with errors in their files are left out, so it mostly takes
// one compilation or two. An error that lands in a required source is traced to its cause by trial.
func compile(o origin) (*Mods, error) {
	s := newSelection(o)
	for {
		t := s.try(s.out)
		switch {
		case t.mods == nil && (s.blameByPlace(t) || s.blameByTrial(t)):
		case t.mods == nil:
			return nil, diag.List(s.failure)
		case !s.readmit():
			return s.finish(t), nil
		}
	}
}

// exclusions has the sources that are left out, each with its errors.
type exclusions map[*source]fault.List

// selection is the search for the optional sources that can be loaded.
type selection struct {
	origin
	// optional lacks those that a required source depends on, which are required too.
	optional []*source
	mods     map[*source][]*mod
	out      exclusions
	// doubtful lists those in out whose errors another source may have caused. Each is tried once more.
	doubtful []*source
	retried  map[*source]bool
	// lastGood saves compiling the same sources again.
	lastGood trial
	// failure has the faults of the required sources by themselves, if they fail.
	failure fault.List
}

// trial is a compilation of some of the sources. mods is nil if it failed.
type trial struct {
	out    exclusions
	mods   *Mods
	faults fault.List
}

func newSelection(o origin) *selection {
	s := &selection{origin: o, mods: map[*source][]*mod{}, out: exclusions{}, retried: map[*source]bool{}}
	s.optional = slices.DeleteFunc(slices.Clone(o.sources), func(from *source) bool { return !from.Optional })
	if len(s.optional) == 0 {
		return s
	}
	faults := slices.Clone(o.faults)
	folders := map[*source][]*modfiles.Mod{}
	for _, folder := range o.folders {
		from := o.sourceAt(folder.Prefix)
		folders[from] = append(folders[from], folder)
	}
	for from, own := range folders {
		for i := 0; i < len(own) && (i > 0 || modfiles.FitInMemory(own, &faults)); i++ {
			s.mods[from] = append(s.mods[from], &mod{own[i], readManifest(own[i], &faults), from})
		}
	}
	s.requireDependencies()
	maps.Copy(s.out, s.errorsBySource(faults))
	return s
}

func (s *selection) isOptional(from *source) bool { return slices.Contains(s.optional, from) }

func (s *selection) requireDependencies() {
	for again := true; again; {
		has, needs := map[string]bool{}, map[string]bool{}
		for from, mods := range s.mods {
			for i := 0; i < len(mods) && !s.isOptional(from); i++ {
				has[mods[i].Name] = true
				for _, name := range mods[i].Needs() {
					needs[name] = true
				}
			}
		}
		i := slices.IndexFunc(s.optional, func(from *source) bool {
			return slices.ContainsFunc(s.mods[from], func(m *mod) bool { return needs[m.Name] && !has[m.Name] })
		})
		if again = i >= 0; again {
			s.optional = slices.Delete(s.optional, i, i+1)
		}
	}
}

func (s *selection) errorsBySource(faults fault.List) exclusions {
	found := exclusions{}
	for _, f := range faults {
		if from := s.sourceAt(f.File); f.Severity == diag.Error && s.isOptional(from) {
			found[from] = append(found[from], f)
		}
	}
	return found
}

// without returns the exclusions with some more.
func (s *selection) without(more []*source) exclusions {
	out := maps.Clone(s.out)
	for _, from := range more {
		out[from] = s.out[from]
	}
	return out
}

func (e exclusions) has(from *source) bool {
	_, has := e[from]
	return has
}

// try compiles all but some sources, and those that the manifests then rule out.
func (s *selection) try(out exclusions) trial {
	t := trial{out: s.checkManifests(out)}
	if s.lastGood.mods != nil && maps.EqualFunc(t.out, s.lastGood.out, func(_, _ fault.List) bool { return true }) {
		t.mods = s.lastGood.mods
		return t
	}
	o := s.origin
	o.folders = slices.DeleteFunc(slices.Clone(o.folders), func(f *modfiles.Mod) bool { return t.out.has(o.sourceAt(f.Prefix)) })
	o.faults = slices.DeleteFunc(slices.Clone(o.faults), func(f diag.Fault) bool { return t.out.has(o.sourceAt(f.File)) })
	if t.mods, t.faults = compileAll(o); t.mods != nil {
		s.lastGood = t
	}
	return t
}

// checkManifests adds the sources that lack a dependency, and those with a mod whose name is taken.
// It is asked anew for each trial, since the cause may have been left out by then.
func (s *selection) checkManifests(given exclusions) exclusions {
	out := maps.Clone(given)
	for len(s.optional) > 0 {
		owners, clashes := map[string]*source{}, exclusions{}
		own := func(from *source) {
			for _, m := range s.mods[from] {
				owners[m.Name] = from
			}
		}
		for from := range s.mods {
			if !s.isOptional(from) {
				own(from)
			}
		}
		in := slices.DeleteFunc(slices.Clone(s.optional), out.has)
		for _, from := range in {
			if i := slices.IndexFunc(s.mods[from], func(m *mod) bool { return owners[m.Name] != nil }); i >= 0 {
				var faults fault.List
				faults.Errorf("duplicate", s.mods[from][i].Pos(), "there is already a mod called %q; give this one another name in its mod.toml", s.mods[from][i].Name)
				clashes[from] = faults
			} else {
				own(from)
			}
		}
		before := len(out)
		for _, from := range slices.DeleteFunc(in, clashes.has) {
			var faults fault.List
			for _, m := range s.mods[from] {
				m.CheckNeeds(func(name string) bool { return owners[name] != nil }, &faults)
			}
			if len(faults) > 0 {
				out[from] = faults
			}
		}
		if len(out) == before {
			maps.Copy(out, clashes)
			break
		}
	}
	return out
}

// blameByPlace leaves out the sources that have errors in their own files, and tells whether there
// were any. One that uses another of them stays for now, since its errors may only follow.
func (s *selection) blameByPlace(t trial) bool {
	faulty := s.errorsBySource(t.faults)
	all := slices.DeleteFunc(slices.Clone(s.optional), func(from *source) bool { return !faulty.has(from) })
	blamed := slices.DeleteFunc(slices.Clone(all), func(from *source) bool {
		return slices.ContainsFunc(all, func(other *source) bool { return other != from && s.uses(from, other) })
	})
	if len(blamed) == 0 {
		blamed = all
	}
	for _, from := range blamed {
		patched := slices.ContainsFunc(blamed, func(other *source) bool { return other != from && s.patches(other) })
		s.leaveOut(from, faulty[from], patched)
	}
	return len(blamed) > 0
}

func (s *selection) uses(from, other *source) bool {
	return slices.ContainsFunc(s.mods[from], func(m *mod) bool {
		return slices.ContainsFunc(s.mods[other], func(used *mod) bool { return m.Lists(used.Name) })
	})
}

func (s *selection) patches(from *source) bool {
	return slices.ContainsFunc(s.mods[from], func(m *mod) bool { return len(m.In("patches", ".toml")) > 0 })
}

// Errors with ownCodes are never another source's doing. Those with sharedCodes may be about a limit over all mods.
var (
	ownCodes    = []string{"syntax", "overrun"}
	sharedCodes = []string{"limit", "too-large"}
)

func hasCode(faults fault.List, codes []string) bool {
	return slices.ContainsFunc(faults, func(f diag.Fault) bool { return slices.Contains(codes, f.Code) })
}

// leaveOut takes whether the patches of a source that is left out too were in force.
func (s *selection) leaveOut(from *source, faults fault.List, patched bool) {
	s.out[from] = faults
	if (patched || hasCode(faults, sharedCodes)) && !hasCode(faults, ownCodes) && !s.retried[from] && len(s.optional) > 1 {
		s.doubtful = append(s.doubtful, from)
	}
}

func (s *selection) readmit() bool {
	if len(s.doubtful) == 0 {
		return false
	}
	delete(s.out, s.doubtful[0])
	s.retried[s.doubtful[0]], s.doubtful = true, s.doubtful[1:]
	return true
}

// blameByTrial finds an optional source with which the required ones fail, by bisection. The
// largest comes last, so it is the one to go if they are too much together. It returns false if
// the required ones fail by themselves.
func (s *selection) blameByTrial(failed trial) bool {
	in := slices.DeleteFunc(slices.Clone(s.optional), failed.out.has)
	slices.SortStableFunc(in, func(a, b *source) int { return cmp.Compare(s.size(a), s.size(b)) })
	withFirst := func(n int) trial {
		return s.try(s.without(slices.Concat(in[n:], slices.Collect(maps.Keys(failed.out)))))
	}
	if len(in) > 0 {
		if alone := withFirst(0); alone.mods == nil {
			failed, in = alone, nil
		}
	}
	if len(in) == 0 {
		s.failure = failed.faults
		return false
	}
	culprit := in[sort.Search(len(in)-1, func(i int) bool {
		t := withFirst(i + 1)
		if t.mods == nil {
			failed = t
		}
		return t.mods == nil
	})]
	faults := slices.DeleteFunc(slices.Clone(failed.faults), func(f diag.Fault) bool { return f.Severity != diag.Error })
	for i, f := range faults {
		faults[i].Pos, faults[i].Source = diag.Pos{File: culprit.Name}, ""
		faults[i].Message = fmt.Sprintf("with this source, at %s: %s", f.Pos, f.Message)
	}
	s.leaveOut(culprit, faults, false)
	return true
}

func (s *selection) size(from *source) (bytes int) {
	for _, m := range s.mods[from] {
		bytes += m.Size()
	}
	return bytes
}

// finish gives the mods the whole origin, so that Reread and With can bring back what was left out.
func (s *selection) finish(t trial) *Mods {
	m := t.mods
	m.origin = s.origin
	m.origin.lastSources = map[string]*source{}
	for _, mod := range m.mods {
		m.origin.lastSources[mod.Name] = mod.source
	}
	for _, from := range s.optional {
		if !t.out.has(from) {
			continue
		}
		faults := t.out[from].Sorted()
		quoteSources(faults, s.folders)
		left := LeftOut{Source: from.Name, Faults: diag.List(faults)}
		for _, mod := range s.mods[from] {
			left.Mods = append(left.Mods, mod.Name)
		}
		m.leftOut = append(m.leftOut, left)
		for _, f := range faults {
			f.Severity, f.Message = diag.Warning, fmt.Sprintf("the source %q is left out: %s", from.Name, f.Message)
			m.warnings = append(m.warnings, f)
		}
	}
	return m
}
