package recording

import (
	"bytes"
	"testing"

	"github.com/btlua/btlua/host/trace"
)

func TestOnlyVersion1DigestsWords(t *testing.T) {
	type event = trace.Event
	for name, test := range map[string]struct {
		a, b             event
		sameIn1, sameIn2 bool
	}{
		"error's text":   {event{Kind: trace.Error, Text: "a"}, event{Kind: trace.Error, Text: "b"}, false, true},
		"warning's hint": {event{Kind: trace.Warning, Hint: "a"}, event{Kind: trace.Warning, Hint: "b"}, false, true},
		"hint set apart": {event{Kind: trace.Error, Text: "a; b"}, event{Kind: trace.Error, Text: "a", Hint: "b"}, true, true},
		"code":           {event{Kind: trace.Error, Code: "limit"}, event{Kind: trace.Error, Code: "overrun"}, true, false},
		"cause":          {event{Kind: trace.Abort, Cause: "a"}, event{Kind: trace.Abort, Cause: "b"}, false, true},
		"by":             {event{Kind: trace.Abort, By: "a"}, event{Kind: trace.Abort, By: "b"}, false, false},
		"key":            {event{Kind: trace.Abort, Key: "a"}, event{Kind: trace.Abort, Key: "b"}, false, false},
		"log's text":     {event{Kind: trace.Log, Text: "a"}, event{Kind: trace.Log, Text: "b"}, false, false},
	} {
		for version1, want := range map[bool]bool{true: test.sameIn1, false: test.sameIn2} {
			a, b := Hasher{Version1: version1}, Hasher{Version1: version1}
			a.Add(&test.a)
			b.Add(&test.b)
			if same := bytes.Equal(a.Digest(), b.Digest()); same != want {
				t.Errorf("%s, with Version1 %v: the digests are the same: %v, want %v", name, version1, same, want)
			}
		}
	}
}
