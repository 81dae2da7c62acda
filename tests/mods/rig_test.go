// Package mods_test checks several mods together: how they are found, ordered
// and patched, and what is said of their faults.
package mods_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tests/internal/rig"
)

const guard = `root = "brain"
[blackboard]
alarm = "bool"
[nodes.brain]
type = "Selector"
children = ["fight", "rest"]
[nodes.fight]
type = "SimpleParallel"
decorators = [{ type = "Blackboard", key = "alarm", aborts = "both" }]
children = [{ type = "Wait", seconds = 1 }, { type = "Wait", seconds = 2 }]
[nodes.rest]
type = "Sequence"
decorators = [{ type = "Or", of = [{ type = "Cooldown", name = "tired", seconds = 1 }, { type = "Cooldown", seconds = 2 }] }]
services = [{ type = "OnMessage", message = "bell", into = "alarm" }]
children = [{ type = "Log", name = "yawn", text = "yawn" }]
`

const onBase = `depends = ["base"]`

// patched gives the mod "base" with the tree above, and "extra" with a patch of it
// whose own text begins on line 2.
func patched(patch string) rig.Files {
	return rig.Files{"base/trees/guard.toml": guard, "extra/mod.toml": onBase, "extra/patches/p.toml": "tree = \"guard\"\n" + patch}
}

func says(text string) string { return `root = { type = "Log", text = "` + text + `" }` }

func faultsOf(mods *btlua.Mods, err error) diag.List {
	if err == nil {
		return mods.Warnings()
	}
	if faults, ok := errors.AsType[diag.List](err); ok {
		return faults
	}
	return diag.List{{Severity: diag.Error, Message: err.Error()}}
}

// expectFaults compares line by line; "..." stands for any text.
func expectFaults(t *testing.T, faults diag.List, want ...string) {
	t.Helper()
	same := len(faults) == len(want)
	for i := 0; same && i < len(want); i++ {
		start, end, cut := strings.Cut(want[i], "...")
		got := faults[i].String()
		same = got == want[i] || cut && strings.HasPrefix(got, start) && strings.HasSuffix(got, end)
	}
	if !same {
		t.Errorf("got:\n%v\nwant:\n%s", faults, strings.Join(want, "\n"))
	}
}

func expect[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func run(t *testing.T, mods *btlua.Mods, tree string) []trace.Event {
	r := rig.New(t, mods, btlua.Options{})
	r.Start(tree, true)
	r.StepTo(30)
	return r.Events
}

func spoken(events []trace.Event) string {
	var lines []string
	for _, e := range events {
		if e.Kind == trace.Log || e.Kind == trace.Error {
			lines = append(lines, e.Words())
		}
	}
	return strings.Join(lines, ", ")
}

func names(mods *btlua.Mods) string {
	var list []string
	for _, mod := range mods.List() {
		list = append(list, mod.Name)
	}
	return strings.Join(list, " ")
}

// onDisk writes files to a new folder, and makes that the current one.
func onDisk(t *testing.T, files rig.Files) {
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", files.FS()); err != nil {
		t.Fatal(err)
	}
}
