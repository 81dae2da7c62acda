// Package describe words a compiled node as its tree gave it, with nothing of
// any agent's state. Its results are one line each, and free of control
// characters; a format with markup must still escape them.
package describe

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/tools/internal/display"
)

// Title gives the node's type, after its name if it has one: "rest: Wait".
func Title(n *host.Node) string {
	if n.Name == "" {
		return display.Escape(n.TypeName)
	}
	return display.Escape(n.Name + ": " + n.TypeName)
}

// Arguments lists what the tree gave the node, each as `seconds = 2`. An abort
// mode is listed whenever it has effect, since it may come from an operator
// around the decorator or from its type.
func Arguments(n *host.Node) []string {
	var list []string
	for i, arg := range n.Args {
		switch isOwn := i < len(n.Type.Params); {
		case !isOwn && arg.Name == "aborts":
			if n.Aborts != host.AbortNone {
				list = append(list, "aborts = "+strconv.Quote(n.Aborts.String()))
			}
		case arg.Given && isOwn:
			list = append(list, argument(arg, n.Type.Params[i].Form))
		case arg.Given:
			list = append(list, argument(arg, host.LiteralOrKey))
		}
	}
	return list
}

func argument(arg *host.Arg, form host.ParamForm) string {
	var value string
	switch {
	case form == host.Group:
		fields := make([]string, len(arg.Fields))
		for i, field := range arg.Fields {
			fields[i] = argument(field, host.LiteralOrKey)
		}
		value = table(fields)
	case arg.Key == nil:
		value = Literal(arg.Literal())
	case form == host.KeyName:
		value = strconv.Quote(arg.Key.Name)
	default:
		value = strconv.Quote("$" + arg.Key.Name)
	}
	return fieldName(arg.Name) + " = " + value
}

// Literal spells a value in the manner of a tree file.
func Literal(v blackboard.Value) string {
	var parts []string
	switch v.Type() {
	case 0: // an empty list of tags, or an empty class
		return "unset"
	case blackboard.String, blackboard.Enum, blackboard.Class:
		if strings.HasPrefix(v.Text(), "$") {
			return strconv.Quote("$" + v.Text())
		}
		return strconv.Quote(v.Text())
	case blackboard.Vector:
		for _, axis := range []float64{v.Vec().X, v.Vec().Y, v.Vec().Z} {
			parts = append(parts, blackboard.FloatValue(axis).String())
		}
		if v.Vec().Z == 0 {
			parts = parts[:2]
		}
	case blackboard.Tags:
		for _, tag := range v.Tags() {
			parts = append(parts, strconv.Quote(tag))
		}
	case blackboard.Table:
		for _, item := range v.Data().List {
			parts = append(parts, Literal(item))
		}
		for _, entry := range v.Data().Entries {
			parts = append(parts, fieldName(entry.Key.String())+" = "+Literal(entry.Value))
		}
		if len(v.Data().Entries) > 0 {
			return table(parts)
		}
	default:
		return v.String()
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func table(fields []string) string {
	if len(fields) == 0 {
		return "{}"
	}
	return "{ " + strings.Join(fields, ", ") + " }"
}

var bareName = regexp.MustCompile(`^[\w-]+$`)

func fieldName(name string) string {
	if bareName.MatchString(name) {
		return name
	}
	return strconv.Quote(name)
}
