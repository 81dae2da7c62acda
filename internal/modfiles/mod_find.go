package modfiles

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
)

const (
	maxMods = 1000
	// maxWrappers bounds the lone folders around mods, as go:embed and archives add.
	maxWrappers = 8
)

// candidate is a folder that may be a mod, or hold some.
type candidate struct {
	fsys fs.FS
	name string
	// given is the path as the user would write it, and dir the full one on disk.
	given, dir string
}

// Folder is a folder on disk.
type Folder struct {
	// Given is its path as the user wrote it, and Dir its full path.
	Given, Dir string
}

// FromFS reads the mod at the root of fsys, in a folder called "main", or else
// the mods in its folders.
func FromFS(fsys fs.FS, faults *fault.List) []*Mod {
	root := candidate{fsys: fsys, name: "main", given: "."}
	if entries, err := root.entries(); err == nil && len(entries) == 0 {
		return []*Mod{{Folder: root.name}} // a game may start with nothing, and add files with With
	}
	return readMods(root.mods(0, faults), faults)
}

// FromDisk reads folders, each a mod or a folder of mods. Their order, and giving
// one twice, make no difference.
func FromDisk(folders []Folder, faults *fault.List) []*Mod {
	var candidates []candidate
	for _, f := range folders {
		at := diag.Pos{File: f.Given}
		switch info, err := os.Stat(f.Dir); {
		case err != nil || f.Given == "":
			faults.Errorf("unreadable-file", at, "there is no such folder; a mod is a folder with trees/ and nodes/ in it")
		case !info.IsDir():
			faults.Errorf("misplaced-file", at, "this is a file; a mod is a folder with trees/ and nodes/ in it")
		default:
			given := filepath.ToSlash(filepath.Clean(f.Given))
			candidates = append(candidates, candidate{os.DirFS(f.Dir), filepath.Base(f.Dir), given, f.Dir}.mods(0, faults)...)
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.dir, b.dir), cmp.Compare(a.given, b.given)) })
	seen := map[string]bool{}
	return readMods(slices.DeleteFunc(candidates, func(p candidate) bool {
		target, _ := filepath.EvalSymlinks(p.dir)
		target = cmp.Or(target, p.dir)
		again := seen[target]
		seen[target] = true
		return again
	}), faults)
}

func readMods(candidates []candidate, faults *fault.List) []*Mod {
	if len(candidates) > maxMods {
		faults.Errorf("limit", diag.Pos{File: candidates[maxMods].given}, "there are more than %d mods, which is the limit", maxMods)
		return nil
	}
	namesakes := map[string]int{}
	for _, p := range candidates {
		namesakes[p.name]++
	}
	mods := make([]*Mod, len(candidates))
	for i, p := range candidates {
		mods[i] = &Mod{Folder: p.name, Dir: p.dir}
		if namesakes[p.name] > 1 {
			mods[i].Prefix = p.given
		} else if len(candidates) > 1 {
			mods[i].Prefix = p.name
		}
		readMod(p.fsys, mods[i], faults)
	}
	return mods
}

// mods returns the folder itself if it is a mod, and otherwise the mods in it.
func (p candidate) mods(wrappers int, faults *fault.List) []candidate {
	at := diag.Pos{File: p.given}
	entries, err := p.entries()
	if err != nil {
		faults.Errorf("unreadable-file", at, "cannot be read: %v", withoutPath(err))
		return nil
	}
	if p.isMod() {
		return []candidate{p}
	}
	var mods, others []candidate
	for _, entry := range entries {
		switch inner := p.inner(entry.Name()); {
		case entry.Type()&fs.ModeSymlink != 0:
			faults.Warnf("unreadable-file", diag.Pos{File: inner.given}, "this is a symbolic link, so it is not followed; if it is a mod, give its own path")
		case !entry.IsDir():
		case inner.isMod():
			mods = append(mods, inner)
		default:
			others = append(others, inner)
		}
	}
	switch {
	case len(mods) > 0:
		for _, other := range others {
			faults.Warnf("misplaced-file", diag.Pos{File: other.given}, "this folder is skipped, since it is not a mod%s", other.advice())
		}
	case len(others) == 1 && wrappers < maxWrappers && p.misplaced() == "":
		var inner fault.List
		if mods = others[0].mods(wrappers+1, &inner); len(mods) > 0 || others[0].misplaced() != "" {
			*faults = append(*faults, inner...)
			break
		}
		fallthrough
	default:
		faults.Errorf("misplaced-file", at, "this folder is neither a mod nor a folder of mods%s", p.advice())
	}
	return mods
}

func (p candidate) entries() ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(p.fsys, ".")
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return Stray(e.Name()) }), err
}

func (p candidate) inner(name string) candidate {
	inner := candidate{name: name, given: path.Join(p.given, name)}
	if p.dir != "" {
		inner.dir = filepath.Join(p.dir, name)
		inner.fsys = os.DirFS(inner.dir)
	} else if sub, err := fs.Sub(p.fsys, name); err == nil {
		inner.fsys = sub
	} else {
		inner.fsys = unreadableFS{err}
	}
	return inner
}

// unreadableFS is a folder that could not be entered.
type unreadableFS struct{ err error }

func (u unreadableFS) Open(string) (fs.File, error) { return nil, u.err }

// isMod looks for a manifest or one of a mod's folders. A folder with a manifest
// of its own is a mod that happens to be called "lib" or the like.
func (p candidate) isMod() bool {
	entries, _ := p.entries()
	return p.hasManifest() || slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		known := extensionsIn[strings.ToLower(e.Name())] != nil
		return known && (e.Type()&fs.ModeSymlink != 0 || e.IsDir() && !p.inner(e.Name()).hasManifest())
	})
}

func (p candidate) hasManifest() bool {
	entries, _ := p.entries()
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return isManifest(e.Name()) && !e.IsDir() })
}

// misplaced names an entry that was meant to make the folder a mod, or is empty.
func (p candidate) misplaced() string {
	entries, _ := p.entries()
	for _, entry := range entries {
		if advice := misplaced(p.fsys, entry); advice != "" {
			return fmt.Sprintf("; it has %q: %s", entry.Name(), advice)
		}
	}
	return ""
}

// advice is for a folder that is not a mod.
func (p candidate) advice() string {
	if mod, found := p.first(candidate.isMod); found {
		return fmt.Sprintf("; it holds mods, such as %q, so give its own path to load them", mod.name)
	}
	if advice := p.misplaced(); advice != "" {
		return advice
	}
	if holder, found := p.first(candidate.holdsMods); found {
		return fmt.Sprintf("; %s holds mods, so give its own path to load them", holder.given)
	}
	return "; a mod has a mod.toml, or folders such as trees/ and nodes/"
}

func (p candidate) holdsMods() bool {
	_, found := p.first(candidate.isMod)
	return found
}

// first returns the first folder in p that fits.
func (p candidate) first(fits func(candidate) bool) (candidate, bool) {
	entries, _ := p.entries()
	for _, entry := range entries {
		if inner := p.inner(entry.Name()); entry.IsDir() && fits(inner) {
			return inner, true
		}
	}
	return candidate{}, false
}
