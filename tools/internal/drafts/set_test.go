package drafts

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/btlua/btlua"
)

const treeA, treeB = "trees/a.toml", "trees/b.toml"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func seconds(a, b string) []byte { return waits(0, "seconds = "+a, "seconds = "+b) }

// studio uses a set as the editor does.
type studio struct {
	*Set[int]
	t     *testing.T
	mods  *btlua.Mods
	store *Store[int]
}

func newMod(t *testing.T, name string) string {
	dir := filepath.Join(t.TempDir(), name)
	check(t, errors.Join(replace(filepath.Join(dir, treeA), seconds("1", "2")), replace(filepath.Join(dir, treeB), seconds("1", "2"))))
	return dir
}

func open(t *testing.T, folder string, dirs ...string) *studio {
	mods, err := btlua.LoadDirs(dirs)
	check(t, err)
	s := &studio{Set: NewSet[int](), t: t, mods: mods}
	s.store = NewStore(folder, s.Set)
	return s
}

func (s *studio) try(work func()) error {
	return s.store.With(s.mods, true, func() { s.Follow(ReadDisk(s.mods)); work() })
}

func (s *studio) write(name string, data []byte) {
	if err := s.try(func() { s.Commit(Changes{name: data}, 0) }); err != nil {
		s.t.Error(err)
	}
}

func (s *studio) undo() { check(s.t, s.Undo(func(n int) int { return n })) }

func (s *studio) want(name string, want []byte, conflict bool) {
	s.t.Helper()
	check(s.t, s.try(func() {}))
	if got := s.current(name).Data; !same(got, want) || s.inConflict(name) != conflict {
		s.t.Fatalf("%s is (in conflict: %v)\n%s\nwant\n%s", name, s.inConflict(name), got, want)
	}
}

func TestUndoKeepsWhatTheDiskHasBrought(t *testing.T) {
	dir := newMod(t, "m")
	s := open(t, t.TempDir(), dir)
	s.write(treeA, seconds("10", "2"))
	check(t, replace(filepath.Join(dir, treeA), seconds("1", "20")))
	s.want(treeA, seconds("10", "20"), false)
	s.undo()
	s.want(treeA, seconds("1", "20"), false)
	check(t, replace(filepath.Join(dir, treeA), seconds("7", "20")))
	s.want(treeA, seconds("7", "20"), false)
	if err := s.Redo(func(n int) int { return n }); err == nil || !strings.Contains(err.Error(), "changed on disk") {
		t.Errorf("a redo over the disk's change gave %v", err)
	}
}

func TestResolvingAConflictLosesNeitherSide(t *testing.T) {
	dir := newMod(t, "m")
	s := open(t, t.TempDir(), dir)
	s.write(treeA, seconds("10", "2"))
	check(t, replace(filepath.Join(dir, treeA), seconds("5", "20")))
	s.want(treeA, seconds("10", "2"), true)
	if err := s.Save(s.mods); !errors.Is(err, errChanged) {
		t.Fatalf("saving gave %v", err)
	}
	if d := s.Differences(treeA); len(d) != 1 || !strings.Contains(d[0].Draft, "= 10") || !strings.Contains(d[0].Disk, "= 5") {
		t.Errorf("the differences are %+v", d)
	}
	check(t, errors.Join(s.Resolve(treeA, true, 0), s.Save(s.mods)))
	s.want(treeA, seconds("10", "20"), false)
	s.undo()
	s.want(treeA, seconds("5", "20"), false)
}

func TestAFailedSavePutsBackWhatItHasWritten(t *testing.T) {
	dir := newMod(t, "m")
	s := open(t, t.TempDir(), dir)
	s.write(treeA, seconds("10", "2"))
	s.write(treeB, nil)
	s.write("trees/new.toml", seconds("3", "4"))
	s.write("trees/z/c.toml", seconds("5", "6"))
	obstacle := filepath.Join(dir, "trees", "z")
	if err := os.Symlink("nowhere", obstacle); err != nil {
		t.Skip(err)
	}
	if err := s.Save(s.mods); err == nil || !strings.Contains(err.Error(), "nothing was saved, because trees/z/c.toml cannot be written") {
		t.Fatalf("saving gave %v", err)
	}
	if disk := ReadDisk(s.mods); len(disk) != 2 || !same(disk[treeA], seconds("1", "2")) || len(s.Pending()) != 4 {
		t.Fatalf("the disk has %q, and %d drafts are left", disk, len(s.Pending()))
	}
	check(t, errors.Join(os.Remove(obstacle), s.Save(s.mods)))
	if disk := ReadDisk(s.mods); len(disk) != 3 || disk[treeB] != nil || len(s.Pending()) != 0 {
		t.Errorf("the disk has %q, and %d drafts are left", disk, len(s.Pending()))
	}
}

func TestStudiosOnOneModShareTheirDrafts(t *testing.T) {
	dir, folder := newMod(t, "m"), t.TempDir()
	first, second := open(t, folder, dir), open(t, folder, dir)
	var both sync.WaitGroup
	for name, s := range map[string]*studio{treeA: first, treeB: second} {
		both.Go(func() {
			for _, n := range []string{"3", "4", "5", "6"} {
				s.write(name, seconds(n, "2"))
			}
		})
	}
	both.Wait()
	for _, s := range []*studio{first, second, open(t, folder, dir)} {
		s.want(treeA, seconds("6", "2"), false)
		s.want(treeB, seconds("6", "2"), false)
	}
	open(t, folder, newMod(t, "m")).want(treeA, seconds("1", "2"), false)
	check(t, first.try(func() { check(t, first.Save(first.mods)) }))
	second.want(treeA, seconds("6", "2"), false)
	if left, _ := filepath.Glob(filepath.Join(folder, "*.json")); len(left) > 0 || len(second.Pending()) > 0 {
		t.Errorf("a save left %q and %d drafts", left, len(second.Pending()))
	}
}

func TestDraftsStayWhenTheGameGainsOrLosesAMod(t *testing.T) {
	dir, other, folder := newMod(t, "m"), newMod(t, "other"), t.TempDir()
	s := open(t, folder, dir)
	s.write(treeA, seconds("10", "2"))
	alone := s.mods
	s.mods = open(t, folder, dir, other).mods
	inM, inOther := backend.Shown(s.mods, "m", treeA), backend.Shown(s.mods, "other", treeA)
	s.want(inM, seconds("10", "2"), false)
	s.write(inOther, seconds("30", "2"))
	s.mods = alone
	s.want(treeA, seconds("10", "2"), false)
	open(t, folder, other, dir).want(inOther, seconds("30", "2"), false)
}

func TestAStoreThatFailsLosesNoDraft(t *testing.T) {
	dir, folder := newMod(t, "m"), filepath.Join(t.TempDir(), "drafts")
	check(t, replace(folder, []byte("in the way")))
	s := open(t, folder, dir)
	if err := s.try(func() { s.Commit(Changes{treeA: seconds("10", "2")}, 0) }); err == nil {
		t.Fatal("the failure was not told")
	}
	check(t, os.Remove(folder))
	s.want(treeA, seconds("10", "2"), false)
	open(t, folder, dir).want(treeA, seconds("10", "2"), false)

	check(t, replace(s.store.file, []byte("{ torn")))
	damaged, ok := errors.AsType[*DamagedError](s.try(func() {}))
	if !ok {
		t.Fatal("the damage was not told")
	}
	check(t, expect(damaged.Path, []byte("{ torn")))
	s.want(treeA, seconds("10", "2"), false)
	open(t, folder, dir).want(treeA, seconds("10", "2"), false)
}
