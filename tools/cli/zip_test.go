package cli

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestZipsRunRestoreReplayAndTestAsTheirFolders(t *testing.T) {
	dir := t.TempDir()
	var folders, zips []string
	for _, name := range []string{"heist", "bribery"} {
		var data bytes.Buffer
		w, folder, path := zip.NewWriter(&data), filepath.Join("..", "..", "scripts", name), filepath.Join(dir, name+".zip")
		if err := errors.Join(w.AddFS(os.DirFS(folder)), w.Close(), os.WriteFile(path, data.Bytes(), 0o644)); err != nil {
			t.Fatal(err)
		}
		folders, zips = append(folders, folder), append(zips, path)
	}
	output := func(mods []string, args ...string) string {
		t.Helper()
		var stdout, stderr bytes.Buffer
		a := &app{stdout: stream{Writer: &stdout}, stderr: stream{Writer: &stderr}}
		if status := a.execute(t.Context(), append(args, mods...)); status != 0 || stdout.Len() == 0 {
			t.Fatalf("%q gave %d: %s%s", args, status, &stdout, &stderr)
		}
		return stdout.String()
	}
	save, recording := filepath.Join(dir, "run.sav"), filepath.Join(dir, "run.rec")
	output(folders, "run", "--frames", "120", "--save", save, "--record", recording)
	for _, args := range [][]string{
		{"run", "--frames", "300", "--trace", "-"},
		{"run", "--frames", "300", "--trace", "-", "--restore", save},
		{"replay", recording},
	} {
		if got, want := output(zips, args...), output(folders, args...); got != want {
			t.Errorf("%q:\ngot  %.500s\nwant %.500s", args, got, want)
		}
	}
	output(zips, "test", "--filter", "bribe")
}
