package explain_test

import (
	"bytes"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/textfile"
	"github.com/btlua/btlua/tools/internal/explain"
)

const logLine = `{"frame":2,"agent":1,"event":"log"}` + "\n"

func TestBadTraces(t *testing.T) {
	for want, file := range map[string]string{
		"t: the trace has no events":              "\n",
		"t:1: this is not an event; a trace has":  "root = 1\n",
		"t:3: this is not JSON":                   logLine + "\n{\"frame\n" + logLine,
		`t:2: this is not an event: it has no`:    logLine + "{}\n",
		`t:1: the event needs a "frame"`:          `{"event":"log"}`,
		`t:1: the field "agent" cannot be the st`: `{"frame":1,"agent":"one","event":"log"}`,
		"t:1: the trace has format 2":             `{"frame":"new","version":2}`,
		"t:2: frame 1 follows frame 2":            logLine + `{"frame":1,"event":"log"}`,
		"t:2: the line is longer than 16 MB":      logLine + strings.Repeat("x", 17<<20),
	} {
		if _, err := explain.Read("t", strings.NewReader(file)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestATraceMayBeCutShortOrHaveNewEvents(t *testing.T) {
	events, err := explain.Read("t", strings.NewReader("\ufeff"+logLine+`{"frame":2,"event":"new","x":[]}`+"\r\n"+`{"frame":3,"ag`))
	if err != nil || len(events) != 2 {
		t.Errorf("got %d events and %v", len(events), err)
	}
}

func TestATraceMayBeInAnyEncodingWithAMark(t *testing.T) {
	for _, mark := range []string{"", "\ufeff", "\xFF\xFE", "\xFE\xFF"} {
		for _, end := range []string{"\n", "\r\n"} {
			const line = `{"frame":2,"agent":1,"event":"log","node":"Ċ🐺"}` // in UTF-16, Ċ has the byte of a line end
			data := textfile.EncodingOf([]byte(mark)).Encode([]byte(line + end + line + end + `{"fra`))
			events, err := explain.Read("t", iotest.OneByteReader(bytes.NewReader(data[:len(data)-1])))
			if err != nil || len(events) != 2 || events[1].Node != "Ċ🐺" {
				t.Errorf("%q, %q: got %v and %v", mark, end, events, err)
			}
		}
	}
}

func FuzzAnyTraceGetsAnAnswerOrAnError(f *testing.F) {
	f.Add(`{"frame":0,"event":"outline","tree":"t","nodes":[{"node":"a","parent":1,"subtree":"t"},{"node":"b","parent":0},{"node":"c","kind":"service","parent":9}]}
{"frame":1,"agent":1,"event":"task_finish","tree":"t","node":"a","type":"RunBehavior","result":"aborted"}
{"frame":1,"agent":1,"event":"refused","tree":"u","node":"x/y","by":"x"}
{"frame":2,"agent":1,"event":"task_start","tree":"t","node":"c"}
{"frame":3,"agent":1,"event":"abort","tree":"t","node":"b","by_tree":"v","key":"k"}
{"frame":4,"agent":1,"event":"tree_end","tree":"u"}
{"frame":5,"agent":1,"event":"observer_off","tree":"u","node":"x"}`)
	f.Fuzz(func(t *testing.T, file string) {
		events, _ := explain.Read("t", strings.NewReader(file))
		for _, e := range events {
			for _, n := range append([]trace.Node{{Path: e.Node}, {Path: e.By}}, e.Nodes...) {
				for frame := range int64(7) {
					if answer, err := explain.Why(events, explain.Question{Agent: 1, Node: n.Path, Frame: frame}); err == nil && answer.Headline == "" {
						t.Errorf("%q in frame %d has no headline", n.Path, frame)
					}
				}
			}
		}
	})
}
