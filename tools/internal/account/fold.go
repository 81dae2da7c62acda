package account

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/display"
)

const (
	// maxCycle is the most rows that a cycle may have.
	maxCycle = 16
	// minFolded is the fewest rows that are worth a row which stands for them.
	minFolded = 3
	// A row that comes after more than maxApart others are shown, such as a village's daily bell, is news again.
	maxApart = 100
	// A row that counts repeats keeps the later rows waiting. These bound how many, and for how many simulated seconds.
	maxWaiting, maxDelay = 2000, 300
)

// row is a row of the table that has yet to be written.
type row struct {
	event   trace.Event
	verb    string
	style   display.Style
	details []string
	// gist is the same for rows that repeat each other.
	gist string
	// heldBy is set while the row may yet be folded, or may count more repeats.
	heldBy *series
	folded bool
}

// seriesID names the rows among which repeats are looked for: an agent's own or, with a key, those in
// which its services set that key. Services keep their own time, and would break every cycle of tasks.
type seriesID struct {
	agent int
	key   string
}

// series finds cycles in rows. Once one has been shown twice, further rounds are only counted.
type series struct {
	// recent has the last rows, while there is no cycle.
	recent []*row
	cycle  []*row
	// held has the rows that follow the cycle and are not counted yet, and at is the place in it of the next.
	held []*row
	at   int
	// count is the row that stands for the rounds so far, or nil.
	count  *row
	rounds int
	// shownBefore is the folder's shown as of the last row.
	shownBefore int
}

// folder writes rows to a table in their order, with one row in the place of those that repeat.
type folder struct {
	table   *table
	series  map[seriesID]*series
	waiting []*row
	// shown counts the rows that went on with no cycle.
	shown int
}

// add takes a row that may repeat others of its series.
func (f *folder) add(id seriesID, r *row) {
	s := f.series[id]
	if s == nil || f.shown-s.shownBefore > maxApart {
		f.end(id)
		s = &series{}
		f.series[id] = s
	}
	f.waiting = append(f.waiting, r)
	if s.cycle != nil && s.cycle[s.at].gist == r.gist {
		f.hold(s, r)
	} else {
		if s.cycle != nil {
			s.release()
			s.recent, s.cycle, s.at = nil, nil, 0
		}
		s.note(r)
		f.shown++
	}
	s.shownBefore = f.shown
	f.write(0) // time is up only between frames, which seldom cuts a round in two
}

// note looks for a cycle that ends with the row, and has come twice.
func (s *series) note(r *row) {
	s.recent = append(s.recent[max(0, len(s.recent)-2*maxCycle+1):], r)
	for n, size := len(s.recent), 1; 2*size <= n; size++ {
		if slices.EqualFunc(s.recent[n-2*size:n-size], s.recent[n-size:], func(a, b *row) bool { return a.gist == b.gist }) {
			s.cycle = s.recent[n-size:]
			return
		}
	}
}

// hold keeps back a row that goes on with the cycle, and folds whole rounds.
func (f *folder) hold(s *series, r *row) {
	r.heldBy, s.held, s.at = s, append(s.held, r), (s.at+1)%len(s.cycle)
	if len(s.held)%len(s.cycle) != 0 || s.count == nil && len(s.held) < minFolded {
		return
	}
	s.rounds += len(s.held) / len(s.cycle)
	text := f.describe(s, r)
	if s.count == nil {
		s.count, s.held = s.held[0], s.held[1:]
	}
	e := s.count.event
	e.Kind = "" // so that a log's colour is not kept
	*s.count = row{event: e, verb: "repeats", style: display.Faint, details: []string{text}, heldBy: s}
	for _, held := range s.held {
		held.folded = true
	}
	from := len(f.waiting)
	for left := len(s.held); left > 0; {
		if from--; f.waiting[from].folded {
			left--
		}
	}
	f.waiting = f.waiting[:from+len(slices.DeleteFunc(f.waiting[from:], func(r *row) bool { return r.folded }))]
	s.held = s.held[:0]
}

func (f *folder) describe(s *series, last *row) string {
	text := fmt.Sprintf("%s until %s s", display.Count(s.rounds, "more time"), f.table.seconds(last.event.Frame))
	if len(s.cycle) == 1 {
		return strings.TrimSpace(text + "; the last " + last.verb + " " + strings.Join(last.details, " "))
	}
	var nodes []string
	for _, r := range s.cycle {
		if label := f.table.label(&r.event); label != "" && !slices.Contains(nodes, label) {
			nodes = append(nodes, label)
		}
	}
	return strings.TrimSuffix(fmt.Sprintf("%s, the %d rows of %s", text, len(s.cycle), strings.Join(nodes, ", ")), " of ")
}

// release lets the series' rows be written as they are. If the cycle goes on, a new row counts it.
func (s *series) release() {
	for _, r := range s.held {
		r.heldBy = nil
	}
	if s.count != nil {
		s.count.heldBy = nil
	}
	s.held, s.count, s.rounds = nil, nil, 0
}

// end makes a series start afresh.
func (f *folder) end(id seriesID) {
	if s := f.series[id]; s != nil {
		s.release()
		delete(f.series, id)
	}
}

// write writes the rows that are settled, or have waited long enough by that frame.
func (f *folder) write(frame int64) {
	for len(f.waiting) > 0 {
		r := f.waiting[0]
		if r.heldBy != nil {
			if len(f.waiting) <= maxWaiting && frame-r.event.Frame < maxDelay*int64(f.table.hz) {
				return
			}
			r.heldBy.release()
		}
		f.waiting[0], f.waiting = nil, f.waiting[1:]
		f.table.row(&r.event, r.verb, r.style, r.details...)
	}
}

// drain writes every row that waits.
func (f *folder) drain() {
	for _, r := range f.waiting {
		if r.heldBy != nil {
			r.heldBy.release()
		}
	}
	f.write(0)
}

// row tells of an event in a row that may be folded. Rows repeat each other whatever a task took,
// and whichever place a key is set to.
func (a *Account) row(e *trace.Event, verb string, style display.Style, details ...string) {
	if a.options.Detail == Everything || a.options.Live {
		a.table.row(e, verb, style, details...)
		return
	}
	id, gist := seriesID{agent: e.Agent}, strings.Join(details, "\n")
	switch e.Kind {
	case trace.TaskFinish:
		gist = ""
	case trace.Set:
		_, byTask := a.running[idOf(e)]
		list, isList := e.Value.([]any)
		if byTask || a.inWritingTask || e.Node == "" || e.Writer != 0 {
			a.folder.end(seriesID{e.Agent, e.Key})
			if isList && len(list) == 3 && isNumber(list[0]) && e.Node != "" {
				gist = e.Key
			}
		} else if id.key = e.Key; isList || isNumber(e.Value) { // what a service measures is hardly ever the same twice
			gist = e.Key
		}
	}
	gist = strings.Join([]string{e.Mod, e.Tree, e.Node, verb, gist}, "\n")
	a.folder.add(id, &row{event: *e, verb: verb, style: style, details: details, gist: gist})
}

func isNumber(value any) bool {
	switch value.(type) {
	case int64, float64:
		return true
	}
	return false
}
