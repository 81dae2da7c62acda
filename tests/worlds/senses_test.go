package worlds

import (
	"strings"
	"testing"

	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/tests/internal/rig"
)

const senseKeys = "\n" + `blackboard = { noise = "vector", who = "actor", all = "table" }`

// timesHeard makes a noise after a frame, and counts how often anna then writes it.
func timesHeard(t *testing.T, root string, frame int64, between func(*run)) (times int) {
	r := start(t, rig.Files{"trees/main.toml": "root = " + root + senseKeys})
	anna := r.Agent(1)
	if err := anna.Stop(); err != nil || anna.Run(anna.Tree(), false) != nil {
		t.Fatal("cannot make anna's tree loop")
	}
	r.stepTo(frame).World().(world.Effects).MakeNoise(world.Noise{At: world.Vec{X: 1}, Loudness: 1})
	between(r)
	for r.Frame() < frame+60 {
		r.events = nil
		r.Step()
		for _, e := range r.events {
			if e.Kind == trace.Set && e.Key == "noise" && e.Node != "" {
				times++
			}
		}
		if err := r.Set(anna, "noise", nil); err != nil {
			t.Fatal(err)
		}
	}
	return times
}

func TestHearingHearsEachNoiseOnce(t *testing.T) {
	const wait = `{ type = "Wait", seconds = 0.3 }`
	for _, options := range []string{"", ", restart_timer = true", ", tick_on_search_start = true", ", interval = 3"} {
		ears := `services = [{ type = "Hearing", into = "noise"` + options + ` }]`
		branch := `{ type = "Sequence", ` + ears + `, children = [` + wait + `] }`
		for _, root := range []string{
			branch,
			`{ type = "Selector", children = [` + branch + `] }`,
			`{ type = "Sequence", children = [` + branch + `, { type = "FinishWithResult" }] }`,
			`{ type = "Selector", children = [{ type = "Wait", seconds = 0.3, decorators = [{ type = "Loop", count = 3 }], ` + ears + ` }] }`,
		} {
			for frame := int64(1); frame < 12; frame++ {
				for name, between := range map[string]func(*run){
					"undisturbed": func(*run) {},
					"restarted":   func(r *run) { _ = r.Agent(1).Restart() },
					"stopped":     func(r *run) { _, _ = r.Agent(1).Stop(), r.Agent(1).Restart() },
				} {
					if times := timesHeard(t, root, frame, between); times != 1 {
						t.Errorf("%s, %s: a noise after frame %d was heard %d times", root, name, frame, times)
					}
				}
			}
		}
	}
}

func TestHearingIsDeafWhileItIsAway(t *testing.T) {
	const root = `{ type = "Sequence", children = [
		{ type = "Wait", seconds = 0.3, services = [{ type = "Hearing", into = "noise" }] }, { type = "Wait", seconds = 2 }] }`
	for frame, want := range map[int64]int{2: 1, 6: 0, 20: 0} {
		if times := timesHeard(t, root, frame, func(*run) {}); times != want {
			t.Errorf("a noise after frame %d was heard %d times, want %d", frame, times, want)
		}
	}
}

func sensing(t *testing.T, service, code string) string {
	files := task(code)
	files["trees/main.toml"] = `root = { type = "Try", services = [{ interval = 0.1, ` + service + ` }] }` + senseKeys
	return strings.ReplaceAll(start(t, files).stepTo(40).said(), "\n", "; ")
}

func TestHearingTellsWhoMadeTheNoise(t *testing.T) {
	got := sensing(t, `type = "Hearing", into = "noise", maker_into = "who"`, `
		for _, at in ipairs({ hen, vec(1, 1) }) do world:MakeNoise(at) bt.wait(0.3) print(agent.bb.who == hen, agent.bb.noise.x) end`)
	if want := "true 4; false 1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSightListsAllWhoAreSeen(t *testing.T) {
	got := sensing(t, `type = "Sight", into = "who", all_into = "all", half_angle = 180, range = 3, lose_range = 5`, `
		anna:Teleport(vec(1, 2))
		for _, x in ipairs({ 5, 3, 6, 7, 5 }) do
			hen:Teleport(vec(x, 2)) bt.wait(0.3)
			print(#agent.bb.all, agent.bb.all[#agent.bb.all].name)
		end
		bert:Destroy() bt.wait(0.3) print(agent.bb.all)`)
	if want := "1 bert; 2 hen; 2 hen; 1 bert; 1 bert; nil"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
