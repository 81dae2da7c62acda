package query

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
)

// Def is a query as it was written, before any type or name is looked up.
type Def struct {
	Mod, Name, Note string
	Pos             diag.Pos
	// Params are what the nodes' "with" can give. One whose declaration is faulty
	// is optional and takes any type, so that its users are not blamed as well.
	Params []host.Param
	// Generator is nil if the file was too faulty to give one.
	Generator *StepDef
	Tests     []*StepDef
	// Unreadable is set if nothing is known of the query but its name.
	Unreadable bool
}

// StepDef is one use of a generator or a test.
type StepDef struct {
	// Mod is the mod in which Type is looked up, if a patch made that another than the query's.
	Mod     string
	Type    string
	TypePos diag.Pos
	// Fields holds the type's parameters and a test's keep, min, max and weight.
	Fields []ast.Field
}
