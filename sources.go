package btlua

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/modfiles"
)

// Source is a place that holds a mod or a folder of mods. It has one of FS, Path and Zip.
type Source struct {
	// Name goes before the names of its files, and names a mod at its root that has no name in
	// a mod.toml. It defaults to the last part of Path, or to "main". If an earlier source or a
	// required one has the name, "#2" or the like is added.
	Name string

	FS fs.FS
	// Path is that of a folder or a zip on disk.
	Path string
	// Zip is the content of a zip, such as an upload. It must not be changed.
	Zip []byte

	// Optional has the source left out if it is faulty, and the rest loaded; see [Mods.LeftOut].
	Optional bool
	// Limits apply to each of its mods. A field left at zero is as [WithLimits] says.
	Limits Limits
}

// LeftOut is an optional source that was not loaded.
type LeftOut struct {
	// Source is its Name.
	Source string
	// Mods names the mods in it, as far as it could be read.
	Mods []string
	// Faults has the errors for which it was left out.
	Faults diag.List
}

// cause tells of the first fault.
func (l LeftOut) cause() string {
	return fmt.Sprintf("the source %q is left out: %s: %s", l.Source, l.Faults[0].Pos, l.Faults[0].Message)
}

// explainMissing rewords an error about a mod, if that is missing because it was left out.
func (m *Mods) explainMissing(name string, err error) error {
	if err == nil || slices.ContainsFunc(m.mods, func(loaded *mod) bool { return loaded.Name == name }) {
		return err
	}
	for _, left := range m.leftOut {
		if left.Source == name || slices.Contains(left.Mods, name) {
			return fault.New(fault.Of(err).Code, "the mod %q is not loaded, since %s", name, left.cause())
		}
	}
	return err
}

// LoadSources is [Load] for several sources at once. It fails only for the faults of those that
// are required. An optional one that is faulty is left out whole, with those that depend on it.
func LoadSources(sources []Source, options ...Option) (*Mods, error) {
	o := origin{sources: make([]*source, len(sources)), options: slices.Clone(options)}
	taken := map[string]bool{}
	for _, optional := range []bool{false, true} { // so that no optional source renames a required one
		for i, s := range sources {
			if s.Optional == optional {
				o.sources[i] = newSource(s, i, taken)
			}
		}
	}
	all := o.sources
	o.read = func(faults *fault.List) []*modfiles.Mod { return readAll(all, faults) }
	return o.load()
}

// LeftOut lists the optional sources that were not loaded, in the order in which they were given.
// [Mods.Warnings] has their faults too.
func (m *Mods) LeftOut() []LeftOut {
	list := slices.Clone(m.leftOut)
	for i, l := range list {
		list[i].Mods, list[i].Faults = slices.Clone(l.Mods), slices.Clone(l.Faults)
	}
	return list
}

// source is a Source with a Name that no other has. The name of each of its files begins with
// that, so the place of a fault tells whose it is.
type source struct {
	Source
	index int
	// folder is what a mod at its root is named after.
	folder string
}

func newSource(given Source, index int, taken map[string]bool) *source {
	s := &source{Source: given, index: index, folder: given.Name}
	if s.Path != "" {
		s.Path, _ = filepath.Abs(s.Path) // if that fails, the source is reported as empty
		base := filepath.Base(s.Path)
		if modfiles.IsZip(base) {
			base = strings.TrimSuffix(base, filepath.Ext(base))
		}
		s.folder = cmp.Or(s.folder, base)
	}
	if s.folder = strings.ReplaceAll(s.folder, "/", "_"); strings.Trim(s.folder, ".") == "" {
		s.folder = "main"
	}
	s.Name = s.folder
	for n := 2; taken[s.Name]; n++ {
		s.Name = fmt.Sprintf("%s#%d", s.folder, n)
	}
	taken[s.Name] = true
	return s
}

func (s *source) read(faults *fault.List) []*modfiles.Mod {
	at := diag.Pos{File: s.Name}
	given := slices.DeleteFunc([]bool{s.FS != nil, s.Path != "", s.Zip != nil}, func(has bool) bool { return !has })
	switch {
	case len(given) != 1:
		faults.Errorf("bad-option", at, "a source needs exactly one of FS, Path and Zip")
	case s.Limits.negative():
		faults.Errorf("bad-option", at, "a limit cannot be negative: %+v", s.Limits)
	default:
		return modfiles.FromSource(modfiles.Source{Name: s.Name, Folder: s.folder, FS: s.FS, Path: s.Path, Zip: s.Zip}, faults)
	}
	return nil
}

// readAll reads each source within its own limits. Whenever they have too many mods or bytes
// together, it drops the optional one that has most.
func readAll(sources []*source, faults *fault.List) []*modfiles.Mod {
	folders := make([][]*modfiles.Mod, len(sources))
	mods, bytes := make([]int, len(sources)), make([]int, len(sources))
	keepWithin := func(limit int, what string, amounts []int) {
		for {
			total, most := 0, -1
			for i, amount := range amounts {
				if total += amount; sources[i].Optional && amount > 0 && (most < 0 || amount >= amounts[most]) {
					most = i
				}
			}
			if total <= limit || most < 0 {
				return
			}
			faults.Errorf("too-large", diag.Pos{File: sources[most].Name}, "the sources together have more than %d %s, which is the limit, and this one has %d", limit, what, amounts[most])
			folders[most], mods[most], bytes[most] = nil, 0, 0
		}
	}
	for i, s := range sources {
		folders[i] = s.read(faults)
		for _, folder := range folders[i] {
			mods[i], bytes[i] = mods[i]+1, bytes[i]+folder.Size()
		}
		keepWithin(modfiles.MaxMods, "mods", mods)
		keepWithin(modfiles.MaxBytes, "bytes of files", bytes)
	}
	return slices.Concat(folders...)
}

// sourceAt returns the source of a file, or nil.
func (o origin) sourceAt(file string) *source {
	name, _, _ := strings.Cut(file, "/")
	if i := slices.IndexFunc(o.sources, func(s *source) bool { return s.Name == name }); i >= 0 {
		return o.sources[i]
	}
	return nil
}

// sourceOf never returns nil. A replay gives a mod the prefix that it was recorded with, which may
// be no source's name now.
func (o origin) sourceOf(m *mod) *source {
	return cmp.Or(o.sourceAt(m.Prefix), o.lastSources[m.Name], &source{})
}

// preferred narrows down the mods that have a name which the game has given bare, so that adding a
// mod does not change its meaning: required ones come before optional ones, a mod before those
// that need it, and then an earlier source before a later one.
func preferred(mods []*mod) func(names []string) []string {
	byName, needs := map[string]*mod{}, map[string]map[string]bool{}
	for _, m := range mods { // each comes after its dependencies
		byName[m.Name], needs[m.Name] = m, map[string]bool{}
		for _, direct := range m.Needs() {
			needs[m.Name][direct] = true
			for indirect := range needs[direct] {
				needs[m.Name][indirect] = true
			}
		}
	}
	rules := []func(a, b *mod) bool{
		func(a, b *mod) bool { return !a.source.Optional && b.source.Optional },
		func(a, b *mod) bool { return needs[b.Name][a.Name] && !needs[a.Name][b.Name] },
		func(a, b *mod) bool { return a.source.index < b.source.index },
	}
	return func(names []string) []string {
		for _, before := range rules {
			all := names
			names = slices.DeleteFunc(slices.Clone(all), func(b string) bool {
				return slices.ContainsFunc(all, func(a string) bool { return before(byName[a], byName[b]) })
			})
		}
		return names
	}
}
