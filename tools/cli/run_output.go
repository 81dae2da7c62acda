package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/pflag"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/account"
	"github.com/btlua/btlua/tools/internal/display"
	"github.com/btlua/btlua/tools/internal/drive"
	"github.com/btlua/btlua/tools/internal/profile"
)

// refresh is how often buffered output is shown and progress is redrawn.
const refresh = 100 * time.Millisecond

// outputFlags says how to tell of a run.
type outputFlags struct {
	trace   text
	agents  []string
	verbose bool
	profile bool
	view    viewFlags
	// These are only for run. changes is nil without --watch.
	files   saveFlags
	changes <-chan []string
}

func (f *outputFlags) register(flags *pflag.FlagSet) {
	flags.Var(&f.trace, "trace", "write every event to `FILE` as JSON Lines; - is standard output")
	flags.StringArrayVar(&f.agents, "agent", nil, "follow the agent `NAME_OR_ID` in the account and the trace; may be repeated")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "fold no rows, and also tell when observers and services go on and off")
	flags.BoolVar(&f.profile, "profile", false, "end with the time and calls of each node, and why conditions are polled")
	f.view.register(flags)
}

var errTraceClash = errors.New("--trace needs a file of its own")

func (f *outputFlags) traceTarget() target {
	if f.trace == "-" {
		return target{}
	}
	return target{path: f.trace, what: "the trace to " + string(f.trace)}
}

// output is all that a run writes: an account, progress, and perhaps a trace
// or a view.
type output struct {
	account   *account.Account
	progress  *progress
	refreshed time.Time
	// chosen is nil without --agent.
	chosen *chosenAgents
	// view is nil without --view.
	view *liveView
	// reloader is nil without --watch. Such a run is kept to real time by pace, or by the view.
	reloader *reloader
	pace     pace
	// profileTo is where the summary goes, or nil without --profile.
	profileTo io.Writer
	// betweenFrames is set by a debugger.
	betweenFrames func()

	// trace is nil without --trace, and file is nil unless the trace goes to one.
	trace     *trace.Writer
	file      *os.File
	traceName string
}

func (a *app) openOutput(plan drive.Plan, options btlua.Options, flags outputFlags) (*output, error) {
	out := &output{progress: &progress{to: a.stderr, first: plan.Origin.Frame, frames: plan.Frames, began: time.Now()}}
	accountTo, detail := a.stdout, account.Problems
	switch flags.trace {
	case "":
		if detail = account.Story; flags.verbose {
			detail = account.Everything
		}
	case "-":
		accountTo = a.stderr
		out.trace, out.traceName = trace.NewWriter(a.stdout), "the trace"
		if a.stdout.terminal {
			out.progress.to.terminal = false // it would land in the middle of the trace's lines
		}
	default:
		out.traceName = flags.traceTarget().what
		file, err := os.Create(string(flags.trace))
		if err != nil {
			return nil, cannotWrite(out.traceName, err)
		}
		out.trace, out.file = trace.NewWriter(file), file
	}
	if flags.view.on {
		out.view = a.newLiveView(plan, options.Hz, flags.view)
		accountTo.Writer, detail, out.progress.to.terminal = &out.view.held, account.Problems, false
	}
	if flags.changes != nil {
		out.reloader = &reloader{changes: flags.changes}
		if out.view == nil {
			out.reloader.faultsTo = a.stderr
		}
		out.pace, out.progress.to.terminal = flags.view.pace(options.Hz), false
	}
	if flags.profile {
		out.profileTo = out.progress.above(accountTo)
	}
	telling := account.Options{
		Plan: plan, Hz: options.Hz, Detail: detail, Colour: accountTo.colour,
		FaultsElsewhere: out.reloader != nil && out.view == nil, Live: out.reloader != nil || a.debugOutput != nil,
	}
	if len(flags.agents) > 0 {
		out.chosen = chooseAgents(flags.agents, plan)
		telling.Chosen, telling.ChosenAs = out.chosen.has, out.chosen.words
	}
	out.account = account.New(out.progress.above(accountTo), telling)
	if a.debugOutput != nil {
		a.debugOutput(out)
	}
	return out, nil
}

// listen returns the options with the host's events sent here.
func (o *output) listen(options btlua.Options) btlua.Options {
	options.Profile = o.profileTo != nil
	tell := func(e *trace.Event) {
		if o.trace != nil && (o.chosen == nil || o.chosen.inTrace(e)) {
			o.trace.Write(e)
		}
		o.account.Tell(e)
	}
	if o.chosen != nil {
		o.chosen.to, tell = tell, o.chosen.tell
	}
	switch options.Trace = tell; {
	case o.view != nil:
		options.Trace = func(e *trace.Event) {
			o.view.Tell(e)
			tell(e)
		}
	case o.chosen != nil:
		options.Traced = o.chosen.mayHave
	case o.trace == nil:
		options.Traced = o.account.Follows
	}
	return options
}

// begin tells what happened as a run started.
func (o *output) begin(run *drive.Run) {
	if o.chosen != nil {
		o.chosen.begin(run)
	}
	o.account.Begin(run)
}

// catchUp tells what has happened since the last frame began.
func (o *output) catchUp() {
	if o.chosen != nil {
		o.chosen.catchUp()
	}
	o.account.CatchUp()
}

// follow takes a run to its end.
func (o *output) follow(ctx context.Context, run *drive.Run) (drive.Ending, error) {
	afterFrame := func() error {
		if o.reloader != nil {
			defer o.reloader.show(o.reloader.reloadIfChanged(run.Host)) // below the account's row
		}
		return o.afterFrame(run.Host.Frame(), time.Now())
	}
	switch {
	case o.view != nil:
		return o.view.watch(ctx, run, afterFrame)
	case o.reloader != nil:
		return inRealTime(ctx, run, o.pace, afterFrame)
	}
	return run.Finish(ctx, afterFrame)
}

// afterFrame returns an error once there is no point in running on.
func (o *output) afterFrame(frame int64, now time.Time) error {
	o.catchUp()
	if o.betweenFrames != nil {
		o.betweenFrames()
	}
	if now.Sub(o.refreshed) >= refresh || o.reloader != nil {
		o.refreshed = now
		if err := o.flush(); err != nil {
			return err
		}
		o.progress.draw(frame, now)
	}
	if traceFailed := o.trace != nil && o.trace.Err() != nil; traceFailed || o.account.Err() != nil {
		return o.flush()
	}
	return nil
}

func (o *output) summarise(ending drive.Ending) error {
	// No summary may say that all went well before the trace is safe.
	if err := o.flush(); err != nil {
		return err
	}
	if traceOnly := o.trace != nil && o.file == nil; !traceOnly {
		o.account.Summarise(ending)
	}
	return nil
}

func (o *output) flush() error {
	var err error
	if o.trace != nil {
		err = cannotWrite(o.traceName, o.trace.Flush())
	}
	return cmp.Or(err, cannotWrite("the output", o.account.Flush()))
}

func (o *output) close() error {
	o.progress.erase()
	o.account.End()
	err := o.flush()
	if o.view != nil {
		_, heldErr := o.view.held.WriteTo(o.view.stdout)
		err = cmp.Or(err, cannotWrite("the output", heldErr))
	}
	if o.file != nil {
		err = cmp.Or(err, cannotWrite(o.traceName, o.file.Close()))
	}
	return err
}

// writeProfile follows the summary, if --profile was given.
func (o *output) writeProfile(h *btlua.Host) error {
	if o.profileTo == nil {
		return nil
	}
	if err := o.flush(); err != nil {
		return err
	}
	_, err := io.WriteString(o.profileTo, profile.Report(h.Profile()))
	return cannotWrite("the profile", err)
}

const (
	// progressDelay is how long a run goes before it shows progress.
	progressDelay = time.Second
	eraseLine     = "\r\x1b[K"
)

// progress is a line at the foot of a terminal that tells how far a run has got.
type progress struct {
	to stream
	// first is the frame after which the run began, and frames its last.
	first, frames int64
	began         time.Time
	shown         bool
}

func (p *progress) draw(frame int64, now time.Time) {
	spent := now.Sub(p.began)
	if !p.to.terminal || spent < progressDelay || frame == p.first {
		return
	}
	left := spent.Seconds() * float64(p.frames-frame) / float64(frame-p.first)
	fmt.Fprintf(p.to, "%s%d%%  frame %s of %s, about %s left", eraseLine,
		100*(frame-p.first)/(p.frames-p.first), display.Number(frame), display.Number(p.frames), roughly(left))
	p.shown = true
}

func roughly(seconds float64) string {
	switch {
	case seconds < 100:
		return fmt.Sprintf("%.0f s", max(1, seconds))
	case seconds < 100*60:
		return fmt.Sprintf("%.0f min", seconds/60)
	}
	return fmt.Sprintf("%.0f h", seconds/3600)
}

func (p *progress) erase() {
	if p.shown {
		fmt.Fprint(p.to, eraseLine)
		p.shown = false
	}
}

// above returns a writer that takes the line away before it writes to w, which
// may be the same terminal.
func (p *progress) above(w io.Writer) io.Writer { return erasingWriter{w, p} }

type erasingWriter struct {
	to       io.Writer
	progress *progress
}

func (w erasingWriter) Write(data []byte) (int, error) {
	w.progress.erase()
	return w.to.Write(data)
}
