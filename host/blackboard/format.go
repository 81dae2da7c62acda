package blackboard

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// String gives the value as a log shows it. It never shows an address.
func (v Value) String() string {
	switch v.typ {
	case 0:
		return "nil"
	case Bool:
		return strconv.FormatBool(v.Bool())
	case Int:
		return strconv.FormatFloat(v.x, 'f', 0, 64)
	case Float:
		return formatFloat(v.x)
	case Vector:
		return "(" + formatFloat(v.x) + ", " + formatFloat(v.y) + ", " + formatFloat(v.z) + ")"
	case Actor:
		return fmt.Sprintf("actor %d", v.Actor())
	case Object:
		return "object"
	case Tags:
		return "[" + strings.Join(v.Tags(), ", ") + "]"
	case Table:
		return v.Data().format()
	}
	return v.Text()
}

// Describe gives the value for use in an error: `the string "x"`.
func (v Value) Describe() string {
	switch v.typ {
	case String, Enum, Class:
		return fmt.Sprintf("the string %.60q", v.Text())
	case Object, Table, Tags, Actor:
		return v.typ.Article()
	case Vector:
		return "the vector " + v.String()
	}
	return v.String()
}

// formatFloat writes a number as Lua does.
func formatFloat(f float64) string {
	switch {
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	case math.IsNaN(f):
		return "nan"
	}
	return strconv.FormatFloat(f, 'g', 14, 64)
}

func (d *Data) format() string {
	parts := make([]string, 0, len(d.List)+len(d.Entries))
	for _, item := range d.List {
		parts = append(parts, item.String())
	}
	for _, e := range d.Entries {
		parts = append(parts, e.Key.String()+" = "+e.Value.String())
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// Plain returns the value as JSON can hold it: nil, a bool, a float64, a
// string, a []any or a map[string]any. Actors are given by name, and numbers
// that are not finite as "inf", "-inf" and "nan".
func (v Value) Plain(actorName func(ActorID) string) any {
	switch v.typ {
	case 0:
		return nil
	case Bool:
		return v.Bool()
	case Int, Float:
		if v.x*0 != 0 {
			return formatFloat(v.x)
		}
		return v.x
	case Vector:
		return []any{FloatValue(v.x).Plain(nil), FloatValue(v.y).Plain(nil), FloatValue(v.z).Plain(nil)}
	case Actor:
		return actorName(v.Actor())
	case Tags:
		tags := make([]any, len(v.Tags()))
		for i, tag := range v.Tags() {
			tags[i] = tag
		}
		return tags
	case Table:
		return v.Data().plain(actorName)
	}
	return v.String()
}

func (d *Data) plain(actorName func(ActorID) string) any {
	list := make([]any, len(d.List))
	for i, item := range d.List {
		list[i] = item.Plain(actorName)
	}
	if len(d.Entries) == 0 {
		return list
	}
	fields := make(map[string]any, len(list)+len(d.Entries))
	for i, item := range list {
		fields[strconv.Itoa(i+1)] = item
	}
	for _, e := range d.Entries {
		fields[fmt.Sprint(e.Key.Plain(actorName))] = e.Value.Plain(actorName)
	}
	return fields
}
