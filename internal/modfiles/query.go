package modfiles

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/query"
	"github.com/btlua/btlua/internal/tomldoc"
)

// ParseQuery reads a mod's query and adds every fault to faults. It never returns nil,
// so that the users of a faulty query are not blamed as well.
func ParseQuery(file *Document, faults *fault.List) *query.Def {
	def := &query.Def{Mod: file.Mod, Name: file.Name, Pos: file.Pos, Unreadable: file.Unreadable}
	if file.Unreadable {
		return def
	}
	fields := file.Fields
	doc := tomldoc.NewTable("a query", def.Pos, fields, faults)
	def.Note = doc.String("note", "")
	def.Params = readQueryParams(doc.Fields("params"), faults)
	if generator, given := doc.Field("generator"); given {
		def.Generator = readQueryStep("the generator", generator.Value, faults)
	} else if !slices.ContainsFunc(fields, meansGenerator) {
		faults.Errorf("missing-field", def.Pos, `a query needs a [generator], with a type such as "Grid", "Ring" or "Actors"`)
	}
	for _, test := range testsOf(doc, faults) {
		if step := readQueryStep("a test", test, faults); step != nil {
			def.Tests = append(def.Tests, step)
		}
	}
	doc.RejectUnknown()
	return def
}

func meansGenerator(f ast.Field) bool { return fault.Suggest(f.Name, []string{"generator"}) != "" }

func testsOf(doc *tomldoc.Table, faults *fault.List) []ast.Literal {
	tests, _ := doc.Field("tests")
	if _, single := tests.Value.Data.([]ast.Field); single {
		faults.Errorf("wrong-type", tests.Pos, "the tests are a list: write [[tests]], in double brackets, above each one")
		return []ast.Literal{tests.Value}
	}
	return doc.List("tests")
}

// readQueryStep returns nil for a step without a type.
func readQueryStep(what string, value ast.Literal, faults *fault.List) *query.StepDef {
	fields, isTable := value.Data.([]ast.Field)
	if !isTable {
		faults.Errorf("wrong-type", value.Pos, "%s must be a table with a type, not %s", what, tomldoc.Describe(value))
		return nil
	}
	table := tomldoc.NewTable(what, value.Pos, fields, faults)
	table.String("note", "")
	if !table.Require("type") {
		return nil
	}
	step := &query.StepDef{Type: table.String("type", ""), TypePos: table.Pos("type")}
	for _, f := range fields {
		if _, isText := f.Value.Data.(string); f.Name == "type" && !isText {
			return nil
		}
		if f.Name != "type" && f.Name != "note" {
			step.Fields = append(step.Fields, f)
		}
	}
	return step
}

// typeNames are those of keys, and "place". An enum key is given as a string.
var typeNames = append(slices.DeleteFunc(slices.Clone(blackboard.TypeNames()), func(name string) bool { return name == "enum" }), "place")

// typeAliases are likely guesses that are too far off for fault.Suggest.
var typeAliases = map[string]string{"number": "float", "boolean": "bool", "integer": "int", "enum": "string", "point": "vector"}

func readQueryParams(fields []ast.Field, faults *fault.List) []host.Param {
	var params []host.Param
	for i, f := range fields {
		if i == query.MaxParams {
			faults.Errorf("limit", f.Pos, "the query has more than %d parameters, which is the limit", query.MaxParams)
			break
		}
		before := len(*faults)
		p := readQueryParam(f, faults)
		if len(*faults) > before {
			p = host.Param{Name: f.Name, Type: blackboard.Any, Optional: true}
		}
		params = append(params, p)
	}
	return params
}

func readQueryParam(f ast.Field, faults *fault.List) host.Param {
	p := host.Param{Name: f.Name}
	if f.Name == "" || strings.HasPrefix(f.Name, "$") {
		faults.Errorf("bad-name", f.Pos, "the name of a parameter cannot be empty or begin with $")
	}
	switch data := f.Value.Data.(type) {
	case bool, float64:
		p.Default = f.Value.Value()
		p.Type = p.Default.Type()
	case string:
		p.Type = readParamType(f.Value, faults)
	case []ast.Field:
		readParamDeclaration(&p, tomldoc.NewTable(fmt.Sprintf("the parameter %q", f.Name), f.Value.Pos, data, faults), faults)
	default:
		faults.Errorf("missing-field", f.Value.Pos, `the parameter %q needs a type; write a list as in { type = "vector", default = [1, 2] }`, f.Name)
	}
	return p
}

func readParamDeclaration(p *host.Param, table *tomldoc.Table, faults *fault.List) {
	if table.Require("type") {
		name, _ := table.Field("type")
		p.Type = readParamType(name.Value, faults)
	}
	if f, given := table.Field("default"); given && p.Type != 0 {
		var err error
		if p.Default, err = p.Convert(f.Value.Value()); err != nil {
			faults.Errorf("bad-parameter", f.Value.Pos, "wrong default: the parameter %q %v", p.Name, err)
		}
		p.Optional = p.Default.Type() == 0 // as for an empty list of tags
	}
	p.Doc = table.String("note", "")
	table.RejectUnknown()
}

// readParamType returns 0 for a fault.
func readParamType(lit ast.Literal, faults *fault.List) blackboard.Type {
	name, isText := lit.Data.(string)
	switch {
	case !isText:
		faults.Errorf("wrong-type", lit.Pos, "the type of a parameter is a name in quotes, not %s", tomldoc.Describe(lit))
	case name == "place":
		return blackboard.Place
	case slices.Contains(typeNames, name):
		t, _ := blackboard.ParseType(name)
		return t
	case typeAliases[name] != "":
		faults.Errorf("unknown-name", lit.Pos, "unknown parameter type %q; did you mean %q?", name, typeAliases[name])
	default:
		hint := cmp.Or(fault.Suggest(name, typeNames), "; the types are "+strings.Join(typeNames, ", "))
		faults.Errorf("unknown-name", lit.Pos, "unknown parameter type %q%s", name, hint)
	}
	return 0
}
