package claims_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tests/internal/rig"
)

const (
	idle    = `{ type = "Work", name = "idle" }`
	whileUp = `{ type = "Work", name = "up", decorators = [{ type = "Blackboard", key = "up", aborts = "both" }] },`
	ofKey   = `target = "$bed", aborts = "both"`
	ofQuery = `query = "beds", into = "bed", aborts = "both"`
)

func sleep(claim, work string) string {
	return fmt.Sprintf(`{ type = "Work", name = "sleep", decorators = [{ type = "Claim", %s }]%s },`, claim, work)
}

func TestWaitersTakeTurnsInTheirOrder(t *testing.T) {
	for _, claim := range []string{ofKey, ofQuery, strings.Replace(ofQuery, "beds", "free", 1)} {
		w := newTown(t, 1, sleep(claim, ", frames = 2")+idle, 1, 1, 1)
		w.StepTo(1)
		w.expectClaims("bed1 1 waiting 2,3")
		if got := w.last(trace.Refused).Detail; !strings.HasPrefix(got, "bed1 is held by agent 1") {
			t.Errorf("the refusal says %q", got)
		}
		if got := w.Agent(3).Live()[0].Describe(); !strings.HasPrefix(got, "bed1 is held by agent 1") {
			t.Errorf("the node says %q", got)
		}
		w.StepTo(10)
		w.Expect(`1 start sleep
			1 @2 start idle
			1 @3 start idle
			4 start idle
			4 @2 start sleep
			7 @2 start idle
			7 @3 start sleep
			10 start sleep
			10 @3 start idle`, "start")
	}
}

func TestASlowAbortKeepsItsSlot(t *testing.T) {
	for name, end := range map[string]func(*town){
		"abort": func(w *town) { w.set(1, "up", true) },
		"stop":  func(w *town) { w.Must(w.Agent(1).Stop()) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newTown(t, 1, whileUp+sleep(ofKey, ", abort = 5")+idle, 1, 1)
			w.StepTo(2)
			end(w)
			w.StepTo(6)
			w.expectClaims("bed1 1 waiting 2")
			w.StepTo(9)
			w.expectClaims("bed1 2 waiting none")
		})
	}
}

func TestAPlanThatWaitsKeepsItsSlotUntilItIsDropped(t *testing.T) {
	w := newTown(t, 1, whileUp+sleep(ofKey, "")+`{ type = "Work", name = "idle", abort = 5 }`, 1, 1, 1)
	w.StepTo(1)
	w.Must(w.Agent(1).Remove())
	w.StepTo(3)
	w.expectClaims("bed1 2 waiting 3")
	w.set(2, "up", true)
	w.expectClaims("bed1 3 waiting 2")
}

func TestASlotStaysSetAsideWhileItsBranchIsClaimedAgain(t *testing.T) {
	for _, claim := range []string{ofQuery + ", check_every = 0", ofKey} {
		w := newTown(t, 1, `{ type = "Work", name = "sleep", frames = 3, decorators = [{ type = "Claim", `+claim+` },
			{ type = "If", test = "bt.time() >= 0", aborts = "lower_priority" }] }, { type = "Work", name = "idle", abort = 10 }`, 1, 1, 1)
		w.StepTo(60)
		var sleepers []int
		for _, e := range w.Events {
			if e.Kind == trace.TaskStart && e.Name == "sleep" {
				sleepers = append(sleepers, e.Agent)
			}
		}
		if got := fmt.Sprint(sleepers); !strings.HasPrefix(got, "[1 2 3 1") {
			t.Errorf("%s: the agents slept in the order %s", claim, got)
		}
	}
}

func TestAnEditOfIntoStartsTheBranchAgain(t *testing.T) {
	w := newTown(t, 1, sleep(ofQuery, "")+idle, 0)
	w.StepTo(2)
	files := filesWith(sleep(strings.Replace(ofQuery, `"bed"`, `"cot"`, 1), "") + idle)
	files["trees/main.toml"] = strings.Replace(files["trees/main.toml"], `bed = "actor"`, `cot = "actor"`, 1)
	must(w.Reload(w.Mods().With(files)))
	w.StepTo(4)
	if got := must(w.Agent(1).Get("cot")); !got.Equal(bed(1)) {
		t.Errorf("the new key holds %v", got)
	}
}

func TestASearchThatComesToNothingTakesAndWritesNothing(t *testing.T) {
	w := newTown(t, 1, `{ type = "Sequence", decorators = [{ type = "Claim", `+ofQuery+` }], children = [
		{ type = "Work", name = "sleep", decorators = [{ type = "Blackboard", key = "bed" }, { type = "Blackboard", key = "open" }] }] },`+idle, 0, 0, 0)
	w.set(1, "open", true)
	w.set(3, "open", true)
	w.StepTo(2)
	w.Events = nil
	w.Must(w.Agent(1).Remove())
	w.StepTo(5)
	w.Expect("4 @3 set bed bed1; @3 start sleep", "set", "start")
	w.expectClaims("bed1 3 waiting 2")
}

func TestAnOfferThatNobodyCanUseComesToRest(t *testing.T) {
	const claim = `{ type = "Claim", ` + ofQuery + `, slots = 2, check_every = 1e9 }`
	w := newTown(t, 3, `{ type = "Sequence", decorators = [`+claim+`, `+claim+`, { type = "Claim", target = [0, 0], aborts = "both" }],
		children = [{ type = "Work", decorators = [{ type = "Blackboard", key = "open" }] }] },`+idle, 0, 0, 0, 0)
	w.set(1, "open", true)
	w.StepTo(2)
	w.Must(w.Agent(1).Remove())
	w.StepTo(40)
	w.Events = nil
	w.StepTo(50)
	w.expectClaims("")
	w.Expect("", "refused", "start")
}

func TestAFailingBranchDoesNotTakeItsOwnSlotBack(t *testing.T) {
	w := newTown(t, 1, sleep(ofKey, `, frames = 1, end = "fail"`)+idle, 1)
	w.StepTo(30)
	w.Expect("1 start sleep\n2 start idle", "start")
}

func TestABackgroundThatFindsNoTaskLetsGo(t *testing.T) {
	const parallel = `{ type = "SimpleParallel", children = [{ type = "Work" }, { type = "Work", name = "strike", frames = %d,
		decorators = [{ type = "Blackboard", key = "open" }, { type = "Claim", target = "$bed", slots = %d }] }] }`
	w := newTown(t, 1, fmt.Sprintf(parallel, 3, 1), 1)
	w.set(1, "open", true)
	w.StepTo(2)
	w.expectClaims("bed1 1 waiting none")
	w.set(1, "open", false)
	w.StepTo(6)
	w.expectClaims("")
	w.set(1, "open", true)
	w.Step()
	w.expectClaims("bed1 1 waiting none")

	w = newTown(t, 1, fmt.Sprintf(parallel, 0, 2), 1, 1)
	w.set(1, "open", true)
	w.set(2, "open", true)
	w.StepTo(2)
	w.edit(fmt.Sprintf(parallel, 0, 1))
	w.Step()
	w.expectClaims("bed1 1 waiting none")
	w.Expect("3 @2 abort strike", "abort")
}

func TestAQueryTakesTheBestFreeItem(t *testing.T) {
	w := newTown(t, 2, sleep(ofQuery, "")+idle, 0, 0, 0)
	w.StepTo(2)
	w.expectClaims("bed1 1 waiting 3; bed2 2 waiting 3")
	w.add()
	w.StepTo(12)
	w.expectClaims("bed1 1 waiting none; bed2 2 waiting none; bed3 3 waiting none")
	w.add()
	w.destroy(2)
	w.Step()
	w.expectClaims("bed1 1 waiting none; bed3 3 waiting none; bed4 2 waiting none")
	if got := w.last(trace.Abort).Cause; got != "Claim gave up sleep, since what it held was destroyed" {
		t.Errorf("the cause is %q", got)
	}
}

func TestGivingUpIsAFailureToTheBranchesAbove(t *testing.T) {
	w := newTown(t, 1, `{ type = "Sequence", decorators = [{ type = "Loop", count = 2 }], children = [
		{ type = "Work", name = "wash", frames = 1 }, `+sleep(`target = "$bed", aborts = "self"`, "")+`] },`+idle, 1)
	w.StepTo(2)
	w.destroy(1)
	w.StepTo(4)
	w.Expect("1 start wash\n2 start sleep\n3 start wash\n4 start idle", "start")
}

func TestATargetThatChanges(t *testing.T) {
	for claim, want := range map[string]string{ofKey: "bed2 1 waiting none", `target = "$bed"`: "bed1 1 waiting none"} {
		w := newTown(t, 2, sleep(claim, ", ignore_restart_self = true")+idle, 1)
		w.StepTo(2)
		w.Must(w.Agent(1).Set("bed", bed(2)))
		w.Step()
		w.expectClaims(want)
	}
}

func TestAnAgentFillsOneSlotAndTheLowestLimitCounts(t *testing.T) {
	w := newTown(t, 1, `{ type = "Work", decorators = [{ type = "Blackboard", key = "up" },
			{ type = "Claim", target = "$bed", slots = 2 }, { type = "Claim", target = "$bed", slots = 2 }] },`+
		sleep(ofKey+", slots = 4", "")+idle, 1, 1, 1, 1, 1, 1)
	w.set(1, "up", true)
	w.StepTo(2)
	w.expectClaims("bed1 1,2 waiting 3,4,5,6")
	w.Must(w.Agent(1).Stop())
	w.expectClaims("bed1 2,3,4,5 waiting 6")
}

func TestOrTakesTheFirstThatIsFree(t *testing.T) {
	w := newTown(t, 0, `{ type = "Work", decorators = [{ type = "Or", aborts = "both", of = [
		{ type = "Claim", target = [1, 0] }, { type = "Claim", target = [2, 0] }] }] },`+idle, 0, 0, 0)
	w.StepTo(2)
	w.expectClaims("[1, 0] 1 waiting 3; [2, 0] 2 waiting 3")
	w.Must(w.Agent(2).Stop())
	w.Step()
	w.expectClaims("[1, 0] 1 waiting none; [2, 0] 3 waiting none")
}

func TestAReloadChangesTheSlots(t *testing.T) {
	w := newTown(t, 1, `{ type = "Work", name = "sleep" },`+idle, 1, 1, 1)
	w.Step()
	for _, c := range []struct{ claim, want string }{
		{`target = "$bed", slots = 2`, "bed1 1,2 waiting none"},
		{`target = "$bed"`, "bed1 1 waiting none"},
		{ofKey + ", slots = 3", "bed1 1,2,3 waiting none"},
	} {
		w.edit(sleep(c.claim, "") + idle)
		w.Step()
		w.expectClaims(c.want)
	}
}

func TestFaultsAtLoad(t *testing.T) {
	for decorator, want := range map[string]string{
		`type = "Claim"`: `Claim needs "target" or "query"`,
		`type = "Claim", target = "$bed", query = "beds"`:          "not both",
		`type = "Claim", query = "beds"`:                           `needs "into"`,
		`type = "Claim", target = "$bed", into = "bed"`:            `goes with "query"`,
		`type = "Claim", query = "bedz", into = "bed"`:             `did you mean "beds"`,
		`type = "Claim", target = "$bed", slots = 0`:               "at least 1",
		`type = "Claim", target = "$bed", invert = true`:           "cannot be inverted",
		`type = "Not", of = [{ type = "Claim", target = "$bed" }]`: "cannot be inverted",
	} {
		_, err := btlua.Load(filesWith(`{ type = "Wait", decorators = [{ ` + decorator + ` }] }`).FS())
		if text := fmt.Sprint(err); !strings.Contains(text, want) || !strings.Contains(text, "main.toml:2:") {
			t.Errorf("%s: got %s, want %q with its place", decorator, text, want)
		}
	}
}

func TestAModsOwnClaimWins(t *testing.T) {
	files := filesWith(`{ type = "Wait", decorators = [{ type = "Claim", invert = true }] }`)
	files["nodes/claim.lua"] = `local Claim = bt.decorator("Claim")
		function Claim:PerformConditionCheck() return false end`
	r := rig.New(t, rig.Load(t, files), btlua.Options{})
	r.Start("main", true)
	r.Step()
	r.Expect("1 start Wait", "start")
}
