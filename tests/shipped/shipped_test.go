// Package shipped_test checks the mods in scripts and runs their scripted tests, and shows that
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

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/cli"
	"github.com/btlua/btlua/tools/scripttest"
)

const (
	scripts   = "../../scripts"
	heist     = scripts + "/heist"
	colony    = scripts + "/colony"
	tutorials = scripts + "/tutorials"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"btlua": func() { os.Exit(cli.Main()) }})
}

// run runs btlua, and returns its output and exit status.
func run(t *testing.T, args ...string) (string, int) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "btlua", args...)
	// Under -race a process would otherwise idle for a second as it exits.
	command.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0", "NO_COLOR=1")
	output, err := command.CombinedOutput()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	return string(output), command.ProcessState.ExitCode()
}

// modsIn lists the folders in dir, but for that of the tutorials, which holds mods and is none.
func modsIn(t *testing.T, dir string) (mods []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if path := dir + "/" + entry.Name(); entry.IsDir() && path != tutorials {
			mods = append(mods, path)
		}
	}
	return mods
}

func allMods(t *testing.T) []string {
	t.Helper()
	return append(modsIn(t, scripts), modsIn(t, tutorials)...)
}

func TestMods(t *testing.T) {
	mods, err := btlua.LoadDirs(allMods(t))
	if err != nil {
		t.Fatal(err)
	}
	if warnings := mods.Warnings(); len(warnings) > 0 {
		t.Errorf("want no warnings, got:\n%v", warnings)
	}
	scripttest.RunMods(t, mods)
}

func TestEveryModHasTests(t *testing.T) {
	for _, mod := range allMods(t) {
		if tests, _ := filepath.Glob(filepath.Join(mod, "tests", "*_test.lua")); tests == nil {
			t.Errorf("%s has no tests", mod)
		}
	}
}

// copyOf reads the files in this process, so that go test's cache notices an edit.
func copyOf(t *testing.T, folder string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), filepath.Base(folder))
	if err := os.CopyFS(dir, os.DirFS(folder)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestTheDemosTestsReachTheirNodes(t *testing.T) {
	for demo, least := range map[string]int{heist: 90, colony: 100} {
		output, status := run(t, "test", copyOf(t, demo), "--cover")
		nodes := regexp.MustCompile(`(?m)^  nodes +(\d+)%`).FindStringSubmatch(output)
		if status != 0 || nodes == nil {
			t.Fatalf("exit status %d:\n%s", status, output)
		}
		if percent, _ := strconv.Atoi(nodes[1]); percent < least {
			t.Errorf("want at least %d%% of the nodes of %s:\n%s", least, demo, output)
		}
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
		`math.random() < attack.accuracy`, `math.random() > attack.accuracy`,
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
			dir := copyOf(t, heist)
			plant(t, filepath.Join(dir, fault.file), fault.right, fault.wrong)
			output, status := run(t, "test", dir, "--filter", fault.caughtBy)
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
