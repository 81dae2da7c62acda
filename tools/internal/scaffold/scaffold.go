// Package scaffold writes the files that a modder starts from: a new mod, and
// what editors need to complete and check one.
package scaffold

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/internal/luadefs"
	"github.com/btlua/btlua/tools/internal/reference"
	"github.com/btlua/btlua/tools/internal/schema"
)

// WriteTypes writes the Lua definitions and the schemas for a set of mods into a
// folder, and returns the names of the files. Other files there are left alone.
func WriteTypes(dir string, mods *btlua.Mods) ([]string, error) {
	entries := reference.Of(mods)
	files, err := schema.Files(entries)
	if err != nil {
		return nil, err
	}
	maps.Copy(files, luadefs.Files(entries))
	return write(dir, files)
}

func write(dir string, files map[string][]byte) ([]string, error) {
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, files[name], 0o666); err != nil {
			return nil, err
		}
	}
	return names, nil
}
