package luadefs

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/govalue"
)

// game writes the definitions of what a game's options give to scripts.
type game struct {
	out   []byte
	types []bindings.GameType
}

// builtInClasses are those that also get the members of a game's type.
var builtInClasses = map[bindings.Role]string{bindings.AsActor: "bt.Actor", bindings.AsWorld: "bt.World"}

// Game defines the game's modules, components and exposed types. It returns nil if there are none.
func Game(scripts *bindings.Scripts) []byte {
	g := game{types: scripts.GameTypes()}
	for _, m := range scripts.Modules() {
		g.module(m)
	}
	for _, t := range g.types {
		g.printf("\n---@class %s\n", className(t.Type))
		g.members(t, className(t.Type))
	}
	for _, t := range g.types {
		if class := builtInClasses[t.Role]; class != "" {
			g.printf("\n---@class %s\n", class)
			g.members(t, class)
		}
	}
	for _, c := range scripts.Components() {
		g.printf("\n---@class bt.Actor\n---@field public %s %s # nil if the actor has none\n", c.Name, g.typeName(c.Type.Elem()))
	}
	if g.out == nil {
		return nil
	}
	return append([]byte("---@meta\n\n-- What the game gives to scripts. Its own build of \"btlua types\" writes this file.\n"), g.out...)
}

func (g *game) printf(format string, args ...any) { g.out = fmt.Appendf(g.out, format, args...) }

func (g *game) module(m *bindings.GameModule) {
	g.printf("\n---@class module.%s\n", m.Name)
	for _, c := range m.Constants {
		g.printf("---@field public %s %s # %.200s\n", c.Name, cmp.Or(luaTypes[c.Value.Type()], "any"), comment(c.Value.String()))
	}
	for _, f := range m.Functions {
		if signature := g.signature(nil, f.Params, f.Variadic, f.Results); f.Waits {
			g.printf("---@field public %s %s: ... # Waits for the game. If that fails, it returns nil and the cause.\n", f.Name, signature)
		} else {
			g.printf("---@field public %s %s\n", f.Name, signature)
		}
	}
	g.printf("%s = {}\n", m.Name)
}

func (g *game) members(t bindings.GameType, self string) {
	for _, f := range t.Fields {
		if luaName.MatchString(f.Label) {
			g.printf("---@field public %s %s\n", f.Label, g.typeName(f.Type))
		}
	}
	for _, m := range t.Methods {
		params := slices.DeleteFunc(slices.Collect(m.Type.Ins())[1:], func(t reflect.Type) bool {
			return t == reflect.TypeFor[host.Context]() || t == reflect.TypeFor[*host.Context]()
		})
		results := slices.Collect(m.Type.Outs())
		if last := len(results) - 1; last >= 0 && results[last] == reflect.TypeFor[error]() {
			results = results[:last]
		}
		if m.Type.IsVariadic() {
			params[len(params)-1] = params[len(params)-1].Elem()
		}
		g.printf("---@field public %s %s\n", m.Name, g.signature([]string{"self: " + self}, params, m.Type.IsVariadic(), results))
	}
}

// signature numbers the parameters, since Go does not keep their names.
func (g *game) signature(words []string, params []reflect.Type, variadic bool, results []reflect.Type) string {
	for i, t := range params {
		name, kind := fmt.Sprint("arg", i+1), g.typeName(t)
		if variadic && i == len(params)-1 {
			name = "..."
		} else if slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map}, t.Kind()) {
			name += "?"
		}
		if kind == "bt.Vector" || t.Kind() == reflect.Array && kind == "number[]" {
			kind = "bt.Vector|number[]"
		}
		words = append(words, name+": "+kind)
	}
	text, before := "fun("+strings.Join(words, ", ")+")", ": "
	for _, t := range results {
		text, before = text+before+g.typeName(t), ", "
	}
	return text
}

func (g *game) typeName(t reflect.Type) string {
	if t.Kind() == reflect.Pointer && govalue.StandsForActor(t) {
		return "bt.Actor"
	}
	for _, known := range g.types {
		if known.Type == t || known.Type.Elem() == t && t.Kind() == reflect.Struct {
			return className(known.Type)
		}
	}
	// A list may be its own item, so only one level is spelled out.
	if (t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && t.Elem().Kind() != reflect.Slice {
		return g.typeName(t.Elem()) + "[]"
	}
	return cmp.Or(luaTypes[govalue.TypeOf(t)], "any")
}

func className(pointer reflect.Type) string { return "game." + identifier(pointer.Elem().Name()) }
