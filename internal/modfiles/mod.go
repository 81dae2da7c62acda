package modfiles

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

const manifestName = "mod.toml"

// extensionsIn gives the extensions that are read in each of a mod's folders.
var extensionsIn = map[string][]string{
	"nodes":       {".lua"},
	"lib":         {".lua"},
	"trees":       {".toml"},
	"blackboards": {".toml"},
	"data":        {".toml"},
	"patches":     {".toml"},
	"queries":     {".toml"},
	"scenes":      {".toml", ".map", ".txt"},
	"maps":        {".map", ".txt"},
	"tests":       {".lua", ".snap"},
}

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
	// Folder is the name of the folder, and Dir its full path if it is on disk.
	Folder, Dir string
	// Zip is the full path of the zip on disk that it is in, if any. Dir is then empty.
	Zip string
	// Prefix goes before paths in faults. It is empty if the mod is the only one.
	Prefix string
	// Files are in the order of their paths.
	Files []File
}

// topFolder and extension are in lower case, since neither's case matters.
func topFolder(name string) string {
	folder, _, _ := strings.Cut(name, "/")
	return strings.ToLower(folder)
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

func isManifest(name string) bool { return strings.EqualFold(name, manifestName) }

// belongs tells whether a file at this path is part of a mod.
func belongs(name string) bool {
	return isManifest(name) || slices.Contains(extensionsIn[topFolder(name)], extension(name))
}

// In returns the files in and below one of the mod's folders that have an
// extension, such as ".lua". Both may be in any letter case.
func (m *Mod) In(folder, ext string) []File {
	var files []File
	for _, f := range m.Files {
		if topFolder(f.Path) == folder && extension(f.Path) == ext {
			files = append(files, f)
		}
	}
	return files
}

// Manifests returns the mod's mod.toml, of which a folder may have several that
// differ in letter case.
func (m *Mod) Manifests() []File {
	return slices.DeleteFunc(slices.Clone(m.Files), func(f File) bool { return !isManifest(f.Path) })
}

// Size returns the bytes of all its files.
func (m *Mod) Size() (bytes int) {
	for _, f := range m.Files {
		bytes += len(f.Data)
	}
	return bytes
}

// File returns the file at a path.
func (m *Mod) File(path string) (File, bool) {
	if i, found := m.search(path); found {
		return m.Files[i], true
	}
	return File{}, false
}

func (m *Mod) search(path string) (int, bool) {
	return slices.BinarySearchFunc(m.Files, path, func(f File, path string) int { return strings.Compare(f.Path, path) })
}

// With returns copies of mods in which some files are replaced or added. Each is
// given by the name that faults show, or by its path if that fits only one mod.
func With(mods []*Mod, files map[string]string) ([]*Mod, error) {
	copies := make([]*Mod, len(mods))
	for i, mod := range mods {
		copies[i] = new(*mod)
		copies[i].Files = slices.Clone(mod.Files)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		owner, inside, err := locate(mods, name)
		if err != nil {
			return nil, err
		}
		mod := copies[owner]
		i, found := mod.search(inside)
		if !found {
			mod.Files = slices.Insert(mod.Files, i, File{Path: inside, Shown: path.Join(mod.Prefix, inside)})
		}
		mod.Files[i].Data = []byte(files[name])
	}
	return copies, nil
}

// locate returns the index of the mod that a file is meant for, and its path there.
func locate(mods []*Mod, name string) (owner int, inside string, err error) {
	valid := func(name string) bool {
		return fs.ValidPath(name) && belongs(name) && !strings.Contains(name, `\`) && !slices.ContainsFunc(strings.Split(name, "/"), Stray)
	}
	var shown []string
	for i, mod := range mods {
		if inside, ok := strings.CutPrefix(name, mod.Prefix+"/"); ok && mod.Prefix != "" && valid(inside) {
			return i, inside, nil
		}
		if f, found := mod.File(name); found {
			owner, shown = i, append(shown, f.Shown)
		}
	}
	switch {
	case !valid(name):
		err = fmt.Errorf(`%q cannot be a file of a mod, as "trees/guard.toml" and "nodes/strike.lua" can`, name)
	case len(shown) > 1:
		err = fmt.Errorf("%q is in several mods: write %q or %q", name, shown[0], shown[1])
	case len(mods) == 0:
		err = fmt.Errorf("there is no mod for %q", name)
	case len(shown) == 0 && len(mods) > 1:
		err = fmt.Errorf("%q is new, so say which mod it is for, as in %q", name, path.Join(mods[0].Prefix, name))
	}
	return owner, name, err
}
