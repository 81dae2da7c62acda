package query

import (
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/fault"
)

// input is where a node gets the value for one parameter of a query.
type input struct {
	key   *host.Arg // nil for a literal or a default
	value blackboard.Value
}

func (in *input) get(c host.Context) blackboard.Value {
	if in.key != nil {
		return in.key.Value(c)
	}
	return in.value
}

// matchWith pairs a node's "with" with the parameters of a query. It reports each
// fault, when the tree loads or, if a key names the query, when that is first run.
func matchWith(def *Def, node *host.Node, report func(at *host.Arg, format string, args ...any)) []input {
	with := node.Arg("with")
	inputs := make([]input, len(def.Params))
	given := make([]bool, len(def.Params))
	var meant misspellings
	for _, field := range with.Fields {
		i := paramIndex(def.Params, field.Name)
		if i < 0 {
			report(field, "the query %q has no parameter %q%s", def.Name, field.Name, meant.hint(field.Name, def.Params))
			continue
		}
		var err error
		given[i] = true
		if inputs[i], err = readInput(&def.Params[i], field, node.Tree); err != nil {
			report(field, "%q of the query %q %v", field.Name, def.Name, err)
		}
	}
	for i := range def.Params {
		switch p := &def.Params[i]; {
		case given[i]:
		case !backend.Required(p):
			inputs[i].value = p.Default
		case !meant.include(p.Name):
			at := with
			if !with.Given {
				at = node.Arg("query")
			}
			report(at, "the query %q needs the parameter %q, which takes %s; give it as in with = { %s = \"$key\" }",
				def.Name, p.Name, p.Describe(), p.Name)
		}
	}
	return inputs
}

// readInput's error completes a sentence that begins with the parameter's name.
func readInput(p *host.Param, field *host.Arg, tree *host.Tree) (input, error) {
	if key := field.Key; key != nil {
		if accepts(p.Type, key.Type) {
			return input{key: field}, nil
		}
		hint := ""
		if isPlace(p.Type) && isPlace(key.Type) {
			hint = `; a parameter of the type "place" takes either`
		}
		return input{}, fault.New("wrong-type", "takes %s, but the key %q is %s%s", p.Describe(), key.Name, key.Describe(), hint)
	}
	text := field.Literal().Text()
	value, err := p.Convert(field.Literal())
	if err != nil && slices.ContainsFunc(tree.Keys, func(k *blackboard.Key) bool { return k.Name == text }) {
		err = fault.New("wrong-type", "%w; to read that key, write %q", err, "$"+text)
	}
	return input{value: value}, err
}

// gameInputs passes a node's "with" on as it stands, since a game's query declares
// nothing. Two or three numbers are taken for a vector.
func gameInputs(with *host.Arg) []input {
	inputs := make([]input, len(with.Fields))
	for i, field := range with.Fields {
		if field.Key != nil {
			inputs[i].key = field
		} else if vector, err := (&blackboard.Key{Type: blackboard.Vector}).Convert(field.Literal()); err == nil {
			inputs[i].value = vector
		} else {
			inputs[i].value = field.Literal()
		}
	}
	return inputs
}
