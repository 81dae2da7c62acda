package drafts

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/btlua/btlua"
)

// Limits on what can be undone. The oldest steps go first.
const (
	MaxSteps     = 200
	maxStepBytes = 64 << 20
)

// draft is the new contents of a file. Nil stands for no file.
type draft struct {
	// Base is what the disk held. If it now holds something else, the two are in conflict.
	Base, Data []byte
}

// step is a way back or forth. Its note is the caller's.
type step[Note any] struct {
	files map[string]change
	note  Note
}

// change takes a file from some contents to a draft.
type change struct {
	from []byte
	to   draft
	// conflict tells that the draft could not be merged with the disk.
	conflict bool
}

// Set is all drafts of some mods, with one history. Each step carries a Note.
type Set[Note any] struct {
	disk       Changes
	drafts     map[string]draft
	undo, redo []step[Note]
	revision   int64
	lastStep   int64
}

// NewSet returns a set without drafts. Its revisions start from the time, so
// that they are not taken for those of an earlier run.
func NewSet[Note any]() *Set[Note] {
	now := time.Now().UnixMicro()
	return &Set[Note]{drafts: map[string]draft{}, revision: now, lastStep: now}
}

// Revision rises with each change of the drafts or the disk.
func (s *Set[Note]) Revision() int64 { return s.revision }

// SteppedSince tells whether the history has changed since a revision.
func (s *Set[Note]) SteppedSince(revision int64) bool { return revision < s.lastStep }

// CanUndo tells whether there is a step back.
func (s *Set[Note]) CanUndo() bool { return len(s.undo) > 0 }

// CanRedo tells whether there is a step forth.
func (s *Set[Note]) CanRedo() bool { return len(s.redo) > 0 }

// same tells an empty file from none.
func same(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

// Pending is a file that a save would change. Nil stands for no file.
type Pending struct {
	Name        string
	Disk, Draft []byte
	// Conflict tells that the file has changed on disk, and could not be merged.
	Conflict bool
}

// Pending lists the drafts in the order of their names.
func (s *Set[Note]) Pending() (all []Pending) {
	for _, name := range slices.Sorted(maps.Keys(s.drafts)) {
		all = append(all, Pending{name, s.disk[name], s.drafts[name].Data, s.inConflict(name)})
	}
	return all
}

func (s *Set[Note]) inConflict(name string) bool { return !same(s.current(name).Base, s.disk[name]) }

func (s *Set[Note]) current(name string) draft {
	if d, ok := s.drafts[name]; ok {
		return d
	}
	return draft{s.disk[name], s.disk[name]}
}

// Files returns a working copy of the disk, with the drafts.
func (s *Set[Note]) Files(mods *btlua.Mods) *Files {
	over := Changes{}
	for _, mod := range mods.List() {
		for _, file := range mod.Files {
			over[file.Shown] = nil
		}
	}
	maps.Copy(over, s.disk)
	for name, d := range s.drafts {
		over[name] = d.Data
	}
	return NewFiles(mods, over)
}

// Disk returns a working copy of the disk, without the drafts.
func (s *Set[Note]) Disk(mods *btlua.Mods) *Files { return (&Set[Note]{disk: s.disk}).Files(mods) }

// Follow takes what the disk holds now, and merges it into the drafts where it can.
func (s *Set[Note]) Follow(disk Changes) {
	if maps.EqualFunc(s.disk, disk, same) {
		return
	}
	s.disk = disk
	s.revision++
	for name, d := range s.drafts {
		s.put(name, d)
	}
}

// adopt replaces the drafts by some from elsewhere. Follow must come next.
func (s *Set[Note]) adopt(drafts map[string]draft) {
	s.drafts, s.disk = drafts, nil
	s.revision++
	s.lastStep = s.revision
}

// put merges a draft with the disk if it can, and keeps it unless the disk has it already.
func (s *Set[Note]) put(name string, d draft) {
	disk := s.disk[name]
	if merged, ok := merge(d.Base, d.Data, disk); ok {
		d = draft{disk, merged}
	}
	if s.drafts[name] = d; same(d.Data, disk) {
		delete(s.drafts, name)
	}
}

// apply puts drafts in place, and returns the way back.
func (s *Set[Note]) apply(drafts map[string]draft, note Note) step[Note] {
	back := step[Note]{map[string]change{}, note}
	for name, d := range drafts {
		before, conflict := s.current(name), s.inConflict(name)
		s.put(name, d)
		back.files[name] = change{s.current(name).Data, before, conflict}
	}
	s.revision++
	s.lastStep = s.revision
	return back
}

func (s *Set[Note]) record(drafts map[string]draft, note Note) {
	if len(drafts) == 0 {
		return
	}
	s.undo, s.redo = append(s.undo, s.apply(drafts, note)), nil
	kept, size := 0, 0
	for _, step := range slices.Backward(s.undo) {
		for _, c := range step.files {
			size += len(c.to.Data)
		}
		if kept == MaxSteps || kept > 0 && size > maxStepBytes {
			break
		}
		kept++
	}
	s.undo = slices.Delete(s.undo, 0, len(s.undo)-kept)
}

// Commit makes one step of what an edit has written.
func (s *Set[Note]) Commit(changes Changes, note Note) {
	drafts := map[string]draft{}
	for name, data := range changes {
		if now := s.current(name); !same(now.Data, data) {
			drafts[name] = draft{now.Base, data}
		}
	}
	s.record(drafts, note)
}

// Discard drops all drafts, as a step that can be undone.
func (s *Set[Note]) Discard(note Note) {
	drafts := map[string]draft{}
	for name := range s.drafts {
		drafts[name] = draft{s.disk[name], s.disk[name]}
	}
	s.record(drafts, note)
}

// Undo takes a step back. turn is given the step's note, and returns that of the way forth.
func (s *Set[Note]) Undo(turn func(Note) Note) error { return s.take(&s.undo, &s.redo, "undo", turn) }

// Redo is Undo in the other direction.
func (s *Set[Note]) Redo(turn func(Note) Note) error { return s.take(&s.redo, &s.undo, "redo", turn) }

func (s *Set[Note]) take(from, to *[]step[Note], verb string, turn func(Note) Note) error {
	last := len(*from) - 1
	if last < 0 {
		return fmt.Errorf("there is nothing to %s", verb)
	}
	drafts := map[string]draft{}
	for name, c := range (*from)[last].files {
		now := s.current(name)
		if c.conflict && (same(now.Data, c.from) || same(now.Data, s.disk[name])) {
			drafts[name] = c.to
			continue
		}
		// What the disk has brought since the step stays.
		data, ok := merge(c.from, c.to.Data, now.Data)
		if !ok {
			return fmt.Errorf("cannot %s, because the same part of %s has since changed on disk", verb, name)
		}
		drafts[name] = draft{now.Base, data}
	}
	*to = append(*to, s.apply(drafts, turn((*from)[last].note)))
	*from = (*from)[:last]
	return nil
}
