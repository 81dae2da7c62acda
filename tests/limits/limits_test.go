// Package limits_test reaches the limits that the manual states, and runs honest crowds below them.
package limits_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tests/internal/rig"
)

// task is a mod whose agent runs the body once, on open ground among others that wait.
func task(body string, others int) rig.Files {
	scene := "rows = [" + strings.Repeat(`"`+strings.Repeat(".", 220)+`",`, 220) + "]\n[[actors]]\nat = [0, 0]\ntree = \"main\"\n"
	if others > 0 {
		scene += fmt.Sprintf("[[actors]]\nat = [0, 0]\ntree = \"idle\"\ncount = %d\n", others)
	}
	return rig.Files{
		"nodes/t.lua":      "local T = bt.task('T') function T:ReceiveExecute(agent)\n" + body + "\nbt.wait(99) end",
		"trees/main.toml":  "blackboard = { data = \"table\" }\nroot = { type = \"T\" }",
		"trees/idle.toml":  "blackboard = { n = \"int\" }\nroot = { type = \"Wait\", seconds = 99 }",
		"scenes/main.toml": scene,
	}
}

// firstError loads a mod, runs a frame of its scene, and returns the first error or "".
// If there is none, and restore is set, the state must come back from a save.
func firstError(t *testing.T, files rig.Files, restore bool) (first string) {
	t.Helper()
	mods, err := btlua.Load(files.FS())
	if err != nil {
		return err.Error()
	}
	options := btlua.Options{Traced: func(int) bool { return false }, Trace: func(e *trace.Event) {
		if e.Kind == trace.Error && first == "" {
			first = e.Words()
		}
	}}
	scene, err := mods.Scene("main")
	must(t, err)
	stage, err := scene.Start(btlua.SceneOptions{Options: options})
	must(t, err)
	stage.Step()
	if first == "" && restore {
		var save bytes.Buffer
		must(t, stage.Save(&save))
		_, err = mods.Restore(&save, options)
		must(t, err)
	}
	return first
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestALimitCanBeReachedAndSavedButNotPassed(t *testing.T) {
	for name, c := range map[string]struct {
		body  string
		limit int
		want  string
	}{
		"string":      {`self.s = ("x"):rep(%d)`, 1 << 20, "too long"},
		"calls":       {`local function f(n) if n == 3 then bt.wait(9) else f(n - 1) end end f(%d)`, 1000, "stack overflow"},
		"metamethods": {`local _ = setmetatable({}, { __index = function(t, k) return k > 1 and t[k - 1] end })[%d]`, 200, "stack overflow"},
		"__index":     {`local t = { x = 1 } for i = 2, %d do t = setmetatable({}, { __index = t }) end assert(t.x)`, 100, "loop in"},
		"unpack":      {`unpack({}, 1, %d)`, 8000, "too many results"},
		"captures":    {`("x"):find(("()"):rep(%d))`, 32, "too many captures"},
		"width":       {`("%%%dd"):format(1)`, 99, "width"},
		"depth":       {`local t = {} for i = 2, %d do t = { t } end agent.bb.data = t`, 32, "deep"},
		"names":       {`local t = {} for i = 1, %d do t[i] = "m" .. i end bt.wait_message(t)`, 64, "at most 64 names"},
		"messages":    {`for i = 1, %d do agent:Send("m") end`, 4096, "messages waiting"},
		"a name":      {`agent:Send(("m"):rep(%d))`, 1024, "at most 1024 bytes"},
		"spawns":      {`world:Spawn{ at = { 0, 0 }, tree = "idle", count = %d }`, 10_000, "in one frame"},
		"single ones": {`for i = 1, %d do world:Spawn{ at = { i %% 200, 9 }, tree = "idle" } end`, 10_000, "in one frame"},
		"a group":     {`world:Spawn{ at = { 0, 0 }, count = 10, name = ("n"):rep(%d - 2) }`, 128, "at most 128 bytes"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := firstError(t, task("do "+fmt.Sprintf(c.body, c.limit)+" end", 0), true); got != "" {
				t.Errorf("at the limit: %s", got)
			}
			got := firstError(t, task("do "+fmt.Sprintf(c.body, c.limit+1)+" end", 0), false)
			if !strings.HasPrefix(got, "nodes/t.lua:2: ") || !strings.Contains(got, c.want) {
				t.Errorf("past the limit: got %q, want %q", got, c.want)
			}
		})
	}
}

func TestALeaderReachesTheWholeCrowd(t *testing.T) {
	const body = `for i, other in ipairs(world:Near(agent.pawn, 999)) do
		if other ~= agent.pawn then other.agent:Send("go", { to = other.position }) other.agent.bb.n = i end
	end`
	if got := firstError(t, task(body, 40_000), false); got != "" {
		t.Error(got)
	}
}

func TestScriptsCannotSpawnAgentsWithoutBound(t *testing.T) {
	files := task(`local function spawn(count) return world:Spawn{ at = { 0, 0 }, tree = "large", count = count } end
		spawn(2) spawn(10000 - 2)`, 0)
	files["trees/large.toml"] = `root = { type = "Sequence", children = [` + strings.Repeat(`{ type = "Wait" },`, 7000) + "] }"
	if got := firstError(t, files, false); !strings.Contains(got, "can take at most 1024 MiB") {
		t.Errorf("got %q", got)
	}
}

func TestAMapFileMayBeLargerThanOtherFiles(t *testing.T) {
	rig.Load(t, rig.Files{
		"scenes/main.toml": `map = "large.map"`,
		"scenes/large.map": "type octile\nheight 2050\nwidth 4096\nmap\n" + strings.Repeat(strings.Repeat("@", 4096)+"\n", 2050),
	})
}
