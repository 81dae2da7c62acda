package btlua

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/modfiles"
	"github.com/btlua/btlua/internal/queryfile"
	"github.com/btlua/btlua/internal/scenefile"
	"github.com/btlua/btlua/internal/textfile"
	"github.com/btlua/btlua/internal/treefile"
	"github.com/btlua/btlua/nodes"
	"github.com/btlua/btlua/nodes/query"
)

// Mods is a set of mods, checked and compiled. It never changes, so hosts on
// many goroutines can share it.
type Mods struct {
	library    *host.Library
	scripts    *bindings.Scripts
	queries    *query.Catalog
	scenes     []*Scene
	sceneIndex *host.Index[*Scene]
	warnings   diag.List
}

// Load loads the mod at the root of fsys, under the name "main". If it has
// faults, the error is a diag.List of them all, warnings included.
func Load(fsys fs.FS, options ...Option) (*Mods, error) {
	var faults diag.List
	return compile([]*modfiles.Mod{modfiles.Read(fsys, "main", "", &faults)}, faults, options)
}

// LoadDirs is Load for folders on disk, each a mod that is named after its folder.
func LoadDirs(dirs []string, options ...Option) (*Mods, error) {
	var faults diag.List
	var mods []*modfiles.Mod
	for _, dir := range dirs {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			faults.Errorf(diag.Pos{File: dir}, "there is no such folder; a mod is a folder with trees/ and nodes/ in it")
			continue
		}
		full, _ := filepath.Abs(dir)
		name, prefix := filepath.Base(full), ""
		if len(dirs) > 1 {
			prefix = name
		}
		mods = append(mods, modfiles.Read(os.DirFS(dir), name, prefix, &faults))
	}
	return compile(mods, faults, options)
}

func compile(mods []*modfiles.Mod, faults diag.List, options []Option) (*Mods, error) {
	var s settings
	for _, option := range options {
		option(&s)
	}
	sources := host.Sources{Depends: map[string][]string{}}
	var luaMods []bindings.Mod
	var queries []*query.Def
	var scenes []*scenefile.Scene
	for _, mod := range mods {
		sources.Depends[mod.Name] = nil
		luaMods = append(luaMods, luaOf(mod, &faults))
		for _, f := range mod.In("trees", ".toml") {
			sources.Trees = append(sources.Trees, treefile.Parse(mod.Name, f.Stem(), f.Shown, f.Data, &faults))
		}
		for _, f := range mod.In("queries", ".toml") {
			queries = append(queries, queryfile.Parse(mod.Name, f.Stem(), f.Shown, f.Data, &faults))
		}
		scenes = append(scenes, readScenes(mod, &faults)...)
	}
	m := &Mods{sceneIndex: host.NewIndex[*Scene]("scene", sources.Depends)}
	var scriptFaults, queryFaults, treeFaults diag.List
	m.scripts, scriptFaults = bindings.Load(luaMods, s.scripts)
	m.queries, queryFaults = query.Compile(sources.Depends, m.scripts.Steps(), queries, s.queries)
	sources.Types = slices.Concat(nodes.All(), m.queries.Types(), s.types, m.scripts.Types())
	m.library, treeFaults = host.Compile(sources)
	if m.library != nil {
		m.addScenes(s.scenes, scenes, &faults)
	}
	m.warnings = slices.Concat(faults, s.faults, scriptFaults, queryFaults, treeFaults).Sorted()
	quoteSources(m.warnings, mods)
	if m.warnings.HasErrors() {
		return nil, m.warnings
	}
	return m, nil
}

func (m *Mods) addScenes(ofGame []*Scene, files []*scenefile.Scene, faults *diag.List) {
	add := func(scene *Scene, at diag.Pos) {
		scene.mods, m.scenes = m, append(m.scenes, scene)
		if _, replaced := m.sceneIndex.Add(scene.Mod, scene.Name, scene); replaced {
			faults.Errorf(at, "there is already a scene called %q", scene.Name)
		}
	}
	for _, scene := range ofGame {
		add(scene, diag.Pos{})
	}
	for _, file := range files {
		add(arenaScene(file, m.library, faults), file.Pos)
	}
}

func luaOf(mod *modfiles.Mod, faults *diag.List) bindings.Mod {
	lua := bindings.Mod{Name: mod.Name, Libraries: map[string]bindings.Source{}}
	source := func(f modfiles.File) bindings.Source {
		text, _ := textfile.Decode(f.Shown, f.Data, faults)
		return bindings.Source{File: f.Shown, Text: text}
	}
	for _, f := range mod.In("nodes", ".lua") {
		lua.Nodes = append(lua.Nodes, source(f))
	}
	for _, f := range mod.In("lib", ".lua") {
		name := strings.TrimSuffix(strings.TrimPrefix(f.Path, "lib/"), path.Ext(f.Path))
		lua.Libraries[strings.ReplaceAll(name, "/", ".")] = source(f)
	}
	return lua
}

// Library returns the compiled trees and their node types.
func (m *Mods) Library() *host.Library { return m.library }

// Warnings returns the faults that did not keep the mods from loading.
func (m *Mods) Warnings() diag.List { return slices.Clone(m.warnings) }
