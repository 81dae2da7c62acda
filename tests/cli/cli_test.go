// Package cli_test runs the btlua command as a user does, from the scripts in
// testdata. "go test ./tests/cli -update" rewrites their snapshots.
package cli_test

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/tools/cli"
)

var update = flag.Bool("update", false, "rewrite the snapshots in testdata")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"btlua":  func() { os.Exit(cli.Main()) },
		"game":   func() { os.Exit(cli.Main(btlua.Types(salute))) },
		"miser":  func() { os.Exit(cli.Main(btlua.Task[hoard]("Hoard"))) },
		"parade": func() { os.Exit(cli.Main(btlua.GameScene("parade", parade))) },
	})
}

// salute is a node that a game adds to its own build of the command.
var salute = &host.Type{Kind: host.Task, Name: "Salute", Build: func(*host.Args) host.Hooks {
	return host.Hooks{Execute: func(c host.Context) host.Status {
		c.Log("a salute from Go")
		return host.Succeeded
	}}
}}

// hoard is a game's node whose memory cannot be saved.
type hoard struct{ Spend func() }

func (h *hoard) Execute(*btlua.Context) btlua.Status {
	h.Spend = func() {}
	return btlua.Running
}

// square is a game's own world, with one actor.
type square struct{}

func (square) Actor(id world.ActorID) (world.Actor, bool) {
	return world.Actor{Name: "sergeant"}, id == 1
}

func parade(stage *btlua.Stage) error {
	h, err := stage.NewHost(square{})
	if err == nil {
		_, err = h.Spawn("drill", btlua.ActorID(1), nil)
	}
	return err
}

func sentry(t *testing.T) string {
	t.Helper()
	dir, err := filepath.Abs("../../scripts/sentry")
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestScripts(t *testing.T) {
	dir := sentry(t)
	testscript.Run(t, testscript.Params{
		Dir:           "testdata",
		UpdateScripts: *update,
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "joined": joined},
		Setup: func(env *testscript.Env) error {
			env.Setenv("SENTRY", dir)
			env.Setenv("HEIST", filepath.Join(dir, "..", "heist"))
			// Under -race a process would otherwise idle for a second as it exits.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
	})
}

// exits is the script command "exits STATUS PROGRAM ARG...".
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM ARG...")
	}
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// joined is the script command "joined WHOLE FIRST REST", for a trace in two parts.
func joined(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: joined WHOLE FIRST REST")
	}
	rest := strings.Replace(ts.ReadFile(args[2]), `,"version":1`, "", 1)
	if rest == "" || ts.ReadFile(args[0]) != ts.ReadFile(args[1])+rest {
		ts.Fatalf("%s is not %s followed by %s", args[0], args[1], args[2])
	}
}
