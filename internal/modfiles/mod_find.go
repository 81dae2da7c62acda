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
	"github.com/btlua/btlua/internal/disk"
	"github.com/btlua/btlua/internal/fault"
)

// maxWrappers bounds the lone folders around mods, as go:embed and archives add.
const maxWrappers = 8

// candidate is a folder that may be a mod, or hold some.
type candidate struct {
	fsys fs.FS
	name string
	// given is the path as the user would write it, and dir the full one on disk.
	given, dir string
	// zip and zipOnDisk are the same for the zip that it is, or is in. dir is then empty.
	zip, zipOnDisk string
}

func (p candidate) onDisk() string { return cmp.Or(p.dir, p.zipOnDisk) }

// inZip returns its path within its zip, or "" outside one.
func (p candidate) inZip() string {
	if p.zip == "" {
		return ""
	}
	return strings.TrimPrefix(p.given, p.zip)
}

// modsIn returns the folder itself if it is a mod, and otherwise the mods in it. It follows
// a junction to a mod, which the user has made; a symbolic link may have come with a download.
func (s *modSource) modsIn(p candidate, wrappers int, faults *fault.List) []candidate {
	at := diag.Pos{File: p.given}
	entries, err := p.entries()
	if err != nil {
		faults.Errorf("unreadable-file", at, "cannot be read: %v", readError(err))
		return nil
	}
	if p.isMod() {
		return []candidate{p}
	}
	var mods, others []candidate
	refusedZip := false
	for _, entry := range entries {
		switch inner := p.inner(entry.Name()); {
		case entry.Type()&fs.ModeSymlink != 0:
			faults.Warnf("unreadable-file", diag.Pos{File: inner.given}, "this is a symbolic link, so it is not followed; if it is a mod, give its own path")
		case disk.IsJunction(entry) && !entry.IsDir():
			faults.Warnf("unreadable-file", diag.Pos{File: inner.given}, "this link is skipped, since what it leads to cannot be opened")
		case disk.IsJunction(entry) && !inner.isMod(): // looking further could go round in a circle
			faults.Warnf("misplaced-file", diag.Pos{File: inner.given}, "this junction is skipped, since it is not a mod%s", inner.advice())
		case entry.Type().IsRegular() && IsZip(entry.Name()) && p.zip != "":
			faults.Warnf("misplaced-file", diag.Pos{File: inner.given}, "a zip within a zip is not opened; unpack the outer one")
		case entry.Type().IsRegular() && IsZip(entry.Name()) && len(mods) <= MaxMods:
			content, ok := s.unzip(p.fsys, entry.Name(), inner.given, inner.dir, faults)
			if !ok {
				refusedZip = true
				break
			}
			var inZip fault.List
			if found := s.modsIn(content, 0, &inZip); len(found) > 0 {
				mods, *faults = append(mods, found...), append(*faults, inZip...)
			} else {
				others = append(others, content)
			}
		case !entry.IsDir():
		case inner.isMod():
			mods = append(mods, inner)
		default:
			others = append(others, inner)
		}
	}
	switch {
	case len(mods) > 0 || refusedZip:
		for _, other := range others {
			faults.Warnf("misplaced-file", diag.Pos{File: other.given}, "this %s is skipped, since it is not a mod%s", other.kind(), other.advice())
		}
	case len(others) == 1 && wrappers < maxWrappers && p.misplaced() == "":
		var inner fault.List
		if mods = s.modsIn(others[0], wrappers+1, &inner); len(mods) > 0 || others[0].misplaced() != "" || slices.ContainsFunc(inner, isAboutZip) {
			*faults = append(*faults, inner...)
			break
		}
		fallthrough
	default:
		faults.Errorf("misplaced-file", at, "this %s is neither a mod nor a folder of mods%s", p.kind(), p.advice())
	}
	return mods
}

func isAboutZip(f diag.Fault) bool { return IsZip(f.File) }

func (p candidate) kind() string {
	if p.given == p.zip {
		return "zip"
	}
	return "folder"
}

func (p candidate) entries() ([]fs.DirEntry, error) {
	entries, err := disk.ReadDir(p.fsys, ".")
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return Stray(e.Name()) }), err
}

func (p candidate) inner(name string) candidate {
	inner := candidate{name: name, given: path.Join(p.given, name), zip: p.zip, zipOnDisk: p.zipOnDisk}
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

// IsMod tells whether a folder is a mod itself, and not one that may hold mods.
func IsMod(folder fs.FS) bool { return candidate{fsys: folder}.isMod() }

// isMod looks for a manifest or one of a mod's folders.
func (p candidate) isMod() bool { return p.isPlainlyMod() || p.hasOnlyData() }

// dataFolders do not prove that a folder is a mod: a game may well keep its mods in data/, or beside it.
var dataFolders = []string{"data", "blackboards"}

// isPlainlyMod does not count a folder with a manifest of its own, which is a mod
// that happens to be called "lib" or the like.
func (p candidate) isPlainlyMod() bool {
	entries, _ := p.entries()
	return p.hasManifest() || slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		name := strings.ToLower(e.Name())
		known := extensionsIn[name] != nil && !slices.Contains(dataFolders, name)
		return known && (e.Type()&fs.ModeSymlink != 0 || e.IsDir() && !p.inner(e.Name()).hasManifest())
	})
}

// hasOnlyData tells whether there are TOML files right in one of the dataFolders, and no mods beside them.
func (p candidate) hasOnlyData() bool {
	_, hasData := p.first(func(inner candidate) bool {
		return slices.Contains(dataFolders, strings.ToLower(inner.name)) && inner.hasFile(".toml")
	})
	if !hasData || p.hasFile(".zip") {
		return false
	}
	_, hasMods := p.first(candidate.isPlainlyMod)
	return !hasMods
}

func (p candidate) hasFile(ext string) bool {
	entries, _ := p.entries()
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() && extension(e.Name()) == ext })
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
