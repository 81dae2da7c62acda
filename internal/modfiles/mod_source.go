package modfiles

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/disk"
	"github.com/btlua/btlua/internal/fault"
)

// Bounds on all the mods of a source, far above real use.
const (
	MaxMods       = 1000
	maxAllEntries = 100_000
	MaxBytes      = 256 << 20
	// maxZippedBytes is lower, since a zip can be a thousand times smaller than its files.
	maxZippedBytes = 64 << 20
)

// modSource is one reading of mods, from an fs.FS or from paths on disk, with what it has used
// of its limits. What concerns mods together is left to Order and FitInMemory.
type modSource struct {
	faults *fault.List
	// name, if set, goes before the names of all files.
	name string
	// open holds the zips, until their files have been read.
	open []io.Closer

	entries, zipEntries, indexLeft int
	bytes, zippedBytes             int64
}

func newModSource(faults *fault.List) *modSource {
	return &modSource{faults: faults, indexLeft: maxZipIndex}
}

func (s *modSource) close() {
	for _, file := range s.open {
		_ = file.Close() // it was only read
	}
}

// count charges for bytes that are to be read into memory.
func (s *modSource) count(size int64, zipped bool) error {
	if s.bytes += size; zipped {
		s.zippedBytes += size
	}
	switch {
	case s.zippedBytes > maxZippedBytes:
		return fault.New("too-large", "the zipped mods unpack to more than %d MiB together, which is the limit", maxZippedBytes>>20)
	case s.bytes > MaxBytes:
		return fault.New("too-large", "the mods have more than %d MiB of files together, which is the limit", MaxBytes>>20)
	}
	return nil
}

// Folder is a folder or a zip on disk.
type Folder struct {
	// Given is its path as the user wrote it, and Dir its full path.
	Given, Dir string
}

// FromFS reads the mod at the root of fsys, in a folder called "main", or else
// the mods in its folders and zips.
func FromFS(fsys fs.FS, faults *fault.List) []*Mod {
	root := candidate{fsys: fsys, name: "main", given: "."}
	if entries, err := root.entries(); err == nil && len(entries) == 0 {
		return []*Mod{{Folder: root.name}} // a game may start with nothing, and add files with With
	}
	s := newModSource(faults)
	defer s.close()
	return s.read(s.modsIn(root, 0, faults))
}

// Source is one of several places that mods are read from, each within limits of its own.
type Source struct {
	// Name goes before the names of its files, in faults too. Folder names a mod at its root.
	Name, Folder string
	// One of these is given. Path is a full one.
	FS   fs.FS
	Path string
	Zip  []byte
}

// FromSource reads the mod at the root of a source, or else the mods in its folders and zips.
func FromSource(from Source, faults *fault.List) []*Mod {
	s := newModSource(faults)
	defer s.close()
	s.name = from.Name
	root, ok := candidate{fsys: from.FS, given: from.Name}, true
	switch {
	case from.Zip != nil:
		archive, err := s.readZip(bytes.NewReader(from.Zip), int64(len(from.Zip)))
		root, ok = s.zipContent(archive, err, from.Name, "", faults)
	case from.Path == "":
	case IsZip(from.Path) && isFile(from.Path):
		root, ok = s.unzip(os.DirFS(filepath.Dir(from.Path)), filepath.Base(from.Path), from.Name, from.Path, faults)
	default:
		root.fsys, root.dir = os.DirFS(from.Path), from.Path
	}
	if !ok {
		return nil
	}
	if entries, err := root.entries(); err == nil && len(entries) == 0 && root.zip == "" {
		return nil // a folder for mods may have none yet
	}
	root.name = from.Folder
	return s.read(s.modsIn(root, 0, faults))
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && disk.IsRegular(info.Mode())
}

// FromDisk reads folders and zips, each a mod or a folder of mods. Their order, and
// giving one twice, make no difference.
func FromDisk(folders []Folder, faults *fault.List) []*Mod {
	s := newModSource(faults)
	defer s.close()
	var candidates []candidate
	for _, f := range folders {
		at, name, given := diag.Pos{File: f.Given}, filepath.Base(f.Dir), filepath.ToSlash(filepath.Clean(f.Given))
		switch info, err := os.Stat(f.Dir); {
		case err != nil && IsZip(name):
			faults.Errorf("unreadable-file", at, "there is no such zip")
		case err != nil || f.Given == "":
			faults.Errorf("unreadable-file", at, "there is no such folder; a mod is a folder with trees/ and nodes/ in it")
		case info.IsDir():
			candidates = append(candidates, s.modsIn(candidate{fsys: os.DirFS(f.Dir), name: name, given: given, dir: f.Dir}, 0, faults)...)
		case disk.IsRegular(info.Mode()) && IsZip(name):
			if content, ok := s.unzip(os.DirFS(filepath.Dir(f.Dir)), name, given, f.Dir, faults); ok {
				candidates = append(candidates, s.modsIn(content, 0, faults)...)
			}
		default:
			faults.Errorf("misplaced-file", at, "this is a file; a mod is a folder with trees/ and nodes/ in it, or a .zip of one")
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.onDisk(), b.onDisk()), cmp.Compare(a.given, b.given))
	})
	seen := map[[2]string]bool{}
	return s.read(slices.DeleteFunc(candidates, func(p candidate) bool {
		place := [2]string{disk.Resolve(p.onDisk()), p.inZip()}
		again := seen[place]
		seen[place] = true
		return again
	}))
}

// read lists the files of all mods before it reads any, so that too much is refused at no cost.
func (s *modSource) read(candidates []candidate) []*Mod {
	if len(candidates) > MaxMods {
		s.faults.Errorf("limit", diag.Pos{File: candidates[MaxMods].given}, "there are more than %d mods, which is the limit", MaxMods)
		return nil
	}
	namesakes := map[string]int{}
	for _, p := range candidates {
		namesakes[p.name]++
	}
	mods := make([]*Mod, len(candidates))
	readers := make([]modReader, len(candidates))
	for i, p := range candidates {
		mods[i] = &Mod{Folder: p.name, Dir: p.dir, Zip: p.zipOnDisk}
		switch {
		case s.name != "" && len(candidates) == 1:
			mods[i].Prefix = s.name
		case s.name != "" || namesakes[p.name] > 1:
			mods[i].Prefix = p.given
		case len(candidates) > 1:
			mods[i].Prefix = p.name
		}
		readers[i] = modReader{modSource: s, from: p, mod: mods[i]}
		if readers[i].listFiles(); readers[i].refused {
			return nil
		}
	}
	for i := range readers {
		if readers[i].readFiles(); readers[i].refused {
			return nil
		}
	}
	return mods
}
