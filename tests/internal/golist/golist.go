// Package golist asks the go command about the module, for a test in a folder of tests.
package golist

import (
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Module is the import path of the root.
const Module = "github.com/btlua/btlua"

// List maps the module's packages to the words of a go list template.
func List(t *testing.T, template string, flags ...string) map[string][]string {
	t.Helper()
	touchSources(t)
	command := exec.Command("go", slices.Concat([]string{"list", "-f", "{{.ImportPath}} " + template}, flags, []string{Module + "/..."})...)
	command.Stderr = t.Output()
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	packages := map[string][]string{}
	for line := range strings.Lines(string(output)) {
		words := strings.Fields(line)
		packages[words[0]] = words[1:]
	}
	if len(packages[Module+"/host"]) == 0 {
		t.Fatalf("go list told nothing of host:\n%s", output)
	}
	return packages
}

// touchSources lists the module's folders. The test cache cannot see what go list
// reads, and would otherwise keep a pass after an import has changed.
func touchSources(t *testing.T) {
	t.Helper()
	err := filepath.WalkDir("../..", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
