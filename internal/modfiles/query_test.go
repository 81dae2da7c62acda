package modfiles_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/modfiles"
)

const generator = "\ngenerator = { type = 'Ring' }"

func TestParse(t *testing.T) {
	var faults fault.List
	def := modfiles.ParseQuery(modfiles.ParseDocument("m", "q", "q.toml", []byte(`note = "Hides."
[params]
threat = "place"
reach = 8
seen = false
post = { type = "vector", default = [1, 2], note = "Home." }
[generator]
type = "Ring"
radius = "$reach"
[[tests]]
type = "Visible"
note = "Out of sight."
keep = false
`), &faults), &faults)
	if len(faults) > 0 {
		t.Fatal(faults)
	}
	var params []string
	for _, p := range def.Params {
		params = append(params, fmt.Sprintf("%s %v %v%s", p.Name, p.Type, p.Default, p.Doc))
	}
	if got, want := strings.Join(params, "; "), "threat vector or actor nil; reach float 8; seen bool false; post vector (1, 2, 0)Home."; got != want {
		t.Errorf(" got: %s\nwant: %s", got, want)
	}
	got := fmt.Sprintln(def.Note, def.Generator.Type, def.Generator.TypePos, def.Generator.Fields[0].Value.Data, def.Tests[0].Type, len(def.Tests[0].Fields))
	if want := "Hides. Ring q.toml:8:8 $reach Visible 1\n"; got != want {
		t.Errorf(" got: %swant: %s", got, want)
	}
}

func TestFaults(t *testing.T) {
	many := ""
	for i := range 65 {
		many += fmt.Sprintf("params.p%d = 1\n", i)
	}
	for source, want := range map[string]string{
		"":                             `1:1: error: a query needs a [generator]`,
		"[generater]":                  `1:2: error: a query has no setting "generater"; did you mean "generator"?`,
		"generator = 'Ring'":           `1:13: error: the generator must be a table with a type, not the text "Ring"`,
		"generator = {}":               `1:13: error: the generator needs "type"`,
		"generator = { type = 1 }":     `1:22: error: "type" must be text in quotes`,
		"tests = [1]" + generator:      `1:10: error: a test must be a table with a type`,
		"tests.type = 'A'" + generator: `1:1: error: the tests are a list: write [[tests]]`,
		"params = 1" + generator:       `1:10: error: "params" must be a table`,
		many + generator:               `65:8: error: the query has more than 64 parameters`,

		"params.a = 'actr'" + generator:                          `1:12: error: unknown parameter type "actr"; did you mean "actor"?`,
		"params.a = 'number'" + generator:                        `did you mean "float"?`,
		"params.a = 'zzzzzz'" + generator:                        `; the types are bool, int, float, string, vector`,
		"params.a = [1, 2]" + generator:                          `the parameter "a" needs a type`,
		"params.'$a' = 1" + generator:                            `cannot be empty or begin with $`,
		"params.a = { default = 1 }" + generator:                 `the parameter "a" needs "type"`,
		"params.a = { type = 1 }" + generator:                    `is a name in quotes, not the number 1`,
		"params.a = { type = 'int', defalt = 1 }" + generator:    `did you mean "default"?`,
		"params.a = { type = 'int', default = 1.5 }" + generator: `1:38: error: wrong default: the parameter "a" takes an int, not 1.5`,
	} {
		var faults fault.List
		def := modfiles.ParseQuery(modfiles.ParseDocument("m", "q", "q.toml", []byte(source), &faults), &faults)
		if def == nil || len(faults) != 1 || !strings.Contains(faults.String(), want) {
			t.Errorf("%s\n got: %v\nwant: %s", source, faults, want)
		}
	}
}
