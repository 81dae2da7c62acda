package studio

import (
	"cmp"
	"slices"

	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/describe"
)

// maxSpans bounds a timeline's spans, and its marks of each kind. The latest are kept.
const maxSpans = 4000

type timelineView struct {
	Spans []span `json:"spans"`
	Marks []mark `json:"marks"`
}

type span struct {
	place
	Label  string `json:"label"`
	Lane   int    `json:"lane"`
	From   int64  `json:"from"`
	To     *int64 `json:"to,omitempty"`
	Result string `json:"result,omitempty"`
}

type mark struct {
	Frame int64      `json:"frame"`
	Kind  trace.Kind `json:"kind"`
	Text  string     `json:"text"`
}

func labelOf(e *trace.Event) string { return cmp.Or(e.Name, e.Type) }

func timelineOf(told eventLog) timelineView {
	spans, marked := []span{}, map[trace.Kind][]*trace.Event{}
	const free = -1
	var lanes []int // the index of the span that runs in each
	events := told.all()
	for i := range events {
		switch e := &events[i]; e.Kind {
		case trace.TaskStart:
			lane := slices.Index(lanes, free)
			if lane < 0 && len(lanes) == maxLanes {
				continue
			} else if lane < 0 {
				lane, lanes = len(lanes), append(lanes, free)
			}
			lanes[lane] = len(spans)
			spans = append(spans, span{place: placeOfEvent(e), Label: labelOf(e), Lane: lane, From: max(e.Frame, told.oldest)})
		case trace.TaskFinish:
			at := placeOfEvent(e)
			if lane := slices.IndexFunc(lanes, func(i int) bool { return i != free && spans[i].place == at }); lane >= 0 {
				ended := &spans[lanes[lane]]
				ended.To, ended.Result, lanes[lane] = &e.Frame, e.Result, free
			}
		case trace.Abort, trace.Set, trace.Message, trace.Error:
			if e.Frame >= told.oldest {
				marked[e.Kind] = append(marked[e.Kind], e)
			}
		}
	}
	from := told.oldest
	if len(spans) > maxSpans {
		from = spans[len(spans)-maxSpans].From
	}
	spans = slices.DeleteFunc(spans, func(s span) bool { return s.To != nil && *s.To < from })
	return timelineView{spans, marksOf(marked)}
}

// maxLanes is beyond any real nesting, and bounds the work on a trace that never ends its tasks.
const maxLanes = 256

// marksOf bounds each kind by itself, so that a busy key hides no abort.
func marksOf(marked map[trace.Kind][]*trace.Event) []mark {
	marks := []mark{}
	for _, kind := range []trace.Kind{trace.Set, trace.Message, trace.Abort, trace.Error} {
		events := marked[kind]
		for _, e := range events[max(len(events)-maxSpans, 0):] {
			marks = append(marks, mark{e.Frame, kind, tell(e)})
		}
	}
	slices.SortStableFunc(marks, func(a, b mark) int { return cmp.Compare(a.Frame, b.Frame) })
	return marks
}

// tell words a write, a message, an abort or an error.
func tell(e *trace.Event) string {
	switch {
	case e.Kind == trace.Abort:
		return labelOf(e) + " was aborted: " + e.Cause
	case e.Kind == trace.Message:
		return "message " + tellMessage(e)
	case e.Kind != trace.Set:
		return clipped(e.Words())
	case e.Value == nil:
		return e.Key + " was cleared"
	}
	return e.Key + " = " + clipped(describe.Short.Spell(e.Value))
}
