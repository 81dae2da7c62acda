// Package btlua runs Unreal-style behaviour trees with Lua nodes. It is the front
// door for a game: load mods, make a host, spawn agents and advance time.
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
	"github.com/btlua/btlua/internal/textfile"
	"github.com/btlua/btlua/internal/treefile"
	"github.com/btlua/btlua/nodes"
)

// Mods is a set of mods, checked and compiled. It never changes, so hosts on
// many goroutines can share it.
type Mods struct {
	library  *host.Library
	scripts  *bindings.Scripts
	warnings diag.List
}

// An Option changes how mods are loaded.
type Option func(*settings)

type settings struct {
	types  []*host.Type
	limits Limits
}

// Types adds a game's own node types.
func Types(types ...*host.Type) Option {
	return func(s *settings) { s.types = append(s.types, types...) }
}

// Limits bounds what scripts may do. A field left at zero takes its default.
type Limits = bindings.Limits

// WithLimits sets the budgets of scripts.
func WithLimits(limits Limits) Option { return func(s *settings) { s.limits = limits } }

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
	for _, mod := range mods {
		sources.Depends[mod.Name] = nil
		luaMods = append(luaMods, luaOf(mod, &faults))
		for _, f := range mod.In("trees", ".toml") {
			sources.Trees = append(sources.Trees, treefile.Parse(mod.Name, f.Stem(), f.Shown, f.Data, &faults))
		}
	}
	scripts, scriptFaults := bindings.Load(luaMods, bindings.Options{Limits: s.limits})
	sources.Types = slices.Concat(nodes.All(), s.types, scripts.Types())
	library, treeFaults := host.Compile(sources)
	faults = slices.Concat(faults, scriptFaults, treeFaults).Sorted()
	if faults.HasErrors() {
		return nil, faults
	}
	return &Mods{library, scripts, faults}, nil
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
