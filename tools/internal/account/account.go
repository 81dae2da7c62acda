// Package account tells a run in words, for a person to read.
package account

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/describe"
	"github.com/btlua/btlua/tools/internal/display"
	"github.com/btlua/btlua/tools/internal/drive"
)

// How many agents the account follows. A scene's have names and roles, so a reader can
// tell more of them apart.
const (
	followedOnTree  = 3
	followedInScene = 8
)

// Detail says how much an account tells.
type Detail uint8

// Each level adds to the one before.
const (
	// Problems tells of errors and warnings, of every agent.
	Problems Detail = iota
	// Story adds the tasks, keys and logs of the first few agents.
	Story
	// Everything adds their observers and services, and the end of each loop of a tree.
	Everything
)

// Options describes the run, and how to tell it.
type Options struct {
	Plan   drive.Plan
	Hz     int
	Detail Detail
	Colour display.Colour
	// FaultsElsewhere leaves out the faults of a refused reload, which the caller shows.
	FaultsElsewhere bool
	// Live writes each row at once, and so folds none.
	Live bool
	// Chosen, if set, tells whom to follow in the place of the first few. ChosenAs is what the user called them.
	Chosen   func(agent int) bool
	ChosenAs []string
}

// Account writes the events of one run as a table. After a failed write it
// writes no more, and Flush returns the error.
type Account struct {
	options  Options
	run      *drive.Run
	followed int
	// queue holds the frame's events, until any new agents in them have names.
	queue  []trace.Event
	table  table
	folder folder
	tally  tally
	// held is a task's start, kept back in case its finish comes next.
	held    trace.Event
	holding bool
	running map[taskID]task
	// inWritingTask is set among the events of a task that only sets keys.
	inWritingTask bool
	// lastAborted is where a task last ended by an abort.
	lastAborted agentFrame
}

type agentFrame struct {
	agent int
	frame int64
}

type taskID struct {
	agent           int
	mod, tree, node string
}

// task has the frames of a running task's start and, if it has begun, its abort.
type task struct{ started, aborted int64 }

func idOf(e *trace.Event) taskID { return taskID{e.Agent, e.ModOfTree(), e.Tree, e.Node} }

// New returns an account that buffers what it writes to w.
func New(w io.Writer, options Options) *Account {
	a := &Account{options: options, followed: followedOnTree, running: map[taskID]task{}}
	a.table = table{out: bufio.NewWriter(w), colour: options.Colour, hz: options.Hz, lastFrame: -1}
	a.folder = folder{table: &a.table, series: map[seriesID]*series{}}
	if options.Plan.HasScene() {
		a.followed = followedInScene
	}
	return a
}

// Begin introduces a run that has just started, and tells what happened as it did.
func (a *Account) Begin(run *drive.Run) {
	a.run = run
	a.tally.warnings += len(run.Host.Mods().Warnings()) // shown as the mods were loaded
	a.table.fit(run, a.options, a.isFollowed)
	if a.options.Detail >= Story {
		a.introduce()
	}
	a.CatchUp()
}

func (a *Account) introduce() {
	o := a.options
	from := ""
	if o.Plan.Origin.Frame > 0 {
		from = ", after frame " + display.Number(o.Plan.Origin.Frame)
	}
	a.table.printf("%s, %s at %d Hz, seed %d%s\n", o.Colour.Paint(display.Bold, display.Escape(o.Plan.Title())),
		display.Count(a.run.Spawned(), "agent"), o.Hz, a.run.Host.Seed(), from)
	if o.Chosen != nil {
		a.table.printf("Following %s; of the others, only errors and warnings.\n", a.whom())
	} else if a.run.Spawned() > a.followed {
		a.table.printf("Following %s; of the others, only errors and warnings. --agent NAME_OR_ID chooses whom to follow.\n", a.whom())
	}
	a.table.printf("\n")
}

// Follows tells whether the account has a use for all of an agent's events. It
// suits [host.Options.Traced].
func (a *Account) Follows(agent int) bool { return a.options.Detail >= Story && a.isFollowed(agent) }

func (a *Account) isFollowed(agent int) bool {
	if a.options.Chosen != nil {
		return agent == 0 || a.options.Chosen(agent)
	}
	return agent <= a.followed
}

// whom names the agents that are followed.
func (a *Account) whom() string {
	chosen := a.options.ChosenAs
	if a.options.Chosen == nil {
		return fmt.Sprintf("agents 1 to %d", a.followed)
	}
	names := make([]string, len(chosen))
	for i, name := range chosen {
		if names[i] = display.Escape(name); strings.Trim(name, "0123456789") == "" {
			names[i] = "agent " + name
		}
	}
	return Some(names, len(names))
}

// maxListed bounds the names in a sentence.
const maxListed = 8

// Some lists the first few of a total number of names.
func Some(names []string, total int) string {
	names = names[:min(len(names), maxListed)]
	if total > len(names) {
		return strings.Join(names, ", ") + " and " + display.Number(total-len(names)) + " more"
	}
	return strings.Join(names, ", ")
}

// Tell takes the next event. What is to be shown waits in the queue for CatchUp.
func (a *Account) Tell(e *trace.Event) {
	switch {
	case e.Kind.Explains():
	case isProblem(e) || e.Kind == trace.Reload || a.Follows(e.Agent):
		a.tally.add(e)
		a.queue = append(a.queue, *e)
	case a.options.Detail == Problems && (a.options.Chosen == nil || a.isFollowed(e.Agent)):
		a.tally.add(e)
	case e.Kind == trace.Log:
		a.tally.hiddenLogs++
	}
}

// CatchUp writes out the events that it has been told. Call it after each frame.
func (a *Account) CatchUp() {
	folded := -1 // the finish of a task whose writes say it all
	for i := range a.queue {
		a.inWritingTask = i < folded
		switch e := &a.queue[i]; {
		case i == folded:
		case isProblem(e):
			a.tellProblem(e)
		case e.Kind == trace.Reload:
			a.tellReload(e)
		case onlyWrites(a.queue[i:]) > 0:
			folded = i + onlyWrites(a.queue[i:])
		default:
			a.tellStory(e)
		}
	}
	a.queue = a.queue[:0]
	a.folder.write(a.run.Host.Frame())
}

// onlyWrites looks for a task that starts with the first event, sets keys and
// succeeds at once. It returns the index of its finish, or 0.
func onlyWrites(events []trace.Event) int {
	start, wrote := &events[0], false
	for i := 1; i < len(events) && start.Kind == trace.TaskStart; i++ {
		switch e := &events[i]; {
		case idOf(e) != idOf(start) || e.Frame != start.Frame:
			return 0
		case e.Kind == trace.Set:
			wrote = true
		case e.Kind == trace.TaskFinish && e.Result == host.Succeeded.String() && wrote:
			return i
		default:
			return 0
		}
	}
	return 0
}

func isProblem(e *trace.Event) bool { return e.Kind == trace.Error || e.Kind == trace.Warning }

func (a *Account) tellProblem(e *trace.Event) {
	a.release()
	a.folder.end(seriesID{agent: e.Agent})
	a.folder.drain()
	style := display.Alarm
	if e.Kind == trace.Warning {
		style = display.Yellow
	}
	a.table.row(e, string(e.Kind), style, slices.Concat(lines(e.Words()), indented(e.Traceback), indented(describe.Locals(e.Locals)))...)
}

func (a *Account) tellReload(e *trace.Event) {
	a.End()
	if e.OK != nil && *e.OK {
		a.table.row(e, "reloads", display.Green, lines(e.Words())...)
		return
	}
	told := []string{"the edit has faults, so the old version runs on"}
	if !a.options.FaultsElsewhere {
		told = append(told, lines(e.Words())...)
	}
	a.table.row(e, "refuses", display.Alarm, told...)
}

func (a *Account) tellStory(e *trace.Event) {
	if verb, isSwitch := switches[e.Kind]; isSwitch {
		if a.options.Detail == Everything {
			a.release()
			a.row(e, verb, display.Faint)
		}
		return
	}
	if e.Kind == trace.TaskFinish {
		a.tellFinish(e)
		return
	}
	if a.holds(e) && e.Type == "Log" && e.Kind == trace.Log {
		a.row(e, "says", display.Cyan, lines(e.Words())...)
		a.holding = false // the line says all there is to say of a Log task
		delete(a.running, idOf(e))
		return
	}
	a.release()
	switch e.Kind {
	case trace.TaskStart:
		a.held, a.holding = *e, true
		a.running[idOf(e)] = task{started: e.Frame, aborted: -1}
	case trace.Abort:
		a.running[idOf(e)] = task{started: a.running[idOf(e)].started, aborted: e.Frame}
		a.row(e, "aborted", display.Magenta, e.Cause)
	case trace.Set:
		if e.Squad != "" && e.Writer != 0 { // the node is the writer's, which has a row of its own
			a.row(&trace.Event{Frame: e.Frame, Time: e.Time, Agent: e.Agent}, "learns", display.Yellow, a.describeSet(e))
		} else {
			a.row(e, "sets", display.Yellow, a.describeSet(e))
		}
	case trace.Message:
		a.row(e, "is sent", display.Yellow, a.describeMessage(e))
	case trace.Log:
		a.row(e, "says", display.Cyan, lines(e.Words())...)
	case trace.TreeEnd:
		how := e.Result
		if how == host.Succeeded.String() && !a.options.Plan.Once && a.options.Detail < Everything {
			return // the tree only goes round again
		}
		if how == host.Aborted.String() {
			how = "was stopped"
		}
		a.row(e, "ends", display.Bold, "the tree "+how)
	}
}

var switches = map[trace.Kind]string{
	trace.ObserverOn: "observes", trace.ObserverOff: "lets go",
	trace.ServiceOn: "comes on", trace.ServiceOff: "goes off",
}

func (a *Account) tellFinish(e *trace.Event) {
	t, known := a.running[idOf(e)]
	delete(a.running, idOf(e))
	if a.holds(e) {
		a.holding = false
	}
	a.release()
	now := agentFrame{e.Agent, e.Frame}
	enclosesAborted := strings.HasPrefix(e.Type, "RunBehavior") && a.lastAborted == now
	if e.Result == host.Aborted.String() {
		a.lastAborted = now
	}
	switch {
	case !known && e.Type == "Log":
	case e.Result == host.Succeeded.String():
		a.row(e, "succeeds", display.Green, a.took(t.started, e.Frame, known))
	case e.Result == host.Failed.String():
		a.row(e, "fails", display.Red, a.took(t.started, e.Frame, known))
	case !known || t.aborted < 0:
		if !enclosesAborted { // the task inside has had the line
			a.row(e, "aborted", display.Magenta)
		}
	case t.aborted < e.Frame: // an instant abort has had its line
		a.row(e, "stops", display.Magenta, "the abort took "+a.table.seconds(e.Frame-t.aborted)+" s")
	}
}

// took is empty if the start is not known, as when a subtree runs at two places at once.
func (a *Account) took(from, to int64, known bool) string {
	switch {
	case !known:
		return ""
	case from == to:
		return "at once"
	}
	return fmt.Sprintf("after %s s", a.table.seconds(to-from+1)) // the first frame counts
}

// holds tells whether the start that is kept back is of the event's node and frame.
func (a *Account) holds(e *trace.Event) bool {
	return a.holding && a.held.Frame == e.Frame && idOf(&a.held) == idOf(e)
}

func (a *Account) release() {
	if a.holding {
		a.holding = false
		a.row(&a.held, "starts", display.Plain)
	}
}

// End writes the rows that are kept back in case they repeat.
func (a *Account) End() {
	a.release()
	a.folder.drain()
}

// Err returns the first error, without flushing.
func (a *Account) Err() error { return a.table.err }

// Flush writes out what is buffered and returns the first error. Call it between frames.
func (a *Account) Flush() error {
	a.release()
	return a.table.out.Flush()
}

func lines(text string) []string { return strings.Split(strings.TrimRight(text, "\n"), "\n") }

func indented(texts []string) []string {
	out := make([]string, len(texts))
	for i, text := range texts {
		out[i] = "  " + text
	}
	return out
}
