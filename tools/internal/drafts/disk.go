package drafts

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/internal/disk"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/modfiles"
)

// ReadDisk returns all files of the mods as they are now, whether or not they load.
func ReadDisk(mods *btlua.Mods) Changes {
	disk := Changes{}
	for _, mod := range mods.List() {
		if mod.Dir == "" {
			for _, file := range mod.Files {
				disk[file.Shown] = append([]byte{}, file.Data...)
			}
			continue
		}
		var faults fault.List // a file that cannot be read counts as missing, and Save looks again
		for _, found := range modfiles.FromDisk([]modfiles.Folder{{Given: mod.Dir, Dir: mod.Dir}}, &faults) {
			for _, file := range found.Files {
				if found.Dir == mod.Dir {
					disk[backend.Shown(mods, mod.Name, file.Path)] = append([]byte{}, file.Data...)
				}
			}
		}
	}
	return disk
}

// pathOf finds the place of a file on disk.
func pathOf(mods *btlua.Mods, name string) (string, error) {
	f := NewFiles(mods, nil)
	file, ok := f.locate(name)
	if !ok || !filepath.IsLocal(file.Path) {
		return "", fmt.Errorf("%.200q is in no loaded mod", name)
	}
	if err := f.ReadOnly(file.Mod); err != nil {
		return "", err
	}
	list := mods.List()
	mod := list[slices.IndexFunc(list, func(mod btlua.ModInfo) bool { return mod.Name == file.Mod })]
	return filepath.Join(mod.Dir, filepath.FromSlash(file.Path)), nil
}

// Save writes all drafts. If one cannot be written, it puts the others back, and the drafts stay.
func (s *Set[Note]) Save(mods *btlua.Mods) error {
	pending := s.Pending()
	// Deletions go last, so that a renamed file is on disk at every moment.
	slices.SortStableFunc(pending, func(a, b Pending) int { return min(len(b.Draft), 1) - min(len(a.Draft), 1) })
	paths := make([]string, len(pending))
	for i, p := range pending {
		var err error
		if paths[i], err = pathOf(mods, p.Name); err == nil {
			err = expect(paths[i], s.drafts[p.Name].Base)
		}
		if err != nil {
			return fmt.Errorf("nothing was saved, because of %s: %w", p.Name, err)
		}
	}
	for i, p := range pending {
		err := replace(paths[i], p.Draft)
		if err == nil {
			continue
		}
		outcome := "nothing was saved"
		for j, written := range pending[:i] {
			if undoErr := replace(paths[j], written.Disk); undoErr != nil {
				outcome, err = "only some files were saved", fmt.Errorf("%w; %s could not be put back: %w", err, written.Name, undoErr)
			}
		}
		return fmt.Errorf("%s, because %s cannot be written: %w", outcome, p.Name, err)
	}
	disk := maps.Clone(s.disk)
	for _, p := range pending {
		if disk[p.Name] = p.Draft; p.Draft == nil {
			delete(disk, p.Name)
		}
	}
	s.Follow(disk)
	return nil
}

// expect compares contents, since a time stamp can miss a quick second write.
func expect(path string, want []byte) error {
	info, err := os.Stat(path)
	var data []byte
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !disk.IsRegular(info.Mode()): // opening a pipe would wait for ever
		return errors.New("it is not a regular file")
	case info.Size() != int64(len(want)):
		return errChanged
	default:
		if data, err = os.ReadFile(path); err != nil {
			return err
		}
	}
	if !same(data, want) {
		return errChanged
	}
	return nil
}

var errChanged = errors.New("it changed on disk while it was being edited here")

// replace writes a file atomically. With nil it deletes the file.
func replace(path string, data []byte) error {
	if data == nil {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return disk.ReplaceFile(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}
