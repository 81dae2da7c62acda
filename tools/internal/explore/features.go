package explore

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

// feature is one thing that a run can be the first to do: an outcome of a node, an
// instruction of a function, or a comparison of two small numbers. The last shows
// progress that lies in a counter, and not in the code that runs.
type feature struct {
	node *host.Node
	place
	what, more int
}

type place struct {
	file string
	line int
}

// ran is the feature.what of a node that ran at all.
const ran = 0

const (
	// minCounter and largest bound the numbers whose comparison is a feature.
	minCounter, maxCounter = 0, 8
	// looksPerLine bounds how often one line is searched for operands after each write.
	looksPerLine = 8
	// looksPerRun keeps a long loop from being far slower than it must.
	looksPerRun = 100_000
)

// operand is a value that Lua compared with what a key held.
type operand struct {
	key     *blackboard.Key
	literal any
}

type comparisons struct {
	compared   map[feature]bool
	sinceWrite map[place]int
	operands   []operand
	looks      int
}

func newComparisons() comparisons {
	return comparisons{compared: map[feature]bool{}, sinceWrite: map[place]int{}}
}

// Compared makes a run a bindings.ComparisonMonitor.
func (r *run) Compared(file string, line int, left, right any) {
	if r.looks++; r.looks > looksPerRun {
		return
	}
	at := place{file, line}
	if a, ok := small(left); ok {
		if b, ok := small(right); ok {
			r.compared[feature{place: at, what: -1 - a, more: b}] = true
		}
	}
	if r.sinceWrite[at]++; r.sinceWrite[at] > looksPerLine {
		return
	}
	for _, ref := range r.keys {
		switch key := ref.Key(); scalarOf(ref.Get()) {
		case left:
			r.operands = append(r.operands, operand{key, right})
		case right:
			r.operands = append(r.operands, operand{key, left})
		}
	}
}

func small(v any) (int, bool) {
	n, ok := v.(float64)
	return int(n), ok && n >= minCounter && n <= maxCounter && n == float64(int(n))
}

// scalarOf gives a value as Lua would compare it, or nil.
func scalarOf(v blackboard.Value) any {
	switch {
	case v.Type()&blackboard.Number != 0:
		return v.Number()
	case v.Type()&(blackboard.String|blackboard.Enum|blackboard.Class) != 0:
		return v.Text()
	}
	return nil
}

// features yields in no fixed order.
func (r *run) features(yield func(feature) bool) {
	for n, c := range r.Nodes {
		for what, count := range [...]int64{ran: c.Ran, c.Succeeded, c.Failed, c.Aborted, c.Passed, c.Refused} {
			if count > 0 && !yield(feature{node: n, what: what}) {
				return
			}
		}
	}
	for _, f := range r.Functions {
		for i, runs := range f.Runs {
			if runs > 0 && !yield(feature{place: place{f.File, f.Lines[i]}, what: i, more: len(f.Runs)}) {
				return
			}
		}
	}
	for f := range r.compared {
		if !yield(f) {
			return
		}
	}
}

// among returns those of some features that a run has; none if it ended in an error.
func (r *run) among(wanted []feature) (shown []feature) {
	missing := make(map[feature]bool, len(wanted))
	for _, f := range wanted {
		missing[f] = true
	}
	for f := range r.features {
		if missing[f] && r.failure == "" {
			missing[f], shown = false, append(shown, f)
		}
	}
	return shown
}
