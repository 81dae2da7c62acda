//go:build unix

package cli_test

import (
	"os"
	"os/exec"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// workshop returns a folder with a copy of the mod testdata/workshop, as "m".
func workshop(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	check(t, os.CopyFS(dir+"/m", os.DirFS("testdata/workshop")))
	return dir
}

func commandIn(t *testing.T, dir string, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), "btlua", args...)
	// Under -race a process would otherwise idle for a second as it exits.
	command.Dir, command.Env = dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return command
}

// succeed returns the standard output of a command that must end well.
func succeed(t *testing.T, dir string, args ...string) string {
	t.Helper()
	command := commandIn(t, dir, args...)
	command.Stderr = t.Output()
	output, err := command.Output()
	check(t, err)
	return string(output)
}
