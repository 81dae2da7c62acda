package bindings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// module is a library that has run.
type module struct {
	mod, path string
	code      uint64
	value     lua.LValue
}

// library finds path.lua, or else path/init.lua. The chunk is nil if the file has a syntax error.
func (m *compiledMod) library(path string) (chunk *sandbox.Chunk, found bool) {
	if chunk, found = m.libraries[path]; !found {
		chunk, found = m.libraries[path+".init"]
	}
	return chunk, found
}

// compiled is library for one that can run, and otherwise nil.
func (m *compiledMod) compiled(path string) *sandbox.Chunk {
	chunk, _ := m.library(path)
	return chunk
}

// require runs a library once, with the globals of the mod that it belongs to.
func (rt *runtime) require(from *modState, name string) (lua.LValue, error) {
	owner, path := from, name
	if mod, rest, qualified := strings.Cut(name, ":"); qualified {
		if owner, path = rt.mods[mod], rest; owner == nil || owner != from && !slices.Contains(from.depends, mod) {
			hint := cmp.Or(fault.Suggest(mod, from.depends), "; add it to depends in mod.toml")
			return nil, fault.New("missing-dependency", "cannot require %.80q: the mod %q does not depend on %.40q%s", name, from.name, mod, hint)
		}
	}
	path = strings.ReplaceAll(path, "/", ".")
	chunk, found := owner.library(path)
	value, begun := owner.required[path]
	switch {
	case !found:
		return nil, fault.New("unknown-module", "module %.80q not found: require loads only what is in lib/ of the mod %q%s",
			name, owner.name, rt.suggestLibrary(owner, path))
	case chunk == nil:
		return nil, fault.New("syntax", "module %q has a syntax error", name)
	case begun && value == nil:
		return nil, fault.New("cycle", "module %q requires itself, in a cycle", name)
	case begun:
		return value, nil
	}
	var err error
	rt.loaded.LoadLate(func() bool {
		err = rt.runLibrary(owner, path)
		return err == nil
	})
	return owner.required[path], err
}

func (rt *runtime) runLibrary(m *modState, path string) error {
	at := len(rt.modules)
	m.required[path], rt.modules = nil, append(rt.modules, module{mod: m.name, path: path})
	args := []lua.LValue{lua.LString(path)}
	if rt.host != nil && rt.replaysVersion1() {
		args = nil
	}
	value, err := m.env.Run(m.compiled(path), args...)
	if err != nil {
		delete(m.required, path)
		rt.modules = slices.Delete(rt.modules, at, at+1)
		return err
	}
	if value == lua.LNil {
		value = lua.LTrue
	}
	m.required[path] = value
	rt.loaded.Add(m.name, fmt.Sprintf("require(%q)", path), value)
	if rt.namesV1 != nil {
		rt.namesV1.Add("module "+m.name+":"+path, value)
		rt.namesV1.Walk()
	}
	return nil
}

// requiredModules returns rt.modules with their code and their values.
func (rt *runtime) requiredModules() []module {
	modules := slices.Clone(rt.modules)
	for i, lib := range modules {
		m := rt.mods[lib.mod]
		modules[i].code, modules[i].value = m.compiled(lib.path).CodeHash(), m.required[lib.path]
	}
	return modules
}

// requireAgain runs, as a part of loading and without a sound, a library that an earlier load had.
func (rt *runtime) requireAgain(lib module) {
	m := rt.mods[lib.mod]
	if m == nil || m.compiled(lib.path) == nil {
		return
	}
	rt.loading, rt.quiet, rt.rerunning = true, true, rt.namesV1 == nil
	classes := len(rt.classes)
	_, _ = rt.require(m, lib.path) // one that fails will say so when a callback next asks
	rt.loading, rt.quiet, rt.rerunning, rt.classes = false, false, false, rt.classes[:classes]
}

// keepModule is for a library that can run only in a callback, as one does that computes with an actor. It
// keeps the value that it gave then, until it is edited.
func (rt *runtime) keepModule(lib module) {
	m := rt.mods[lib.mod]
	if m == nil || m.compiled(lib.path) == nil || m.required[lib.path] != nil || lib.value == lua.LNil {
		return
	}
	if m.compiled(lib.path).CodeHash() == lib.code {
		m.required[lib.path], rt.modules = lib.value, append(rt.modules, module{mod: lib.mod, path: lib.path})
	}
}

// suggestLibrary also knows a file's name, and a dependency's library without its mod.
func (rt *runtime) suggestLibrary(m *modState, path string) string {
	path = strings.TrimSuffix(strings.TrimPrefix(path, "lib."), ".lua")
	if _, found := m.libraries[path]; found {
		return fmt.Sprintf("; did you mean %q?", path)
	}
	for _, mod := range m.depends {
		if name := strings.TrimPrefix(path, mod+"."); rt.mods[mod] != nil && rt.mods[mod].libraries[name] != nil {
			return fmt.Sprintf("; did you mean %q?", mod+":"+name)
		}
	}
	return fault.Suggest(path, slices.Sorted(maps.Keys(m.libraries)))
}
