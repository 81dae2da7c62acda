package claims_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/tests/internal/rig"
)

// A need is a Claim above a task: the key that shows its target, and its number.
type need struct {
	key   string
	claim int
}

// A bug is planted in the trees, behind the back of the checks.
type bug int

const (
	noBug bug = iota
	spareSlot
	hiddenHolder
)

// forest writes random trees. One seed gives the same ones, apart from what edition changes:
// the numbers of slots, and the names of some branches, which a reload then loses.
type forest struct {
	*rand.Rand
	edition int
	bug     bug
	nodes   int
	keys    []string
	slots   map[int]int
	needs   map[string][]need // by task
	files   rig.Files
}

func grow(seed uint64, edition int, planted bug) *forest {
	f := &forest{
		Rand: rand.New(rand.NewPCG(seed, 1)), edition: edition, bug: planted,
		slots: map[int]int{}, needs: map[string][]need{}, files: rig.Files{},
	}
	f.tree("main", 3, nil)
	f.tree("other", 2, nil)
	keys := `aim = "actor", home = "actor", spot = { type = "vector", default = [1, 2] }, a = "bool", b = "bool"`
	for _, key := range f.keys {
		keys += ", " + key + ` = "actor"`
	}
	for path := range f.files {
		f.files[path] += "\nblackboard = { " + keys + " }"
	}
	f.files["queries/beds.toml"] = bedsQuery
	return f
}

func (f *forest) oneOf(choices ...string) string { return choices[f.IntN(len(choices))] }

func (f *forest) tree(name string, depth int, above []need) {
	f.files["trees/"+name+".toml"] = fmt.Sprintf(`root = { type = "Selector", children = [%s, %s, %s] }`,
		f.branch("Selector", depth, above), f.branch("Selector", depth, above), f.branch("Selector", 0, above))
}

func (f *forest) branch(parent string, depth int, above []need) string {
	modes := map[string][]string{"Selector": {"none", "self", "lower_priority", "both", "both"}, "Sequence": {"none", "self"}, "SimpleParallel": {"none"}}[parent]
	var decorators []string
	for range f.IntN(3) {
		switch mode := f.oneOf(modes...); f.IntN(7) {
		case 0, 1:
			decorators = append(decorators, fmt.Sprintf(`{ type = "Blackboard", key = %q, aborts = %q }`, f.oneOf("a", "b"), mode))
		case 2:
			decorators = append(decorators, `{ type = "Loop", count = 2 }`)
		default:
			claim, n := f.claim(mode)
			decorators, above = append(decorators, claim), append(slices.Clip(above), n)
		}
	}
	f.nodes++
	name := fmt.Sprint("n", f.nodes)
	if f.IntN(8) == 0 {
		name += fmt.Sprint("e", f.edition)
	}
	head := fmt.Sprintf("{ name = %q, decorators = [%s], ", name, strings.Join(decorators, ", "))
	switch kind := f.oneOf("Selector", "Sequence", "SimpleParallel", "RunBehavior", "Work"); {
	case depth == 0 || kind == "Work":
		f.needs[name] = above
		if f.bug == hiddenHolder {
			return head + `type = "Wait", seconds = 1 }`
		}
		return head + fmt.Sprintf(`type = "Work", frames = %d, abort = %s, end = %q }`, 1+f.IntN(8), f.oneOf("0", "2", "5"), f.oneOf("", "", "", "fail", "panic"))
	case kind == "RunBehavior":
		sub := fmt.Sprint("sub", f.nodes)
		f.needs[name] = above
		f.tree(sub, 0, above)
		return head + fmt.Sprintf(`type = "RunBehavior", tree = %q }`, sub)
	case kind == "SimpleParallel":
		return head + fmt.Sprintf(`type = %q, finish = %q, children = [%s, %s] }`,
			kind, f.oneOf("immediate", "delayed"), f.branch(kind, 0, above), f.branch(kind, depth-1, above))
	default:
		return head + fmt.Sprintf(`type = %q, children = [%s, %s] }`, kind, f.branch(kind, depth-1, above), f.branch(kind, depth-1, above))
	}
}

func (f *forest) claim(mode string) (string, need) {
	n := need{f.oneOf("aim", "home", "spot", "", ""), len(f.slots)}
	if n.key == "aim" && mode != "self" && mode != "both" {
		n.key = "home" // aim changes, which only an observer follows
	}
	what := fmt.Sprintf(`target = "$%s"`, n.key)
	if n.key == "" {
		n.key = fmt.Sprint("item", n.claim)
		f.keys, what = append(f.keys, n.key), fmt.Sprintf(`query = "beds", into = %q`, n.key)
	}
	slots := 1 + (f.IntN(3)+f.edition)%3
	if f.slots[n.claim] = slots; f.bug == spareSlot {
		slots++
	}
	text := fmt.Sprintf(`{ type = "Claim", %s, slots = %d, aborts = %q }`, what, slots, mode)
	if f.IntN(5) == 0 {
		text = `{ type = "And", of = [` + text + `] }`
	}
	return text, n
}

type use struct {
	target         world.Place
	claim, edition int
}

type holder struct {
	agent  int
	target world.Place
}

// An oracle knows who uses what from the tasks that run, and from nothing that Claim keeps.
type oracle struct {
	*forest
	*dorm
	uses map[string][]use // by agent and task
	// busy has the last frame in which an agent was paused or aborting.
	busy map[int]int64
	// unused counts the frames for which a slot has been held with no task to use it.
	unused map[holder]int
	// subtreeStarted has the RunBehavior tasks that started in this frame.
	subtreeStarted map[string]bool
	full           int
}

func taskOf(c host.Context) string { return strconv.Itoa(c.Agent().ID()) + c.Node().Name }

func (o *oracle) started(c host.Context) {
	var uses []use
	for _, n := range o.needs[c.Node().Name] {
		if v := must(c.Agent().Get(n.key)); v.Type() == blackboard.Vector {
			uses = append(uses, use{world.Place{Point: v.Vec()}, n.claim, o.edition})
		} else if v.Actor() != 0 {
			uses = append(uses, use{world.Place{Actor: v.Actor()}, n.claim, o.edition})
		}
	}
	o.uses[taskOf(c)] = uses
}

func (o *oracle) check(h *btlua.Host) error {
	using, counted, limits := map[holder]bool{}, map[world.Place]map[int]bool{}, map[world.Place]int{}
	explained := map[holder]bool{}
	for a := range h.Agents() {
		tasks := a.Tasks()
		if a.Paused() || slices.ContainsFunc(tasks, host.Context.Aborting) {
			o.busy[a.ID()] = h.Frame()
		}
		for _, task := range tasks {
			if task.Node().TypeName == "RunBehavior" && o.subtreeStarted[taskOf(task)] { // no hook tells of its start
				o.started(task)
			}
			for _, u := range o.uses[taskOf(task)] {
				at := holder{a.ID(), u.target}
				if explained[at] = true; task.Node().TypeName == "RunBehavior" {
					continue // it may run on with no task in it, and then needs no slot
				}
				using[at] = true
				if u.edition != o.edition && o.busy[a.ID()] >= h.Frame()-1 {
					continue // a reload may have taken its slot, and it has had no time to leave
				}
				if counted[u.target] == nil {
					counted[u.target], limits[u.target] = map[int]bool{}, 3
				}
				counted[u.target][a.ID()], limits[u.target] = true, min(limits[u.target], o.slots[u.claim])
			}
		}
	}
	clear(o.subtreeStarted)
	for target, agents := range counted {
		if len(agents) > limits[target] {
			return fmt.Errorf("overfilled: %v has %d slots, and is used by %v", target, limits[target], agents)
		}
		if len(agents) == limits[target] {
			o.full++
		}
	}
	unused := map[holder]int{}
	for _, c := range backend.Claims(h.Host) {
		for _, a := range c.Holders {
			at := holder{a.ID(), c.Target}
			_, exists := o.beds[c.Target.Actor]
			if !explained[at] && o.busy[a.ID()] != h.Frame() && (exists || c.Target.Actor == 0) {
				unused[at] = o.unused[at] + 1
			}
			// A slot is kept for a frame before a task starts, and between two tasks.
			if delete(using, at); unused[at] > 0 && o.startedLately(a) {
				unused[at] = 1
			}
			if unused[at] > 3 || a.Stopped() || a.Removed() {
				var says []string
				for _, live := range a.Live() {
					says = append(says, live.Describe())
				}
				return fmt.Errorf("leaked: agent %d holds %s, and its observers say %q", a.ID(), c.Name, says)
			}
		}
	}
	if o.unused = unused; len(using) > 0 {
		return fmt.Errorf("used without a slot: %v", slices.Collect(maps.Keys(using)))
	}
	return nil
}

// startedLately tells whether the agent's last task, which may have ended at once, used a slot.
func (o *oracle) startedLately(a *host.Agent) bool {
	last := backend.LastTask(a)
	return last != nil && len(o.uses[strconv.Itoa(a.ID())+last.Name]) > 0 &&
		!slices.ContainsFunc(a.Tasks(), func(c host.Context) bool { return c.Node() == last })
}

// play runs one seed and returns its trace. With twin, it also saves, restores and reloads
// unchanged files, none of which may show.
func play(t *testing.T, seed uint64, planted bug, twin bool) (lines []string, full int, err error) {
	o := &oracle{forest: grow(seed, 0, planted), dorm: newDorm(3), uses: map[string][]use{}, busy: map[int]int64{}, subtreeStarted: map[string]bool{}}
	options := btlua.Options{Hz: 10, Seed: seed, World: o.dorm, Trace: func(e *trace.Event) {
		if e.Kind == trace.TaskStart {
			o.subtreeStarted[strconv.Itoa(e.Agent)+e.Name] = true
		}
		if e.Kind != trace.Reload && e.Kind != trace.Outline {
			lines = append(lines, rig.Line(*e)+" "+e.Cause+e.Detail)
		}
	}}
	if seed%4 > 0 {
		options.World = tellingDorm{o.dorm}
	}
	h := must(rig.Load(t, o.files, btlua.Types(workType(o.started))).NewHost(options))
	random := rand.New(rand.NewPCG(seed, 2))
	anyBed := func() blackboard.Value { return bed(int(slices.Sorted(maps.Keys(o.beds))[random.IntN(len(o.beds))])) }
	for range 150 {
		for h.Len() < 7 {
			keys := []host.KeyValue{{Key: "home", Value: anyBed()}, {Key: "aim", Value: anyBed()}}
			must(h.Host.Spawn(host.Spawning{Tree: must(h.Library().Tree("", "main")), Keys: keys, Once: random.IntN(8) == 0}))
		}
		a := slices.Collect(h.Agents())[random.IntN(h.Len())]
		switch n := random.IntN(100); {
		case n < 45:
			err = a.Set([]string{"a", "b"}[n%2], blackboard.BoolValue(random.IntN(3) > 0))
		case n < 60:
			err = a.Set("aim", anyBed())
		case n < 64:
			err = a.Stop()
		case n < 74:
			err = a.Restart()
		case n < 78:
			err = a.Run(must(h.Library().Tree("", []string{"main", "other"}[n%2])), false)
		case n < 81:
			err = a.Remove()
		case n < 84:
			err = a.Pause()
		case n < 95:
			err = a.Resume()
		case n < 98:
			o.destroy(anyBed().Actor())
			o.add()
		case n < 99:
			o.forest = grow(seed, o.edition+1, planted)
			_, err = h.Reload(h.Mods().With(o.files))
		}
		if n := random.IntN(20); twin && n == 0 {
			must(h.Reload(h.Mods(), nil))
		} else if twin && n < 3 {
			h = restored(h, options)
		}
		if h.Step(); err == nil {
			err = o.check(h)
		}
		if err != nil {
			return lines, 0, fmt.Errorf("seed %d, frame %d: %w", seed, h.Frame(), err)
		}
	}
	return lines, o.full, nil
}

const seeds = 25

func TestNoSlotIsOverfilledOrLeaked(t *testing.T) {
	full := 0
	for seed := range uint64(seeds) {
		want, n, err := play(t, seed, noBug, false)
		if full += n; err != nil {
			t.Fatalf("%v\n%s", err, strings.Join(want[max(len(want)-60, 0):], "\n"))
		}
		got, _, err := play(t, seed, noBug, true)
		if err != nil {
			t.Fatal("with restores: ", err)
		}
		for i := range want {
			if i >= len(got) || got[i] != want[i] {
				t.Fatalf("seed %d: restores turn %q into %q", seed, want[i:min(i+3, len(want))], got[min(i, len(got)):min(i+3, len(got))])
			}
		}
	}
	if full < 50*seeds {
		t.Errorf("targets were full only %d times, so little was tested", full)
	}
}

func TestTheOracleFindsPlantedBugs(t *testing.T) {
	for planted, want := range map[bug]string{spareSlot: "overfilled", hiddenHolder: "leaked"} {
		found := false
		for seed := uint64(0); seed < 10 && !found; seed++ {
			_, _, err := play(t, seed, planted, false)
			found = strings.Contains(fmt.Sprint(err), want)
		}
		if !found {
			t.Errorf("no run was %s", want)
		}
	}
}
