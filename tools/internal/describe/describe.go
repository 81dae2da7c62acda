// Package describe puts nodes and values into words. What it says of a compiled node
// is one line without control characters; a format with markup must still escape it.
package describe

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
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
		value = treeFile.table(fields)
	case arg.Key == nil:
		value = Literal(arg.Literal())
	case form == host.KeyName:
		value = strconv.Quote(arg.Key.Name)
	default:
		value = strconv.Quote("$" + arg.Key.Name)
	}
	return treeFile.FieldName(arg.Name) + " = " + value
}

var nextArgument = regexp.MustCompile(`, (\w+ = )`)

// OutlineArguments splits the `name = value` pairs of an outline's node.
func OutlineArguments(n trace.Node) []string {
	if n.Args == "" {
		return []string{}
	}
	return strings.Split(nextArgument.ReplaceAllString(n.Args, "\n$1"), "\n")
}

var leadingPosition = regexp.MustCompile(`^([^\n]+?\.(?i:lua|toml)):(\d{1,9})\b`)

// Position reads the FILE:LINE that begins the text of an error or a warning, which is
// how a trace gives it. It returns "" and 0 if there is none.
func Position(text string) (file string, line int) {
	if match := leadingPosition.FindStringSubmatch(text); match != nil {
		file = match[1]
		line, _ = strconv.Atoi(match[2]) // nine digits always fit
	}
	return file, line
}

// TreeOf gives the "mod:name" of an event's tree.
func TreeOf(e *trace.Event) string {
	if e.ModOfTree() == "" {
		return e.Tree
	}
	return e.ModOfTree() + ":" + e.Tree
}
