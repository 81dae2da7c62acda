package watch

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/btlua/btlua/internal/disk"
	"github.com/btlua/btlua/internal/disk/disktest"
)

func restingBy(t *testing.T, rested <-chan time.Time) system {
	return system{
		rest: func() <-chan time.Time { return rested },
		open: os.DirFS, add: (*fsnotify.Watcher).Add, warn: func(err error) { t.Error(err) },
	}
}

func folderWith(t *testing.T, names ...string) string {
	dir, files := disk.Resolve(t.TempDir()), fstest.MapFS{}
	for _, name := range names {
		files[name] = &fstest.MapFile{}
	}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestALinkedModIsWatchedButNoOtherJunction(t *testing.T) {
	dir := folderWith(t, "mods/own/nodes/a.lua", "far/nodes/b.lua")
	for name, target := range map[string]string{"mods/wolves": "far", "mods/again": "mods", "mods/own/nodes/out": "far", "far/nodes/loop": "far"} {
		if err := os.Symlink(filepath.Join(dir, target), filepath.Join(dir, name)); err != nil {
			t.Skip("cannot make symbolic links here:", err)
		}
	}
	rested := make(chan time.Time)
	on := restingBy(t, rested)
	on.open = func(folder string) fs.FS { return disktest.AsOnWindows(os.DirFS(folder)) }
	w, err := start([]string{filepath.Join(dir, "mods")}, on)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "far/nodes/b.lua"), []byte("new"), 0o644); err != nil {
		t.Fatal(err)
	}
	rested <- time.Time{} // it is taken only after an event
	var got []string
	for got == nil {
		select {
		case rested <- time.Time{}:
		case got = <-w.Changes:
		}
	}
	w.Close()
	want := []string{filepath.Join(dir, "mods/own/nodes/a.lua"), filepath.Join(dir, "mods/wolves/nodes/b.lua")}
	if seen := slices.Sorted(maps.Keys(w.seen)); !slices.Equal(got, want[1:]) || !slices.Equal(seen, want) {
		t.Errorf("%q changed, of %q", got, seen)
	}
}

func TestFoldersThatCannotBeWatchedAreToldOfOnce(t *testing.T) {
	dir, full := folderWith(t, "nodes/a.lua", "nodes/deep/b.lua", "trees/c.toml"), errors.New("no watches left")
	var warnings []error
	on := restingBy(t, nil)
	on.warn = func(err error) { warnings = append(warnings, err) }
	on.add = func(_ *fsnotify.Watcher, name string) error {
		if strings.HasPrefix(name, filepath.Join(dir, "nodes")) {
			return full
		}
		return nil
	}
	w, err := start([]string{dir}, on)
	if err != nil {
		t.Fatal(err)
	}
	w.Close()
	w.scan()
	if len(warnings) != 1 || !errors.Is(warnings[0], full) || !strings.Contains(warnings[0].Error(), "2 folders, such as "+filepath.Join(dir, "nodes")) {
		t.Errorf("got %v", warnings)
	}
}
