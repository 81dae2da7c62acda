// Package drafts keeps the edits of mods' files that are not yet saved.
package drafts

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/btlua/btlua"
)

var backend btlua.Backend

// Changes holds the new contents of files, by the names that faults show. Nil deletes a file.
type Changes map[string][]byte

// File is a file of a mod, as the drafts have it.
type File struct {
	btlua.File
	Mod string
}

// Files is a working copy of the mods' files. An edit reads and writes one, and what it has
// written is then one step of undo.
type Files struct {
	mods    *btlua.Mods
	files   map[string]File
	changes Changes
}

// NewFiles shows the files of mods, with drafts laid over them.
func NewFiles(mods *btlua.Mods, drafts Changes) *Files {
	f := &Files{mods: mods, files: map[string]File{}, changes: Changes{}}
	for _, mod := range mods.List() {
		for _, file := range mod.Files {
			f.files[file.Shown] = File{file, mod.Name}
		}
	}
	for name, data := range drafts {
		if file, ok := f.locate(name); ok && data != nil {
			file.Data = data
			f.files[name] = file
		} else {
			delete(f.files, name)
		}
	}
	return f
}

// locate finds the mod of a file, which need not exist yet.
func (f *Files) locate(name string) (File, bool) {
	if file, exists := f.files[name]; exists {
		return file, true
	}
	for _, mod := range f.mods.List() {
		prefix := strings.TrimSuffix(backend.Shown(f.mods, mod.Name, "x"), "x")
		if inside, ok := strings.CutPrefix(name, prefix); ok {
			return File{btlua.File{Path: inside, Shown: name}, mod.Name}, true
		}
	}
	return File{}, false
}

// All lists the files in the order of their names.
func (f *Files) All() []File {
	return slices.SortedFunc(maps.Values(f.files), func(a, b File) int { return strings.Compare(a.Shown, b.Shown) })
}

// Read returns a file by the name that faults show.
func (f *Files) Read(name string) (File, bool) {
	file, exists := f.files[name]
	return file, exists
}

// Changes returns what has been written, created and deleted.
func (f *Files) Changes() Changes { return f.changes }

// ReadOnly tells why a mod's files cannot be written, if so.
func (f *Files) ReadOnly(name string) error {
	mods := f.mods.List()
	switch i := slices.IndexFunc(mods, func(mod btlua.ModInfo) bool { return mod.Name == name }); {
	case i < 0:
		return fmt.Errorf("no mod %.80q is loaded", name)
	case mods[i].Zip != "":
		return fmt.Errorf("the mod %q is in %s, and a zipped mod is read-only; unpack it to edit it", name, filepath.Base(mods[i].Zip))
	case mods[i].Dir == "":
		return fmt.Errorf("the mod %q has no files on disk, so it cannot be edited", name)
	}
	return nil
}

// Write replaces the contents of a file that exists. With nil it deletes the file.
func (f *Files) Write(name string, data []byte) error {
	file, exists := f.files[name]
	if !exists {
		return fmt.Errorf("there is no file %.200q", name)
	}
	if err := f.ReadOnly(file.Mod); err != nil {
		return err
	}
	switch {
	case data == nil:
		delete(f.files, name)
	case bytes.Equal(data, file.Data):
		return nil
	default:
		file.Data = data
		f.files[name] = file
	}
	f.changes[name] = data
	return nil
}

// Create adds a file at a path in a mod, and returns the name that faults will show.
func (f *Files) Create(mod, inside string, data []byte) (string, error) {
	if err := f.ReadOnly(mod); err != nil {
		return "", err
	}
	if _, err := filepath.Localize(inside); err != nil || inside != path.Clean(inside) || strings.ContainsAny(inside, `\:*?"<>|`) {
		return "", fmt.Errorf("%.200q cannot be a file of the mod %q", inside, mod)
	}
	for _, other := range f.files {
		if other.Mod == mod && strings.EqualFold(other.Path, inside) { // Windows and macOS ignore case
			return "", fmt.Errorf("there is already a file %s", other.Shown)
		}
	}
	name := backend.Shown(f.mods, mod, inside)
	f.files[name], f.changes[name] = File{btlua.File{Path: inside, Shown: name, Data: data}, mod}, data
	return name, nil
}

// Load loads the mods with these files.
func (f *Files) Load() (*btlua.Mods, error) {
	texts := make(map[string]string, len(f.files))
	for name, file := range f.files {
		texts[name] = string(file.Data)
	}
	var deleted []string
	for _, mod := range f.mods.List() {
		for _, file := range mod.Files {
			if _, exists := f.files[file.Shown]; !exists {
				deleted = append(deleted, file.Shown)
			}
		}
	}
	return backend.Edit(f.mods, texts, deleted)
}
