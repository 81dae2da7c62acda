package schema

import (
	"math"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/tools/internal/reference"
)

var backend host.Backend

var (
	keyRead = object{"type": "string", "pattern": `^\$[^$]`}
	keyName = object{"type": "string", "pattern": `^[^$]`}
)

// use is a table that has the entry as its type. structure holds the fields that
// are no parameters.
func use(e reference.Entry, structure object) object {
	properties := with(structure, object{"type": explained(e.Doc, oneOf(e.Names())), "note": note})
	var required []string
	for _, p := range e.Kind.Settings() {
		if p.Name == "aborts" && !e.Operator {
			p.Values = e.Modes
		}
		properties[p.Name] = parameter(p)
	}
	for _, p := range e.Params {
		if properties[p.Name] = parameter(p); backend.Required(&p) {
			required = append(required, p.Name)
		}
	}
	if e.Operator {
		properties["of"] = explained("The decorators to combine.", with(listOf(ref("decorator")), object{"minItems": 1}))
		required = append(required, "of")
	}
	return with(explained(e.Doc, closed(properties, required...)), object{"title": e.Name})
}

func parameter(p host.Param) object {
	var choices []object
	switch {
	case p.Form == host.KeyName:
		choices = []object{keyName}
	case p.Form == host.Group:
		choices = []object{anyTable}
	case p.Type == blackboard.Any:
		choices = []object{anything}
	default:
		for _, t := range p.Type.Each() {
			choices = append(choices, literals(p, t)...)
		}
		if p.Form == host.LiteralOrKey || len(choices) == 0 {
			choices = append(choices, keyRead)
		}
	}
	schema := either(choices...)
	if p.Default.Type()&^(blackboard.Actor|blackboard.Object) != 0 {
		schema = with(schema, object{"default": p.Default.Plain(func(blackboard.ActorID) string { return "" })})
	}
	return explained(p.Doc, schema)
}

// literals lists the ways to write a value of one type. An actor or an object has none.
func literals(p host.Param, t blackboard.Type) []object {
	switch t {
	case blackboard.Bool:
		return []object{typed("boolean")}
	case blackboard.Int:
		return []object{bounded("integer", p)}
	case blackboard.Float:
		return []object{bounded("number", p)}
	case blackboard.Enum:
		if len(p.Values) > 0 {
			return []object{oneOf(p.Values)}
		}
	case blackboard.String, blackboard.Class:
		return []object{typed("string")}
	case blackboard.Vector:
		return []object{vector}
	case blackboard.Tags:
		return []object{typed("string"), listOf(typed("string"))}
	case blackboard.Table:
		return []object{typed("array"), anyTable}
	}
	return nil
}

func bounded(name string, p host.Param) object {
	schema := typed(name)
	for keyword, bound := range map[string]*float64{"minimum": p.Min, "maximum": p.Max} {
		if bound != nil && math.Abs(*bound) < math.Inf(1) { // JSON has no math.huge
			schema[keyword] = *bound
		}
	}
	return schema
}
