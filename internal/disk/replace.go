package disk

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

// ReplaceFile writes a file under another name, and gives it its own only once it is
// safely on the disk. If that fails, or write panics, the older file stays and nothing
// is left beside it. A device or a pipe is written directly.
func ReplaceFile(path string, write func(io.Writer) error) (err error) {
	path = Resolve(path)
	old, statErr := os.Stat(path)
	if statErr == nil && !IsRegular(old.Mode()) {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return writeAndClose(file, write)
	}
	temporary := filepath.Join(filepath.Dir(path), fmt.Sprintf(".btlua-%016x.tmp", rand.Uint64()))
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		defer os.Remove(temporary) //nolint:errcheck // after the rename it is gone
		err = writeAndClose(file, func(io.Writer) error { return fill(file, old, write) })
	}
	if err == nil {
		err = robustio.Rename(temporary, path) // Windows refuses while another program has either file open
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == temporary {
		pathErr.Path = path
	}
	return err
}

func writeAndClose(file *os.File, write func(io.Writer) error) (err error) {
	defer func() { err = cmp.Or(err, file.Close()) }()
	return write(file)
}

// fill puts a file's content on the disk. old is the file that it will replace, or nil.
func fill(file *os.File, old fs.FileInfo, write func(io.Writer) error) error {
	err := write(file)
	if err == nil && old != nil {
		err = file.Chmod(old.Mode().Perm())
	}
	if err == nil {
		err = file.Sync()
	}
	return err
}
