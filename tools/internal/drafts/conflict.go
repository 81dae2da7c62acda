package drafts

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// contextLines is how many equal lines are shown to either side of a difference.
const contextLines = 3

// Difference is a stretch in which the two ways to resolve a conflict differ.
type Difference struct {
	// Line is the number of the first line of Before, if the draft is kept.
	Line   int    `json:"line"`
	Before string `json:"before"`
	Draft  string `json:"draft"`
	Disk   string `json:"disk"`
	After  string `json:"after"`
}

// choices gives a file as it would be if the draft or the disk won where both have changed.
func (s *Set[Note]) choices(name string) (withDraft, withDisk []byte) {
	d, disk := s.current(name), s.disk[name]
	return mergeOver(d.Base, d.Data, disk), mergeOver(d.Base, disk, d.Data)
}

// Differences shows what there is to choose from in a file that is in conflict.
func (s *Set[Note]) Differences(name string) []Difference {
	withDraft, withDisk := s.choices(name)
	left, right := linesOf(withDraft), linesOf(withDisk)
	all, shown := []Difference{}, 0
	diffs := lcs.DiffLines(left, right)
	for i, d := range diffs {
		first, next := max(d.Start-contextLines, shown), len(left)
		if i+1 < len(diffs) {
			next = diffs[i+1].Start
		}
		shown = min(d.End+contextLines, next)
		all = append(all, Difference{
			Line: first + 1, Before: strings.Join(left[first:d.Start], ""), After: strings.Join(left[d.End:shown], ""),
			Draft: strings.Join(left[d.Start:d.End], ""), Disk: strings.Join(right[d.ReplStart:d.ReplEnd], ""),
		})
	}
	return all
}

// Resolve ends a conflict for the draft or for the disk. Undo brings the other back, also after a save.
func (s *Set[Note]) Resolve(name string, keepDraft bool, note Note) error {
	if !s.inConflict(name) {
		return fmt.Errorf("%.200q has no conflict with the disk", name)
	}
	withDraft, withDisk := s.choices(name)
	s.record(map[string]draft{name: {s.disk[name], withDisk}}, note)
	if keepDraft { // a second step, so that the history has the disk's text
		s.Commit(Changes{name: withDraft}, note)
	}
	return nil
}
