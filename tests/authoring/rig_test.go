// Package authoring_test runs the commands that help to write a mod, as a user
// does, and hands what they write to the programs that are meant to read it.
// "go test ./tests/authoring -update" rewrites the snapshots in testdata.
package authoring_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/btlua/btlua/tools/cli"
)

var update = flag.Bool("update", false, "rewrite the snapshots in testdata")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"btlua": func() { os.Exit(cli.Main()) }, "game": gameMain})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", UpdateScripts: *update, RequireExplicitExec: true})
}

// run returns the output of a program that must succeed without a warning.
func run(t *testing.T, input, program string, args ...string) string {
	t.Helper()
	var problems strings.Builder
	command := exec.Command(program, args...)
	command.Stdin, command.Stderr = strings.NewReader(input), &problems
	output, err := command.Output()
	if err != nil || problems.Len() > 0 {
		t.Fatalf("%s %q: %v\n%s", program, args, err, &problems)
	}
	return string(output)
}

func btlua(t *testing.T, args ...string) string {
	t.Helper()
	return run(t, "", "btlua", args...)
}

func need(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("%s is not on PATH", program)
	}
}

// write puts files into a folder, and returns the folder.
func write(t *testing.T, dir string, files map[string]string) string {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
