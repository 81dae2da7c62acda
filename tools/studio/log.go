package studio

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/describe"
)

// maxLines bounds each of an agent's logs, its messages, and everyone's notices.
const maxLines = 200

type logLine struct {
	ID        int        `json:"id"`
	Frame     int64      `json:"frame"`
	Agent     int        `json:"agent"`
	Kind      trace.Kind `json:"kind"`
	Text      string     `json:"text"`
	Place     *place     `json:"place,omitempty"`
	File      string     `json:"file,omitempty"`
	Line      int        `json:"line,omitempty"`
	Traceback []string   `json:"traceback,omitempty"`

	// source is the text that File had, if that is known. failedToLoad tells that no loaded mod has that text.
	source       []byte
	failedToLoad bool
}

// isLine tells the kinds that the log shows, which untraced agents write too.
func isLine(kind trace.Kind) bool {
	return kind == trace.Log || kind == trace.Error || kind == trace.Warning || kind == trace.Reload
}

func lineOf(id int, e *trace.Event) logLine {
	line := logLine{ID: id, Frame: e.Frame, Agent: e.Agent, Kind: e.Kind, Text: clipped(e.Words()), Traceback: slices.Clone(e.Traceback)}
	if e.Node != "" {
		line.Place = new(placeOfEvent(e))
	}
	if e.Kind == trace.Reload && e.OK != nil && !*e.OK {
		line.Kind, line.Text, line.failedToLoad = trace.Error, clipped(fromFirstError(e.Words())), true
	}
	if line.Kind == trace.Error || line.Kind == trace.Warning {
		line.File, line.Line = describe.Position(line.Text)
	}
	return line
}

// fromFirstError drops the warnings that a list of faults begins with.
func fromFirstError(faults string) string {
	before, _, found := strings.Cut(faults, ": error: ")
	if !found {
		return faults
	}
	return faults[strings.LastIndexByte(before, '\n')+1:]
}

// authorOf gives the agent behind a write or a message that may reach another, or 0.
// The studio puts its name in the Pawn of its own copy of the event.
func authorOf(e *trace.Event) int {
	if e.Shared {
		return cmp.Or(e.Writer, e.Agent)
	}
	return e.Writer
}

func lineOfMessage(id int, e *trace.Event) logLine {
	return logLine{ID: id, Frame: e.Frame, Agent: e.Agent, Kind: e.Kind, Text: tellMessage(e)}
}

func tellMessage(e *trace.Event) string {
	text := e.Message
	if e.Writer != 0 {
		text += " from " + cmp.Or(e.Pawn, unnamed(e.Writer))
	}
	if e.Value != nil {
		text += ": " + describe.Short.Spell(e.Value)
	}
	return clipped(text)
}

// appendLine never writes over a line, so a request may keep an earlier slice.
func appendLine(lines []logLine, line logLine) []logLine {
	return append(lines[max(len(lines)+1-maxLines, 0):], line)
}

// mergeLines takes the latest of each list, up to a frame.
func mergeLines(frame int64, lists ...[]logLine) []logLine {
	merged := []logLine{}
	for _, lines := range lists {
		end := sort.Search(len(lines), func(i int) bool { return lines[i].Frame > frame })
		merged = append(merged, lines[max(end-maxLines, 0):end]...)
	}
	slices.SortFunc(merged, func(a, b logLine) int { return cmp.Compare(a.ID, b.ID) })
	return merged
}
