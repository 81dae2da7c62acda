package studio

import (
	"archive/zip"
	"bytes"
	"errors"
	"net/http"
	"os"
	"path/filepath"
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
	g.refuses("draft", `{"tree": "town:watchman", "action": "edit", "edit": {"op": "delete", "node": "top/flee"}}`,
		http.StatusBadRequest, "town.zip, and a zipped mod is read-only")
}
