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

// typeNames are those of keys, and "place". An enum key is given as a string.
var typeNames = append(slices.DeleteFunc(slices.Clone(blackboard.TypeNames()), func(name string) bool { return name == "enum" }), "place")

// typeAliases are likely guesses that are too far off for diag.Suggest.
var typeAliases = map[string]string{"number": "float", "boolean": "bool", "integer": "int", "enum": "string", "point": "vector"}

func readParams(fields []ast.Field, faults *fault.List) []host.Param {
	var params []host.Param
	for i, f := range fields {
		if i == query.MaxParams {
			faults.Errorf("todo", f.Pos, "the query has more than %d parameters, which is the limit", query.MaxParams)
			break
		}
		before := len(*faults)
		p := readParam(f, faults)
		if len(*faults) > before {
			p = host.Param{Name: f.Name, Type: blackboard.Any, Optional: true}
		}
		params = append(params, p)
	}
	return params
}

func readParam(f ast.Field, faults *fault.List) host.Param {
	p := host.Param{Name: f.Name}
	if f.Name == "" || strings.HasPrefix(f.Name, "$") {
		faults.Errorf("todo", f.Pos, "the name of a parameter cannot be empty or begin with $")
	}
	switch data := f.Value.Data.(type) {
	case bool, float64:
		p.Default = f.Value.Value()
		p.Type = p.Default.Type()
	case string:
		p.Type = readType(f.Value, faults)
	case []ast.Field:
		readDeclaration(&p, tomldoc.NewTable(fmt.Sprintf("the parameter %q", f.Name), f.Value.Pos, data, faults), faults)
	default:
		faults.Errorf("todo", f.Value.Pos, `the parameter %q needs a type; write a list as in { type = "vector", default = [1, 2] }`, f.Name)
	}
	return p
}

func readDeclaration(p *host.Param, table *tomldoc.Table, faults *fault.List) {
	if table.Require("type") {
		name, _ := table.Field("type")
		p.Type = readType(name.Value, faults)
	}
	if f, given := table.Field("default"); given && p.Type != 0 {
		var err error
		if p.Default, err = p.Convert(f.Value.Value()); err != nil {
			faults.Errorf("todo", f.Value.Pos, "wrong default: the parameter %q %v", p.Name, err)
		}
		p.Optional = p.Default.Type() == 0 // as for an empty list of tags
	}
	p.Doc = table.String("note", "")
	table.RejectUnknown()
}

// readType returns 0 for a fault.
func readType(lit ast.Literal, faults *fault.List) blackboard.Type {
	name, isText := lit.Data.(string)
	switch {
	case !isText:
		faults.Errorf("todo", lit.Pos, "the type of a parameter is a name in quotes, not %s", tomldoc.Describe(lit))
	case name == "place":
		return blackboard.Place
	case slices.Contains(typeNames, name):
		t, _ := blackboard.ParseType(name)
		return t
	case typeAliases[name] != "":
		faults.Errorf("todo", lit.Pos, "unknown parameter type %q; did you mean %q?", name, typeAliases[name])
	default:
		hint := cmp.Or(fault.Suggest(name, typeNames), "; the types are "+strings.Join(typeNames, ", "))
		faults.Errorf("todo", lit.Pos, "unknown parameter type %q%s", name, hint)
	}
	return 0
}
