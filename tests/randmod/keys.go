package randmod

import (
	"github.com/btlua/btlua/internal/ast"
)

// key is a key that every tree declares.
type key struct {
	name        string
	declaration table
	// values are few, so that conditions often change their answers.
	values []any
	ops    []string
}

var (
	truths   = []any{true, false}
	counts   = []any{0.0, 1.0, 2.0}
	places   = []any{[]any{1.0, 0.0}, []any{0.0, 1.0}, []any{-1.0, 0.5}, []any{0.0, 0.0}}
	setOps   = []string{"set", "not_set"}
	orderOps = []string{"set", "==", "!=", "<", "<=", ">", ">="}
	partOps  = []string{"set", "==", "contains", "not_contains"}
)

var keys = []key{
	{"a", table{"type", "bool"}, truths, setOps},
	{"b", table{"type", "bool", "default", true}, truths, setOps},
	{"alarm", table{"type", "bool", "shared", true}, truths, setOps},
	{"n", table{"type", "int"}, counts, orderOps},
	{"own", table{"type", "int", "private", true}, counts, orderOps},
	{"delay", table{"type", "float", "default", 0.7}, []any{0.0, 0.4, 1.5}, orderOps},
	{"pace", table{"type", "float", "default", 1.2, "shared", true}, []any{0.2, 0.9, 3.0}, orderOps},
	{"mood", table{"type", "enum", "values", []any{"calm", "angry"}}, []any{"calm", "angry"}, orderOps},
	{"word", table{"type", "string"}, []any{"", "red", "red fox"}, partOps},
	{"marks", table{"type", "tags"}, []any{"a", "a.b", "c"}, partOps},
	{"spot", table{"type", "vector", "default", []any{1, 0}}, places, setOps},
	{"beacon", table{"type", "vector", "shared", true}, places, setOps},
}

// key favours the first few, so that writers and watchers meet.
func (g *generator) key() key {
	if g.chance(0.6) {
		return pick(g, keys[:4]...)
	}
	return pick(g, keys...)
}

// literal gives one of a key's values as the compiler would read it.
func literal(value any) ast.Literal {
	items, isList := value.([]any)
	if !isList {
		return ast.Literal{Data: value}
	}
	var list []ast.Literal
	for _, item := range items {
		list = append(list, literal(item))
	}
	return ast.Literal{Data: list}
}
