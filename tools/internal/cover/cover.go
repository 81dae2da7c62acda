// Package cover finds out which parts of some mods have run: nodes, the results
// of tasks, the answers of conditions, and lines of Lua.
//
// Make one Coverage, give every host a Recorder of its own, and ask for the report
// once the hosts have stopped stepping:
//
//	coverage := cover.New(mods)
//	options = backend.Monitored(options, coverage.Recorder()) // for each host, on any goroutine
//	...
//	report := coverage.Report()
//	report.WriteSummary(os.Stdout)
//	report.WriteLCOV(file)
//
// A host may run other Mods than New was given, such as ones with stubs: nodes are
// matched by their tree and path, and scripts by their file's name.
package cover

import (
	"sync"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
)

var backend host.Backend

// Coverage gathers what many hosts have run.
type Coverage struct {
	mods *btlua.Mods

	mutex     sync.Mutex
	recorders []*Recorder
}

// New returns the coverage of mods that have not run yet.
func New(mods *btlua.Mods) *Coverage { return &Coverage{mods: mods} }

// Recorder returns the monitor for one host. It is safe to call from
// several goroutines at once.
func (c *Coverage) Recorder() *Recorder {
	r := NewRecorder()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.recorders = append(c.recorders, r)
	return r
}

// Counts says how often a node has done each thing.
type Counts struct {
	// Ran counts the starts of a task or a service, the entries into a composite,
	// the tests of a condition, or the entries into another decorator's branch.
	Ran int64
	// Succeeded, Failed and Aborted are for a task.
	Succeeded, Failed, Aborted int64
	// Passed and Refused are for a condition, with its invert.
	Passed, Refused int64
}

func (c *Counts) add(more Counts) {
	c.Ran += more.Ran
	c.Succeeded += more.Succeeded
	c.Failed += more.Failed
	c.Aborted += more.Aborted
	c.Passed += more.Passed
	c.Refused += more.Refused
}

// Function is what has run of one Lua function.
type Function struct {
	File string
	// Lines and Runs have an entry for each instruction. A line may be 0.
	Lines []int
	Runs  []int64
}

// Recorder is the monitor of one host. It takes no lock, so read it only while that
// host is not stepping.
type Recorder struct {
	Nodes     map[*host.Node]*Counts
	Functions []Function
	// entered holds the branches of a search that may yet be undone.
	entered []*host.Node
}

// NewRecorder returns a recorder that belongs to no Coverage.
func NewRecorder() *Recorder { return &Recorder{Nodes: map[*host.Node]*Counts{}} }

// Counters makes the recorder a bindings.CodeMonitor.
func (r *Recorder) Counters(file string, lines []int) []int64 {
	runs := make([]int64, len(lines))
	r.Functions = append(r.Functions, Function{file, lines, runs})
	return runs
}

// Saw makes the recorder a host.Monitor.
func (r *Recorder) Saw(d host.Decision) {
	switch d.Kind {
	case host.Tested:
		counts := r.of(d.Node)
		if counts.Ran++; d.Passed {
			counts.Passed++
		} else {
			counts.Refused++
		}
	case host.Entered:
		r.entered = append(r.entered, d.Node)
	case host.Searched:
		if d.Passed {
			r.countEntries()
		}
		r.entered = r.entered[:0]
	case host.Started:
		if d.Node.Type.Kind != host.Decorator {
			r.of(d.Node).Ran++
		}
	case host.Ended:
		r.countResult(d.Node, d.Result)
	case host.Refused, host.Left:
	}
}

func (r *Recorder) countEntries() {
	for _, branch := range r.entered {
		if branch.Type.Kind == host.Composite {
			r.of(branch).Ran++
		}
		for _, d := range branch.Decorators {
			if !backend.HasCondition(d) {
				r.of(d).Ran++
			}
		}
	}
}

func (r *Recorder) countResult(task *host.Node, result host.Status) {
	switch counts := r.of(task); result {
	case host.Succeeded:
		counts.Succeeded++
	case host.Aborted:
		counts.Aborted++
	default:
		counts.Failed++
	}
}

func (r *Recorder) of(n *host.Node) *Counts {
	counts := r.Nodes[n]
	if counts == nil {
		counts = &Counts{}
		r.Nodes[n] = counts
	}
	return counts
}
