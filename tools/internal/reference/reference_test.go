package reference

import (
	"flag"
	"os"
	"testing"

	"github.com/btlua/btlua"
)

var update = flag.Bool("update", false, "rewrite docs/nodes.md")

func builtIn(t *testing.T) []Entry {
	t.Helper()
	mods, err := btlua.LoadDirs(nil)
	if err != nil {
		t.Fatal(err)
	}
	return Of(mods)
}

func TestTheManualIsCurrent(t *testing.T) {
	const page = "../../../docs/nodes.md"
	want := Markdown(builtIn(t))
	if *update {
		if err := os.WriteFile(page, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(page); err != nil || string(got) != want {
		t.Errorf("docs/nodes.md is out of date (%v); run: go test ./tools/internal/reference -update", err)
	}
}

func TestEveryBuiltInIsDescribed(t *testing.T) {
	for _, e := range builtIn(t) {
		if e.Doc == "" {
			t.Errorf("%s has no description", e.Name)
		}
		for _, p := range append(e.Kind.Settings(), e.Params...) {
			if p.Doc == "" {
				t.Errorf("%q of %s has no description", p.Name, e.Name)
			}
		}
	}
}
