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
	"github.com/btlua/btlua/nodes"
)

// compileAll takes mods from their files to a library, or returns their faults. No stage stops at
// an error, so that one pass finds every fault.
func compileAll(o origin) (*Mods, fault.List) {
	if err := sandbox.CheckLayout(); err != nil {
		var faults fault.List
		faults.Errorf("limit", diag.Pos{}, "%v", err)
		return nil, faults
	}
	var s settings
	for _, option := range o.options {
		option(&s)
	}
	faults := slices.Concat(o.faults, s.faults)
	m := &Mods{origin: o, mods: o.arrange(&faults)}
	if s.onRead != nil {
		s.onRead(m.List())
	}
	c := compiler{mods: m.mods, settings: s, depends: map[string][]string{}, prefer: preferred(m.mods)}
	for _, mod := range m.mods {
		c.depends[mod.Name] = mod.Depends
		c.defs.Read(mod.Mod, mod.Manifest, &faults)
	}
	plan := modfiles.NewPatchPlan(&c.defs, c.depends, &faults)
	files := plan.Apply(&faults)

	var failed fault.List
	c.scripts, failed = c.loadScripts(files)
	if c.scripts.Abandoned() { // all else would be blamed for the classes that are missing
		faults = slices.Concat(faults, failed).Sorted()
		quoteSources(faults, o.folders)
		return nil, faults
	}
	c.classes = newClassNames(c.scripts, m.mods, failed.HasErrors())
	if failed.HasErrors() && plan.Changes(modfiles.Data) {
		failed = plan.Blame(failed, func(trial modfiles.Patched) fault.List {
			_, found := c.loadScripts(trial)
			return found
		})
	}
	faults = append(faults, failed...)

	var treeFaults, sceneFaults fault.List
	m.scripts = c.scripts
	m.queries, m.library, treeFaults = c.compileTrees(files)
	scenes := c.readScenes(files, m.library, &sceneFaults)
	blamed := plan.Blame(slices.Concat(treeFaults, sceneFaults), func(trial modfiles.Patched) fault.List {
		_, library, found := c.compileTrees(trial)
		if len(sceneFaults) > 0 {
			c.readScenes(trial, library, &found)
		}
		return found
	})
	faults = slices.Concat(faults, blamed, c.scripts.CheckQueries(m.queries))

	m.sceneIndex = ast.NewIndex[*Scene]("scene", c.depends)
	m.sceneIndex.Prefer = c.prefer
	m.addScenes(slices.Concat(s.scenes, scenes), &faults)

	m.warnings = dropFollowOns(faults, m.mods).Sorted()
	quoteSources(m.warnings, o.folders)
	if m.warnings.HasErrors() {
		return nil, m.warnings
	}
	backend.SetGame(m.library, game{m})
	return m, nil
}

// Queries is for world:Query.
func (g game) Queries() *query.Catalog { return g.mods.queries }

// compiler holds what stays the same while files are compiled with all their patches,
// and then with fewer to place the blame for a fault.
type compiler struct {
	mods     []*mod
	settings settings
	depends  map[string][]string
	prefer   func(mods []string) []string
	defs     modfiles.Definitions
	scripts  *bindings.Scripts
	classes  classNames
}

func (c *compiler) loadScripts(files modfiles.Patched) (*bindings.Scripts, fault.List) {
	data := map[string]map[string]blackboard.Value{}
	var unreadable fault.List
	var sources []bindings.Mod
	for _, mod := range c.mods {
		lua := luaOf(mod, &unreadable)
		lua.Limits = bindings.Limits(mod.source.Limits.or(Limits(c.settings.scripts.Limits)))
		if mod.source.Optional {
			lua.OptionalSource = mod.source.Name
		}
		lua.Data = map[string]blackboard.Value{}
		sources, data[mod.Name] = append(sources, lua), lua.Data
	}
	for _, doc := range files.Documents(modfiles.Data) {
		data[doc.Mod][doc.Name] = ast.Literal{Data: doc.Fields}.Value()
	}
	scripts, failed := bindings.Load(sources, c.settings.scripts)
	return scripts, append(failed, unreadable...)
}

func (c *compiler) compileQueries(files modfiles.Patched) (*query.Catalog, fault.List) {
	var faults fault.List
	var defs []*query.Def
	for _, doc := range files.Documents(modfiles.Queries) {
		def := modfiles.ParseQuery(doc, &faults)
		for _, step := range stepsOf(def) {
			step.Mod = c.defs.ModAt(step.TypePos)
		}
		defs = append(defs, def)
	}
	catalog, found := query.Compile(c.depends, c.scripts.Steps(), defs, c.settings.queries)
	return catalog, append(faults, c.classes.excuseQueries(defs, found)...)
}

func stepsOf(q *query.Def) []*query.StepDef {
	if q.Generator == nil {
		return q.Tests
	}
	return append(slices.Clip(q.Tests), q.Generator)
}

// compileTrees compiles the trees, and the queries that they run.
func (c *compiler) compileTrees(files modfiles.Patched) (*query.Catalog, *host.Library, fault.List) {
	queries, faults := c.compileQueries(files)
	trees := files.Trees(c.classes.has)
	library, found := backend.Compile(ast.Sources[*host.Type]{
		Depends:    c.depends,
		Prefer:     c.prefer,
		KeyUsers:   &ast.KeyUsers[*host.Type]{Mentions: c.scripts.Mentions, Opaque: c.settings.types},
		Types:      slices.Concat(nodes.All(), []*host.Type{c.scripts.IfType(c.defs.ModAt)}, queries.Types(), c.settings.types, c.scripts.Types()),
		Trees:      c.classes.excuseTrees(trees.All),
		KeepFaulty: true,
	})
	// A blackboard file may well have keys for trees that other mods will bring.
	found = slices.DeleteFunc(found, func(f diag.Fault) bool { return f.Code == "unused" && c.defs.FolderAt(f.Pos) == modfiles.Blackboards })
	for _, keys := range trees.Spare {
		_, ofKeys := backend.Compile(ast.Sources[*host.Type]{Depends: c.depends, Trees: []*ast.Tree{keys}})
		found = append(found, ofKeys...)
	}
	return queries, library, slices.Concat(faults, trees.Faults, found)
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

func newClassNames(scripts *bindings.Scripts, mods []*mod, failed bool) classNames {
	c := classNames{map[string]bool{}, map[usage]bool{}}
	for _, t := range scripts.Types() {
		c.defined[t.Name], c.defined[t.Mod+":"+t.Name] = true, true
	}
	for _, step := range scripts.Steps() {
		c.defined[step.Mod+":"+step.Name] = true
	}
	if failed {
		for _, mod := range mods {
			c.findLost(mod, mods)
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
		for _, step := range stepsOf(q) {
			if c.lost[usage{step.Mod, step.Type}] {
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
