package mods_test

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/internal/disk/disktest"
)

func TestJunctionsAndSyncedFiles(t *testing.T) {
	for _, c := range []struct {
		name string
		// links has the target of each junction.
		links          map[string]string
		trees, warning string
	}{
		{"only synced files", nil, "[own:own]", ""},
		{"a linked mod", map[string]string{"mods/wolves": "far"}, "[own:own wolves:far]", ""},
		{"a link to nowhere", map[string]string{"mods/wolves": "gone"}, "[own:own]", "what it leads to cannot be opened"},
		{"a link to its own folder", map[string]string{"mods/again": "mods"}, "[own:own]", "this junction is skipped"},
		{"a link above its folder", map[string]string{"mods/up": "."}, "[own:own]", "this junction is skipped"},
		{"a link out of a mod", map[string]string{"mods/own/trees/more": "far/trees"}, "[own:own]", "this is a junction"},
		{"a link as a mod's folder", map[string]string{"mods/own/lib": "far"}, "[own:own]", "this is a junction"},
		{"a loop in a linked mod", map[string]string{"mods/wolves": "far", "far/trees/loop": "far"}, "[own:own wolves:far]", "this is a junction"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			for _, name := range []string{"mods/own/trees/own.toml", "far/trees/far.toml"} {
				if err := os.CopyFS(filepath.Join(dir, path.Dir(name)), fstest.MapFS{path.Base(name): {Data: []byte(`root = { type = "Wait" }`)}}); err != nil {
					t.Fatal(err)
				}
			}
			for name, target := range c.links {
				if err := os.Symlink(filepath.Join(dir, target), filepath.Join(dir, name)); err != nil {
					t.Skip("cannot make symbolic links here:", err)
				}
			}
			mods, err := btlua.Load(disktest.AsOnWindows(os.DirFS(filepath.Join(dir, "mods"))))
			if err != nil {
				t.Fatal(err)
			}
			if got := fmt.Sprint(mods.Library().Trees()); got != c.trees {
				t.Errorf("the trees are %s", got)
			}
			if got := mods.Warnings(); (len(got) == 0) != (c.warning == "") || !strings.Contains(fmt.Sprint(got), c.warning) {
				t.Errorf("the warnings are %v", got)
			}
		})
	}
}

func TestPipesAndDevicesAreRefused(t *testing.T) {
	for _, mode := range []fs.FileMode{fs.ModeNamedPipe, fs.ModeDevice, fs.ModeSocket} {
		_, err := btlua.Load(fstest.MapFS{"trees/main.toml": {Mode: mode | fs.ModeIrregular}})
		if err == nil || !strings.Contains(err.Error(), "not an ordinary file") {
			t.Errorf("%v: got %v", mode, err)
		}
	}
}
