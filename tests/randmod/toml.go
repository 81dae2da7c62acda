package randmod

import (
	"fmt"
	"strings"
)

// table is a TOML table as names and values in turn, which keeps their order.
type table []any

// with adds fields.
func (t table) with(fields ...any) table { return append(t, fields...) }

// inline writes a value on one line.
func inline(value any) string {
	var parts []string
	switch v := value.(type) {
	case string:
		return fmt.Sprintf("%q", v)
	case table:
		return "{ " + strings.Join(v.fields(), ", ") + " }"
	case []any:
		for _, item := range v {
			parts = append(parts, inline(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return fmt.Sprint(value)
}

// fields gives "name = value" for each field but the empty lists.
func (t table) fields() []string {
	var fields []string
	for i := 0; i < len(t); i += 2 {
		if text := inline(t[i+1]); text != "[]" {
			fields = append(fields, fmt.Sprintf("%s = %s", t[i], text))
		}
	}
	return fields
}
