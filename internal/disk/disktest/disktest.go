// Package disktest lets tests on any system meet the types of files that Windows has.
package disktest

import "io/fs"

// AsOnWindows lists the files and folders of fsys as Go lists those that OneDrive syncs,
// and its symbolic links as junctions.
func AsOnWindows(fsys fs.FS) fs.FS { return windowsFS{fsys} }

type windowsFS struct{ fs.FS }

func (w windowsFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(w.FS, name)
	for i, entry := range entries {
		entries[i] = irregular{entry}
	}
	return entries, err
}

type irregular struct{ fs.DirEntry }

func (e irregular) Type() fs.FileMode { return e.DirEntry.Type()&^fs.ModeSymlink | fs.ModeIrregular }
