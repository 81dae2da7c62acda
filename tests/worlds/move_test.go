package worlds

import (
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/tests/internal/rig"
)

func TestMoveTo(t *testing.T) {
	const exactly = `{ radius = 0, overlap = false }`
	expectPrints(t, map[string]string{
		`print(agent:MoveTo(vec(0, 2), ` + exactly + `), anna.position.y, bt.frame())`:                "true 2 3",
		`print(agent:MoveTo(hen), anna.position:Distance(hen.position) < 0.61)`:                       "true true",
		`print(agent:MoveTo(hen, { radius = 9 }), bt.frame())`:                                        "true 1",
		`print(agent:MoveTo(bert), agent:MoveTo(hen), agent:MoveTo(vec(0, 0)))`:                       "true true true",
		`print(agent:MoveTo(nil), agent:MoveTo(vec(8, 0), { partial_path = false }))`:                 "false false",
		`print(agent:MoveTo(vec(8, 0)), anna.position.x > 5)`:                                         "true true",
		`print(agent:MoveTo(hen, { straight = true }), anna.position.x < 2)`:                          "false true",
		`local ok, arrived = pcall(agent.MoveTo, agent, hen) print(ok, arrived, anna.position.x > 3)`: "true true true",
	})
	expectErrors(t, map[string]string{
		`agent.MoveTo(hen)`:                  "colon",
		`agent:MoveTo("hen")`:                "vector or actor expected",
		`agent:MoveTo(hen, { raduis = 1 })`:  `did you mean "radius"`,
		`agent:MoveTo(hen, { radius = -1 })`: "radius must be at least 0",
		`bert.agent:MoveTo(hen)`:             "only in a task of that agent",
	})
}

// withMessage gives anna's task a ReceiveMessage, which is called in frame 3.
func withMessage(t *testing.T, execute, message string) *run {
	files := task(execute + "\nend function Try:ReceiveMessage(agent) " + message)
	r := start(t, files).stepTo(2)
	if err := r.Send(r.Agent(1), "now", nil); err != nil {
		t.Fatal(err)
	}
	return r.stepTo(20)
}

func TestAReplacedMoveFails(t *testing.T) {
	withMessage(t, `print("first", agent:MoveTo(hen))`, `print("second", agent:MoveTo(bt.vec(0, 0)))`).expect(`
		3 log Try first false
		5 log Try second true`, "log")
}

func TestAMoveFailsWhenItsGoalIsDestroyed(t *testing.T) {
	withMessage(t, `print(agent:MoveTo(hen))`, `world:Find("hen"):Destroy()`).expect(`3 log Try false`, "log")
}

func TestAMoveFollowsItsGoalUnlessToldNotTo(t *testing.T) {
	const flee = `world:Find("hen"):Teleport(bt.vec(8, 2))`
	withMessage(t, `agent:MoveTo(hen) print(anna.position.x > 7)`, flee).expect(`10 log Try true`, "log")
	withMessage(t, `agent:MoveTo(hen, { track = false }) print(anna.position.x > 7)`, flee).expect(`7 log Try false`, "log")
}

func TestAnAbortStopsThePawn(t *testing.T) {
	files := task(`pcall(agent.MoveTo, agent, hen) print("never")`)
	files["trees/main.toml"] = `
		blackboard = { halt = "bool" }
		root = { type = "Try", decorators = [{ type = "Blackboard", key = "halt", invert = true, aborts = "self" }] }`
	r := start(t, files).stepTo(2)
	if err := r.Agent(1).Set("halt", blackboard.BoolValue(true)); err != nil {
		t.Fatal(err)
	}
	stopped, _ := r.stepTo(3).Actor(1)
	later, _ := r.stepTo(20).Actor(1)
	r.expect(`3 finish Try aborted`, "finish", "log")
	if later.Position != stopped.Position || stopped.Position.Length() < 1 {
		t.Errorf("it was aborted at %v, and is now at %v", stopped.Position, later.Position)
	}
}

var twins = rig.Files{
	"trees/main.toml": `root = { type = "Both", decorators = [{ type = "Check" }], services = [{ type = "OnlyAI", interval = 60 }] }`,
	"nodes/twins.lua": `
		local Both = bt.task("Both")
		function Both:ReceiveTick(agent, dt) print("plain", agent.pawn, dt) return agent:MoveTo(bt.vec(1, 1)) end
		function Both:ReceiveTickAI(agent, pawn, dt) print("twin", pawn, dt) return true end
		function Both:ReceiveFinished(agent, result) print(result) end
		local Check = bt.decorator("Check")
		function Check:PerformConditionCheck() print("plain") return true end
		function Check:PerformConditionCheckAI(agent, pawn) print("twin", pawn) return true end
		local OnlyAI = bt.service("OnlyAI")
		function OnlyAI:ReceiveActivationAI(agent, pawn) print("twin", pawn) end`,
}

func TestWithAPawnTheTwinIsChosen(t *testing.T) {
	start(t, twins).stepTo(2).expect(`1 log Check twin anna; log OnlyAI twin anna; log Both twin anna 0.1; log Both succeeded`, "log")
}

func TestWithoutAPawnThePlainCallbackIsChosen(t *testing.T) {
	r := rig.New(t, rig.Load(t, twins), btlua.Options{})
	r.Start("main", true)
	r.StepTo(2)
	r.Expect(`
		1 log Check plain; warning OnlyAI nodes/twins.lua:10: OnlyAI:ReceiveActivationAI is not called, since the agent has no pawn...
		1 log Both plain...nil...0.1; error Both nodes/twins.lua:3: ...; log Both failed`, "log")
}
