// Package layering_test holds the packages to their order.
package layering_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua/tests/internal/golist"
)

const module = golist.Module

// layers is from the top down. A package may import its own layer and those below.
// "/..." takes in a folder and all below it, unless a package has its own entry.
var layers = [][]string{
	{"tests/..."},
	{"examples/..."},
	{"cmd/btlua"},
	{"tools/cli"},
	{"tools/studio"},
	{"tools/scripttest"},
	{"tools/internal/..."},
	{"scripts"},
	{"."},
	{"internal/recording"},
	{"internal/modfiles"},
	{"bindings"},
	{"internal/lua/...", "internal/govalue"},
	{"nodes", "internal/query"},
	{"internal/arena/...", "internal/tomldoc", "internal/textfile", "internal/disk", "internal/disk/disktest"},
	{"host"},
	belowHost,
}

var belowHost = []string{
	"host/blackboard", "host/trace", "host/world", "host/diag", "host/internal/prefetch",
	"internal/ast", "internal/fault", "internal/wire",
}

// layerOf returns the index of a package's layer, or -1.
func layerOf(name string) int {
	if i := slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, name) }); i >= 0 {
		return i
	}
	return slices.IndexFunc(layers, func(layer []string) bool {
		folder, isTree := strings.CutSuffix(layer[0], "/...")
		return isTree && within(name, folder)
	})
}

func within(path, folder string) bool { return strings.HasPrefix(path+"/", folder+"/") }

// local gives an import path relative to the module, whose root is ".".
func local(path string) string {
	if path == module {
		return "."
	}
	return strings.TrimPrefix(path, module+"/")
}

func TestImportsPointDown(t *testing.T) {
	for path, imports := range golist.List(t, `{{join .Imports " "}}`) {
		from := layerOf(local(path))
		if from < 0 && len(imports) > 0 {
			t.Errorf("%s is in no layer; give it one here and in docs/architecture.md", path)
		}
		for _, imported := range imports {
			if within(imported, module) && layerOf(local(imported)) < from {
				t.Errorf("%s imports %s, which lies above it", path, imported)
			}
		}
	}
}

// That keeps out Lua and TOML, whichever library might bring them.
func TestTheHostNeedsOnlyTheStandardLibrary(t *testing.T) {
	for path, dependencies := range golist.List(t, `{{join .Deps " "}}`) {
		for _, needed := range dependencies {
			domain, _, _ := strings.Cut(needed, "/")
			own := within(needed, module+"/host") || slices.Contains(belowHost, local(needed))
			if within(path, module+"/host") && strings.Contains(domain, ".") && !own {
				t.Errorf("%s depends on %s", path, needed)
			}
		}
	}
}

func TestTheManualHasTheSameLayers(t *testing.T) {
	page, err := os.ReadFile("../../docs/architecture.md")
	_, table, _ := strings.Cut(string(page), "|---|---|\n")
	table, _, _ = strings.Cut(table, "\n\n")
	var listed [][]string
	for row := range strings.Lines(table) {
		listed = append(listed, strings.FieldsFunc(strings.Split(row, "|")[1], func(r rune) bool { return strings.ContainsRune("`, ", r) }))
	}
	if err != nil || !slices.EqualFunc(listed, layers[1:], slices.Equal) {
		t.Errorf("docs/architecture.md has the layers %v (%v)", listed, err)
	}
}
