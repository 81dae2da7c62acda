package layering_test

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
)

// leakFinder follows a type through all that another package can reach of it.
type leakFinder map[types.Type]bool

// leaks tells whether a gopher-lua type can be reached.
func (seen leakFinder) leaks(t types.Type) bool {
	if t = types.Unalias(t); seen[t] {
		return false
	}
	seen[t] = true
	var parts []types.Type
	add := func(o types.Object, embedded bool) {
		if o.Exported() || embedded {
			parts = append(parts, o.Type())
		}
	}
	switch t := t.(type) {
	case *types.Named:
		if home := t.Obj().Pkg(); home != nil && within(home.Path(), gopherLua) {
			return true
		}
		parts = append(slices.Collect(t.TypeArgs().Types()), t.Underlying())
		for m := range t.Methods() {
			add(m, false)
		}
	case *types.Struct:
		for f := range t.Fields() {
			add(f, f.Embedded())
		}
	case *types.Interface:
		for m := range t.Methods() {
			add(m, false)
		}
	case *types.Signature:
		parts = []types.Type{t.Params(), t.Results()}
	case *types.Tuple:
		for v := range t.Variables() {
			parts = append(parts, v.Type())
		}
	case *types.Map:
		parts = []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		parts = []types.Type{t.Elem()}
	}
	return slices.ContainsFunc(parts, seen.leaks)
}

func TestNoExportedNameLeadsToGopherLua(t *testing.T) {
	compiled := list(t, "{{.Export}}", "-export", "-deps")
	reader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(strings.Join(compiled[path], " "))
	})
	leaksOf := func(path string) (names []string) {
		p, err := reader.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range p.Scope().Names() {
			if o := p.Scope().Lookup(name); o.Exported() && (leakFinder{}).leaks(o.Type()) {
				names = append(names, name)
			}
		}
		return names
	}
	if len(leaksOf(module+"/internal/sandbox")) == 0 {
		t.Error("the search finds no gopher-lua type even in the sandbox")
	}
	for path, file := range compiled {
		if within(path, module) && len(file) > 0 && !strings.Contains(path+"/", "/internal/") {
			if names := leaksOf(path); len(names) > 0 {
				t.Errorf("%s shows gopher-lua through %v", path, names)
			}
		}
	}
}
