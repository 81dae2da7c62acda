// Package refactor edits keys, blackboard files and whole trees in a working copy of the mods,
// with all that refers to them. It reads the files themselves, so it also works while they have errors.
package refactor

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/modfiles"
	"github.com/btlua/btlua/internal/tomldoc"
	"github.com/btlua/btlua/tools/internal/drafts"
	"github.com/btlua/btlua/tools/internal/treeedit"
)

// The folders of a mod that matter here.
const (
	trees       = "trees"
	patches     = "patches"
	blackboards = modfiles.Blackboards
	scenes      = modfiles.Scenes
)

// Project is the mods as they were when it was opened. It serves for one edit.
type Project struct {
	files *drafts.Files
	mods  *btlua.Mods
	// mod is the one that the designer works in.
	mod     string
	depends map[string][]string
	sources []*source
	units   []*unit
	indexes map[string]*ast.Index[*unit] // by folder
	types   map[host.Kind]*ast.Index[*host.Type]
	// patched has the trees as they are once a mod and all before it are loaded.
	patched     map[string]modfiles.Patched
	valueOwners map[string]map[diag.Pos]*ast.Node // see owners
	subtrees    map[*unit][]node                  // see calls
}

// source is a file that may name keys or trees.
type source struct {
	drafts.File
	folder string
	top    value
	// unit is what the file defines or patches. It is nil if that is not loaded.
	unit *unit
}

// unit is a tree, a blackboard or a scene, with its patches.
type unit struct {
	folder, mod, name string
	// sources has its own file first.
	sources []*source
	// bases are the tree that it extends and the blackboards that it takes keys from.
	bases []*unit
	// keys are all that it has, with the fields of all their declarations.
	keys []ast.Field
}

func (u *unit) id() string { return u.mod + ":" + u.name }

// Open reads the files. mods gives the node types, and mod is the one that the designer works in.
func Open(files *drafts.Files, mods *btlua.Mods, mod string) *Project {
	p := &Project{files: files, mods: mods, mod: mod, depends: map[string][]string{}, patched: map[string]modfiles.Patched{}}
	p.valueOwners, p.subtrees = map[string]map[diag.Pos]*ast.Node{}, map[*unit][]node{}
	all := files.All()
	for _, info := range mods.List() {
		p.depends[info.Name] = info.Depends
		for _, file := range all {
			folder, _, _ := strings.Cut(strings.ToLower(file.Path), "/")
			if file.Mod == info.Name && strings.EqualFold(path.Ext(file.Path), ".toml") && slices.Contains([]string{trees, patches, blackboards, scenes}, folder) {
				fields, _ := tomldoc.Parse(file.Shown, file.Data, new(fault.List))
				p.sources = append(p.sources, &source{File: file, folder: folder, top: value{Literal: ast.Literal{Data: fields}}})
			}
		}
	}
	for _, s := range p.sources {
		if s.folder != patches {
			s.unit = &unit{folder: s.folder, mod: s.Mod, name: modfiles.File(s.File.File).Stem(), sources: []*source{s}}
			p.units = append(p.units, s.unit)
		}
	}
	p.indexes = p.index(p.units)
	for _, s := range p.sources {
		if s.folder == patches {
			if s.unit = p.targetOf(s).to; s.unit != nil {
				s.unit.sources = append(s.unit.sources, s)
			}
		}
	}
	for _, s := range p.sources {
		for _, r := range p.basesIn(s) {
			if r.to != nil && s.unit != nil {
				s.unit.bases = append(s.unit.bases, r.to)
			}
		}
	}
	p.readKeys()
	p.readTypes()
	return p
}

func (p *Project) index(units []*unit) map[string]*ast.Index[*unit] {
	indexes := map[string]*ast.Index[*unit]{
		trees:       ast.NewIndex[*unit]("tree", p.depends),
		blackboards: ast.NewIndex[*unit]("blackboard", p.depends),
		scenes:      ast.NewIndex[*unit]("scene", p.depends),
	}
	for _, u := range units {
		indexes[u.folder].Add(u.mod, u.name, u)
	}
	return indexes
}

func (p *Project) find(folder, id string) (*unit, error) { return p.indexes[folder].Find("", id) }

func (p *Project) readTypes() {
	p.types = map[host.Kind]*ast.Index[*host.Type]{}
	for _, kind := range []host.Kind{host.Task, host.Decorator, host.Service} {
		p.types[kind] = ast.NewIndex[*host.Type](kind.String(), p.depends)
	}
	p.types[host.Composite] = p.types[host.Task]
	for _, t := range p.mods.Library().Types() {
		p.types[t.Kind].Add(t.Mod, t.Name, t)
	}
}

// patchedUpTo applies the patches of the mods up to one, or with "" of all.
func (p *Project) patchedUpTo(last string) modfiles.Patched {
	if known, ok := p.patched[last]; ok {
		return known
	}
	defs, faults := new(modfiles.Definitions), new(fault.List)
	for _, info := range p.mods.List() {
		mod := new(modfiles.Mod)
		for _, s := range p.sources {
			if s.Mod == info.Name {
				mod.Files = append(mod.Files, modfiles.File(s.File.File))
			}
		}
		if defs.Read(mod, &modfiles.Manifest{Name: info.Name, Depends: info.Depends}, faults); info.Name == last {
			break
		}
	}
	p.patched[last] = modfiles.NewPatchPlan(defs, p.depends, faults).Apply(faults)
	return p.patched[last]
}

func (p *Project) treesUpTo(last string) []*ast.Tree {
	return p.patchedUpTo(last).Trees(func(string) bool { return false }).All
}

func (p *Project) readKeys() {
	for _, tree := range p.treesUpTo("") {
		u := p.indexes[trees].Get(tree.Mod, tree.Name)
		u.keys = tree.Keys
	}
	for _, doc := range p.patchedUpTo("").Documents(blackboards) {
		top := value{Literal: ast.Literal{Data: doc.Fields}}
		p.indexes[blackboards].Get(doc.Mod, doc.Name).keys, _ = top.get("blackboard").Data.([]ast.Field)
	}
}

// ancestry lists a unit and all that it takes keys from, the nearest first.
func (u *unit) ancestry() []*unit {
	all := []*unit{u}
	for i := 0; i < len(all); i++ {
		for _, base := range all[i].bases {
			if !slices.Contains(all, base) {
				all = append(all, base)
			}
		}
	}
	return all
}

// below lists the mods that one depends on, directly or not, each after its own dependencies.
func (p *Project) below(mod string) (mods []string) {
	var visit func(mod string)
	visit = func(mod string) {
		for _, other := range p.depends[mod] {
			if !slices.Contains(mods, other) {
				visit(other)
				mods = append(mods, other)
			}
		}
	}
	visit(mod)
	return mods
}

// edit changes a file as it is now.
func (p *Project) edit(name string, change func(*treeedit.TOML)) error {
	file, _ := p.files.Read(name)
	text := treeedit.EditTOML(name, file.Data)
	change(text)
	data, err := text.Bytes()
	if err != nil {
		return err
	}
	return p.files.Write(name, data)
}

// readable refuses while a file is not TOML, since what it refers to would be missed.
func (p *Project) readable() error {
	for _, s := range p.sources {
		var faults fault.List
		if len(s.top.fields()) == 0 {
			if _, ok := tomldoc.Parse(s.Shown, s.Data, &faults); !ok {
				return fmt.Errorf("mend %s first: %s", faults[0].Pos, faults[0].Words())
			}
		}
	}
	return nil
}

// value is a value in a file, with the way to it. Its Data is nil if it is not there.
type value struct {
	ast.Literal
	name string
	at   treeedit.Address
}

func (v value) below(step any, literal ast.Literal) value {
	name, _ := step.(string)
	return value{literal, name, append(slices.Clip(v.at), step)}
}

func (v value) get(name string) value {
	fields, _ := v.Data.([]ast.Field)
	for _, field := range fields {
		if field.Name == name {
			return v.below(name, field.Value)
		}
	}
	return v.below(name, ast.Literal{})
}

func (v value) fields() (all []value) {
	fields, _ := v.Data.([]ast.Field)
	for _, field := range fields {
		all = append(all, v.below(field.Name, field.Value))
	}
	return all
}

// items takes a value that is no list as a list of one.
func (v value) items() (all []value) {
	items, isList := v.Data.([]ast.Literal)
	if !isList && v.given() {
		return []value{v}
	}
	for i, item := range items {
		all = append(all, v.below(i, item))
	}
	return all
}

func (v value) given() bool { return v.Data != nil }

func (v value) text() string {
	text, _ := v.Data.(string)
	return text
}

func literal(text string) ast.Literal { return ast.Literal{Data: text} }
