package btlua

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
	"github.com/btlua/btlua/internal/modfiles"
	"github.com/btlua/btlua/internal/query"
	"github.com/btlua/btlua/internal/textfile"
	"github.com/btlua/btlua/internal/tomldoc"
	"github.com/btlua/btlua/nodes"
)

// compile takes mods from their files to a library. No stage stops at an error,
// so that one pass finds every fault.
func compile(o origin) (*Mods, error) {
	if err := sandbox.CheckLayout(); err != nil {
		var faults fault.List
		faults.Errorf("limit", diag.Pos{}, "%v", err)
		return nil, diag.List(faults)
	}
	var s settings
	for _, option := range o.options {
		option(&s)
	}
	faults := slices.Concat(o.faults, s.faults)
	m := &Mods{origin: o, mods: arrange(o.folders, &faults)}
	depends := map[string][]string{}
	var defs definitions
	for _, mod := range m.mods {
		depends[mod.Name] = mod.Depends
		defs.read(mod, &faults)
	}

	classes := m.loadScripts(s.scripts, &faults)
	var queryFaults fault.List
	m.queries, queryFaults = query.Compile(depends, m.scripts.Steps(), defs.queries, s.queries)
	faults = append(faults, classes.excuseQueries(defs.queries, queryFaults)...)

	types := slices.Concat(nodes.All(), m.queries.Types(), s.types, m.scripts.Types())
	keyUsers := &ast.KeyUsers[*host.Type]{Mentions: m.scripts.Mentions, Opaque: s.types}
	compileTrees := func(trees []*ast.Tree) (*host.Library, fault.List) {
		return backend.Compile(ast.Sources[*host.Type]{Depends: depends, KeyUsers: keyUsers, Types: types, Trees: classes.excuseTrees(trees), KeepFaulty: true})
	}
	plan := modfiles.NewPatchPlan(defs.trees, defs.patches, depends, classes.has, &faults)
	var treeFaults fault.List
	m.library, treeFaults = compileTrees(plan.Apply(&faults))
	faults = append(faults, plan.Blame(treeFaults, func(trees []*ast.Tree) fault.List {
		_, found := compileTrees(trees)
		return found
	})...)

	m.sceneIndex = ast.NewIndex[*Scene]("scene", depends)
	m.addScenes(s.scenes, defs.scenes, &faults)

	m.warnings = dropFollowOns(faults, m.mods).Sorted()
	quoteSources(m.warnings, o.folders)
	if m.warnings.HasErrors() {
		return nil, diag.List(m.warnings)
	}
	return m, nil
}

// definitions holds the TOML files of all mods, read but not yet checked.
type definitions struct {
	trees   []*ast.Tree
	patches []*modfiles.Patch
	queries []*query.Def
	scenes  []*modfiles.Scene
}

func (d *definitions) read(mod *mod, faults *fault.List) {
	for _, f := range mod.In("trees", ".toml") {
		d.trees = append(d.trees, modfiles.ParseTree(mod.Name, f.Stem(), f.Shown, f.Data, faults))
	}
	for _, f := range mod.In("patches", ".toml") {
		if file := modfiles.ParsePatch(mod.Manifest, f.Shown, f.Data, faults); file != nil {
			d.patches = append(d.patches, file)
		}
	}
	for _, f := range mod.In("queries", ".toml") {
		d.queries = append(d.queries, modfiles.ParseQuery(mod.Name, f.Stem(), f.Shown, f.Data, faults))
	}
	d.scenes = append(d.scenes, readScenes(mod, faults)...)
}

// classNames lists the classes that the scripts define, and those that a script failed
// to define. Trees and queries are not blamed for using the latter.
type classNames struct {
	// defined holds each name both bare and as "mod:name".
	defined map[string]bool
	// lost holds the names of the failed classes, for each mod that can use them.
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
	lua := bindings.Mod{Name: mod.Name, Version: mod.Version, Depends: mod.Depends, Libraries: map[string]bindings.Source{}}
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
			faults.Errorf("duplicate", diag.Pos{File: f.Shown}, "there is already a module called %q, in %s", name, other.File)
		}
		lua.Libraries[name] = source(f)
	}
	lua.Data = map[string]blackboard.Value{}
	for _, f := range mod.In("data", ".toml") {
		_, name, _ := strings.Cut(strings.TrimSuffix(f.Path, path.Ext(f.Path)), "/")
		fields, _ := tomldoc.Parse(f.Shown, f.Data, faults)
		lua.Data[name] = ast.Literal{Data: fields}.Value()
	}
	return lua
}

// classDefinition is matched against text, since a file that fails does not run to its end.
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

// quoteSources gives each fault the line that it points at.
func quoteSources(faults fault.List, mods []*modfiles.Mod) {
	data := map[string][]byte{}
	for _, mod := range mods {
		for _, f := range mod.Files {
			data[f.Shown] = f.Data
		}
	}
	var file string
	var lines []string
	for i, f := range faults { // sorted, so each file is split once
		if f.File != file {
			text, _ := textfile.Decode(f.File, data[f.File], new(fault.List))
			file, lines = f.File, strings.Split(string(text), "\n")
		}
		if 0 < f.Line && f.Line <= len(lines) {
			faults[i].Source = lines[f.Line-1]
		}
	}
}

// failedLookups are the codes for a name that another mod might have supplied.
var failedLookups = []string{"unknown-type", "unknown-tree", "unknown-query", "unknown-mod", "missing-dependency"}

// dropFollowOns leaves out the faults that only follow from a missing dependency or a
// faulty manifest: the names that such a mod cannot find, unless they look misspelt.
func dropFollowOns(faults fault.List, mods []*mod) fault.List {
	incomplete := map[string]bool{}
	for _, mod := range mods {
		for _, f := range mod.Files {
			incomplete[f.Shown] = mod.Incomplete && path.Dir(f.Path) != "." // the manifest's own faults stay
		}
	}
	return slices.DeleteFunc(faults, func(f diag.Fault) bool {
		return incomplete[f.File] && slices.Contains(failedLookups, f.Code) && !fault.IsSuggestion(f.Hint)
	})
}
