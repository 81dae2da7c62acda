package drafts

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/btlua/btlua"
	"github.com/rogpeppe/go-internal/robustio"
)

// stored is the file that keeps the drafts of one set of mod folders. Studios on the
// same folders take turns with it, and so share their drafts as tabs do.
type stored struct {
	// Files is by the full path, since the names in faults depend on how mods were given.
	Files map[string]draft
}

// Store keeps a set's drafts beyond the end of the process.
type Store[Note any] struct {
	folder string
	set    *Set[Note]

	mods *btlua.Mods
	file string
	// known is what the file held when it was last read or written, and kept the drafts then.
	known []byte
	kept  map[string]draft
}

// NewStore keeps the drafts of a set in a folder, which is made when the first edit needs it.
func NewStore[Note any](folder string, set *Set[Note]) *Store[Note] {
	return &Store[Note]{folder: folder, set: set}
}

func (s *Store[Note]) fileFor(mods *btlua.Mods) string {
	var dirs []string
	for _, mod := range mods.List() {
		if mod.Dir != "" {
			dirs = append(dirs, mod.Dir)
		}
	}
	slices.Sort(dirs)
	sum := sha256.Sum256([]byte(strings.Join(dirs, "\x00")))
	return filepath.Join(s.folder, fmt.Sprintf("%x.json", sum[:12]))
}

// With reads the stored drafts into the set, calls work, and stores the result. mayEdit
// tells that work may make a first draft. work is called even if the store fails.
func (s *Store[Note]) With(mods *btlua.Mods, mayEdit bool, work func()) error {
	leftErr := s.moveTo(mods)
	if _, err := os.Stat(s.file); err != nil && !mayEdit && s.known == nil && len(s.set.drafts) == 0 {
		work()
		return leftErr
	}
	unlock, err := s.lock()
	if err == nil {
		defer unlock()
		err = s.read()
	}
	if work(); err == nil {
		err = s.write()
	}
	return errors.Join(leftErr, err)
}

func (s *Store[Note]) lock() (unlock func(), err error) {
	if s.folder == "" {
		return nil, errors.New("the user has no folder for settings")
	}
	if err := os.MkdirAll(s.folder, 0o700); err != nil {
		return nil, err
	}
	return lockedfile.MutexAt(s.file + ".lock").Lock()
}

// moveTo takes the drafts along when the game has gained or lost a mod. Those of a
// mod that has gone stay in the old file.
func (s *Store[Note]) moveTo(mods *btlua.Mods) error {
	if s.mods == mods {
		return nil
	}
	old := *s
	if s.mods, s.file = mods, s.fileFor(mods); old.mods == nil || old.file == s.file {
		return nil
	}
	s.known, s.kept = nil, nil
	taken, left := map[string]draft{}, map[string]draft{}
	for name, d := range s.set.drafts {
		path, _ := pathOf(old.mods, name) // a draft that has no path stays behind
		if renamed, ok := nameOf(mods, path); ok {
			taken[renamed] = d
		} else {
			left[name] = d
		}
	}
	s.set.undo, s.set.redo = nil, nil // the files may have other names now
	s.set.adopt(taken)
	if old.known == nil {
		return nil
	}
	// The drafts must be in the new file before they leave the old one.
	err := s.With(mods, true, func() {})
	if err == nil {
		err = old.put(left)
	}
	return err
}

// nameOf gives the name by which faults show a file on disk.
func nameOf(mods *btlua.Mods, path string) (string, bool) {
	for _, mod := range mods.List() {
		if inside, err := filepath.Rel(mod.Dir, path); mod.Dir != "" && err == nil && filepath.IsLocal(inside) {
			return backend.Shown(mods, mod.Name, filepath.ToSlash(inside)), true
		}
	}
	return "", false
}

func (s *Store[Note]) read() error {
	data, err := os.ReadFile(s.file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if bytes.Equal(data, s.known) {
		return nil
	}
	var content stored
	if data != nil {
		if err := json.Unmarshal(data, &content); err != nil {
			aside := fmt.Sprintf("%s.damaged-%d", s.file, time.Now().Unix())
			s.known, s.kept = nil, nil
			return errors.Join(&DamagedError{aside}, robustio.Rename(s.file, aside))
		}
	}
	found := map[string]draft{}
	for path, d := range content.Files {
		if name, ok := nameOf(s.mods, path); ok {
			found[name] = d
		}
	}
	drafts := maps.Clone(found)
	for name, d := range s.set.drafts {
		if !sameDraft(d, s.kept[name]) { // it could not be stored yet
			drafts[name] = d
		}
	}
	s.known, s.kept = data, found
	s.set.adopt(drafts)
	return nil
}

// DamagedError tells that the stored drafts could not be read, and where they were put.
type DamagedError struct{ Path string }

func (e *DamagedError) Error() string {
	return "the drafts of an earlier run are damaged, and were moved to " + e.Path
}

func sameDraft(a, b draft) bool { return same(a.Base, b.Base) && same(a.Data, b.Data) }

func (s *Store[Note]) write() error {
	if maps.EqualFunc(s.set.drafts, s.kept, sameDraft) {
		return nil
	}
	return s.put(s.set.drafts)
}

func (s *Store[Note]) put(drafts map[string]draft) (err error) {
	content := stored{map[string]draft{}}
	for name, d := range drafts {
		path, err := pathOf(s.mods, name)
		if err != nil {
			return err
		}
		content.Files[path] = d
	}
	var data []byte
	if len(drafts) > 0 {
		data, _ = json.Marshal(content) // bytes always encode
	}
	if err = replace(s.file, data); err == nil {
		s.known, s.kept = data, maps.Clone(drafts)
	}
	return err
}
