package disk

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestAFailedWriteLeavesOnlyTheOlderFile(t *testing.T) {
	errFailed := errors.New("failed")
	for name, fail := range map[string]func() error{
		"error": func() error { return errFailed },
		"panic": func() error { panic(errFailed) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, "a.sav")
			if err := os.WriteFile(path, []byte("older"), 0o644); err != nil {
				t.Fatal(err)
			}
			var got any
			func() {
				defer func() {
					if thrown := recover(); thrown != nil {
						got = thrown
					}
				}()
				got = ReplaceFile(path, func(w io.Writer) error {
					_, _ = io.WriteString(w, "half")
					return fail()
				})
			}()
			entries, _ := os.ReadDir(dir)
			if data, _ := os.ReadFile(path); got != any(errFailed) || string(data) != "older" || len(entries) != 1 {
				t.Errorf("got %v, the file has %q, and the folder %v", got, data, entries)
			}
		})
	}
}
