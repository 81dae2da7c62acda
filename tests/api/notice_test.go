package api_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var licenceFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

func TestTheNoticeHasTheLicenceOfEveryModuleInTheCommand(t *testing.T) {
	squeeze := func(path string) string { return strings.Join(strings.Fields(string(must(os.ReadFile(path)))), " ") }
	notice := squeeze(root + "NOTICE")
	listed := must(exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", root+"cmd/btlua").Output())
	modules := slices.Compact(slices.Sorted(strings.Lines(string(listed))))
	if len(modules) < 2 {
		t.Fatalf("go list gave only %q", modules)
	}
	for _, line := range modules {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		if !strings.Contains(notice, module) {
			t.Errorf("NOTICE does not name %s", module)
		}
		for _, entry := range must(os.ReadDir(dir)) {
			if path := filepath.Join(dir, entry.Name()); licenceFile.MatchString(entry.Name()) && !strings.Contains(notice, squeeze(path)) {
				t.Errorf("NOTICE lacks the text of %s", path)
			}
		}
	}
}
