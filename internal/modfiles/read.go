package modfiles

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/textfile"
)

// Bounds on one mod, far above real use.
const (
	maxEntries = 20000
	maxBytes   = 256 << 20
	maxFolders = 32 // nested in one another
)

const notFollowed = "this is a symbolic link, which could lead out of the mod, so it is not followed"

// read fills in the files of the mod at the root of fsys.
func read(fsys fs.FS, mod *Mod, faults *fault.List) {
	r := reader{fsys: fsys, faults: faults, mod: mod}
	for _, entry := range r.list(".") {
		if name := entry.Name(); folders[topFolder(name)] != nil || isManifest(name) && !entry.IsDir() {
			r.visit(name, entry)
		} else if !Stray(name) {
			r.warnIfMisplaced(entry)
		}
	}
	slices.SortFunc(mod.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
}

type reader struct {
	fsys           fs.FS
	faults         *fault.List
	mod            *Mod
	entries, bytes int
}

func (r *reader) at(name string) diag.Pos { return diag.Pos{File: path.Join(r.mod.Prefix, name)} }

func (r *reader) unreadable(name string, err error) {
	r.faults.Errorf("todo", r.at(name), "cannot be read: %v", cause(err))
}

// cause drops an error's path, which the fault has already.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func (r *reader) list(folder string) []fs.DirEntry {
	entries, err := fs.ReadDir(r.fsys, folder)
	if err != nil {
		r.unreadable(folder, err)
	}
	return entries
}

// Stray tells whether a name is that of a file which an editor or an operating
// system has left behind.
func Stray(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "#") || strings.HasPrefix(name, "~$") ||
		strings.HasSuffix(name, "~") || name == "__MACOSX"
}

func (r *reader) visit(name string, entry fs.DirEntry) {
	if r.entries > maxEntries || r.bytes > maxBytes || Stray(entry.Name()) {
		return
	}
	r.entries++
	switch {
	case entry.Type()&fs.ModeSymlink != 0:
		r.faults.Warnf("todo", r.at(name), notFollowed)
	case entry.IsDir() && strings.Count(name, "/") >= maxFolders:
		r.faults.Errorf("todo", r.at(name), "folders are nested more than %d deep, which is the limit", maxFolders)
	case entry.IsDir():
		for _, inner := range r.list(name) {
			r.visit(path.Join(name, inner.Name()), inner)
		}
		return
	case misnamed(name) != "":
		r.faults.Warnf("todo", r.at(name), "this file is not read: %s", misnamed(name))
	case !belongs(name):
	case !entry.Type().IsRegular():
		r.faults.Errorf("todo", r.at(name), "this is not an ordinary file")
	default:
		r.read(name)
	}
	if r.entries > maxEntries || r.bytes > maxBytes {
		r.faults.Errorf("todo", r.at(name), "the mod has more than %d files or %d MiB, which is the limit", maxEntries, maxBytes>>20)
	}
}

func readStart(fsys fs.FS, name string, most int64) ([]byte, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	return io.ReadAll(io.LimitReader(file, most))
}

func (r *reader) read(name string) {
	// One byte more than the limit is enough for the file to be refused.
	data, err := readStart(r.fsys, name, int64(textfile.MaxSizeOf(name))+1)
	if err != nil {
		r.unreadable(name, err)
		return
	}
	r.bytes += len(data)
	r.mod.Files = append(r.mod.Files, File{Path: name, Shown: r.at(name).File, Data: data})
}
