package watch

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestAZipIsWatchedAloneOrInAFolder(t *testing.T) {
	for _, root := range []string{".", "wolves.ZIP"} {
		dir, err := filepath.EvalSymlinks(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		zip := filepath.Join(dir, "wolves.ZIP")
		replace := func(content string) {
			err := os.WriteFile(zip+".part", []byte(content), 0o644)
			if err == nil {
				err = os.Rename(zip+".part", zip)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		replace("first")
		rested := make(chan time.Time)
		w, err := start([]string{filepath.Join(dir, root)}, restingBy(t, rested))
		if err != nil {
			t.Fatal(err)
		}
		for _, content := range []string{"second", "third"} {
			replace(content)
			var got []string
			for got == nil {
				select {
				case rested <- time.Time{}:
				case got = <-w.Changes:
				}
			}
			if !slices.Equal(got, []string{zip}) {
				t.Errorf("%s: got %q", root, got)
			}
		}
		w.Close()
	}
}
