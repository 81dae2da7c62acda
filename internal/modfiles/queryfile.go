package modfiles

import (
	"slices"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/query"
	"github.com/btlua/btlua/internal/tomldoc"
)

// ParseQuery reads a mod's query and adds every fault to faults. It never returns nil,
// so that the users of a faulty query are not blamed as well.
func ParseQuery(mod, name, file string, data []byte, faults *fault.List) *query.Def {
	def := &query.Def{Mod: mod, Name: name, Pos: diag.Pos{File: file, Line: 1, Column: 1}}
	fields, ok := tomldoc.Parse(file, data, faults)
	if !ok {
		def.Unreadable = true
		return def
	}
	doc := tomldoc.NewTable("a query", def.Pos, fields, faults)
	def.Note = doc.String("note", "")
	def.Params = readParams(doc.Fields("params"), faults)
	if generator, given := doc.Field("generator"); given {
		def.Generator = readStep("the generator", generator.Value, faults)
	} else if !slices.ContainsFunc(fields, meansGenerator) {
		faults.Errorf("todo", def.Pos, `a query needs a [generator], with a type such as "Grid", "Ring" or "Actors"`)
	}
	for _, test := range testsOf(doc, faults) {
		if step := readStep("a test", test, faults); step != nil {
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
		faults.Errorf("todo", tests.Pos, "the tests are a list: write [[tests]], in double brackets, above each one")
		return []ast.Literal{tests.Value}
	}
	return doc.List("tests")
}

// readStep returns nil for a step without a type.
func readStep(what string, value ast.Literal, faults *fault.List) *query.StepDef {
	fields, isTable := value.Data.([]ast.Field)
	if !isTable {
		faults.Errorf("todo", value.Pos, "%s must be a table with a type, not %s", what, tomldoc.Describe(value))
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
