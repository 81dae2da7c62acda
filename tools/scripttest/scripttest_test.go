package scripttest_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/scripttest"
)

type salute struct{}

func (*salute) Execute(c *btlua.Context) btlua.Status {
	c.Log("from Go")
	return btlua.Succeeded
}

const testsVariable = "SCRIPTTEST_TESTS"

// TestGame stands for a game's test. TestSubtests runs it in a process of its own.
func TestGame(t *testing.T) {
	tests, given := os.LookupEnv(testsVariable)
	if !given {
		t.Skip("TestSubtests runs it")
	}
	mods, err := btlua.Load(fstest.MapFS{
		"trees/drill.toml":     {Data: []byte(`root = { type = "Salute" }`)},
		"tests/drill_test.lua": {Data: []byte(tests)},
	}, btlua.Task[salute]("Salute"))
	if err != nil {
		t.Fatal(err)
	}
	scripttest.RunMods(t, mods)
}

func TestSubtests(t *testing.T) {
	for tests, wanted := range map[string][]string{
		`it("salutes", function()
			local sim = bt.sim() sim:spawn("drill") sim:step()
			assert.same({ "from Go" }, sim:logs())
		end)
		it("errs", function() error("no") end) pending("waits")`: {
			"PASS: TestGame/tests/drill_test.lua/salutes", "FAIL: TestGame/tests/drill_test.lua/errs",
			"SKIP: TestGame/tests/drill_test.lua/waits", "tests/drill_test.lua:5: no",
		},
		"-- nothing": {"found no tests"},
	} {
		command := exec.Command(os.Args[0], "-test.run=^TestGame$", "-test.v")
		command.Env = append(os.Environ(), testsVariable+"="+tests)
		output, err := command.CombinedOutput()
		for _, want := range wanted {
			if err == nil || !strings.Contains(string(output), want) {
				t.Errorf("want a failure with %q, got %v:\n%s", want, err, output)
			}
		}
	}
}

func TestRunLoadsAFolder(t *testing.T) { scripttest.Run(t, "../../scripts/sentry") }
