package worlds

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/arena"
	"github.com/btlua/btlua/tests/internal/rig"
)

// plainWorld is a game's world that knows nothing of pauses, and is not saved.
type plainWorld struct {
	world.Actors
	world.Movement
	world.Focus
	world.Effects
	world.Stepper
	world.Notifier
}

// lane is one agent at 10 Hz. Its pawn starts at [0, 0], faces +x and walks a metre a second.
type lane struct {
	*btlua.Host
	t      *testing.T
	ground *arena.Arena
	pawn   world.ActorID
	events []trace.Event
}

func newLane(t *testing.T, plain bool, root, lua string) *lane {
	t.Helper()
	mods := rig.Load(t, rig.Files{
		"scenes/lane.toml": `rows = ["......"]` + "\n" + `actors = [{ name = "anna", at = [0, 0], speed = 1, radius = 0 }]`,
		"trees/main.toml":  "root = " + root + "\n" + `blackboard = { west = { type = "vector", default = [-9, 0] } }`,
		"nodes/try.lua":    `local Try = bt.task("Try") function Try:ReceiveExecute(agent) ` + lua + ` end`,
	})
	l := &lane{t: t}
	staged, err := mods.Scenes()[0].Start(btlua.SceneOptions{})
	l.must(err)
	l.ground = staged.World().(*arena.Arena)
	l.pawn = l.ground.Find("anna")
	options := btlua.Options{Hz: 10, World: l.ground, Trace: l.record}
	if g := l.ground; plain {
		options.World = plainWorld{g, g, g, g, g, g}
	}
	l.Host, err = mods.NewHost(options)
	l.must(err)
	tree, err := mods.Tree("main")
	l.must(err)
	_, err = l.Host.Host.Spawn(host.Spawning{Tree: tree, Pawn: l.pawn, Once: true})
	l.must(err)
	return l
}

func (l *lane) record(e *trace.Event) { l.events = append(l.events, *e) }

func (l *lane) must(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l *lane) agent() *host.Agent { return l.AgentOf(l.pawn) }

// expect runs some frames, and checks the pawn's x, the x of its facing, and its animation.
func (l *lane) expect(frames int, want string) {
	l.t.Helper()
	for range frames {
		l.Step()
	}
	pawn, _ := l.ground.Actor(l.pawn)
	if got := fmt.Sprintf("%.1f %.1f %s", pawn.Position.X, pawn.Forward.X+1e-6, l.ground.Playing(l.pawn)); got != want {
		l.t.Errorf("frame %d in a %T: got %q, want %q", l.Frame(), l.World(), got, want)
	}
}

func (l *lane) saveAndReload() {
	l.t.Helper()
	var save bytes.Buffer
	l.must(l.Save(&save))
	restored, err := l.Mods().Restore(&save, btlua.Options{World: l.World(), Trace: l.record})
	l.must(err)
	l.Host = restored
	_, err = l.Reload(l.Mods().With(rig.Files{"nodes/more.lua": ""}))
	l.must(err)
}

// inEachWorld runs a test on the arena and on a plain world, and with an interruption that must change nothing.
func inEachWorld(t *testing.T, root, lua string, test func(l *lane, interrupt func())) {
	for _, plain := range []bool{false, true} {
		test(newLane(t, plain, root, lua), func() {})
		l := newLane(t, plain, root, lua)
		test(l, l.saveAndReload)
	}
}

func TestAPausedPawnStandsAndThenGoesOn(t *testing.T) {
	const west = `services = [{ type = "DefaultFocus", key = "west" }]`
	for _, c := range []struct{ root, lua, paused, resumed, end string }{
		{`{ type = "MoveTo", target = [2, 0], radius = 0 }`, "", "0.2 1.0 ", "0.4 1.0 ", "41 finish MoveTo succeeded"},
		{`{ type = "Try" }`, `return agent:MoveTo({ 2, 0 }, { radius = 0 })`, "0.2 1.0 ", "0.4 1.0 ", "41 finish Try succeeded"},
		{`{ type = "RotateToFaceBBEntry", target = "$west" }`, "", "0.0 0.3 ", "0.0 -0.8 ", "26 finish RotateToFaceBBEntry succeeded"},
		{`{ type = "Wait", seconds = 1, ` + west + ` }`, "", "0.0 0.3 ", "0.0 -0.8 ", "30 finish Wait succeeded"},
		{`{ type = "Try" }`, `agent:SetFocus({ -9, 0 }) bt.wait(1) return true`, "0.0 0.3 ", "0.0 -0.8 ", "30 finish Try succeeded"},
	} {
		inEachWorld(t, c.root, c.lua, func(l *lane, interrupt func()) {
			l.expect(3, c.paused)
			for range 2 {
				l.must(l.agent().Pause())
				l.expect(10, c.paused)
				interrupt()
			}
			l.must(l.agent().Resume())
			l.must(l.agent().Resume())
			interrupt()
			l.expect(2, c.resumed)
			for l.Frame() < 50 {
				l.Step()
			}
			rig.Compare(t, rig.Lines(l.events, "finish"), c.end)
		})
	}
}

func TestAnAnimationOutlastsAPause(t *testing.T) {
	inEachWorld(t, `{ type = "PlayAnimation", animation = "wave" }`, "", func(l *lane, interrupt func()) {
		l.expect(3, "0.0 1.0 wave")
		l.must(l.agent().Pause())
		if _, plain := l.World().(plainWorld); plain {
			l.expect(20, "0.0 1.0 ")
		} else {
			l.expect(20, "0.0 1.0 wave")
		}
		interrupt()
		l.must(l.agent().Resume())
		l.expect(7, "0.0 1.0 wave")
		l.expect(3, "0.0 1.0 ")
	})
}

func TestWhatBeginsOrEndsInAPause(t *testing.T) {
	const walk = `agent:Pause() agent:SetFocus({ -9, 0 }) return agent:MoveTo({ 2, 0 })`
	inEachWorld(t, `{ type = "Try" }`, walk, func(l *lane, interrupt func()) {
		l.expect(5, "0.0 1.0 ")
		interrupt()
		l.must(l.agent().Resume())
		l.expect(5, "0.5 -1.0 ")
		l.must(l.agent().Pause())
		l.must(l.agent().Stop())
		l.must(l.agent().Resume())
		l.expect(5, "0.5 -1.0 ")

		// A removed agent leaves neither its pause nor its focus behind.
		l.must(l.agent().Pause())
		l.must(l.agent().Remove())
		l.ground.BeginMove(l.pawn, world.Move{To: world.Place{Point: world.Vec{X: 5}}})
		l.expect(5, "1.0 1.0 ")
	})
}

func TestAScriptsFocusRanksBetweenTheDefaultAndATasks(t *testing.T) {
	const root = `{ type = "Sequence", services = [{ type = "DefaultFocus", key = "west" }], children = [
		{ type = "Try" }, { type = "RotateToFaceBBEntry", target = [9, 0] }, { type = "Wait", seconds = 1 }, { type = "Try" }, { type = "Wait" } ] }`
	const lua = `if bt.time() < 1 then agent:SetFocus({ 0, 9 }) bt.wait(1) else agent:ClearFocus() end return true`
	inEachWorld(t, root, lua, func(l *lane, interrupt func()) {
		l.expect(9, "0.0 0.0 ")
		interrupt()
		l.expect(3, "0.0 0.6 ")
		interrupt()
		l.expect(2, "0.0 1.0 ")
		l.expect(6, "0.0 0.0 ")
		l.expect(15, "0.0 -1.0 ")
	})
	expectErrors(t, map[string]string{`agent:SetFocus("hen")`: "vector or actor expected", `agent:SetFocus()`: "vector or actor expected"})
	expectPrints(t, map[string]string{`agent:SetFocus(hen) agent:SetFocus(nil) bt.wait(1) print(anna.forward.y)`: "1"})
}

func TestAPawnThatHasReachedARaisedPointIsThere(t *testing.T) {
	for _, distance := range []string{"3d", "2d", "z"} {
		l := newLane(t, false, `{ type = "Sequence", children = [{ type = "MoveTo", name = "go", target = [1, 0, 5] },
			{ type = "MoveTo", name = "stay", target = [1, 0, 5], decorators = [{ type = "IsAtLocation", target = [1, 0, 5], distance = "`+distance+`" }] }] }`, "")
		l.expect(20, "1.0 1.0 ")
		rig.Compare(t, rig.Lines(l.events, "finish"), "11 finish go succeeded\n12 finish stay succeeded")
	}
}
