package sources_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
)

var loud = files{
	"mod.toml": needsBase + "\nversion = '1'",
	"nodes/a.lua": `bt.wrap("Count", "ReceiveExecute", function(inner, ...) print("wrap") return inner(...) end)
bt.on("ping", function() print("handler") end)
bt.on("migrate", function(e) print("from " .. e.from) end)
bt.task("Linger").ReceiveExecute = function() print("task") end
bt.decorator("Yes").PerformConditionCheck = function() return true end`,
	"trees/linger.toml": `root = { type = "Linger" }`,
	"trees/gated.toml":  `root = { type = "Sequence", children = [{ type = "Wait", seconds = 99, decorators = [{ type = "Yes", aborts = "self" }] }] }`,
}

func TestSwitchingAModsScriptsOffAndOn(t *testing.T) {
	heard := map[string]bool{}
	options := btlua.Options{Trace: func(e *trace.Event) {
		if e.Kind == trace.Log || e.Kind == trace.Error {
			heard[e.Text] = true
		}
	}}
	mods := withBase(upload("loud", loud))
	h := must(mods.Record(btlua.Beginning{SceneOptions: btlua.SceneOptions{Options: options}}))
	for _, name := range []string{"guard", "linger", "gated"} {
		must(h.Spawn(name, nil, nil))
	}
	expect := func(when string, h *btlua.Host, want string) {
		t.Helper()
		must(h.Raise("ping", nil))
		step(h, 10)
		same(t, when, fmt.Sprint(heard, len(h.Agent(2).Tasks()), len(h.Agent(3).Tasks()), statsOf(h, "loud").ScriptsOff), want)
		clear(heard)
	}
	const off = "map[] 0 0 true"
	expect("at first", h, "map[handler:true task:true wrap:true] 1 1 false")
	ok(h.SwitchScripts("loud", false))
	before := statsOf(h, "base").Work
	expect("switched off", h, off)
	same(t, "the wrapped callback runs on", statsOf(h, "base").Work > before, true)

	work := statsOf(h, "loud").Work
	must(h.Reload(mods.With(files{"loud/mod.toml": needsBase + "\nversion = '2'"})))
	expect("reloaded", h, off)
	same(t, "work is kept", statsOf(h, "loud").Work == work && work > 0, true)
	var save bytes.Buffer
	ok(h.Save(&save))
	restored := must(h.Mods().Restore(&save, options))
	expect("restored", restored, off)
	same(t, "replayed", statsOf(replays(t, h, mods), "loud").ScriptsOff, true)

	for _, h := range []*btlua.Host{h, restored} {
		ok(h.SwitchScripts("loud", true))
		expect("switched on", h, "map[from 1:true handler:true task:true wrap:true] 1 1 false")
	}
	same(t, "a typo", h.SwitchScripts("lout", false), `no mod "lout" is loaded; did you mean "loud"?`)
	replays(t, h, mods)
}

func TestFiguresOfMemoryAndOfTurnsPutOff(t *testing.T) {
	keeper := script(`bt.task("Keep").ReceiveExecute = function(self, agent) self.kept = ("x"):rep(100000 + agent.id) for i = 1, 500 do end end`)
	h := must(withBase(upload("keeper", keeper.with(tree("keep", `{ type = "Keep" }`)))).NewHost(btlua.Options{WorkPerFrame: 100}))
	for range 3 {
		must(h.Spawn("keep", nil, nil))
	}
	for frame := range 3 {
		h.Step()
		stats := h.Stats()
		same(t, "put off", []any{stats.PutOff, stats.TotalPutOff}, []int{2 - frame, min(2+frame, 3)})
		same(t, "memory, in 100 KB", []int64{statsOf(h, "keeper").Memory / 100_000, statsOf(h, "base").Memory / 100_000}, []int{frame + 1, 0})
	}
}

func TestWithoutATraceErrorsAreLogged(t *testing.T) {
	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	mods := withBase(upload("x", script(`bt.task("Bad").ReceiveExecute = function() print("no") error("oops") end`).with(tree("bad", `{ type = "Bad" }`))))
	for _, h := range []*btlua.Host{must(mods.NewHost(btlua.Options{})), must(mods.Record(btlua.Beginning{}))} {
		log.Reset()
		must(h.Spawn("bad", nil, nil))
		step(h, 30)
		same(t, "lines", strings.Count(log.String(), "\n"), 2)
		same(t, "errors", statsOf(h, "x").Errors, 15)
		if want := `level=ERROR msg="x/nodes/a.lua:1: oops" code=script-error mod=x agent=1 tree=bad node=Bad frame=1`; !strings.Contains(log.String(), want) {
			t.Errorf("got %s", &log)
		}
	}
	log.Reset()
	var own strings.Builder
	must(mods.NewHost(btlua.Options{Logger: slog.New(slog.NewTextHandler(&own, nil))})).Emit(trace.Event{Kind: trace.Warning, Text: "mind"})
	must(mods.NewHost(btlua.Options{Trace: func(*trace.Event) {}})).Emit(trace.Event{Kind: trace.Warning, Text: "mind"})
	same(t, "with a logger, and with a trace", []any{strings.Contains(own.String(), "level=WARN msg=mind code=game"), log.Len()}, []any{true, 0})
}

func TestANilAgentIsAnError(t *testing.T) {
	h := must(withBase().NewHost(btlua.Options{}))
	gone, guard := h.Agent(7), must(h.Mods().Tree("guard"))
	_, ofGet := btlua.Get[int](gone, "n")
	for i, err := range []error{
		ofGet, h.Set(gone, "n", 1), h.Send(gone, "hello", nil), gone.Stop(), gone.Remove(), gone.Restart(), gone.Pause(), gone.Resume(),
		gone.Run(guard, false), gone.SetSlowdown(2), gone.SetDynamicSubtree("tag", guard),
	} {
		if err == nil || !strings.Contains(err.Error(), "the agent is nil") {
			t.Errorf("call %d gave %v", i, err)
		}
	}
}

type summon struct{}

func (summon) Execute(c *btlua.Context) btlua.Status {
	h := c.Host()
	helper := must(h.SpawnTree("guard", nil, btlua.Keys{"n": 5}))
	doubled := must(h.Raise("double", map[string]int{"n": must(btlua.Get[int](helper, "n"))}))
	ok(h.Set(helper, "n", doubled.(map[string]any)["n"]))
	ok(h.Send(helper, "hello", []string{"a"}))
	return host.Running
}

func TestAGoNodesHostTakesGoValues(t *testing.T) {
	own := base.with(tree("summon", `{ type = "Summon" }`)).with(script(`bt.on("double", function(e) e.n = e.n * 2 end)`))
	mods := must(btlua.Load(own.fs(), btlua.Task[summon]("Summon")))
	var told []any
	h := must(mods.Record(btlua.Beginning{SceneOptions: btlua.SceneOptions{Options: btlua.Options{Trace: func(e *trace.Event) {
		if e.Kind == trace.Message || e.Kind == trace.Error {
			told = append(told, e.Text, e.Message, e.Value)
		}
	}}}}))
	must(h.Spawn("summon", nil, nil))
	step(h, 2)
	same(t, "the helper", []any{must(btlua.Get[int](h.Agent(2), "n")), told}, "[10 [ hello [a]]]")
	same(t, "agents in the replay", replays(t, h, mods).Len(), 2)
}

func TestTheSourceWithMostModsGoesIfThereAreTooMany(t *testing.T) {
	many := files{}
	for i := range 1000 {
		many[fmt.Sprintf("m%d/mod.toml", i)] = ""
	}
	same(t, "left out", leftOut(withBase(upload("many", many), upload("one", script(""))).LeftOut()), "many:too-large")
}

func TestAddingAModKeepsTheMeaningOfABareKey(t *testing.T) {
	const alert = "\n[blackboard]\nalert = { type = 'int', shared = true }"
	own := files{
		"trees/guard.toml": `root = { type = "Sequence", children = [{ type = "RunBehavior", name = "watch", tree = "watch" }] }`,
		"trees/watch.toml": `root = { type = "Wait" }` + alert,
	}
	stranger := files{"trees/howl.toml": `root = { type = "Wait" }` + alert}
	bridge := patch("node = 'watch'\ninsert_before = { type = 'RunBehavior', tree = 'howl' }").with(files{"mod.toml": `depends = ["base", "a"]`})
	m := must(btlua.LoadSources([]btlua.Source{required("base", own), upload("a", stranger), upload("bridge", bridge)}))
	same(t, "left out", leftOut(m.LeftOut()), "")
	h := must(m.NewHost(btlua.Options{}))
	agent := must(h.Spawn("guard", nil, btlua.Keys{"alert": 1}))
	same(t, "as it is spawned", must(btlua.Get[int](agent, "base:alert")), 1)
	ok(h.Set(agent, "alert", 2))
	same(t, "the base's and the stranger's", []int{must(btlua.Get[int](agent, "base:alert")), must(btlua.Get[int](agent, "a:alert"))}, []int{2, 0})
}

func TestALoggerHearsOfEachThingOnce(t *testing.T) {
	mods := withBase(upload("x", script(`bt.task("Spin").ReceiveExecute = function() while true do end end`).with(tree("spin", `{ type = "Spin" }`))))
	for _, tell := range []func(*trace.Event){nil, func(*trace.Event) {}} {
		var log strings.Builder
		options := btlua.Options{Trace: tell, Logger: slog.New(slog.NewTextHandler(&log, nil))}
		for _, h := range []*btlua.Host{must(mods.NewHost(options)), must(mods.Record(btlua.Beginning{SceneOptions: btlua.SceneOptions{Options: options}}))} {
			log.Reset()
			h.Emit(trace.Event{Kind: trace.Warning, Text: "mind"})
			same(t, "the warning", strings.Count(log.String(), "level=WARN msg=mind code=game frame=0\n"), 1)
			log.Reset()
			must(h.Spawn("spin", nil, nil))
			step(h, 30)
			same(t, "quarantines", []any{statsOf(h, "x").Quarantines > 0, strings.Count(log.String(), "level=WARN")}, []any{true, statsOf(h, "x").Quarantines})
		}
	}
}

func TestAnAgentOfAnotherHostIsAnError(t *testing.T) {
	mods := withBase()
	h, other := must(mods.NewHost(btlua.Options{})), must(must(mods.NewHost(btlua.Options{})).Spawn("guard", nil, nil))
	for i, err := range []error{h.Set(other, "n", 1), h.Send(other, "hello", nil), h.Host.Set(other, "n", 1), h.Host.Send(other, "hello", nil)} {
		if err == nil || !strings.Contains(err.Error(), "another host") {
			t.Errorf("call %d gave %v", i, err)
		}
	}
}

func TestAReloadWithoutModsIsAnError(t *testing.T) {
	h := must(withBase().NewHost(btlua.Options{}))
	for _, mods := range []*btlua.Mods{nil, {}} {
		if _, err := h.Reload(mods, nil); err == nil || h.Mods() == mods {
			t.Errorf("got %v", err)
		}
	}
}

func TestAReloadTellsWhyASourceIsLeftOut(t *testing.T) {
	var warnings []string
	mods := withBase(upload("w", tree("x", `{ type = "Wait", seconds = 1 }`)))
	h := must(mods.NewHost(btlua.Options{Trace: func(e *trace.Event) {
		if e.Kind == trace.Warning {
			warnings = append(warnings, e.Code+": "+e.Text)
		}
	}}))
	r := must(h.Reload(mods.With(map[string]string{"w/trees/x.toml": "root = {"})))
	same(t, "the reload", r.String(), "left out: w; 0 of 0 agents kept their place")
	must(h.Reload(h.Mods().With(nil)))
	const cause = `the source "w" is left out: w/trees/x.toml:1`
	if len(warnings) != 1 || !strings.HasPrefix(warnings[0], "syntax: "+cause) {
		t.Errorf("got %q", warnings)
	}
	_, ofSpawn := h.Spawn("w:x", nil, nil)
	for _, err := range []error{ofSpawn, h.SwitchScripts("w", false)} {
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v", err)
		}
	}
}
