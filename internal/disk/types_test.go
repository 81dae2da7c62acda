package disk

import (
	"io/fs"
	"testing"
)

func TestOnlyASyncedFileIsRegularToo(t *testing.T) {
	for mode, want := range map[fs.FileMode]bool{0o644: true, fs.ModeDir: false, fs.ModeNamedPipe: false, fs.ModeDevice: false, fs.ModeSymlink: false} {
		if IsRegular(mode) != want || IsRegular(mode|fs.ModeIrregular) != want {
			t.Errorf("%v: want %v", mode, want)
		}
	}
}
