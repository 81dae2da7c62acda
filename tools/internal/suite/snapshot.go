package suite

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/btlua/btlua/internal/disk"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/textfile"
	"github.com/btlua/btlua/tools/internal/display"
)

// heading begins the line that names a snapshot. An event's line begins with a digit.
const heading = "== "

// maxDiffLines bounds the difference that a failure shows.
const maxDiffLines = 40

// snapshots are those of one file of tests, kept beside it in NAME_test.snap.
type snapshots struct {
	file   File
	update bool
	// stored is what the file held, and taken what this run has seen.
	stored, taken map[string]string
}

func (f File) snapshots(update bool) *snapshots {
	s := &snapshots{file: f, update: update, stored: map[string]string{}, taken: map[string]string{}}
	for _, other := range f.mod.Files {
		if other.Path != s.path() {
			continue
		}
		text, _ := textfile.Decode(other.Shown, other.Data, new(fault.List)) // what is unreadable counts as missing
		for _, section := range strings.Split("\n"+string(text), "\n"+heading)[1:] {
			name, lines, _ := strings.Cut(section, "\n")
			s.stored[name] = strings.TrimSpace(lines)
		}
	}
	return s
}

func (s *snapshots) path() string { return withoutExtension(s.file.Path) + ".snap" }

func (s *snapshots) check(name, text string) error {
	name, text = display.Escape(name), strings.TrimSpace(text)
	if _, twice := s.taken[name]; twice {
		return errors.New("another test of this name has a snapshot already; rename one")
	}
	s.taken[name] = text
	stored, has := s.stored[name]
	switch {
	case s.update || has && stored == text:
		return nil
	case !has:
		return fmt.Errorf("%s has none for this test yet; btlua test --update writes it", s.path())
	}
	difference := strings.Split(string(diff.Diff("stored", []byte(stored+"\n"), "got", []byte(text+"\n"))), "\n")
	difference = difference[1 : len(difference)-1] // without the line "diff stored got"
	if len(difference) > maxDiffLines {
		difference = append(difference[:maxDiffLines], "...")
	}
	return fmt.Errorf("%s\nif the change is meant, run btlua test --update", strings.Join(difference, "\n"))
}

// save writes what has changed. Only a run in which every test passed can tell
// that a snapshot is no longer used.
func (s *snapshots) save(allPassed bool) error {
	kept := map[string]string{}
	if !allPassed {
		maps.Copy(kept, s.stored)
	}
	if maps.Copy(kept, s.taken); !s.update || maps.Equal(kept, s.stored) {
		return nil
	}
	var sections []string
	for _, name := range slices.Sorted(maps.Keys(kept)) {
		sections = append(sections, heading+name+"\n"+kept[name]+"\n")
	}
	if err := s.write(strings.Join(sections, "\n")); err != nil {
		return fmt.Errorf("%s: cannot update the snapshots: %w", s.file.Shown, err)
	}
	return nil
}

func (s *snapshots) write(text string) error {
	switch {
	case s.file.mod.Dir == "":
		return errors.New("the mod is not in a folder on disk")
	case len(text) > textfile.MaxSize:
		return fmt.Errorf("they take more than %d MiB; give assert.snapshot a filter", textfile.MaxSize>>20)
	}
	root, err := os.OpenRoot(s.file.mod.Dir) // so that no link leads out of the mod
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // it is only a handle on the folder
	if text == "" {
		return root.Remove(s.path())
	}
	// ReplaceFile would follow a link, which a mod may aim at any file.
	if old, err := root.Lstat(s.path()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	} else if err == nil && !disk.IsRegular(old.Mode()) {
		return fmt.Errorf("%s is not a regular file", s.path())
	}
	return disk.ReplaceFile(filepath.Join(s.file.mod.Dir, s.path()), func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}
