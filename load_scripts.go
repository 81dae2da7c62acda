package btlua

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/modfiles"
	"github.com/btlua/btlua/internal/query"
	"github.com/btlua/btlua/internal/textfile"
)

// classNames knows which classes the scripts define, and which they would have
// but for an error.
type classNames struct {
	// defined holds each name both bare and as "mod:name".
	defined map[string]bool
	// lost holds the names by which mods would have used the others.
	lost map[usage]bool
}

type usage struct{ mod, name string }

func (m *Mods) loadScripts(options bindings.Options, faults *fault.List) classNames {
	var unreadable, failed fault.List
	var sources []bindings.Mod
	for _, mod := range m.mods {
		sources = append(sources, luaOf(mod, &unreadable))
	}
	m.scripts, failed = bindings.Load(sources, options)
	failed = append(failed, unreadable...)
	*faults = append(*faults, failed...)

	c := classNames{map[string]bool{}, map[usage]bool{}}
	for _, t := range m.scripts.Types() {
		c.defined[t.Name], c.defined[t.Mod+":"+t.Name] = true, true
	}
	for _, step := range m.scripts.Steps() {
		c.defined[step.Mod+":"+step.Name] = true
	}
	if failed.HasErrors() {
		for _, mod := range m.mods {
			c.findLost(mod, m.mods)
		}
	}
	return c
}

func luaOf(mod *mod, faults *fault.List) bindings.Mod {
	lua := bindings.Mod{Name: mod.Name, Depends: mod.Depends, Libraries: map[string]bindings.Source{}}
	source := func(f modfiles.File) bindings.Source {
		text, _ := textfile.Decode(f.Shown, f.Data, faults)
		return bindings.Source{File: f.Shown, Path: f.Path, Text: text}
	}
	for _, f := range mod.In("nodes", ".lua") {
		lua.Nodes = append(lua.Nodes, source(f))
	}
	for _, f := range mod.In("lib", ".lua") {
		_, name, _ := strings.Cut(strings.TrimSuffix(f.Path, path.Ext(f.Path)), "/")
		name = strings.ReplaceAll(name, "/", ".")
		if other, twice := lua.Libraries[name]; twice {
			faults.Errorf("todo", diag.Pos{File: f.Shown}, "there is already a module called %q, in %s", name, other.File)
		}
		lua.Libraries[name] = source(f)
	}
	return lua
}

// classDefinition is matched against text, since a file that fails cannot be asked.
var classDefinition = regexp.MustCompile(`\b(?:task|decorator|service|generator|query_test)\s*\(?\s*["']([^"'\n]+)["']`)

func (c classNames) findLost(owner *mod, mods []*mod) {
	users := slices.DeleteFunc(slices.Clone(mods), func(m *mod) bool { return m != owner && !slices.Contains(m.Depends, owner.Name) })
	for _, f := range slices.Concat(owner.In("nodes", ".lua"), owner.In("lib", ".lua")) {
		text, ok := textfile.Decode(f.Shown, f.Data, new(fault.List))
		if !ok {
			text = f.Data
		}
		for _, match := range classDefinition.FindAllSubmatch(text, -1) {
			name := string(match[1])
			if full := owner.Name + ":" + name; !c.defined[full] {
				for _, user := range users {
					c.lost[usage{user.Name, name}], c.lost[usage{user.Name, full}] = true, true
				}
			}
		}
	}
}

// has tells whether a script defines a node type.
func (c classNames) has(name string) bool { return c.defined[name] }

// excuseTrees returns trees in which the nodes of lost classes have no type,
// which tells the compiler that their fault has been reported.
func (c classNames) excuseTrees(trees []*ast.Tree) []*ast.Tree {
	if len(c.lost) == 0 {
		return trees
	}
	excused := make([]*ast.Tree, len(trees))
	for i, tree := range trees {
		if excused[i] = new(*tree); tree.Root != nil {
			excused[i].Root = c.excuseNodes([]*ast.Node{tree.Root})[0]
		}
	}
	return excused
}

func (c classNames) excuseNodes(defs []*ast.Node) (excused []*ast.Node) {
	for _, original := range defs {
		def := *original
		if c.lost[usage{def.Mod, def.Type}] {
			def.Type = ""
		}
		def.Decorators, def.Services, def.Children = c.excuseNodes(def.Decorators), c.excuseNodes(def.Services), c.excuseNodes(def.Children)
		excused = append(excused, &def)
	}
	return excused
}

// excuseQueries drops the faults that blame a query for using a lost class.
func (c classNames) excuseQueries(queries []*query.Def, faults fault.List) fault.List {
	excused := map[diag.Pos]bool{}
	for _, q := range queries {
		for _, step := range append(slices.Clip(q.Tests), q.Generator) {
			if step != nil && c.lost[usage{q.Mod, step.Type}] {
				excused[step.TypePos] = true
			}
		}
	}
	return slices.DeleteFunc(faults, func(f diag.Fault) bool { return excused[f.Pos] })
}
