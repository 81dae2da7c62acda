package api_test

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua/tests/internal/golist"
)

// promised lists the exported names of a package, less those behind the door Backend, which are in
// files named after it.
func promised(p *types.Package) (names []types.Object) {
	for _, name := range p.Scope().Names() {
		o := p.Scope().Lookup(name)
		if o.Exported() && !strings.HasPrefix(filepath.Base(positions.Position(o.Pos()).Filename), "backend") {
			names = append(names, o)
		}
	}
	return names
}

var positions = token.NewFileSet()

// packages reads those that are for games, and the sandbox.
func packages(t *testing.T) (public []*types.Package, sandbox *types.Package) {
	compiled := golist.List(t, "{{.Export}}", "-export", "-deps")
	reader := importer.ForCompiler(positions, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(strings.Join(compiled[path], " "))
	})
	for path, file := range compiled {
		if strings.HasPrefix(path, golist.Module) && len(file) > 0 && !strings.Contains(path+"/", "/internal/") {
			if p := must(reader.Import(path)); !slices.Contains([]string{"main", "bindings", "scripts", "randmod"}, p.Name()) {
				public = append(public, p)
			}
		}
	}
	return public, must(reader.Import(golist.Module + "/internal/lua/sandbox"))
}

func goFeatures(t *testing.T) (lines []string) {
	public, _ := packages(t)
	for _, p := range public {
		for _, o := range promised(p) {
			for _, line := range declarations(o) {
				if strings.Contains(line, "internal/") {
					t.Errorf("%s shows an internal type: %s", p.Path(), line)
				}
				lines = append(lines, shortPath(p)+": "+line)
			}
		}
	}
	return lines
}

func shortPath(p *types.Package) string {
	return strings.TrimPrefix(strings.TrimPrefix(p.Path(), golist.Module+"/"), "github.com/btlua/")
}

// spell leaves out the names of parameters, which may change.
func spell(t types.Type) string {
	switch t := t.(type) {
	case *types.Signature:
		params := spell(t.Params())
		if t.Variadic() {
			params += "..."
		}
		return strings.TrimSuffix(fmt.Sprintf("func%s(%s) (%s)", typeParams(t.TypeParams()), params, spell(t.Results())), " ()")
	case *types.Tuple:
		var parts []string
		for v := range t.Variables() {
			parts = append(parts, spell(v.Type()))
		}
		return strings.Join(parts, ", ")
	}
	return types.TypeString(t, shortPath)
}

func typeParams(list *types.TypeParamList) (text string) {
	for p := range list.TypeParams() {
		text += fmt.Sprintf("[%s %s]", p, spell(p.Constraint()))
	}
	return text
}

func declarations(o types.Object) []string {
	switch o := o.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", o.Name(), spell(o.Type()), o.Val())}
	case *types.TypeName:
		if o.IsAlias() {
			return []string{fmt.Sprintf("type %s = %s", o.Name(), spell(types.Unalias(o.Type())))}
		}
		return members(o.Type().(*types.Named))
	}
	return []string{o.Name() + " " + spell(o.Type())}
}

func members(t *types.Named) (lines []string) {
	name, kind := t.Obj().Name(), spell(t.Underlying())
	switch under := t.Underlying().(type) {
	case *types.Struct:
		kind = "struct"
		for i := range under.NumFields() {
			if f := under.Field(i); f.Exported() {
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s.%s %s %s", name, f.Name(), spell(f.Type()), under.Tag(i))))
			}
		}
		if types.Comparable(t) {
			lines = append(lines, name+" is comparable")
		}
	case *types.Interface: // on one line, since a game's type could not keep up with a new method
		var methods []string
		for m := range under.Methods() {
			methods = append(methods, m.Name()+strings.TrimPrefix(spell(m.Type()), "func"))
		}
		kind = "interface { " + strings.Join(methods, "; ") + " }"
	}
	for m := range t.Methods() {
		if _, pointer := m.Signature().Recv().Type().(*types.Pointer); m.Exported() {
			receiver := map[bool]string{true: "(*%s).%s %s", false: "%s.%s %s"}[pointer]
			lines = append(lines, fmt.Sprintf(receiver, name, m.Name(), spell(m.Type())))
		}
	}
	return append(lines, fmt.Sprintf("type %s%s %s", name, typeParams(t.TypeParams()), kind))
}
