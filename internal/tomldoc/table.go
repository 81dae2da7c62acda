package tomldoc

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// Table reads the fields of one table by name and type. A getter reports a value
// of the wrong type and then acts as if the field were absent, so a reader can
// go straight on and find every fault in one pass.
//
// Asking for a field makes it known. Ask for all that the format has, then call
// [Table.RejectUnknown].
type Table struct {
	what   string
	at     diag.Pos
	fields []ast.Field
	known  []string
	faults *fault.List
}

// NewTable starts reading fields. what names the table in messages, as in "a
// scene", and at is blamed for a missing field.
func NewTable(what string, at diag.Pos, fields []ast.Field, faults *fault.List) *Table {
	return &Table{what: what, at: at, fields: fields, faults: faults}
}

// Field returns a field of any type.
func (t *Table) Field(name string) (ast.Field, bool) {
	if !slices.Contains(t.known, name) {
		t.known = append(t.known, name)
	}
	for _, field := range t.fields {
		if field.Name == name {
			return field, true
		}
	}
	return ast.Field{}, false
}

// Pos returns where a field's value stands, or else where the table does.
func (t *Table) Pos(name string) diag.Pos {
	if field, ok := t.Field(name); ok {
		return field.Value.Pos
	}
	return t.at
}

// Require reports each of the named fields that is absent, and tells whether all
// are there.
func (t *Table) Require(names ...string) bool {
	all := true
	for _, name := range names {
		if _, ok := t.Field(name); !ok {
			t.faults.Errorf("missing-field", t.at, "%s needs %q", t.what, name)
			all = false
		}
	}
	return all
}

// RejectUnknown reports each field that was never asked for.
func (t *Table) RejectUnknown() {
	t.RejectUnknownWith(func(ast.Field) string { return "" })
}

// RejectUnknownWith is RejectUnknown with advice, which may be empty, for the
// fields that are no misspelling.
func (t *Table) RejectUnknownWith(advise func(ast.Field) string) {
	for _, field := range t.fields {
		if slices.Contains(t.known, field.Name) {
			continue
		}
		hint := fault.Suggest(field.Name, t.known)
		if hint == "" {
			hint = advise(field)
		}
		if hint == "" && len(t.known) > 0 {
			hint = "; it can have " + strings.Join(t.known, ", ")
		}
		t.faults.Errorf("unknown-field", field.Pos, "%s has no setting %q%s", t.what, short(field.Name), hint)
	}
}

// get returns a field's data if it is a T, which messages call wanted.
func get[T any](t *Table, name, wanted string, fallback T) T {
	field, ok := t.Field(name)
	if !ok {
		return fallback
	}
	data, ok := field.Value.Data.(T)
	if !ok {
		t.wrongType(name, wanted, field.Value)
		return fallback
	}
	return data
}

func (t *Table) wrongType(name, wanted string, value ast.Literal) {
	t.faults.Errorf("wrong-type", value.Pos, "%q must be %s, not %s", name, wanted, Describe(value))
}

// String returns a string field, or fallback.
func (t *Table) String(name, fallback string) string {
	return get(t, name, "text in quotes", fallback)
}

// Bool returns a boolean field, or fallback.
func (t *Table) Bool(name string, fallback bool) bool {
	return get(t, name, "true or false", fallback)
}

// Number returns a field that is a finite number, or fallback.
func (t *Table) Number(name string, fallback float64) float64 {
	if field, ok := t.Field(name); ok {
		if number, ok := field.Value.Data.(float64); ok && !math.IsInf(number, 0) {
			return number
		}
		t.wrongType(name, "a number", field.Value)
	}
	return fallback
}

// Int returns a field that is a whole number from least to most, or fallback.
func (t *Table) Int(name string, fallback, least, most int) int {
	if field, ok := t.Field(name); ok {
		number, ok := field.Value.Data.(float64)
		if ok && number == math.Trunc(number) && float64(least) <= number && number <= float64(most) {
			return int(number)
		}
		t.wrongType(name, fmt.Sprintf("a whole number from %d to %d", least, most), field.Value)
	}
	return fallback
}

// List returns the items of an array field, or nil.
func (t *Table) List(name string) []ast.Literal {
	return get[[]ast.Literal](t, name, "a list in square brackets", nil)
}

// Strings returns the items of a field that is an array of strings, or nil.
func (t *Table) Strings(name string) []string {
	var texts []string
	for _, item := range t.List(name) {
		if text, ok := item.Data.(string); ok {
			texts = append(texts, text)
		} else {
			t.wrongItem(name, "text in quotes", item)
		}
	}
	return texts
}

// Fields returns the fields of a table whose names are the author's own, or nil.
func (t *Table) Fields(name string) []ast.Field {
	return get[[]ast.Field](t, name, "a table", nil)
}

// Table returns a reader for a table field, which is empty if the field is absent.
func (t *Table) Table(name, what string) *Table {
	return NewTable(what, t.Pos(name), t.Fields(name), t.faults)
}

// Tables returns a reader for each table of an array field, such as [[actors]].
func (t *Table) Tables(name, what string) []*Table {
	var tables []*Table
	for _, item := range t.List(name) {
		if fields, ok := item.Data.([]ast.Field); ok {
			tables = append(tables, NewTable(what, item.Pos, fields, t.faults))
		} else {
			t.wrongItem(name, "a table", item)
		}
	}
	return tables
}

func (t *Table) wrongItem(name, wanted string, item ast.Literal) {
	t.faults.Errorf("wrong-type", item.Pos, "each entry of %q must be %s, not %s", name, wanted, Describe(item))
}

// Describe names a value for a message, as in `the number 3` or `a list`.
func Describe(value ast.Literal) string {
	switch data := value.Data.(type) {
	case bool:
		return strconv.FormatBool(data)
	case float64:
		if math.IsInf(data, 0) {
			return "infinity"
		}
		return fmt.Sprintf("the number %.15g", data)
	case string:
		return fmt.Sprintf("the text %q", short(data))
	case []ast.Literal:
		return "a list"
	}
	return "a table"
}
