package btlua_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
)

var backend host.Backend

type decisionLog struct{ strings.Builder }

func (l *decisionLog) Saw(d host.Decision) {
	switch kind := [...]string{"tested", "entered", "refused", "left", "searched", "started", "ended"}[d.Kind]; d.Kind {
	case host.Tested:
		fmt.Fprintf(l, "tested %s: %v, in a search: %v\n", d.Node.Label(), d.Passed, d.InSearch)
	case host.Searched:
		fmt.Fprintf(l, "searched: %v\n", d.Passed)
	case host.Refused, host.Left, host.Ended:
		fmt.Fprintf(l, "%s %s: %v\n", kind, d.Node.Label(), d.Result)
	default:
		fmt.Fprintf(l, "%s %s\n", kind, d.Node.Label())
	}
}

func TestMonitorSeesWhyABranchRuns(t *testing.T) {
	mods, err := btlua.Load(fstest.MapFS{"trees/guard.toml": {Data: []byte(`root = "top"
[blackboard]
alarm = "bool"
[nodes.top]
type = "Selector"
children = [
  { type = "Wait", name = "fight", seconds = 1, decorators = [{ type = "Blackboard", name = "alarmed", key = "alarm", aborts = "lower_priority" }] },
  { type = "Wait", name = "rest", seconds = 1 },
]`)}})
	if err != nil {
		t.Fatal(err)
	}
	var log decisionLog
	h, err := mods.NewHost(backend.Monitored(btlua.Options{}, &log))
	if err != nil {
		t.Fatal(err)
	}
	guard, err := h.Spawn("guard", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	h.Step()
	if err := h.Set(guard, "alarm", true); err != nil {
		t.Fatal(err)
	}
	h.Step()
	const want = `entered top
tested alarmed: false, in a search: true
refused fight: failed
entered rest
searched: true
started alarmed
started rest
tested alarmed: true, in a search: false
tested alarmed: true, in a search: false
left rest: aborted
tested alarmed: true, in a search: true
entered fight
searched: true
ended rest: aborted
started fight
`
	if log.String() != want {
		t.Errorf("got\n%s", &log)
	}
}
