// Package scaffold writes the files that a modder starts from: a new mod, and
// what editors need to complete and check one.
package scaffold

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/internal/luadefs"
	"github.com/btlua/btlua/tools/internal/reference"
	"github.com/btlua/btlua/tools/internal/schema"
)

//go:embed all:template
var template embed.FS

// placeholder stands for the mod's name in the template's paths and text.
const placeholder = "MODNAME"

// NewMod writes a small mod into a folder that is empty or not yet there, and
// returns the mod's name. The options are those with which it will be loaded.
func NewMod(dir string, options ...btlua.Option) (name string, err error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return "", fmt.Errorf("%s is a file; name a new or empty folder", dir)
	}
	switch entries, err := os.ReadDir(dir); {
	case len(entries) > 0:
		return "", fmt.Errorf("%s is not empty; name a new or empty folder", dir)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return "", err
	}
	full, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	name = modName(filepath.Base(full))
	files, err := templateFor(name)
	if err != nil {
		return "", err
	}
	if _, err := write(dir, files); err != nil {
		return "", err
	}
	mods, err := btlua.LoadDirs([]string{dir}, options...)
	if err != nil {
		return "", err
	}
	_, err = WriteTypes(filepath.Join(dir, "types"), mods)
	return name, err
}

var notInName = regexp.MustCompile(`[^\pL\pM\pN_-]+`)

// modName makes of a folder's name one that needs no quoting in TOML, in a path
// or in "mod:tree".
func modName(folder string) string {
	const mostBytes = 100
	name := strings.Trim(notInName.ReplaceAllString(folder, "_"), "_-")
	return cmp.Or(strings.ToValidUTF8(name[:min(len(name), mostBytes)], ""), "my_mod")
}

func templateFor(name string) (map[string][]byte, error) {
	files := map[string][]byte{}
	return files, fs.WalkDir(template, "template", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := template.ReadFile(path)
		path = strings.ReplaceAll(strings.TrimPrefix(path, "template/"), placeholder, name)
		files[path] = bytes.ReplaceAll(data, []byte(placeholder), []byte(name))
		return err
	})
}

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
