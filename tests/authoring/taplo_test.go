package authoring_test

import (
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var taploError = regexp.MustCompile(`(?m)^error: (.*)\n\s*┌─ (.*):\d+:\d+$`)

// taplo lints the files of a folder, and returns the errors by the name of the file. The command
// prints an error once for each stretch of text that it concerns, where an editor shows it once.
func taplo(t *testing.T, dir string, args ...string) map[string][]string {
	t.Helper()
	command := exec.Command("taplo", append([]string{"lint", "--colors", "never"}, args...)...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	byFile := map[string][]string{}
	for _, found := range taploError.FindAllStringSubmatch(string(output), -1) {
		if name := filepath.Base(found[2]); !slices.Contains(byFile[name], found[1]) {
			byFile[name] = append(byFile[name], found[1])
		}
	}
	if err != nil && len(byFile) == 0 {
		t.Fatalf("taplo: %v\n%s", err, output)
	}
	return byFile
}

func TestOneMistakeIsOneErrorInTaplo(t *testing.T) {
	need(t, "taplo")
	type mistake struct{ folder, text, says string }
	mistakes := []mistake{
		{"trees", `rot = "a"`, "'rot'"},
		{"trees", `note = "a"`, `"root" is a required`},
		{"trees", "root = 'a'\nblackboard.a = 'flaot'", `"flaot" is not one of`},
		{"trees", "root = 'a'\nblackboard.a = { type = 'int', defalt = 1 }", "'defalt'"},
		{"blackboards", "blackboard.a = { type = 'flaot' }", `"flaot" is not one of`},
		{"patches", "tre = 'a'\nedit = [{ node = 'a', remove = true }]", "'tre'"},
		{"patches", "fil = 'a'\nedit = [{ path = 'a', remove = true }]", "'fil'"},
		{"patches", "tree = 'a'\nedit = [{ nod = 'a', remove = true }]", "'nod'"},
		{"patches", "file = 'a'\nedit = [{ pth = 'a', remove = true }]", "'pth'"},
		{"queries", "generator = { type = 'Grid', radius = 1, spacng = 1 }", "'spacng'"},
		{"queries", "generator = { type = 'Grid', radius = 1 }\ntests = [{ type = 'Distnce' }]", `"Distnce" is not one of`},
		{"queries", "generator = { type = 'Grid', radius = 1 }\nparams.a = { tpye = 'int' }", "'tpye'"},
		{"scenes", "actors = [{ ta = [1, 2] }]", "'ta'"},
	}
	for node, says := range map[string]string{
		`type = "Wait", secnds = 1`:                        "'secnds'",
		`type = "Eat", fod = "pie"`:                        "'fod'",
		`type = "Sequence", chidren = ["a"]`:               "'chidren'",
		`type = "SetKey", kye = "a", value = 1`:            "'kye'",
		`type = "Wiat", seconds = 1`:                       `"Wiat" is not one of`,
		`tpye = "Wait"`:                                    `"type" is a required`,
		`type = "SetKey", value = 1`:                       `"key" is a required`,
		`type = "Wait", seconds = true`:                    `true is not of types "number", "string"`,
		`type = "Wait", deviation = -1`:                    "-1 is less than the minimum",
		`type = "Sequence", children = "a"`:                `"a" is not of type "array"`,
		`type = "Wait", services = [{ type = "Apetite" }]`: `"Apetite" is not one of`,
		`type = "Wait", decorators = [{ type = "Not", of = [{ type = "Blackboard", key = "a", aborts = "all" }] }]`: `"all" is not one of`,
	} {
		deep := strings.Repeat(`{ type = "Selector", children = ["a", `, 8) + "{ " + node + " }" + strings.Repeat("] }", 8)
		mistakes = append(mistakes,
			mistake{"trees", "root = " + deep, says},
			mistake{"trees", "root = 'a'\nnodes.a = { " + node + " }", says},
			mistake{"patches", "tree = 'a'\n[[edit]]\nnode = 'a'\nreplace = " + deep, says})
	}

	mod := filepath.Join(t.TempDir(), "village")
	btlua(t, "new", mod)
	files := map[string]string{"mod.toml": "verson = '1'"}
	for i, m := range mistakes {
		files[fmt.Sprintf("%s/%d.toml", m.folder, i)] = m.text
	}
	got := taplo(t, write(t, mod, files))
	expect := func(file, text, says string) {
		if len(got[file]) != 1 || !strings.Contains(got[file][0], says) {
			t.Errorf("%s\ngot %.300q, want one error with %s", text, got[file], says)
		}
	}
	expect("mod.toml", files["mod.toml"], "'verson'")
	for i, m := range mistakes {
		expect(fmt.Sprint(i, ".toml"), m.text, m.says)
	}
}

func TestNewModsAreCleanInTaplo(t *testing.T) {
	need(t, "taplo")
	for _, flags := range [][]string{nil, {"--demo=heist"}, {"--demo=colony"}} {
		mod := filepath.Join(t.TempDir(), "mod")
		btlua(t, append([]string{"new", mod}, flags...)...)
		if got := taplo(t, mod); len(got) > 0 {
			t.Errorf("new %v: %.300q", flags, got)
		}
	}
}

// Taplo reads only TOML 1.0, as do most other tools.
func TestShippedFilesAreTOML10(t *testing.T) {
	need(t, "taplo")
	dir := write(t, t.TempDir(), map[string]string{
		"newer_lines.toml": "a = {\n  b = 1 }", "newer_comma.toml": "a = { b = 1, }", "newer_escape.toml": `a = "\e"`,
	})
	args := []string{"--no-schema", "--no-auto-config"}
	for _, folder := range []string{dir, "../../scripts", "../../examples", "../../tools/internal/scaffold/template"} {
		before := len(args)
		err := filepath.WalkDir(must(filepath.Abs(folder)), func(path string, _ fs.DirEntry, err error) error {
			if filepath.Ext(path) == ".toml" {
				args = append(args, path)
			}
			return err
		})
		if err != nil || len(args) == before {
			t.Fatalf("no TOML in %s: %v", folder, err)
		}
	}
	got := taplo(t, dir, args...)
	for _, name := range []string{"newer_lines.toml", "newer_comma.toml", "newer_escape.toml"} {
		if got[name] == nil {
			t.Errorf("Taplo reads %s, so it no longer tells TOML 1.0 from 1.1", name)
		}
		delete(got, name)
	}
	if len(got) > 0 {
		t.Errorf("not TOML 1.0: %q", got)
	}
}
