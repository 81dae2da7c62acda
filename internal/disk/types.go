// Package disk lists and replaces files alike on every system.
//
// On Windows, Go gives fs.ModeIrregular to two things that must be told apart: what a
// service such as OneDrive syncs, which is an ordinary file or folder to its reader, and
// a junction (mklink /J), which is a link to a folder.
package disk

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// IsRegular is fs.FileMode.IsRegular that takes a synced file too. The mode must be
// from Stat: until it is followed, a junction looks the same.
func IsRegular(mode fs.FileMode) bool { return (mode &^ fs.ModeIrregular).IsRegular() }

// ReadDir is fs.ReadDir in which synced files and folders have the types of ordinary
// ones. A junction is a folder too, unless it leads nowhere.
func ReadDir(fsys fs.FS, folder string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(fsys, folder)
	for i, entry := range entries {
		if entry.Type()&fs.ModeIrregular == 0 {
			continue
		}
		mode := entry.Type() &^ fs.ModeIrregular
		if mode.IsRegular() {
			switch target, err := fs.Stat(fsys, path.Join(folder, entry.Name())); {
			case err != nil:
				mode = fs.ModeIrregular
			case target.IsDir():
				mode = fs.ModeIrregular | fs.ModeDir
			default:
				mode = target.Mode().Type() &^ fs.ModeIrregular
			}
		}
		entries[i] = retyped{entry, mode}
	}
	return entries, err
}

// IsJunction is for an entry from ReadDir.
func IsJunction(entry fs.DirEntry) bool { return entry.Type()&fs.ModeIrregular != 0 }

type retyped struct {
	fs.DirEntry
	mode fs.FileMode
}

func (e retyped) Type() fs.FileMode { return e.mode }
func (e retyped) IsDir() bool       { return e.mode.IsDir() }

// Resolve returns where a path leads, as far as that can be told. filepath.EvalSymlinks
// alone does not follow a junction, and fails for a path that passes through one.
func Resolve(name string) string {
	if info, err := os.Lstat(name); err == nil && info.Mode()&fs.ModeIrregular != 0 {
		if target, err := os.Readlink(name); err == nil {
			name = target
		}
	}
	if target, err := filepath.EvalSymlinks(name); err == nil {
		return target
	}
	return name
}
