package btlua

import (
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/patch"
	"github.com/btlua/btlua/internal/query"
	"github.com/btlua/btlua/internal/queryfile"
	"github.com/btlua/btlua/internal/sandbox"
	"github.com/btlua/btlua/internal/scenefile"
	"github.com/btlua/btlua/internal/scope"
	"github.com/btlua/btlua/internal/treefile"
	"github.com/btlua/btlua/nodes"
)

// compile takes mods from their files to a library. No stage stops at an error,
// so that one pass finds every fault.
func compile(o origin) (*Mods, error) {
	if err := sandbox.CheckLayout(); err != nil {
		var faults diag.List
		faults.Errorf(diag.Pos{}, "%v", err)
		return nil, faults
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
	var queryFaults diag.List
	m.queries, queryFaults = query.Compile(depends, m.scripts.Steps(), defs.queries, s.queries)
	faults = append(faults, classes.excuseQueries(defs.queries, queryFaults)...)

	types := slices.Concat(nodes.All(), m.queries.Types(), s.types, m.scripts.Types())
	keyUsers := &ast.KeyUsers[*host.Type]{Mentions: m.scripts.Mentions, Opaque: s.types}
	compileTrees := func(trees []*ast.Tree) (*host.Library, diag.List) {
		return engine.Compile(ast.Sources[*host.Type]{Depends: depends, KeyUsers: keyUsers, Types: types, Trees: classes.excuseTrees(trees), KeepFaulty: true})
	}
	plan := patch.NewPlan(defs.trees, defs.patches, depends, classes.has, &faults)
	var treeFaults diag.List
	m.library, treeFaults = compileTrees(plan.Apply(&faults))
	faults = append(faults, plan.Blame(treeFaults, func(trees []*ast.Tree) diag.List {
		_, found := compileTrees(trees)
		return found
	})...)

	m.sceneIndex = scope.NewIndex[*Scene]("scene", depends)
	m.addScenes(s.scenes, defs.scenes, &faults)

	m.warnings = dropEchoes(faults, m.mods).Sorted()
	quoteSources(m.warnings, o.folders)
	if m.warnings.HasErrors() {
		return nil, m.warnings
	}
	return m, nil
}

// definitions holds the TOML files of all mods, read but not yet checked.
type definitions struct {
	trees   []*ast.Tree
	patches []*patch.File
	queries []*query.Def
	scenes  []*scenefile.Scene
}

func (d *definitions) read(mod *mod, faults *diag.List) {
	for _, f := range mod.In("trees", ".toml") {
		d.trees = append(d.trees, treefile.Parse(mod.Name, f.Stem(), f.Shown, f.Data, faults))
	}
	for _, f := range mod.In("patches", ".toml") {
		if file := patch.Parse(mod.Manifest, f.Shown, f.Data, faults); file != nil {
			d.patches = append(d.patches, file)
		}
	}
	for _, f := range mod.In("queries", ".toml") {
		d.queries = append(d.queries, queryfile.Parse(mod.Name, f.Stem(), f.Shown, f.Data, faults))
	}
	d.scenes = append(d.scenes, readScenes(mod, faults)...)
}
