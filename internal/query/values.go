package query

import (
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/fault"
)

// accepts tells whether a parameter can be fed from a key or another parameter.
// Whether a number is whole, or a text is a value of an enum, shows only in a run.
func accepts(takes, from blackboard.Type) bool {
	if takes&blackboard.Number != 0 {
		takes |= blackboard.Number
	}
	if text := blackboard.String | blackboard.Enum | blackboard.Class; takes&text != 0 {
		takes |= text
	}
	return from == blackboard.Any || from&^takes == 0
}

// convert is Param.Convert, without its allocations for a value that is sound.
func convert(p *host.Param, v blackboard.Value) (blackboard.Value, error) {
	switch t := v.Type(); {
	case t&blackboard.Number != 0 && p.Type&blackboard.Number != 0:
		key := blackboard.Key{Type: blackboard.Int}
		if p.Type&blackboard.Float != 0 {
			key.Type = blackboard.Float
		}
		n, err := key.Convert(v)
		if err == nil && (p.Min == nil || n.Number() >= *p.Min) && (p.Max == nil || n.Number() <= *p.Max) {
			return n, nil
		}
	case t&p.Type != 0 && t != blackboard.Enum:
		return v, nil
	case t == blackboard.String && p.Type == blackboard.Class:
		return (&blackboard.Key{Type: blackboard.Class}).Convert(v)
	}
	return p.Convert(v)
}

func isPlace(t blackboard.Type) bool { return t&^blackboard.Place == 0 }

// missing tells whether a place is unset, or an actor that has left the world.
func missing(c host.Context, place blackboard.Value) bool {
	if place.Type() != blackboard.Actor {
		return place.Type() == 0
	}
	_, exists := c.Host().Actor(place.Actor())
	return !exists
}

func paramNames(params []host.Param) []string {
	names := make([]string, len(params))
	for i := range params {
		names[i] = params[i].Name
	}
	return names
}

// misspellings remembers suggestions, so that a parameter which was misspelt is
// not reported as left out too.
type misspellings []string

// hint returns the end of a message about a name that is none of params.
func (m *misspellings) hint(wrong string, params []host.Param) string {
	names := paramNames(params)
	if hint := fault.Suggest(wrong, names); hint != "" {
		*m = append(*m, hint)
		return hint
	}
	if len(names) == 0 {
		return "; it has none"
	}
	return "; it has " + strings.Join(names, ", ")
}

func (m misspellings) include(name string) bool {
	return slices.ContainsFunc(m, func(hint string) bool { return strings.Contains(hint, strconv.Quote(name)) })
}
