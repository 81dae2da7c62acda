package shipped_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// dependsOn names the tutorial that another cannot be loaded without.
var dependsOn = map[string]string{"11_patch": "03_aborts"}

// folders gives what the command needs for one tutorial of those in dir.
func folders(dir, name string) []string {
	all := []string{filepath.Join(dir, name)}
	if other, ok := dependsOn[name]; ok {
		all = append(all, filepath.Join(dir, other))
	}
	return all
}

func TestEveryTutorialRunsByItself(t *testing.T) {
	dir := copyOf(t, tutorials)
	for _, mod := range modsIn(t, dir) {
		name := filepath.Base(mod)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for command, want := range map[string]string{"check": "0 errors, 0 warnings", "run": "No errors, no warnings."} {
				output, status := run(t, append([]string{command}, folders(dir, name)...)...)
				if status != 0 || !strings.Contains("\n"+output, "\n"+want) {
					t.Errorf("btlua %s: want %q, got exit status %d:\n%s", command, want, status, output)
				}
			}
		})
	}
}

func TestEveryTutorialIsInTheManual(t *testing.T) {
	page, err := os.ReadFile("../../docs/tutorials.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, mod := range modsIn(t, tutorials) {
		if name := filepath.Base(mod); !strings.Contains(string(page), "(../scripts/tutorials/"+name+")") {
			t.Errorf("docs/tutorials.md does not link to %s", name)
		}
	}
}

// experiments are the things to try of docs/tutorials.md. Each replaces a text in a
// file, if it names one, and must then print what the pattern matches.
var experiments = []struct{ tutorial, file, from, to, command, pattern string }{
	{
		"01_first_tree", "trees/main.toml", `"failed"`, `"succeeded"`,
		"run --once", `"beg" can never be reached`,
	},
	{"02_blackboard", "", "", "", "run --frames 310 --set batch=12", `restock +sets +loaves = 12`},
	{
		"03_aborts", "trees/main.toml", `aborts = "both"`, `aborts = "lower_priority"`,
		"run --set raining=true@60 --set raining=false@180 --frames 240", `shelter +starts\n.*raining = false\n\n`,
	},
	{
		"04_lua_task", "trees/main.toml",
		`"first_pot"`, `"first_pot", decorators = [{ type = "TimeLimit", seconds = 3 }]`,
		"run --once", `In go the leaves.\n.*first_pot +aborted.*\n.*the tree failed\n\n`,
	},
	{"05_decorator_and_service", "", "", "", "run --once --verbose", `Draught +comes on\n.*Chilly +observes`},
	{
		"06_parallel", "trees/main.toml", `finish = "immediate"`, `finish = "delayed"`,
		"run --once", `walk +succeeds.*\n.*tune +succeeds`,
	},
	{
		"07_subtrees", "trees/main.toml", `basket = "$eggs"`, `basket = "$eggs", handful = 6`,
		"run --once", `(?s)eggs = 6\n.*apples = 5\n`,
	},
	{
		"08_scene", "scenes/main.toml", strings.Repeat("  \"....@....\",\n", 3), strings.Repeat("  \"....W....\",\n", 3),
		"run --once", `(?s)0\.20 [^\n]*snack = bone.*run +succeeds +after 2\.`,
	},
	{
		"09_messages", "trees/guest.toml", "seconds = 2", "seconds = 6",
		"run --once", `(?s)listen +fails +after 5\.00 s.*order +succeeds[^\n]*\n[^\n]*guest +ends[^\n]*\n\n`,
	},
	{
		"10_testing", "tests/angler_test.lua", `sim:stub("cast", "succeeded")`, "",
		"test", `(?s)tree main: fishing/cast.*1 passed, 2 failed`,
	},
	{
		"11_patch", "patches/gardener.toml", "\"dig\"\ninsert_before", "\"shelter\"\ninsert_before",
		"test", `(?s)FAIL [^\n]*still runs from the rain.* 1 failed`,
	},
}

func TestThingsToTry(t *testing.T) {
	for _, e := range experiments {
		t.Run(e.tutorial, func(t *testing.T) {
			t.Parallel()
			dir := copyOf(t, tutorials)
			if e.file != "" {
				plant(t, filepath.Join(dir, e.tutorial, e.file), e.from, e.to)
			}
			output, _ := run(t, append(strings.Fields(e.command), folders(dir, e.tutorial)...)...)
			if !regexp.MustCompile(e.pattern).MatchString(output) {
				t.Errorf("want a match of %s, got:\n%s", e.pattern, output)
			}
		})
	}
}
