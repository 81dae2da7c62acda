package cover

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/tools/internal/display"
)

type tally struct{ hit, all int }

func (t *tally) count(runs int64) {
	if t.all++; runs > 0 {
		t.hit++
	}
}

// WriteSummary writes, for people, what was missed and then the totals.
func (r *Report) WriteSummary(w io.Writer) error {
	var out bytes.Buffer
	var gaps []string
	for _, gap := range r.Gaps() {
		gaps = append(gaps, gap.String())
	}
	writeList(&out, "Nodes that never ran", gaps)
	writeList(&out, "Conditions that went only one way", r.oneWay())
	writeList(&out, "Tasks that never succeeded", r.neverSucceeded())
	writeList(&out, "Lua lines that never ran", r.missedLines())
	r.writeTotals(&out)
	_, err := out.WriteTo(w)
	return err
}

// String gives the gap's place and path.
func (g Gap) String() string {
	if g.Within == 0 {
		return locate(g.Node)
	}
	return fmt.Sprintf("%s, and %d more in it", locate(g.Node), g.Within)
}

func locate(n *host.Node) string { return fmt.Sprintf("%s:%d: %s", n.Pos.File, n.Pos.Line, n.Path()) }

func writeList(out *bytes.Buffer, title string, entries []string) {
	if len(entries) == 0 {
		return
	}
	fmt.Fprintf(out, "%s:\n", title)
	for _, entry := range entries {
		fmt.Fprintf(out, "  %s\n", display.Escape(entry))
	}
	out.WriteByte('\n')
}

func (r *Report) oneWay() (entries []string) {
	for _, n := range r.Nodes {
		switch {
		case n.Passed > 0 && n.Refused == 0:
			entries = append(entries, locate(n.Node)+" always passed")
		case n.Passed == 0 && n.Refused > 0:
			entries = append(entries, locate(n.Node)+" never passed")
		}
	}
	return entries
}

// neverSucceeded leaves the other results to the totals, as many tasks cannot have them.
func (r *Report) neverSucceeded() (entries []string) {
	for _, n := range r.Nodes {
		if n.Type.Kind == host.Task && n.Ran > 0 && n.Succeeded == 0 {
			entries = append(entries, fmt.Sprintf("%s (%d started, %d failed, %d aborted)", locate(n.Node), n.Ran, n.Failed, n.Aborted))
		}
	}
	return entries
}

// missedLines joins lines into a range if no code that ran lies between them.
func (r *Report) missedLines() (entries []string) {
	for _, s := range r.scripts {
		var ranges []string
		lines := slices.Sorted(maps.Keys(s.runs))
		for i := 0; i < len(lines); i++ {
			if s.runs[lines[i]] > 0 {
				continue
			}
			first := i
			for i+1 < len(lines) && s.runs[lines[i+1]] == 0 {
				i++
			}
			text := strconv.Itoa(lines[first])
			if i > first {
				text += "-" + strconv.Itoa(lines[i])
			}
			ranges = append(ranges, text)
		}
		if len(ranges) > 0 {
			entries = append(entries, s.file+": "+strings.Join(ranges, ", "))
		}
	}
	return entries
}

func (r *Report) writeTotals(out *bytes.Buffer) {
	var nodes, answers, succeeded, failed, aborted, lines tally
	for _, n := range r.Nodes {
		switch nodes.count(n.Ran); {
		case n.Type.Kind == host.Task:
			succeeded.count(n.Succeeded)
			failed.count(n.Failed)
			aborted.count(n.Aborted)
		case backend.HasCondition(n.Node):
			answers.count(n.Passed)
			answers.count(n.Refused)
		}
	}
	for _, s := range r.scripts {
		for _, runs := range s.runs {
			lines.count(runs)
		}
	}
	out.WriteString("Coverage:\n")
	row := func(name string, t tally) {
		if t.all > 0 { // rounded down, so that 100% means all
			fmt.Fprintf(out, "  %-20s %3d%%  %d of %d\n", name, 100*t.hit/t.all, t.hit, t.all)
		}
	}
	row("nodes", nodes)
	row("condition answers", answers)
	row("tasks that succeeded", succeeded)
	row("tasks that failed", failed)
	row("tasks aborted", aborted)
	row("Lua lines", lines)
}
