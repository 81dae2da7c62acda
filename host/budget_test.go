package host_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/tests/randmod"
)

// toilers is a host at 10 Hz whose agents tick in every frame, each spending some work.
type toilers struct {
	*btlua.Host
	t     *testing.T
	turns []string
	gaps  map[int][]float64
}

func newToilers(t *testing.T, agents int, budget, work int64) *toilers {
	t.Helper()
	c := &toilers{t: t, gaps: map[int][]float64{}}
	mods, err := loadTrees(`root = { type = "Toil" }`, "", own(host.Task, "Toil", host.Hooks{
		Execute: func(host.Context) host.Status { return host.Running },
		Tick: func(ctx host.Context, dt float64) host.Status {
			id := ctx.Agent().ID()
			c.turns, c.gaps[id] = append(c.turns, fmt.Sprint(id)), append(c.gaps[id], float64(int(dt*10+0.5))/10)
			ctx.Spend(work)
			return host.Running
		},
	}))
	must(t, err)
	c.Host, err = mods.NewHost(host.Options{Hz: 10, WorkPerFrame: budget})
	must(t, err)
	for range agents {
		_, err = c.Spawn("main", nil, nil)
		must(t, err)
	}
	return c
}

// expect runs a frame for each list of the agents that are to have a turn in it.
func (c *toilers) expect(frames ...string) {
	c.t.Helper()
	for _, want := range frames {
		c.turns = nil
		if c.Step(); strings.Join(c.turns, " ") != want {
			c.t.Errorf("frame %d: turns of %v, want %s", c.Frame(), c.turns, want)
		}
	}
}

func TestABudgetTakesAgentsInRotation(t *testing.T) {
	c := newToilers(t, 5, 1500, 1000)
	c.expect("1 2", "3 4", "5 1", "2 3", "4 5", "1 2")
	if got := c.gaps[1]; !slices.Equal(got[1:], []float64{0.2, 0.3}) {
		t.Errorf("the gaps between agent 1's ticks are %v", got)
	}
	must(t, c.Agent(3).Remove()) // the next in line
	c.expect("4 5", "1 2", "4 5")
}

func TestABudgetAllowsAtLeastOneTurn(t *testing.T) {
	newToilers(t, 3, 1, 1e9).expect("1", "2", "3", "1")
}

func TestABudgetIsFairToACrowd(t *testing.T) {
	const agents, each = 5000, 100
	c := newToilers(t, agents, each*1e6, 1e6)
	for range 3 * agents / each {
		c.turns = nil
		if c.Step(); len(c.turns) != each {
			t.Fatalf("frame %d gave %d turns", c.Frame(), len(c.turns))
		}
	}
	for id := 1; id <= agents; id++ {
		if len(c.gaps[id]) != 3 {
			t.Fatalf("agent %d had %d turns", id, len(c.gaps[id]))
		}
	}
}

func TestBudgetsOnRandomMods(t *testing.T) {
	for seed := range uint64(60) {
		mod := randmod.New(seed)
		mods, err := btlua.Load(mod.Files, btlua.Types(randmod.Types()...))
		must(t, err)
		var runs [4]recording
		for i, budget := range []int64{0, 1 << 62, 15, 15} {
			mod.Options.WorkPerFrame = budget
			if runs[i], err = record(mod, mods, true); err != nil {
				t.Fatalf("seed %d, budget %d: %v", seed, budget, err)
			}
		}
		must(t, runs[0].mustEqual(runs[1], fmt.Sprint("seed ", seed, " with an ample budget")))
		must(t, runs[2].mustEqual(runs[3], fmt.Sprint("the second budgeted run of seed ", seed)))
	}
}

func TestSlowedAgentsAreSpreadOverTheFrames(t *testing.T) {
	c := newToilers(t, 4, 0, 0)
	c.expect("1 2 3 4")
	for id := 1; id <= 3; id++ {
		must(t, c.Agent(id).SetSlowdown(3))
	}
	c.expect("1 4", "3 4", "2 4", "1 4", "3 4", "2 4")
	must(t, c.Agent(1).SetSlowdown(1))
	c.expect("1 4", "1 3 4")
	if got := c.gaps[1]; !slices.Equal(got[1:], []float64{0.1, 0.3, 0.3, 0.1}) {
		t.Errorf("the gaps between agent 1's ticks are %v", got)
	}
}

// A slowed agent's place in the rotation need never fall in one of its own frames.
func TestABudgetDoesNotStarveASlowedAgent(t *testing.T) {
	c := newToilers(t, 2, 1, 0)
	must(t, c.Agent(2).SetSlowdown(2))
	c.expect("1", "1", "2", "1", "2", "1")

	c = newToilers(t, 4, 1, 0)
	for range 40 {
		for id, n := range []int{1, 3, 3, 4} { // as a game does that sets them by distance
			must(t, c.Agent(id+1).SetSlowdown(n))
		}
		c.Step()
	}
	for id := 1; id <= 4; id++ {
		if len(c.gaps[id]) < 5 {
			t.Errorf("agent %d had %d turns", id, len(c.gaps[id]))
		}
	}
}

func TestAnOverdueTurnIsSaved(t *testing.T) {
	mods, err := loadTrees(`root = { type = "Wait", seconds = 100 }`, "")
	must(t, err)
	options := host.Options{WorkPerFrame: 1}
	h, err := mods.NewHost(options)
	must(t, err)
	for range 2 {
		_, err = h.Spawn("main", nil, nil)
		must(t, err)
	}
	must(t, h.Agent(2).SetSlowdown(3))
	h.Step() // one of agent 2's frames, but agent 1 takes the budget
	var saved bytes.Buffer
	must(t, h.Save(&saved))
	h, err = mods.Restore(&saved, options)
	must(t, err)
	if h.Step(); len(h.Agent(2).Tasks()) == 0 {
		t.Error("agent 2 has had no turn")
	}
}

func TestASlowedAgentsClockRunsOn(t *testing.T) {
	r := newRig(t, `root = { type = "Wait", seconds = 1 }`)
	r.spawn()
	slowed := r.spawn()
	r.expect(1, "")
	must(t, slowed.SetSlowdown(8)) // its turns are in frames 6, 14, 22
	r.expect(30, "10 Wait succeeded; 11 tree succeeded; 14 Wait succeeded; 22 tree succeeded")
}

func TestSlowdownsOutOfRange(t *testing.T) {
	a := newRig(t, `root = { type = "Wait" }`).spawn()
	for n, allowed := range map[int]bool{-1: false, 0: false, 1: true, 32768: true, 32769: false} {
		if err := a.SetSlowdown(n); (err == nil) != allowed {
			t.Errorf("%d: %v", n, err)
		}
	}
}

func TestANegativeBudgetIsRefused(t *testing.T) {
	mods, err := loadTrees(`root = "rest"`+"\n"+`nodes.rest = { type = "Wait", seconds = 1 }`, "")
	must(t, err)
	if _, err := mods.NewHost(host.Options{WorkPerFrame: -1}); err == nil {
		t.Error("the host was made")
	}
}
