package randmod

import (
	"strings"
	"testing"

	"github.com/btlua/btlua/host/trace"
)

func TestCheckerFindsBreaches(t *testing.T) {
	start, finish := trace.Event{Frame: 1, Kind: trace.TaskStart}, trace.Event{Kind: trace.TaskFinish, Result: "failed"}
	on, abort := trace.Event{Kind: trace.ServiceOn}, trace.Event{Kind: trace.Abort}
	for want, events := range map[string][]trace.Event{
		"it has not finished":      {start, {Frame: 2, Kind: trace.TaskStart}},
		"another task has started": {start, finish, start},
		"it has not started":       {start, finish, finish},
		"it is not running":        {start, abort, abort},
		"has another result":       {start, abort, finish},
		"it is on already":         {on, on},
		"it is not on":             {{Kind: trace.ObserverOff}},
		"outlives the stop":        {on, {Kind: trace.TreeEnd, Result: "aborted"}},
		"panicked":                 {{Kind: trace.Error, Code: "go-panic", Text: "the Go code of X panicked"}},
	} {
		var c Checker
		for _, e := range events {
			if c.Err() != nil {
				t.Errorf("%s: too early: %v", want, c.Err())
			}
			c.Observe(&e)
		}
		if c.Err() == nil || !strings.Contains(c.Err().Error(), want) {
			t.Errorf("got %v, want %q", c.Err(), want)
		}
	}
}

func TestASeedAlwaysGivesTheSameMod(t *testing.T) {
	if first, again := New(7), New(7); first.String() != again.String() {
		t.Errorf("got\n%v\nand then\n%v", first, again)
	}
}
