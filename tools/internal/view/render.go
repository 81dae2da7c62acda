package view

import (
	"fmt"
	"slices"

	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/display"
)

const (
	gap = 2
	// The least room that is worth giving to the list of agents.
	rosterWidth, rosterHeight = 28, 3
	// rosterColumn is the width of an entry where several stand side by side.
	rosterColumn = 38
	maxNameWidth = 16
)

// Size is a terminal's, in characters.
type Size struct{ Width, Height int }

// Render lays a picture out in lines that fit a terminal: a heading, the map with
// the agents beside or below it, and the notes.
func Render(p Picture, size Size, colour display.Colour) []string {
	agents := slices.DeleteFunc(slices.Clone(p.Actors), func(a Actor) bool { return a.Agent == 0 })
	// The map is sized before the notes are counted, so that it never jumps.
	body := Size{size.Width, size.Height - 1 - min(rosterHeight, size.Height/6)}
	beside := scaleFor(p.Map, Size{body.Width - gap - rosterWidth, body.Height})
	above := scaleFor(p.Map, Size{body.Width, body.Height - rosterHeight})

	var lines []line
	used := beside
	if beside.coarseness() <= above.coarseness() {
		lines = drawMap(p, beside)
		left := beside.sizeOf(p.Map).Width + gap
		for i, entry := range roster(agents, Size{body.Width - left, body.Height}) {
			if i == len(lines) {
				lines = append(lines, nil)
			}
			lines[i] = append(lines[i].fit(left), entry...)
		}
	} else {
		used, lines = above, drawMap(p, above)
		lines = append(lines, roster(agents, Size{body.Width, body.Height - len(lines)})...)
	}
	lines = slices.Insert(lines, 0, heading(p, len(agents), used))
	for _, note := range p.Notes[max(0, len(p.Notes)-max(0, size.Height-len(lines))):] {
		lines = append(lines, noteLine(note))
	}

	painted := make([]string, min(len(lines), max(0, size.Height)))
	for i := range painted {
		painted[i] = lines[i].cut(size.Width).paint(colour)
	}
	return painted
}

func heading(p Picture, agents int, s scale) line {
	facts := fmt.Sprintf("  %.1f s  %s", p.Time, display.Count(agents, "agent"))
	if p.Speed != 1 {
		facts += fmt.Sprintf("  speed %g", p.Speed)
	}
	if s.cells > 1 {
		facts += fmt.Sprintf("  %d m a row", s.cells)
	}
	return slices.Concat(text(display.Bold, p.Title), text(display.Plain, facts), text(display.Faint, "  q quits"))
}

// roster lists as many agents as there is room for, in columns if one is too short.
func roster(agents []Actor, room Size) []line {
	if room.Height < 1 || len(agents) == 0 {
		return nil
	}
	across := min(max(1, room.Width/rosterColumn), (len(agents)+room.Height-1)/room.Height)
	shown := agents
	if len(agents) > across*room.Height {
		shown = agents[:across*room.Height-1]
	}
	nameWidth := 0
	for _, a := range shown {
		nameWidth = max(nameWidth, min(maxNameWidth, text(display.Plain, a.Name).width()))
	}
	var entries []line
	for _, a := range shown {
		entries = append(entries, slices.Concat(line{letterOf(a), arrowOf(a)}, blank(1),
			text(colourOf(a.Agent), a.Name).fit(nameWidth), blank(gap), text(display.Plain, a.Task)))
	}
	if more := len(agents) - len(shown); more > 0 {
		entries = append(entries, text(display.Faint, "and "+display.Number(more)+" more"))
	}
	lines := make([]line, (len(entries)+across-1)/across)
	width := (room.Width + gap) / across
	for i, entry := range entries {
		row := i % len(lines)
		lines[row] = append(lines[row].fit(i/len(lines)*width), entry.cut(width-gap)...)
	}
	return lines
}

func noteLine(note Note) line {
	l := slices.Concat(text(display.Faint, fmt.Sprintf("%5.1f  ", note.Time)), text(colourOf(note.Agent), note.Name+": "))
	switch note.Kind {
	case trace.Error:
		l = append(l, text(display.Alarm, "error: ")...)
	case trace.Warning:
		l = append(l, text(display.Yellow, "warning: ")...)
	}
	return append(l, text(display.Plain, note.Text)...)
}
