// Package tomldoc reads a TOML file into fields that know where they stand.
//
// BurntSushi/toml decodes the file, but keeps no usable positions, lets some
// keys be defined twice, and takes quadratic time on deep nesting. So [Scan] goes
// first: it outlines the text, enforces the limits, and explains mistakes in a
// designer's words. [Parse] then joins the decoded values to that outline, and
// [Table] reads the result by name and type.
package tomldoc

import (
	"errors"
	"fmt"
	"math"

	"github.com/BurntSushi/toml"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/textfile"
)

// maxWhole bounds the whole numbers that a float64 holds exactly.
const maxWhole = 1 << 53

// Parse returns the top-level fields of a TOML file, in the order of the file.
// All numbers are float64, and inf is one of them. If the file has a fault,
// Parse adds it to faults and returns false; a syntax error hides later ones.
func Parse(file string, data []byte, faults *fault.List) (doc []ast.Field, ok bool) {
	text, ok := textfile.Decode(file, data, faults)
	if !ok {
		return nil, false
	}
	source := string(text)
	outline, ok := Scan(file, source, faults)
	if !ok {
		return nil, false
	}
	values, err := decode(source)
	if err != nil {
		at, cause := diag.Pos{File: file, Line: 1, Column: 1}, err.Error()
		if syntax, ok := errors.AsType[toml.ParseError](err); ok {
			at, cause = newLocator(source).span(syntax.Position.Start, 0).pos(file), syntax.Message
		}
		faults.Errorf("syntax", at, "this cannot be read as TOML: %s", cause)
		return nil, false
	}
	j := joiner{file: file, text: source}
	doc = j.fields(outline, values)
	if len(j.faults) > 0 {
		*faults = append(*faults, j.faults...)
		return nil, false
	}
	return doc, true
}

func decode(text string) (values map[string]any, err error) {
	// The library panics where it finds its own state inconsistent.
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	_, err = toml.Decode(text, &values)
	return values, err
}

// decodeAlone decodes the text of one string, number or boolean.
func decodeAlone(text string) (any, error) {
	values, err := decode("v=" + text)
	return values["v"], err
}

// joiner walks an outline and the decoded values side by side.
type joiner struct {
	file, text string
	faults     fault.List
}

func (j *joiner) fields(table *Node, decoded any) []ast.Field {
	values, _ := decoded.(map[string]any)
	fields := make([]ast.Field, len(table.Children))
	for i, child := range table.Children {
		fields[i] = ast.Field{Name: child.Name, Pos: child.Key.pos(j.file), Value: j.literal(child, values[child.Name])}
	}
	return fields
}

func (j *joiner) items(array *Node, decoded any) []ast.Literal {
	values, _ := decoded.([]any)
	tables, _ := decoded.([]map[string]any)
	items := make([]ast.Literal, len(array.Children))
	for i, child := range array.Children {
		// A list that lacks items is no guide to any. The library drops all but
		// the tables from one, if a table in it has the key "".
		var value any
		if len(values) == len(items) {
			value = values[i]
		} else if len(tables) == len(items) {
			value = tables[i]
		}
		items[i] = j.literal(child, value)
	}
	return items
}

func (j *joiner) literal(n *Node, decoded any) ast.Literal {
	literal := ast.Literal{Pos: n.Value.pos(j.file), Dotted: n.Form == DottedTable || n.Form == ImpliedTable}
	switch n.Form {
	case Scalar:
		literal.Data = j.scalar(n, decoded)
		if text, isText := literal.Data.(string); isText && n.Value.End-n.Value.Start != len(text)+len(`""`) {
			literal.Written = j.text[n.Value.Start:n.Value.End]
		}
	case Array, TableArray:
		literal.Data = j.items(n, decoded)
	default:
		literal.Data = j.fields(n, decoded)
	}
	return literal
}

func (j *joiner) scalar(n *Node, decoded any) any {
	at, text := n.Value.pos(j.file), j.text[n.Value.Start:n.Value.End]
	if decoded == nil {
		// The library loses a dotted key, such as a.b, if a was an array in an
		// earlier [[table]]. It has accepted this text, so there is no error.
		decoded, _ = decodeAlone(text)
	}
	switch value := decoded.(type) {
	case bool, string:
	case float64:
		if math.IsNaN(value) {
			j.faults.Errorf("out-of-range", at, "%q stands for \"not a number\", which no setting can use", text)
		}
	case int64:
		if value > maxWhole || value < -maxWhole {
			j.faults.Errorf("out-of-range", at, "%v", tooLarge(text))
		}
		return float64(value)
	default:
		j.faults.Errorf("syntax", at, "%q cannot be read as a value", short(text))
	}
	return decoded
}
