package cover_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/cover"
)

var backend host.Backend

const guardTree = `root = "top"
[blackboard]
alarm = "bool"
hurt = "bool"
[nodes.top]
type = "Selector"
children = ["flee", "fight", "rest"]
[nodes.flee]
type = "Sequence"
decorators = [{ type = "Blackboard", key = "hurt" }]
children = [{ type = "Wait", seconds = 1 }, { type = "Strike" }]
[nodes.fight]
type = "Strike"
decorators = [{ type = "Blackboard", key = "alarm", aborts = "lower_priority" }]
[nodes.rest]
type = "Wait"
seconds = 9
`

const strike = `local Strike = bt.task("Strike")
function Strike:ReceiveExecute(agent)
  if agent.bb.hurt then
    print("ouch")
    return false
  else
    agent.bb.alarm = false
  end
  return true
end
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func guardMods() *btlua.Mods {
	return must(btlua.Load(fstest.MapFS{
		"trees/guard.toml": {Data: []byte(guardTree)},
		"nodes/strike.lua": {Data: []byte(strike)},
		"lib/unused.lua":   {Data: []byte("return 1\n")},
		"tests/a_test.lua": {Data: []byte("return 1\n")},
	}))
}

// twoAlarms rings the alarm on two hosts at once, one of them with mods compiled anew.
func twoAlarms() *cover.Report {
	mods := guardMods()
	coverage := cover.New(mods)
	var hosts sync.WaitGroup
	for _, m := range []*btlua.Mods{mods, must(mods.With(nil))} {
		hosts.Go(func() {
			h := must(m.NewHost(backend.Monitored(btlua.Options{}, coverage.Recorder())))
			guard := must(h.Spawn("guard", nil, nil))
			h.Step()
			_ = h.Set(guard, "alarm", true)
			h.Step()
		})
	}
	hosts.Wait()
	return coverage.Report()
}

func TestSummaryNamesWhatWasMissed(t *testing.T) {
	const want = `Nodes that never ran:
  trees/guard.toml:8: top/flee, and 2 more in it

Conditions that went only one way:
  trees/guard.toml:10: top/flee/Blackboard never passed

Tasks that never succeeded:
  trees/guard.toml:15: top/rest (2 started, 0 failed, 2 aborted)

Lua lines that never ran:
  lib/unused.lua: 1
  nodes/strike.lua: 4-5

Coverage:
  nodes                 62%  5 of 8
  condition answers     75%  3 of 4
  tasks that succeeded  25%  1 of 4
  tasks that failed      0%  0 of 4
  tasks aborted         25%  1 of 4
  Lua lines             62%  5 of 8
`
	var got strings.Builder
	if err := twoAlarms().WriteSummary(&got); err != nil || got.String() != want {
		t.Errorf("got %v and\n%s", err, &got)
	}
}

func TestLCOVAddsUpTheHosts(t *testing.T) {
	var got strings.Builder
	if err := twoAlarms().WriteLCOV(&got); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"SF:trees/guard.toml\nBRDA:10,0,0,0\nBRDA:10,0,1,2\nBRDA:11,0,0,-\n",
		"BRDA:11,1,2,-\nBRDA:12,0,0,2\nBRDA:12,0,1,0\n",
		"BRDA:15,0,2,2\nBRF:16\nBRH:5\nDA:5,2\nDA:8,0\n",
		"SF:nodes/strike.lua\nDA:1,2\nDA:2,2\nDA:3,2\nDA:4,0\nDA:5,0\nDA:7,2\nDA:9,2\nLF:7\nLH:5\nend_of_record\n",
	} {
		if !strings.Contains(got.String(), want) {
			t.Errorf("no\n%s\nin\n%s", want, &got)
		}
	}
}

func TestALineWithATakenBranchIsHit(t *testing.T) {
	const tree = `blackboard = { on = "bool" }
root = { type = "Selector", children = [
  { type = "Log", text = "on", decorators = [{ type = "Blackboard", key = "on" }] },
  { type = "Wait" },
  { type = "Log", text = "never" },
] }`
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{"trees/main.toml": {Data: []byte(tree)}}); err != nil {
		t.Fatal(err)
	}
	mods := must(btlua.LoadDirs([]string{dir}))
	coverage := cover.New(mods)
	h := must(mods.NewHost(host.Backend{}.Monitored(btlua.Options{}, coverage.Recorder())))
	must(h.Host.Spawn(host.Spawning{Tree: mods.Library().Trees()[0]}))
	h.Step()
	var got strings.Builder
	if err := coverage.Report().WriteLCOV(&got); err != nil || !strings.Contains(got.String(), "\nDA:3,1\nDA:4,1\nDA:5,0\n") {
		t.Errorf("got %s and %v", &got, err)
	}
}

func TestRecordingChangesNothing(t *testing.T) {
	mods := must(btlua.LoadDirs([]string{"../../../scripts/heist"}))
	story := func(options btlua.Options) string {
		var events strings.Builder
		options.Trace = func(e *trace.Event) { fmt.Fprintln(&events, *e) }
		h := must(must(mods.Scene("main")).Start(btlua.SceneOptions{Options: options}))
		for range 1800 {
			h.Step()
		}
		return fmt.Sprint(&events, backend.Work(h.Host))
	}
	if story(btlua.Options{}) != story(backend.Monitored(btlua.Options{}, cover.NewRecorder())) {
		t.Error("the run differs with a recorder")
	}
}
