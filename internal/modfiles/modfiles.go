// Package modfiles reads the files of a mod into memory. Nothing later touches
// the file system, so what is not read here is out of a script's reach.
package modfiles

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/textfile"
)

// Bounds on one mod, far above real use.
const (
	maxEntries = 20000
	maxBytes   = 256 << 20
	maxFolders = 32 // nested in one another
)

// File is one file of a mod.
type File struct {
	// Path is relative to the mod, with slashes.
	Path string
	// Shown names the file in faults.
	Shown string
	Data  []byte
}

// Stem returns the file's name without folders and extension.
func (f File) Stem() string { return strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path)) }

// Mod is the content of a mod's folder.
type Mod struct {
	Name string
	// Files are in the order of their paths.
	Files []File
}

// In returns the files in and below one of the mod's folders that have an
// extension, such as ".lua", in any letter case.
func (m *Mod) In(folder, extension string) []File {
	var files []File
	for _, f := range m.Files {
		if strings.HasPrefix(f.Path, folder+"/") && strings.EqualFold(path.Ext(f.Path), extension) {
			files = append(files, f)
		}
	}
	return files
}

// File returns the file at a path.
func (m *Mod) File(path string) (File, bool) {
	i, found := slices.BinarySearchFunc(m.Files, path, func(f File, path string) int { return strings.Compare(f.Path, path) })
	if !found {
		return File{}, false
	}
	return m.Files[i], true
}

// folders gives the extensions that are read in each of a mod's folders.
var folders = map[string][]string{
	"nodes":   {".lua"},
	"lib":     {".lua"},
	"trees":   {".toml"},
	"queries": {".toml"},
	"scenes":  {".toml", ".map", ".txt"},
	"maps":    {".map", ".txt"},
}

// Read reads the mod at the root of fsys. prefix goes before paths in faults.
func Read(fsys fs.FS, name, prefix string, faults *diag.List) *Mod {
	r := reader{fsys: fsys, prefix: prefix, faults: faults, mod: &Mod{Name: name}}
	for _, entry := range r.list(".") {
		if extensions := folders[entry.Name()]; extensions != nil {
			r.visit(entry.Name(), entry, extensions)
		}
	}
	slices.SortFunc(r.mod.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return r.mod
}

type reader struct {
	fsys           fs.FS
	prefix         string
	faults         *diag.List
	mod            *Mod
	entries, bytes int
}

func (r *reader) at(name string) diag.Pos { return diag.Pos{File: path.Join(r.prefix, name)} }

func (r *reader) unreadable(name string, err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	r.faults.Errorf(r.at(name), "cannot be read: %v", err)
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

func (r *reader) visit(name string, entry fs.DirEntry, extensions []string) {
	if r.entries > maxEntries || r.bytes > maxBytes || Stray(entry.Name()) {
		return
	}
	r.entries++
	switch {
	case entry.Type()&fs.ModeSymlink != 0:
		r.faults.Warnf(r.at(name), "this is a symbolic link, which could lead out of the mod, so it is not followed")
	case entry.IsDir() && strings.Count(name, "/") >= maxFolders:
		r.faults.Errorf(r.at(name), "folders are nested more than %d deep, which is the limit", maxFolders)
	case entry.IsDir():
		for _, inner := range r.list(name) {
			r.visit(path.Join(name, inner.Name()), inner, extensions)
		}
		return
	case !slices.Contains(extensions, strings.ToLower(path.Ext(name))):
	case !entry.Type().IsRegular():
		r.faults.Errorf(r.at(name), "this is not an ordinary file")
	default:
		r.read(name)
	}
	if r.entries > maxEntries || r.bytes > maxBytes {
		r.faults.Errorf(r.at(name), "the mod has more than %d files or %d MiB, which is the limit", maxEntries, maxBytes>>20)
	}
}

func (r *reader) read(name string) {
	file, err := r.fsys.Open(name)
	if err != nil {
		r.unreadable(name, err)
		return
	}
	defer file.Close() //nolint:errcheck // it was only read
	// One byte more than the limit is enough for the file to be refused.
	data, err := io.ReadAll(io.LimitReader(file, textfile.MaxSize+1))
	if err != nil {
		r.unreadable(name, err)
		return
	}
	r.bytes += len(data)
	r.mod.Files = append(r.mod.Files, File{Path: name, Shown: r.at(name).File, Data: data})
}
