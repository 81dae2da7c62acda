package tomldoc

import (
	"slices"

	"github.com/btlua/btlua/internal/ast"
)

// Has tells whether one of the fields has a name.
func Has(fields []ast.Field, name string) bool {
	return slices.ContainsFunc(fields, func(f ast.Field) bool { return f.Name == name })
}

// BelowHeader finds a setting that may have been meant for the top of a file, but
// that TOML gives to the table whose header stands above it. Such a setting starts
// its line, and is text.
func BelowHeader(doc []ast.Field, name string) (ast.Field, bool) {
	for _, field := range doc {
		tables, isList := field.Value.Data.([]ast.Literal)
		if !isList {
			tables = []ast.Literal{field.Value}
		}
		for _, table := range tables {
			inner, _ := table.Data.([]ast.Field)
			for _, f := range inner {
				if _, isText := f.Value.Data.(string); isText && f.Name == name && f.Pos.Column == 1 {
					return f, true
				}
			}
			if stray, found := BelowHeader(inner, name); found {
				return stray, true
			}
		}
	}
	return ast.Field{}, false
}
