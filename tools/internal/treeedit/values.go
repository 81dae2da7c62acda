package treeedit

// This file holds what TOML text means, without its layout: map[string]any,
// []any and scalars. An edit of the text is checked against an edit of these.

import (
	"errors"
	"slices"
	"strings"

	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/tomldoc"
)

func firstCause(faults fault.List) error { return errors.New(faults[0].Words()) }

// readValue reads text that is one TOML value and nothing else.
func readValue(text string) (any, error) {
	const key = "v = "
	var faults fault.List
	fields, ok := tomldoc.Parse("", []byte(key+text), &faults)
	if !ok {
		return nil, firstCause(faults)
	}
	top, ok := tomldoc.Scan("", key+text, &faults)
	if !ok || top.Children[0].Value.End != len(key+text) {
		return nil, errors.New("it must be one value, with nothing after it")
	}
	return plain(fields[0].Value.Data), nil
}

// tidy takes a value as a form sends it.
func tidy(text string) string {
	return asTOML10(strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")))
}

func plain(data any) any {
	switch data := data.(type) {
	case []ast.Field:
		table := make(map[string]any, len(data))
		for _, field := range data {
			table[field.Name] = plain(field.Value.Data)
		}
		return table
	case []ast.Literal:
		items := make([]any, len(data))
		for i, item := range data {
			items[i] = plain(item.Data)
		}
		return items
	}
	return data
}

func valueAt(value any, a address) any {
	for _, step := range a {
		if name, ok := step.(string); ok {
			value = value.(map[string]any)[name]
		} else {
			value = value.([]any)[step.(int)]
		}
	}
	return value
}

// sameValue takes an empty list or table to be as good as none, since one that
// is written with headers or dotted keys goes with its last entry.
func sameValue(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		other, ok := b.(map[string]any)
		for name := range other {
			if _, both := a[name]; !both && !sameValue(other[name], nil) {
				return false
			}
		}
		for name := range a {
			if !sameValue(a[name], other[name]) {
				return false
			}
		}
		return ok || b == nil
	case []any:
		other, ok := b.([]any)
		return (ok || b == nil) && slices.EqualFunc(a, other, sameValue)
	}
	return a == b
}
