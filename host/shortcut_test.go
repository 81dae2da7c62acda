package host_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/randmod"
)

// state lists all that can be seen of the agents of a host without a trace.
func state(h *host.Host) (lines []string) {
	for a := range h.Agents() {
		line := fmt.Sprint("frame ", h.Frame(), " agent ", a.ID(), " stopped ", a.Stopped())
		for _, key := range a.Keys() {
			line += fmt.Sprint(" ", key.Key().Name, "=", key.Get().Plain(nil))
		}
		for _, c := range slices.Concat(a.Tasks(), a.Live()) {
			line += fmt.Sprint(" ", c.Node().Path(), ":", c.Describe())
		}
		lines = append(lines, line)
	}
	return append(lines, fmt.Sprint("work ", backend.Work(h)))
}

// compareShortcuts steps a host that takes shortcuts beside one that takes none, and
// returns how many it has learnt.
func compareShortcuts(t *testing.T, mods *btlua.Mods, options btlua.Options, frames int64, step func(*host.Host) error) int {
	t.Helper()
	var hosts [2]*host.Host
	for i, crowd := range []int{1, math.MaxInt} {
		h, err := mods.NewHost(options)
		must(t, err)
		h.SetCrowd(crowd)
		hosts[i] = h.Host
	}
	for hosts[0].Frame() < frames {
		must(t, step(hosts[0]))
		must(t, step(hosts[1]))
		got, want := state(hosts[0]), state(hosts[1])
		for i := range want {
			if i >= len(got) || got[i] != want[i] {
				t.Fatalf("with shortcuts: %s\nwithout:        %s", got[min(i, len(got)-1)], want[i])
			}
		}
	}
	return hosts[0].Shortcuts()
}

func TestShortcutsChangeNothingInRandomMods(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*modCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			mod := randmod.New(seed)
			mods, err := btlua.Load(mod.Files, btlua.Types(randmod.Types()...))
			must(t, err)
			compareShortcuts(t, mods, mod.Options, mod.Frames, mod.Step)
		})
	}
}

var plainKeys = []string{"a", "b", "c"}

// plainBranch writes a branch of mostly those nodes that a shortcut can pass.
func plainBranch(random *rand.Rand, depth int, modes []string) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var decorators []string
	for range random.IntN(3) {
		decorators = append(decorators, fmt.Sprintf(`{ type = "Blackboard", key = %q, op = %q, value = %d, aborts = %q, notify = %q, invert = %t }`,
			pick(plainKeys...), pick("==", "!=", "<", ">="), random.IntN(3), pick(modes...),
			pick("result_change", "result_change", "result_change", "result_change", "value_change"), random.IntN(8) == 0))
	}
	if random.IntN(20) == 0 {
		decorators = append(decorators, pick(`{ type = "ForceSuccess" }`, `{ type = "Cooldown", seconds = 0.3 }`, `{ type = "Chance" }`))
	}
	var node string
	switch {
	case depth > 0 && random.IntN(4) > 0:
		node = plainComposite(random, depth-1)
	case random.IntN(3) > 0:
		node = fmt.Sprintf(`type = "Wait", seconds = 0.%d`, 1+random.IntN(5))
	case random.IntN(2) > 0:
		node = fmt.Sprintf(`type = "SetKey", key = %q, value = %d`, pick(plainKeys...), random.IntN(3))
	default:
		node = fmt.Sprintf(`type = "FinishWithResult", result = %q`, pick("succeeded", "failed"))
	}
	return fmt.Sprintf("{ %s, decorators = [%s] }", node, strings.Join(decorators, ", "))
}

func plainComposite(random *rand.Rand, depth int) string {
	kind, modes := "Selector", []string{"none", "self", "lower_priority", "both", "both"}
	if random.IntN(3) == 0 {
		kind, modes = "Sequence", modes[:2]
	}
	children := make([]string, 2+random.IntN(3))
	for i := range children {
		children[i] = plainBranch(random, depth, modes)
	}
	return fmt.Sprintf("type = %q, children = [%s]", kind, strings.Join(children, ", "))
}

func TestShortcutsChangeNothingInACrowd(t *testing.T) {
	learnt := 0
	for seed := *firstSeed; seed < *firstSeed+*modCount/4; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			mods, err := loadTrees(fmt.Sprintf("root = \"top\"\nblackboard = { a = \"int\", b = \"int\", c = \"float\" }\nnodes.top = { %s }\n",
				plainComposite(random, random.IntN(3))), "")
			must(t, err)
			learnt += compareShortcuts(t, mods, btlua.Options{Hz: 10}, 40, func(h *host.Host) error {
				for h.Frame() == 0 && h.Len() < 24 {
					if _, err := h.Spawn(host.Spawning{Tree: mods.Library().Trees()[0], Once: h.Len() == 0}); err != nil {
						return err
					}
				}
				writes := rand.New(rand.NewPCG(seed, uint64(h.Frame())))
				for a := range h.Agents() {
					for writes.IntN(3) == 0 {
						must(t, a.Set(plainKeys[writes.IntN(3)], blackboard.IntValue(writes.IntN(4)-1)))
					}
				}
				h.Step()
				return nil
			})
		})
	}
	if learnt < int(*modCount) {
		t.Errorf("only %d shortcuts were learnt, so the comparison proves little", learnt)
	}
	t.Logf("%d shortcuts were learnt", learnt)
}
