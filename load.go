package btlua

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/modfiles"
	"github.com/btlua/btlua/internal/query"
)

// Mods is a set of mods, checked and compiled. It never changes, so hosts on
// many goroutines can share it.
type Mods struct {
	origin     origin
	mods       []*mod // in the order of loading
	library    *host.Library
	scripts    *bindings.Scripts
	queries    *query.Catalog
	scenes     []*Scene
	sceneIndex *ast.Index[*Scene]
	warnings   fault.List
	leftOut    []LeftOut
}

// origin is what a set of mods was loaded from.
type origin struct {
	read    func(*fault.List) []*modfiles.Mod
	options []Option
	// sources is nil unless LoadSources was used. lastSources has that of each mod in the last load.
	sources     []*source
	lastSources map[string]*source
	// folders and faults are what read gave.
	folders []*modfiles.Mod
	faults  fault.List
}

func (o origin) load() (*Mods, error) {
	o.faults = nil
	o.folders = o.read(&o.faults)
	return compile(o)
}

// Load loads the mod at the root of fsys, which is called "main" unless its
// mod.toml says otherwise. The root may instead be a folder of mods, zipped or
// not, and either may lie inside lone folders, as in an embed.FS. If there are
// errors, the error is a diag.List of all faults, warnings included.
func Load(fsys fs.FS, options ...Option) (*Mods, error) {
	read := func(faults *fault.List) []*modfiles.Mod { return modfiles.FromFS(fsys, faults) }
	return origin{read: read, options: slices.Clone(options)}.load()
}

// LoadDirs is Load for folders and zips on disk, each a mod or a folder of mods, in
// any order. A mod is named after its folder unless its mod.toml says otherwise.
func LoadDirs(dirs []string, options ...Option) (*Mods, error) {
	folders := make([]modfiles.Folder, len(dirs))
	for i, dir := range dirs {
		full, _ := filepath.Abs(dir) // if that fails, the folder is reported as missing
		folders[i] = modfiles.Folder{Given: dir, Dir: full}
	}
	read := func(faults *fault.List) []*modfiles.Mod { return modfiles.FromDisk(folders, faults) }
	return origin{read: read, options: slices.Clone(options)}.load()
}

// Reread loads the mods again from the same places, with the same options. Files
// that were given to [Mods.With] are forgotten.
func (m *Mods) Reread() (*Mods, error) { return m.origin.load() }

// With loads the mods again from memory, with some files replaced or added, and
// with further options. A file is named as faults show it, or by its path in its
// mod if no other mod has that path.
func (m *Mods) With(files map[string]string, more ...Option) (*Mods, error) {
	o := m.origin
	o.options = slices.Concat(o.options, more)
	var err error
	if o.folders, err = modfiles.With(o.folders, files); err != nil {
		return nil, err
	}
	return compile(o)
}

// Library returns the compiled trees and their node types.
func (m *Mods) Library() *host.Library { return m.library }

// Tree finds a tree by "mod:tree" or just "tree", as for [host.Agent.Run]. If several mods have a
// bare name, a required source comes before an optional one, then a mod before those that depend
// on it, and then an earlier source before a later one.
func (m *Mods) Tree(name string) (*host.Tree, error) {
	t, err := m.library.Tree("", name)
	if mod, _, qualified := strings.Cut(name, ":"); qualified {
		err = m.explainMissing(mod, err)
	}
	return t, err
}

// Warnings returns the faults that did not keep the mods from loading.
func (m *Mods) Warnings() diag.List { return diag.List(slices.Clone(m.warnings)) }

// ModInfo describes a loaded mod.
type ModInfo struct {
	Name, Version, Description string
	Author, License, Homepage  string
	// Dir is the full path of its folder, and Zip that of the zip that it is in instead.
	// Both are empty if it came from an fs.FS.
	Dir, Zip string
	// Source is the Name of its [Source], if it has one.
	Source string
	// Depends names its dependencies, with the optional ones that are loaded.
	Depends []string
	// Files are in the order of their paths.
	Files []File
}

// File is one file of a mod.
type File struct {
	// Path is relative to the mod, with slashes.
	Path string
	// Shown names the file in faults and in scripts' errors.
	Shown string
	// Data is as it was saved, in any encoding. It must not be changed.
	Data []byte
}

// List describes the mods, in the order of loading.
func (m *Mods) List() []ModInfo {
	list := make([]ModInfo, len(m.mods))
	for i, mod := range m.mods {
		list[i] = ModInfo{
			Name: mod.Name, Version: mod.Version, Description: mod.Description,
			Author: mod.Author, License: mod.License, Homepage: mod.Homepage,
			Dir: mod.Dir, Zip: mod.Zip, Source: mod.source.Name, Depends: slices.Clone(mod.Depends),
		}
		for _, f := range mod.Files {
			list[i].Files = append(list[i].Files, File(f))
		}
	}
	return list
}

// only loads one of the mods again from memory, with its dependencies and without
// the others, whose patches may have changed it.
func (m *Mods) only(name string) (*Mods, error) {
	o := m.origin
	o.folders = nil
	needed := map[string]bool{name: true}
	for _, mod := range slices.Backward(m.mods) { // a mod comes after its dependencies
		if needed[mod.Name] {
			o.folders = append(o.folders, mod.Mod)
			for _, dependency := range mod.Depends {
				needed[dependency] = true
			}
		}
	}
	switch len(o.folders) {
	case 0:
		return nil, fault.New("unknown-mod", "no mod %q is loaded", name)
	case len(m.mods):
		return m, nil
	}
	return compile(o)
}

// mod is a folder together with what its manifest says.
type mod struct {
	*modfiles.Mod
	*modfiles.Manifest
	source *source
}

// arrange reads the manifests, and puts the mods in the order of loading. It
// returns none if they are too large to load together.
func (o origin) arrange(faults *fault.List) []*mod {
	if !modfiles.FitInMemory(o.folders, faults) {
		return nil
	}
	var manifests []*modfiles.Manifest
	folderOf := map[*modfiles.Manifest]*modfiles.Mod{}
	for _, folder := range o.folders {
		m := readManifest(folder, faults)
		manifests, folderOf[m] = append(manifests, m), folder
	}
	var mods []*mod
	for _, m := range modfiles.Order(manifests, faults) {
		next := &mod{Mod: folderOf[m], Manifest: m}
		next.source, mods = o.sourceOf(next), append(mods, next)
	}
	return mods
}

func readManifest(folder *modfiles.Mod, faults *fault.List) *modfiles.Manifest {
	files := folder.Manifests()
	if len(files) == 0 {
		return modfiles.ImpliedManifest(folder.Folder, diag.Pos{File: cmp.Or(folder.Prefix, folder.Folder)}, faults)
	}
	for _, f := range files[1:] {
		faults.Errorf("duplicate", diag.Pos{File: f.Shown}, "the mod already has a manifest, %s", files[0].Shown)
	}
	return modfiles.ParseManifest(folder.Folder, files[0].Shown, files[0].Data, faults)
}
