package btlua

import (
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
	"github.com/btlua/btlua/internal/modfiles"
	"github.com/btlua/btlua/internal/query"
	"github.com/btlua/btlua/nodes"
)

// compile takes mods from their files to a library. No stage stops at an error,
// so that one pass finds every fault.
func compile(o origin) (*Mods, error) {
	if err := sandbox.CheckLayout(); err != nil {
		var faults fault.List
		faults.Errorf("todo", diag.Pos{}, "%v", err)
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

	m.warnings = dropEchoes(faults, m.mods).Sorted()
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
