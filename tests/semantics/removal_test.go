package semantics

import (
	"fmt"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

func TestRemove(t *testing.T) {
	check(t, []scenario{{
		name: "it cuts a latent abort short, and cleans up once", frames: 5,
		root: sequence(node("A", monitor("w")), node("B")),
		lua: `function A:ReceiveExecute() end
			function A:ReceiveAbort() print("aborting") bt.wait(0.1) print("resumed") end
			function A:ReceiveFinished() print("finished") end
			function A:CleanupMemory() print("cleaned") end
			function B:CleanupMemory() print("cleaned, though never begun") end`,
		inputs: inputs{2: {remove}, 3: {remove, restart, runOnce("main"), send("hello"), pause, resume, assign("job", "main")}},
		want: `
			1 log w entered; start A
			2 abort A; log A aborting; finish A aborted; log w aborted; end aborted; log A cleaned`,
	}, {
		name: "it finishes main tasks first", frames: 5, show: "abort finish end",
		root:   parallel("immediate", node("Slow main"), node("Slow back")),
		inputs: inputs{3: {remove}},
		want:   "3 abort main; abort back; finish main aborted; finish back aborted; end aborted",
	}, {
		name: "it drops a restart that waits for the stop", frames: 6, root: node("Slow a"),
		inputs: inputs{2: {stop, restart}, 3: {remove}},
		want:   "1 start a\n2 abort a\n3 finish a aborted; end aborted",
	}, {
		name: "it does not end a tree that has ended", frames: 4, root: succeed("a"), show: "end",
		inputs: inputs{4: {remove}},
		want:   "2 end succeeded",
	}})
}

// So many agents are removed that the host renumbers the rest inside.
func TestSurvivorsKeepTheirIdsAndAlarms(t *testing.T) {
	r := scenario{
		root: node("Wait w", "seconds = '$count'"),
		keys: "tally = { type = 'int', shared = true }",
	}.start(t, btlua.Options{})
	var agents []*host.Agent
	for id := 1; id <= 200; id++ {
		agents = append(agents, r.Start("main", true))
		r.Must(agents[id-1].Set("count", blackboard.IntValue(id)))
	}
	r.StepTo(2)
	var want strings.Builder
	for _, a := range agents {
		if id := a.ID(); id%40 == 0 {
			fmt.Fprintf(&want, "%d @%d finish w succeeded\n", id*10, id)
		} else {
			r.Must(a.Remove())
		}
	}
	r.StepTo(4)
	// A game may still hold the removed agents, and write through them.
	for _, a := range agents {
		if a.Removed() {
			r.Must(a.Set("tally", blackboard.IntValue(a.ID())))
			r.Must(a.Restart())
		}
	}
	if r.Len() != 5 || r.Running() != 5 || r.Agent(39) != nil || r.Agent(40) != agents[39] {
		t.Errorf("%d agents, %d running, want the five survivors", r.Len(), r.Running())
	}
	r.Events = nil
	r.Start("main", true)
	r.StepTo(2001)
	r.Expect("5 @201 finish w succeeded\n"+want.String(), "finish")
}

func TestAgentsMayRemoveThemselvesInOneFrame(t *testing.T) {
	r := scenario{
		root: node("A"),
		lua: `function A:ReceiveTick(agent)
				if agent.id % 50 == 0 then print("here") else agent:Remove() end
			end`,
	}.start(t, btlua.Options{})
	for range 120 {
		r.Start("main", false)
	}
	r.StepTo(2)
	r.Expect("1 @50 log A here; @100 log A here\n2 @50 log A here; @100 log A here", "log")
}
