package nodes_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
)

// says logs a letter. Under a selector it needs Invert, so that the next child runs too.
func says(letter string, decorators ...string) string {
	return node(fmt.Sprintf("Log text = %q", letter), decorators...)
}

func looping(t testing.TB, root, lua string, observe func(*trace.Event)) *btlua.Host {
	t.Helper()
	mods, err := btlua.Load(fstest.MapFS{
		"trees/main.toml": {Data: []byte("root = " + root + keys)}, "nodes/own.lua": {Data: []byte(lua)},
	})
	if err != nil {
		t.Fatal(err)
	}
	h, err := mods.NewHost(host.Options{Hz: 10, Seed: 7, Trace: observe})
	if err == nil {
		_, err = h.Host.Spawn(host.Spawning{Tree: mods.Library().Trees()[0]})
	}
	if err != nil {
		t.Fatal(err)
	}
	return h
}

// expectShares compares how often a pass logs each text with its odds, to four standard deviations.
func expectShares(t *testing.T, root, lua string, odds map[string]float64) {
	t.Helper()
	const passes = 6000
	counts, ended, pass := map[string]float64{}, 0, ""
	h := looping(t, root, lua, func(e *trace.Event) {
		if pass += e.Text; e.Kind == trace.TreeEnd && ended < passes {
			counts[pass]++
			ended, pass = ended+1, ""
		}
	})
	for ended < passes && h.Frame() < 10*passes {
		h.Step()
	}
	for text, p := range odds {
		if math.Abs(counts[text]-p*passes) > 4*math.Sqrt(passes*p*(1-p)) {
			t.Errorf("%s\n%q came %v times, want about %.0f", root, text, counts[text], p*passes)
		}
		delete(counts, text)
	}
	if len(counts) > 0 {
		t.Errorf("%s\nalso gave %v", root, counts)
	}
}

func TestRandomOrdersFollowTheWeights(t *testing.T) {
	expectShares(t, node(composite("RandomSequence", says("a"), says("b", `Score value = "$n"`), says("c", "Score value = 3"))), "",
		map[string]float64{"abc": 1. / 15, "acb": 1. / 10, "bac": 1. / 12, "bca": 1. / 4, "cab": 1. / 6, "cba": 1. / 3})
	expectShares(t, node(composite("RandomSelector", says("a"), says("b", "Score value = 0"), says("c", "Heavy"))),
		`local Heavy = bt.decorator("Heavy") function Heavy:CalculateScore() return 9 end`,
		map[string]float64{"a": 0.1, "c": 0.9})
}

func TestChildrenWithoutWeightComeLastInAnyOrder(t *testing.T) {
	expectShares(t, node(composite("RandomSelector",
		says("a", "Score value = 0", "Invert"), says("b", "Score value = -5", "Invert"), says("c", "Score value = 1e-9", "Invert"))), "",
		map[string]float64{"cab": 0.5, "cba": 0.5})
}

func TestChanceDrawsAtEachTest(t *testing.T) {
	expectShares(t, node(composite("Selector", says("never", "Chance probability = 0"), says("a", "Chance probability = 0.2"),
		says("b", `Chance probability = "$half"`), says("c", "Chance probability = 1"))), "",
		map[string]float64{"a": 0.2, "b": 0.4, "c": 0.4})
}

func TestUtilitySelectorGoesByFallingScore(t *testing.T) {
	expectShares(t, node(composite("UtilitySelector",
		says("f", "Score value = -1", "Invert"), says("d", "Invert"), says("b", "Score value = 2", "Invert"),
		says("e", "Score value = 0", "Invert"), says("c", `Score value = "$n"`, "Invert"), says("a", "Score value = 2.5", "Invert"))), "",
		map[string]float64{"abcdef": 1})
}

func TestTheOrderHoldsUntilTheCompositeIsLeft(t *testing.T) {
	guarded := node("Wait name = 'first'", "Score value = 9", `Blackboard key = "m", op = "==", value = 2, aborts = "self"`)
	raising := node(`SetKey key = "n", value = 99`, "Score value = 5", "Invert")
	root := node(composite("UtilitySelector", says("late", `Score value = "$n"`), says("early", "Score value = 3"), raising, guarded))
	expect(t, root, writes{3: number("m", 0)}, "3 first aborted; 3 n=99; 4 early; 5 succeeded")
}

func TestRankedCompositesAndInvertGiveResults(t *testing.T) {
	fails := node(`FinishWithResult result = "failed"`)
	for root, want := range map[string]string{
		node(composite("RandomSelector", fails, fails)):                                  "failed",
		node(composite("UtilitySelector", fails, says("a"))):                             "succeeded",
		node(composite("RandomSequence", says("a"), says("b"))):                          "succeeded",
		node(composite("RandomSequence decorator_scope = true,", says("a"), fails)):      "failed",
		node(composite("Sequence", says("a", "Invert"))):                                 "failed",
		node(composite("Sequence", node(composite("Sequence", fails), "Invert"))):        "succeeded",
		node(composite("Sequence", says("refused", "Chance probability = 0", "Invert"))): "succeeded",
	} {
		if got := run(t, root, nil, 1); !strings.HasSuffix(got, " "+want) {
			t.Errorf("%s\n got: %s\nwant: %s", root, got, want)
		}
	}
}

// refusing has a composite try all its children in every frame.
func refusing(name string, children int) string {
	child := says("a", "Score value = 2", "Chance probability = 0") + ",\n"
	return node(name + " children = [" + strings.Repeat(child, children) + "]")
}

func TestRankingAllocatesNothing(t *testing.T) {
	for _, name := range []string{"RandomSelector", "RandomSequence", "UtilitySelector"} {
		h := looping(t, refusing(name, 50), "", nil)
		h.Step()
		if n := testing.AllocsPerRun(50, func() { h.Step() }); n != 0 || h.Errors() != 0 {
			t.Errorf("a frame of %s allocates %v times, with %d errors", name, n, h.Errors())
		}
	}
}

func BenchmarkRandomSelector(b *testing.B) {
	for _, children := range []int{1000, 4000, 16000} {
		b.Run(fmt.Sprint(children), func(b *testing.B) {
			h := looping(b, refusing("RandomSelector", children), "", nil)
			for b.Loop() {
				h.Step()
			}
		})
	}
}
