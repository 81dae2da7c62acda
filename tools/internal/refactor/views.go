package refactor

import (
	"slices"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/tools/internal/treeedit"
)

// Key is a key with the fields of all its declarations.
type Key struct {
	Name, Type string
	Values     []string
	// Mod and File are those of the first declaration.
	Mod, File string
	// Fields has TOML text for all but the type.
	Fields map[string]string
	Faults diag.List
}

// Blackboard is a blackboard file.
type Blackboard struct {
	ID, File, Parent string
	// Used tells whether the tree, one of its patches or a tree that it extends names it.
	Used bool
	Keys []Key
}

// Keys returns a tree's keys, each with those of the faults that are about it, and all blackboard files.
func (p *Project) Keys(tree string, faults diag.List) (keys []Key, files []Blackboard) {
	var used []*unit
	if u, err := p.find(trees, tree); err == nil {
		keys = p.keysOf(u, faults)
		for _, from := range u.ancestry() {
			if from.folder == trees {
				used = append(used, from.bases...)
			}
		}
	}
	for _, u := range p.units {
		if u.folder == blackboards {
			file := Blackboard{ID: u.id(), File: u.sources[0].Shown, Used: slices.Contains(used, u), Keys: p.keysOf(u, faults)}
			if len(u.bases) > 0 {
				file.Parent = u.bases[len(u.bases)-1].id()
			}
			files = append(files, file)
		}
	}
	return keys, files
}

func (p *Project) keysOf(u *unit, faults diag.List) (keys []Key) {
	for _, field := range u.keys {
		declared := value{Literal: field.Value}
		if u.folder == blackboards {
			declared = u.key(field.Name)
		}
		key := Key{Name: field.Name, Mod: p.modAt(field.Pos), File: field.Pos.File, Fields: map[string]string{}}
		places := []diag.Pos{field.Pos}
		for _, f := range slices.Backward(declaration(declared.Literal)) { // the nearest wins
			v := value{Literal: f.Value}
			places = append(places, f.Pos, v.Pos)
			switch key.Fields[f.Name] = treeedit.Format(f.Value); f.Name {
			case "type":
				key.Type = v.text()
			case "values":
				key.Values = nil
				for _, item := range v.items() {
					key.Values, places = append(key.Values, item.text()), append(places, item.Pos)
				}
			}
		}
		delete(key.Fields, "type")
		for _, fault := range faults {
			if slices.Contains(places, fault.Pos) {
				key.Faults = append(key.Faults, fault)
			}
		}
		keys = append(keys, key)
	}
	return keys
}
