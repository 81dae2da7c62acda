// Package luadefs writes definitions for the Lua Language Server: the script API,
// the words of scripted tests, and the classes that a set of mods defines.
package luadefs

import (
	_ "embed"
	"fmt"
	"regexp"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/tools/internal/display"
	"github.com/btlua/btlua/tools/internal/reference"
)

//go:embed bt.lua
var scriptAPI []byte

//go:embed tests.lua
var testWords []byte

// Files returns the definition files by name.
func Files(entries []reference.Entry) map[string][]byte {
	return map[string][]byte{"bt.lua": scriptAPI, "bt_tests.lua": testWords, "bt_classes.lua": classes(entries)}
}

// bases gives the class that bt returns for each kind that a script can define.
var bases = map[reference.Kind]string{
	reference.Task:      "bt.Task",
	reference.Decorator: "bt.Decorator",
	reference.Service:   "bt.Service",
	reference.Generator: "bt.Generator",
	reference.Test:      "bt.QueryTest",
}

// classes declares bt.task and its like once more for each class, with the name as
// a literal type. The server picks that declaration by the call's first argument,
// so self has its parameters with no annotation in the script. With "|unknown" a
// script may still annotate the result as a class of its own.
func classes(entries []reference.Entry) []byte {
	out := []byte("---@meta\n\n-- The mods' own classes. \"btlua types\" writes this file anew each time.\n")
	taken := map[string]bool{}
	for _, e := range entries {
		base, scriptable := bases[e.Kind]
		if !scriptable || e.Mod == "" || !quotable(e.Name) {
			continue
		}
		class := identifier(e.Mod) + "." + identifier(e.Name)
		for taken[class] {
			class += "_"
		}
		taken[class] = true
		out = append(out, '\n')
		if e.Doc != "" {
			out = fmt.Appendf(out, "--- %s\n", comment(e.Doc))
		}
		out = fmt.Appendf(out, "---@class %s: %s\n", class, base)
		for _, p := range e.Params {
			if luaName.MatchString(p.Name) {
				out = append(out, field(p)...)
			}
		}
		out = fmt.Appendf(out, "\n---@param name \"%s\"\n---@param parameters? bt.Parameters\n---@param options? bt.ClassOptions\n"+
			"---@return %s|unknown\nfunction bt.%s(name, parameters, options) end\n", e.Name, class, e.Kind.Function())
	}
	return out
}

// field says "public" so that a parameter may be called "private" or "package".
func field(p host.Param) string {
	name := p.Name
	// A key of these types can be unset, even if the tree must name one.
	const mayBeUnset = blackboard.Actor | blackboard.Object
	if p.Optional && p.Default.Type() == 0 || p.Form != host.KeyName && p.Type&mayBeUnset != 0 {
		name += "?"
	}
	line := "---@field public " + name + " " + luaType(p)
	if p.Doc != "" {
		line += " # " + comment(p.Doc)
	}
	return line + "\n"
}

var luaTypes = map[blackboard.Type]string{
	blackboard.Bool:   "boolean",
	blackboard.Int:    "integer",
	blackboard.Float:  "number",
	blackboard.String: "string",
	blackboard.Vector: "bt.Vector",
	blackboard.Actor:  "bt.Actor",
	blackboard.Table:  "table",
}

func luaType(p host.Param) string {
	switch {
	case p.Form == host.KeyName:
		return "string"
	case p.Type == blackboard.Enum && quotable(strings.Join(p.Values, "")):
		return `"` + strings.Join(p.Values, `"|"`) + `"`
	case p.Type == blackboard.Enum:
		return "string"
	case luaTypes[p.Type] != "":
		return luaTypes[p.Type]
	}
	return "any"
}

var (
	luaName   = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	notInName = regexp.MustCompile(`^[^A-Za-z_]|\W`)
)

func identifier(name string) string { return notInName.ReplaceAllString(name, "_") }

// quotable tells whether text can stand in an annotation's quotes as it is.
func quotable(text string) bool {
	return !strings.ContainsAny(text, `"\`) && display.Escape(text) == text
}

// comment keeps a description on its line, and from being read as an annotation.
func comment(doc string) string {
	return display.Escape(strings.TrimLeft(strings.Join(strings.Fields(doc), " "), "@| "))
}
