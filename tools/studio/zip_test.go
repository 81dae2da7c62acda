package studio

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/btlua/btlua"
)

func TestAZippedModIsReadOnly(t *testing.T) {
	var data bytes.Buffer
	w, path := zip.NewWriter(&data), filepath.Join(t.TempDir(), "town.zip")
	err := errors.Join(w.AddFS(os.DirFS(loadTown(t, nil).List()[0].Dir)), w.Close(), os.WriteFile(path, data.Bytes(), 0o644))
	mods, loadErr := btlua.LoadDirs([]string{path})
	if err := errors.Join(err, loadErr); err != nil {
		t.Fatal(err)
	}
	g := startGame(t, mods, 1, Options{}, btlua.Options{})
	g.play(1)
	if _, err := g.studio.live.diskPath("trees/watchman.toml"); err == nil || !strings.Contains(err.Error(), "town.zip, and a zipped mod is read-only") {
		t.Errorf("got %v", err)
	}
}
