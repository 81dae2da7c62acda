package recording

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"io/fs"
	"maps"
	"math"
	"path"
	"slices"

	"github.com/btlua/btlua/internal/modfiles"
	"github.com/btlua/btlua/internal/wire"
)

// Place is where a file lies: in which modfiles.Mod, and where in it.
type Place struct{ Folder, Prefix, Path string }

// Shown names the file as faults do.
func (p Place) Shown() string { return path.Join(p.Prefix, p.Path) }

func (p Place) compare(q Place) int {
	return cmp.Or(cmp.Compare(p.Prefix, q.Prefix), cmp.Compare(p.Folder, q.Folder), cmp.Compare(p.Path, q.Path))
}

// Version is a file's content at some time, or its absence.
type Version struct {
	Place
	Exists bool
	Data   []byte
}

func (v Version) same(w Version) bool { return v.Exists == w.Exists && bytes.Equal(v.Data, w.Data) }

// Fingerprint is enough to tell whether a file has changed.
type Fingerprint struct {
	Place
	// Mod is the name of its mod.
	Mod string
	Sum uint32
}

// Files is the content of a set of mods.
type Files map[Place][]byte

// Add adds a mod's files, as if its folder had this name and prefix.
func (files Files) Add(folder, prefix string, of []modfiles.File) {
	for _, f := range of {
		files[Place{folder, prefix, f.Path}] = f.Data
	}
}

// At returns the file at a place.
func (files Files) At(p Place) Version {
	data, exists := files[p]
	return Version{p, exists, data}
}

// Put adds, replaces or deletes a file.
func (files Files) Put(v Version) {
	if delete(files, v.Place); v.Exists {
		files[v.Place] = v.Data
	}
}

func (files Files) places() []Place { return slices.SortedFunc(maps.Keys(files), Place.compare) }

// ChangesTo returns what makes these files the others.
func (files Files) ChangesTo(others Files) (changes []Version) {
	both := maps.Clone(files)
	maps.Copy(both, others)
	for _, p := range both.places() {
		if now := others.At(p); !now.same(files.At(p)) {
			changes = append(changes, now)
		}
	}
	return changes
}

// Folders returns the files as mods to compile.
func (files Files) Folders() (folders []*modfiles.Mod) {
	var mod *modfiles.Mod
	for _, p := range files.places() {
		if mod == nil || mod.Folder != p.Folder || mod.Prefix != p.Prefix {
			mod = &modfiles.Mod{Folder: p.Folder, Prefix: p.Prefix}
			folders = append(folders, mod)
		}
		mod.Files = append(mod.Files, modfiles.File{Path: p.Path, Shown: p.Shown(), Data: files[p]})
	}
	return folders
}

// Fingerprints returns those of a mod's files.
func Fingerprints(name string, mod *modfiles.Mod) (prints []Fingerprint) {
	for _, f := range mod.Files {
		prints = append(prints, Fingerprint{Place{mod.Folder, mod.Prefix, f.Path}, name, crc32.ChecksumIEEE(f.Data)})
	}
	return prints
}

// Rewind takes back the edits that were reloaded during the recording. A file that
// has been edited in some other way stays, since that is what a replay is to try.
// It names the files that then differ from those with which the run began.
func (rec *Recording) Rewind(files Files) (differing []string) {
	reloaded := map[Place]bool{}
	for _, v := range rec.Reloaded {
		reloaded[v.Place] = reloaded[v.Place] || v.same(files.At(v.Place))
	}
	for _, v := range rec.Originals {
		if reloaded[v.Place] {
			files.Put(v)
		}
	}
	added := maps.Clone(files)
	for _, f := range rec.Files {
		if now := files.At(f.Place); !now.Exists || crc32.ChecksumIEEE(now.Data) != f.Sum {
			differing = append(differing, f.Shown())
		}
		delete(added, f.Place)
	}
	for p := range added {
		differing = append(differing, p.Shown())
	}
	slices.Sort(differing)
	return differing
}

func (p Place) write(w *wire.Writer) {
	writeText(w, p.Folder)
	writeText(w, p.Prefix)
	writeText(w, p.Path)
}

func readPlace(r *wire.Reader) Place {
	p := Place{readText(r), readText(r), readText(r)}
	if !fs.ValidPath(p.Path) {
		r.Failf("%.80q cannot be a file of a mod", p.Path)
	}
	return p
}

func (f Fingerprint) write(w *wire.Writer) {
	f.Place.write(w)
	writeText(w, f.Mod)
	w.Int(int64(f.Sum))
}

func readFingerprint(r *wire.Reader) Fingerprint {
	return Fingerprint{readPlace(r), readText(r), uint32(r.Between(0, math.MaxUint32))}
}

func writeVersions(w *wire.Writer, versions []Version) {
	wire.WriteList(w, versions, func(v Version) {
		v.write(w)
		w.Bool(v.Exists)
		w.Bytes(v.Data)
	})
}

func readVersions(r *wire.Reader) []Version {
	return readList(r, func() Version { return Version{readPlace(r), r.Bool(), r.Bytes()} })
}
