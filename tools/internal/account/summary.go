package account

import (
	"cmp"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/display"
	"github.com/btlua/btlua/tools/internal/drive"
)

// tally counts events for the summary.
type tally struct {
	started, succeeded, failed, aborted int64
	hiddenLogs                          int64
	warnings                            int
	// repeatsHidden is set once a warning has repeated so often that the host skips some of its events.
	repeatsHidden bool
}

func (t *tally) add(e *trace.Event) {
	switch {
	case e.Kind == trace.Warning:
		t.warnings++
		t.repeatsHidden = t.repeatsHidden || e.Count > 0
	case e.Kind == trace.TaskStart:
		t.started++
	case e.Kind != trace.TaskFinish:
	case e.Result == host.Succeeded.String():
		t.succeeded++
	case e.Result == host.Failed.String():
		t.failed++
	default:
		t.aborted++
	}
}

// Summarise ends the account with how the run went.
func (a *Account) Summarise(ending drive.Ending) {
	h := a.run.Host.Host
	a.End()
	t, n := &a.table, a.tally
	if t.begun {
		t.printf("\n")
	}
	frames := h.Frame() - a.options.Plan.Origin.Frame
	t.printf("Ran %s for %s s (%s)%s.\n", display.Count(a.run.Spawned(), "agent"),
		t.seconds(frames), display.Count(frames, "frame"), a.describeEnding(h, ending))

	whose := "Tasks"
	leavesOut := a.options.Chosen == nil && a.options.Detail >= Story && a.run.Spawned() > a.followed
	if leavesOut || a.options.Chosen != nil {
		whose = "Tasks of " + a.whom()
	}
	t.printf("%s: %s started, %s succeeded, %s failed, %s aborted.\n", whose,
		display.Number(n.started), display.Number(n.succeeded), display.Number(n.failed), display.Number(n.aborted))
	if leavesOut && t.named {
		var names []string
		for agent := a.followed + 1; agent <= min(a.run.Spawned(), a.followed+maxListed); agent++ {
			names = append(names, t.name(agent))
		}
		t.printf("Not followed: %s. To follow one: --agent %s\n", Some(names, a.run.Spawned()-a.followed), names[0])
	}
	if n.hiddenLogs > 0 {
		t.printf("Not shown: %s of other agents.\n", display.Count(n.hiddenLogs, "log"))
	}
	t.printf("%s\n", a.verdict(h.Errors()))
}

func (a *Account) describeEnding(h *host.Host, ending drive.Ending) string {
	stopped := a.run.Spawned() - h.Running()
	switch {
	case ending == drive.Interrupted:
		return ", until interrupted"
	case ending == drive.AllStopped:
		return ", until every agent had stopped"
	case ending == drive.Matched:
		return ", just as recorded"
	case ending == drive.Differed:
		return ", until the replay differed"
	case stopped > 0:
		return "; " + display.Count(stopped, "agent") + " had stopped by then"
	}
	return ""
}

func (a *Account) verdict(errors int) string {
	errorText, warningText, style := "No errors", "no warnings", display.Plain
	if errors > 0 {
		errorText, style = display.Count(errors, "error"), display.Alarm
	}
	if a.tally.warnings > 0 {
		warningText, style = display.Count(a.tally.warnings, "warning"), cmp.Or(style, display.Yellow)
	}
	if a.tally.repeatsHidden {
		warningText += " shown"
	}
	return a.options.Colour.Paint(cmp.Or(style, display.Green), errorText+", "+warningText+".")
}
