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
	"github.com/btlua/btlua/scripts"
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
	files["bt_keys.lua"] = luadefs.Keys(mods.Library().Trees())
	if game := luadefs.Game(btlua.Backend{}.Scripts(mods)); game != nil {
		files["bt_game.lua"] = game
	}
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

//go:embed all:template
var template embed.FS

// placeholder stands for the mod's name in the template's paths and text.
const placeholder = "MODNAME"

// NewMod writes a small mod into a folder that is empty or not yet there, and
// returns the mod's name. The options are those with which it will be loaded.
func NewMod(dir string, options ...btlua.Option) (name string, err error) {
	full, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	name = modName(filepath.Base(full))
	files := map[string][]byte{}
	for path, data := range filesIn(template, "template") {
		files[strings.ReplaceAll(path, placeholder, name)] = bytes.ReplaceAll(data, []byte(placeholder), []byte(name))
	}
	return name, create(dir, files, options)
}

// NewDemo is NewMod for one of the demos in package scripts. The mod keeps its name,
// whatever its folder is called.
func NewDemo(name, dir string, options ...btlua.Option) error {
	files := filesIn(scripts.Demos(), name)
	for path, data := range filesIn(template, "template") {
		if strings.HasPrefix(path, ".") { // the set-up for editors
			files[path] = data
		}
	}
	files["mod.toml"] = fmt.Appendf(nil, "name = %q\n%s", name, files["mod.toml"])
	return create(dir, files, options)
}

// create leaves the folder empty if it fails, so that it can be tried again.
func create(dir string, files map[string][]byte, options []btlua.Option) (err error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file; name a new or empty folder", dir)
	}
	switch entries, err := os.ReadDir(dir); {
	case slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != ".git" }):
		return fmt.Errorf("%s is not empty; name a new or empty folder", dir)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	}
	defer func() {
		if err != nil {
			removeWritten(dir, files)
		}
	}()
	if _, err := write(dir, files); err != nil {
		return err
	}
	mods, err := btlua.LoadDirs([]string{dir}, options...)
	if err != nil {
		return err
	}
	_, err = WriteTypes(filepath.Join(dir, "types"), mods)
	return err
}

// removeWritten does what it can; the error that led here is the one to tell.
func removeWritten(dir string, files map[string][]byte) {
	_ = os.RemoveAll(filepath.Join(dir, "types"))
	for path := range files {
		top, _, _ := strings.Cut(path, "/")
		_ = os.RemoveAll(filepath.Join(dir, top))
	}
}

var notInName = regexp.MustCompile(`[^\pL\pM\pN_-]+`)

// modName makes of a folder's name one that needs no quoting in TOML, in a path
// or in "mod:tree".
func modName(folder string) string {
	const maxBytes = 100
	name := strings.Trim(notInName.ReplaceAllString(folder, "_"), "_-")
	return cmp.Or(strings.ToValidUTF8(name[:min(len(name), maxBytes)], ""), "my_mod")
}

// filesIn reads a folder that is embedded, which cannot fail.
func filesIn(embedded fs.FS, folder string) map[string][]byte {
	files := map[string][]byte{}
	_ = fs.WalkDir(embedded, folder, func(path string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			files[strings.TrimPrefix(path, folder+"/")], _ = fs.ReadFile(embedded, path)
		}
		return nil
	})
	return files
}
