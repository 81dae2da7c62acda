package trace

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestEventsAreWrittenALineEach(t *testing.T) {
	var text strings.Builder
	w := NewWriter(&text)
	for _, e := range []Event{
		{Frame: 3, Time: 0.3, Agent: 2, Kind: TaskFinish, Tree: "main", Node: "rest", Type: "Wait", Result: "failed"},
		{Kind: Set, Key: "enemy"},
		{Kind: Set, Key: "alarm", Value: false},
		{Kind: Log},
		{Kind: Error, Text: "a < b\nc", Count: 10},
	} {
		w.Write(&e)
	}
	const want = `{"frame":3,"time":0.3,"agent":2,"event":"task_finish","tree":"main","node":"rest","type":"Wait","result":"failed","version":1}
{"frame":0,"time":0,"agent":0,"event":"set","key":"enemy","value":null}
{"frame":0,"time":0,"agent":0,"event":"set","key":"alarm","value":false}
{"frame":0,"time":0,"agent":0,"event":"log","text":""}
{"frame":0,"time":0,"agent":0,"event":"error","count":10,"text":"a < b\nc"}
`
	if err := w.Flush(); err != nil || text.String() != want {
		t.Errorf("got %v and\n%swant\n%s", err, &text, want)
	}
}

type fullDisk struct{ writes int }

func (d *fullDisk) Write([]byte) (int, error) {
	d.writes++
	return 0, io.ErrShortWrite
}

func TestNothingIsWrittenAfterAFailure(t *testing.T) {
	var disk fullDisk
	w := NewWriter(&disk)
	for range 3 {
		w.Write(&Event{Kind: Log, Text: strings.Repeat("x", 1<<17)})
	}
	if !errors.Is(w.Err(), io.ErrShortWrite) || !errors.Is(w.Flush(), io.ErrShortWrite) || disk.writes != 1 {
		t.Errorf("got %v after %d writes", w.Err(), disk.writes)
	}
}
