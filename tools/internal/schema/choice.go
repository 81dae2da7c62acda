package schema

import (
	"fmt"
	"maps"
	"slices"

	"github.com/btlua/btlua/tools/internal/reference"
)

// offering adds choices for editors to complete from, without changing what is valid.
// Taplo completes from anyOf, and does not look into then or else.
func offering(schema object, choices ...object) object {
	offered := []any{true}
	for _, choice := range choices {
		offered = append(offered, choice)
	}
	return with(schema, object{"anyOf": offered})
}

// fork holds a value to one of two schemas.
func fork(test, then, otherwise object) object {
	return offering(object{"if": test, "then": then, "else": otherwise}, otherwise, then)
}

// either merges schemas that have one type each, since a keyword such as minimum is
// passed over for values of other types. Two of one type allow any value of that type.
func either(choices ...object) object {
	if len(choices) == 1 {
		return choices[0]
	}
	if i := slices.IndexFunc(choices, func(c object) bool { return c["enum"] != nil }); i >= 0 {
		others := either(slices.Concat(choices[:i], choices[i+1:])...)
		return offering(object{"if": others, "else": choices[i]}, choices[i])
	}
	byType := map[string]object{}
	for _, choice := range choices {
		name := choice["type"].(string)
		if byType[name] != nil {
			choice = typed(name)
		}
		byType[name] = choice
	}
	if byType["number"] != nil {
		delete(byType, "integer")
	}
	merged := object{}
	for _, choice := range byType {
		maps.Copy(merged, choice)
	}
	return with(merged, object{"type": slices.Sorted(maps.Keys(byType))})
}

// definition names the table for an entry by its place in the list.
func definition(index int) string { return fmt.Sprint("type", index) }

// define gives the table for each entry of the kinds. structures has, for each kind,
// the fields that are no parameters.
func define(entries []reference.Entry, structures map[reference.Kind]object) object {
	definitions := object{}
	for i, e := range entries {
		if structure, wanted := structures[e.Kind]; wanted {
			definitions[definition(i)] = use(e, structure)
		}
	}
	return definitions
}

// byType holds a table to the definition that its type names, and to lists, which are
// fields whose items are checked whatever the type.
func byType(entries []reference.Entry, lists object, kinds ...reference.Kind) object {
	var all []object
	named := map[string][]object{}
	for i, e := range entries {
		if slices.Contains(kinds, e.Kind) {
			all = append(all, ref(definition(i)))
			for _, name := range e.Names() {
				named[name] = append(named[name], ref(definition(i)))
			}
		}
	}
	names := slices.Sorted(maps.Keys(named))
	typeIn := func(names ...string) object {
		return with(having("type"), object{"properties": object{"type": oneOf(names)}})
	}
	rules := []object{typeIn(names...)}
	if lists != nil {
		rules, all = append(rules, open(object{"properties": lists})), append(all, closed(lists))
	}
	for _, name := range names {
		table := named[name][0]
		if len(named[name]) > 1 { // in two mods, or of two kinds
			table = object{"anyOf": named[name]}
		}
		rules = append(rules, open(object{"if": typeIn(name), "then": table}))
	}
	// Taplo completes nothing from a schema that has an allOf of its own.
	return offering(object{"if": anyTable, "then": object{"allOf": rules}, "else": anyTable}, all...)
}
