package btlua

import (
	"path"
	"slices"

	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/modfiles"
)

// Edit is [Mods.With], and also deletes files, which are named as faults show them.
func (Backend) Edit(m *Mods, files map[string]string, deleted []string) (*Mods, error) {
	o := m.origin
	var err error
	if o.folders, err = modfiles.With(o.folders, files); err != nil {
		return nil, err
	}
	for _, name := range deleted {
		var others []string
		found := false
		for _, mod := range o.folders {
			mod.Files = slices.DeleteFunc(mod.Files, func(f modfiles.File) bool {
				others, found = append(others, f.Shown), found || f.Shown == name
				return f.Shown == name
			})
		}
		if !found {
			return nil, fault.New("unknown-name", "there is no file %.200q to delete%s", name, fault.Suggest(name, others))
		}
	}
	return compile(o)
}

// Shown returns the name by which faults would show a file of a mod.
func (Backend) Shown(m *Mods, name, inside string) string {
	for _, mod := range m.mods {
		if mod.Name == name {
			return path.Join(mod.Prefix, inside)
		}
	}
	return inside
}
