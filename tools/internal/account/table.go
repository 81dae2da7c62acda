package account

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/display"
	"github.com/btlua/btlua/tools/internal/drive"
)

const (
	verbWidth = len("succeeds")
	// maxNodeWidth keeps one long name from pushing every row to the right.
	maxNodeWidth = 28
)

// table lays rows out in columns: time, frame, agent, node, verb and details.
type table struct {
	out    *bufio.Writer
	err    error
	colour display.Colour
	run    *drive.Run
	hz     int
	// named is set if agents go by their pawns' names, which stand to the left.
	named bool

	decimals                                     int
	timeWidth, frameWidth, agentWidth, nodeWidth int

	begun     bool
	lastFrame int64
}

// fit sizes the columns for the agents that are followed.
func (t *table) fit(run *drive.Run, o Options, followed func(agent int) bool) {
	t.run, t.named = run, o.Plan.HasScene()
	t.decimals = max(2, len(strconv.Itoa(o.Hz-1))) // enough to tell frames apart
	last := o.Plan.Frames
	if o.Plan.Endless {
		last = o.Plan.Origin.Frame + 3600*int64(o.Hz) // room for an hour
	}
	t.timeWidth = len(t.seconds(last))
	t.frameWidth = max(len("frame"), len(strconv.FormatInt(last, 10)))
	t.agentWidth = max(len("agent"), len(strconv.Itoa(run.Spawned())))
	t.nodeWidth = len("node")
	for agent := range run.Host.Agents() {
		if id := agent.ID(); followed(id) {
			t.agentWidth = max(t.agentWidth, min(maxNodeWidth, display.Width(t.name(id))))
			t.fitNodes(id, run.FirstTree(id), o.Detail, map[*host.Tree]bool{})
		}
	}
	for _, name := range o.ChosenAs { // some may be spawned later
		t.agentWidth = max(t.agentWidth, min(maxNodeWidth, display.Width(name)))
	}
}

func (t *table) name(agent int) string { return display.Escape(t.run.Name(agent)) }

// fitNodes widens the node column for a tree and its subtrees.
func (t *table) fitNodes(agent int, tree *host.Tree, detail Detail, seen map[*host.Tree]bool) {
	if tree == nil || seen[tree] {
		return
	}
	seen[tree] = true
	for _, n := range tree.Nodes {
		if kind := n.Type.Kind; kind == host.Task || kind == host.Service || kind == host.Decorator && detail == Everything {
			label := t.label(&trace.Event{Agent: agent, Mod: tree.Mod, Tree: tree.Name, Node: n.Path(), Name: n.Name})
			t.nodeWidth = max(t.nodeWidth, min(maxNodeWidth, display.Width(label)))
		}
		t.fitNodes(agent, n.Subtree, detail, seen)
	}
}

// label is the end of a node's path: its name or, since a type alone says little,
// its parent and type. A node of another tree has that tree's name in front.
func (t *table) label(e *trace.Event) string {
	if e.Node == "" {
		return ""
	}
	steps := strings.Split(e.Node, "/")
	keep := 2
	if e.Name != "" {
		keep = 1 + strings.Count(e.Name, "/")
	}
	label := strings.Join(steps[max(0, len(steps)-keep):], "/")
	if own := t.run.FirstTree(e.Agent); own == nil || e.Tree != own.Name || e.ModOfTree() != own.Mod {
		label = e.Tree + ":" + label
	}
	return display.Escape(label)
}

func (t *table) seconds(frames int64) string {
	return strconv.FormatFloat(float64(frames)/float64(t.hz), 'f', t.decimals, 64)
}

// row writes one event. Each detail after the first gets a line of its own.
func (t *table) row(e *trace.Event, verb string, style display.Style, details ...string) {
	if !t.begun {
		t.begun = true
		t.printf("%s\n", t.colour.Paint(display.Faint, t.margin("time", "frame", "agent")+pad("node", t.nodeWidth)+"  event"))
	}
	var time, frame string
	if e.Frame != t.lastFrame {
		t.lastFrame = e.Frame
		time, frame = t.seconds(e.Frame), strconv.FormatInt(e.Frame, 10)
	}
	line := t.colour.Paint(display.Faint, t.margin(time, frame, t.name(e.Agent))) +
		pad(t.label(e), t.nodeWidth) + "  " + t.colour.Paint(style, verb)
	if len(details) == 0 || len(details) == 1 && details[0] == "" {
		t.printf("%s\n", line)
		return
	}
	line += strings.Repeat(" ", verbWidth-len(verb))
	for _, detail := range details {
		detail = display.Escape(strings.ReplaceAll(detail, "\t", "  ")) // print joins its arguments with tabs
		if e.Kind == trace.Log {
			detail = t.colour.Paint(style, detail)
		}
		t.printf("%s\n", strings.TrimRight(line+"  "+detail, " "))
		line = t.margin("", "", "") + strings.Repeat(" ", t.nodeWidth+2+verbWidth)
	}
}

func (t *table) margin(time, frame, agent string) string {
	if t.named {
		agent = pad(agent, t.agentWidth)
	}
	return fmt.Sprintf("%*s  %*s  %*s  ", t.timeWidth, time, t.frameWidth, frame, t.agentWidth, agent)
}

func (t *table) printf(format string, args ...any) {
	_, t.err = fmt.Fprintf(t.out, format, args...) // a bufio.Writer repeats its first error
}

func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-display.Width(text)))
}
