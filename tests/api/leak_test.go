package api_test

import (
	"go/types"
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
		if home := t.Obj().Pkg(); home != nil && strings.HasPrefix(home.Path(), "github.com/yuin/gopher-lua") {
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

func leaksOf(p *types.Package) (names []string) {
	for _, o := range promised(p) {
		if (leakFinder{}).leaks(o.Type()) {
			names = append(names, o.Name())
		}
	}
	return names
}

func TestNoExportedNameLeadsToGopherLua(t *testing.T) {
	public, sandbox := packages(t)
	if len(leaksOf(sandbox)) == 0 {
		t.Error("the search finds no gopher-lua type even in the sandbox")
	}
	for _, p := range public {
		if names := leaksOf(p); len(names) > 0 {
			t.Errorf("%s shows gopher-lua through %v", p.Path(), names)
		}
	}
}
