package authoring_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

func compileSchema(t *testing.T, dir, kind string) *jsonschema.Schema {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(dir, kind+".schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func validate(t *testing.T, schema *jsonschema.Schema, document string) error {
	t.Helper()
	var data map[string]any
	if _, err := toml.Decode(document, &data); err != nil {
		t.Fatalf("%v in:\n%s", err, document)
	}
	return schema.Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(must(json.Marshal(data))))))
}

func TestSchemasAcceptEveryShippedFile(t *testing.T) {
	fresh, out := filepath.Join(t.TempDir(), "fresh"), t.TempDir()
	btlua(t, "new", fresh)
	mods := []string{fresh}
	for _, folder := range slices.Concat(must(filepath.Glob("../../scripts/*")), must(filepath.Glob("../../scripts/tutorials/*"))) {
		if name := filepath.Base(folder); name != "embed.go" && name != "tutorials" {
			mods = append(mods, folder)
		}
	}
	// Warnings about the mods are no concern of the schemas.
	if output, err := exec.Command("btlua", append([]string{"types", "--out", out}, mods...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for kind, place := range map[string]string{"tree": "trees", "patch": "patches", "query": "queries", "scene": "scenes", "blackboard": "blackboards", "mod": "mod.toml"} {
		schema, checked := compileSchema(t, out, kind), 0
		for _, mod := range mods {
			_ = filepath.WalkDir(filepath.Join(mod, place), func(path string, _ fs.DirEntry, missing error) error {
				if missing == nil && filepath.Ext(path) == ".toml" {
					checked++
					if err := validate(t, schema, string(must(os.ReadFile(path)))); err != nil {
						t.Errorf("%s: %.2000v", path, err)
					}
				}
				return nil
			})
		}
		if checked == 0 && kind == "tree" {
			t.Error("no tree was found")
		}
	}
}

func TestTreeSchema(t *testing.T) {
	mod := write(t, filepath.Join(t.TempDir(), "army"), map[string]string{"nodes/strike.lua": `
		bt.task("Strike", {
		  target = bt.actor(), damage = bt.int(1, { min = 0, max = math.huge }),
		  style = bt.enum({ "cut", "stab" }, "cut"), into = bt.key("int", { optional = true }),
		})`})
	out := t.TempDir()
	btlua(t, "types", mod, "--out", out)
	schema := compileSchema(t, out, "tree")
	const wait = `type = "Wait", seconds = 1`
	nested := func(leaf string) string {
		return strings.Repeat(`type = "Selector", children = [{ `, 40) + leaf + strings.Repeat(" }]", 40)
	}
	for _, c := range []struct{ good, bad string }{
		{wait, `type = "Wait", secnds = 1`},
		{wait, `type = "Wiat", seconds = 1`},
		{wait, wait + `, children = []`},
		{`type = "Wait", seconds = "$pause"`, `type = "Wait", seconds = "pause"`},
		{`type = "Strike", target = "$foe"`, `type = "Strike"`},
		{`type = "army:Strike", target = "$foe"`, `type = "navy:Strike", target = "$foe"`},
		{`type = "Strike", target = "$foe", damage = 2.0`, `type = "Strike", target = "$foe", damage = 2.5`},
		{`type = "Strike", target = "$foe", damage = 0`, `type = "Strike", target = "$foe", damage = -1`},
		{`type = "Strike", target = "$foe", style = "stab"`, `type = "Strike", target = "$foe", style = "poke"`},
		{`type = "Strike", target = "$foe", into = "hits"`, `type = "Strike", target = "$foe", into = "$hits"`},
		{wait + `, decorators = ["named"]`, wait + `, decorators = [{ ` + wait + ` }]`},
		{
			wait + `, decorators = [{ type = "Not", of = [{ type = "Blackboard", key = "a", aborts = "both" }] }]`,
			wait + `, decorators = [{ type = "Not", of = [{ type = "Blackboard", key = "a", aborts = "all" }] }]`,
		},
		{nested(wait), `type = "Sequence", children = [{ type = "Selector", children = [{ type = "Wait", secnds = 1 }] }]`},
	} {
		// A node is held to the same rules in place and under a name.
		for _, before := range []string{"root = ", "root = \"top\"\nnodes.top = "} {
			if err := validate(t, schema, before+"{ "+c.good+" }"); err != nil {
				t.Errorf("refused %s: %.1000v", c.good, err)
			}
			if validate(t, schema, before+"{ "+c.bad+" }") == nil {
				t.Errorf("accepted %s", c.bad)
			}
		}
	}
}

func TestSchemasOfStackedMods(t *testing.T) {
	out := t.TempDir()
	btlua(t, "types", write(t, filepath.Join(t.TempDir(), "bare"), map[string]string{"mod.toml": ""}), "--out", out)
	const root, edit = "root = { type = 'Wait' }\n", "\nedit = [{ node = 'a', remove = true }]"
	for kind, cases := range map[string][]struct{ good, bad string }{
		"mod": {{"author = 'a'\nlicense = 'MIT'\nhomepage = 'h'\nconflicts = ['b < 2']", "conflicts = 'b'"}},
		"blackboard": {
			{"parent = 'a'\nblackboard.call = { default = 'Awoo!' }", "call = 'string'"},
			{"blackboard.ore = { type = 'int', renamed_from = ['a', 'b'] }", "blackboard.ore = { type = 'int', renamed_from = 1 }"},
		},
		"tree": {
			{"extends = 'a'" + edit, root + edit},
			{"extends = 'a'", root + "extends = 'a'"},
			{root + "blackboards = ['a']", "blackboards = ['a']"},
			{"root = { type = 'Wait', renamed_from = 'a' }", "root = { type = 'Wait', renamed_from = [1] }"},
		},
		"patch": {
			{"tree = 'a'\nblackboards = ['b']" + edit, "file = 'data/a'" + edit},
			{"file = 'data/a'\nedit = [{ path = 'b.c', append = 1 }, { set = { d = 2 } }]", "tree = 'a'\nedit = [{ path = 'b.c', append = 1 }]"},
			{"file = 'data/a'", "file = 'data/a'\ntree = 'a'"},
		},
	} {
		schema := compileSchema(t, out, kind)
		for _, c := range cases {
			if err := validate(t, schema, c.good); err != nil {
				t.Errorf("the %s schema refused %s: %.1000v", kind, c.good, err)
			}
			if validate(t, schema, c.bad) == nil {
				t.Errorf("the %s schema accepted %s", kind, c.bad)
			}
		}
	}
}
