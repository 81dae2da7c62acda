// Package check_test holds each diagnostic as the btlua command prints it.
// "go test ./tests/check -update" rewrites the snapshots in testdata.
package check_test

import (
	"flag"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/tools/cli"
)

var update = flag.Bool("update", false, "rewrite the snapshots in testdata")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"btlua": func() { os.Exit(cli.Main()) },
		"game":  func() { os.Exit(cli.Main(btlua.Types(&host.Type{Kind: host.Task, Name: "Salute"}))) },
	})
}

func TestDiagnostics(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			// Under -race a process would otherwise idle for a second as it exits.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
	})
}
