package watch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// TestChanges decides itself when the files have rested, so it needs no clock.
func TestChanges(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(err)
	at := func(name string) string { return filepath.Join(dir, name) }
	write := func(name, text string) {
		must(os.MkdirAll(filepath.Dir(at(name)), 0o755))
		must(os.WriteFile(at(name), []byte(text), 0o644))
	}
	write("nodes/a.lua", "1")
	rested := make(chan time.Time)
	w, err := start([]string{dir}, restingBy(t, rested))
	must(err)
	defer w.Close()
	expect := func(names ...string) {
		t.Helper()
		for i, name := range names {
			names[i] = at(name)
		}
		for {
			select {
			case rested <- time.Time{}:
			case got := <-w.Changes:
				if !slices.Equal(got, names) {
					t.Fatalf("got %q, want %q", got, names)
				}
				return
			}
		}
	}

	write("nodes/a.lua", "")
	write("nodes/a.lua", "in two writes")
	expect("nodes/a.lua")

	write("nodes/a.lua.tmp", "by rename")
	must(os.Rename(at("nodes/a.lua.tmp"), at("nodes/a.lua")))
	expect("nodes/a.lua")

	for _, stray := range []string{"nodes/.#a.lua", "nodes/a.lua~", ".git/x.toml", "report.xml", "out.txt"} {
		write(stray, "stray")
	}
	write("nodes/a.lua", "by rename")
	write("trees/deep/b.toml", "new")
	expect("trees/deep/b.toml")

	write("trees/deep/b.toml", "in the new folder")
	expect("trees/deep/b.toml")

	must(os.RemoveAll(at("trees")))
	must(os.Remove(at("nodes/a.lua")))
	expect("nodes/a.lua", "trees/deep/b.toml")
}

func TestAMissingFolderIsAnError(t *testing.T) {
	if _, err := Start([]string{filepath.Join(t.TempDir(), "none")}, nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
