// Package shipped_test runs the scripted tests of the mods in scripts, and shows that
// those of heist are worth having. BTLUA_UPDATE=1 rewrites their snapshots.
package shipped_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/btlua/btlua/tools/cli"
	"github.com/btlua/btlua/tools/scripttest"
)

const (
	scripts = "../../scripts"
	heist   = scripts + "/heist"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"btlua": func() { os.Exit(cli.Main()) }})
}

// btluaTest runs "btlua test", and returns its output and exit status.
func btluaTest(t *testing.T, args ...string) (string, int) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "btlua", append([]string{"test"}, args...)...)
	// Under -race a process would otherwise idle for a second as it exits.
	command.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0", "NO_COLOR=1")
	output, err := command.CombinedOutput()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	return string(output), command.ProcessState.ExitCode()
}

func TestMods(t *testing.T) { scripttest.Run(t, scripts) }

func TestEveryModHasTests(t *testing.T) {
	entries, err := os.ReadDir(scripts)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if tests, _ := filepath.Glob(filepath.Join(scripts, entry.Name(), "tests", "*_test.lua")); entry.IsDir() && tests == nil {
			t.Errorf("%s has no tests", entry.Name())
		}
	}
}

// copyOfHeist reads the files in this process, so that go test's cache notices an edit.
func copyOfHeist(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "heist")
	if err := os.CopyFS(dir, os.DirFS(heist)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestHeistsTestsReachNineNodesInTen(t *testing.T) {
	output, status := btluaTest(t, copyOfHeist(t), "--cover")
	nodes := regexp.MustCompile(`(?m)^  nodes +(\d+)%`).FindStringSubmatch(output)
	if status != 0 || nodes == nil {
		t.Fatalf("exit status %d:\n%s", status, output)
	}
	if percent, _ := strconv.Atoi(nodes[1]); percent < 90 {
		t.Errorf("want at least 90%% of the nodes:\n%s", output)
	}
}

// Each fault names the test that must catch it, since the snapshot would catch
// almost any change without saying what is wrong.
var faults = []struct{ name, file, right, wrong, caughtBy string }{
	{
		"a fight outlasts the intruder", "trees/guard.toml",
		`key = "intruder", aborts = "both"`, `key = "intruder", aborts = "lower_priority"`,
		"gives up as soon as he loses her",
	},
	{
		"a noise interrupts nothing", "trees/guard.toml",
		`key = "noise", aborts = "lower_priority"`, `key = "noise", aborts = "self"`,
		"leaves his round to look",
	},
	{
		"the alarm does not end hiding", "trees/thief.toml",
		`op = "not_set", aborts = "self"`, `op = "not_set", aborts = "none"`,
		"stops hiding once the alarm is up",
	},
	{
		"a guard flees too late", "trees/guard.toml",
		`op = "<=", value = 1`, `op = "<", value = 1`,
		"flees with 1 health",
	},
	{
		"hits and misses change places", "nodes/everyone.lua",
		`math.random() < self.accuracy`, `math.random() > self.accuracy`,
		"takes one health with each hit",
	},
	{
		"a call for help never finishes", "nodes/guard.lua",
		"  end\n  return true\n", "  end\n",
		"raises the alarm and gives chase",
	},
	{
		"the curtain stops nobody", "nodes/everyone.lua",
		"  agent:Stop()\n", "",
		"stops everyone when a side has won",
	},
	{
		"a noise outranks a call", "trees/guard.toml",
		`"answer_call", "investigate"`, `"investigate", "answer_call"`,
		"answers a call for help first",
	},
	{
		"guards make an exit attractive", "queries/way_out.toml",
		"weight = -2", "weight = 2",
		"goes further to avoid a guard",
	},
	{
		"knives never run out", "trees/thief/use_knife.toml",
		"by = -1", "by = 1",
		"throws her two knives",
	},
}

func TestHeistsTestsCatchPlantedFaults(t *testing.T) {
	for _, fault := range faults {
		t.Run(fault.name, func(t *testing.T) {
			t.Parallel()
			dir := copyOfHeist(t)
			plant(t, filepath.Join(dir, fault.file), fault.right, fault.wrong)
			output, status := btluaTest(t, dir, "--filter", fault.caughtBy)
			// A mod that does not load exits with 1 too, but names no test.
			if caught := regexp.MustCompile(`(?m)^FAIL .*` + regexp.QuoteMeta(fault.caughtBy)); status != 1 || !caught.MatchString(output) {
				t.Errorf("want %q to fail, got exit status %d:\n%s", fault.caughtBy, status, output)
			}
		})
	}
}

func plant(t *testing.T, file, right, wrong string) {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if places := strings.Count(string(data), right); places != 1 {
		t.Fatalf("%s has %q in %d places, want 1", file, right, places)
	}
	if err := os.WriteFile(file, []byte(strings.Replace(string(data), right, wrong, 1)), 0o666); err != nil {
		t.Fatal(err)
	}
}
