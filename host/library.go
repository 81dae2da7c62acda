package host

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// Library is a set of compiled trees and their node types. It never changes, so
// hosts on many goroutines can share it.
type Library struct {
	types     []*Type
	trees     []*Tree
	typeIndex [4]*ast.Index[*Type] // by Kind
	treeIndex *ast.Index[*Tree]
}

// qualified names a tree or a type with its mod.
type qualified struct{ mod, name string }

// compileLibrary checks and compiles trees, and returns every fault that it finds. If
// there is an error among them, or a definition lacks its root or a type, the
// library is nil.
func compileLibrary(sources ast.Sources[*Type]) (*Library, fault.List) {
	branches := ast.NewIndex[*Type]("task or composite", sources.Depends)
	lib := &Library{
		treeIndex: ast.NewIndex[*Tree]("tree", sources.Depends),
		typeIndex: [4]*ast.Index[*Type]{
			Task: branches, Composite: branches,
			Decorator: ast.NewIndex[*Type]("decorator", sources.Depends),
			Service:   ast.NewIndex[*Type]("service", sources.Depends),
		},
	}
	c := newCompiler(lib)
	for _, t := range slices.Concat(builtins, sources.Types) {
		c.addType(t)
	}
	for _, def := range sources.Trees {
		tree := &Tree{Mod: def.Mod, Name: def.Name, Pos: def.Pos, def: def}
		if old, replaced := lib.treeIndex.Add(def.Mod, def.Name, tree); replaced {
			c.faults.Errorf("todo", def.Pos, "there is already a tree called %q, in %s", def.Name, old.Pos.File)
		}
		lib.trees = append(lib.trees, tree)
	}
	for _, tree := range lib.trees {
		c.compile(tree)
	}
	c.spreadSharedDefaults()
	c.warnOfUnusedKeys(sources.KeyUsers)
	if (c.faults.HasErrors() || c.incomplete) && !sources.KeepFaulty {
		return nil, c.faults.Sorted()
	}
	slices.SortStableFunc(lib.types, func(a, b *Type) int {
		return cmp.Or(cmp.Compare(a.Mod, b.Mod), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return lib, c.faults.Sorted()
}

func (c *compiler) addType(t *Type) {
	for i := range t.Params {
		if err := backend.Check(&t.Params[i], t.Kind); err != nil {
			c.faults.Errorf("todo", t.Pos, "%s: %v", t.Name, err)
		}
	}
	lib := c.library
	if old, replaced := lib.typeIndex[t.Kind].Add(t.Mod, t.Name, t); replaced {
		if t.Mod != "" {
			c.faults.Errorf("todo", t.Pos, "there is already a %s called %q, at %s", old.Kind, t.Name, old.Pos)
		}
		lib.types = slices.DeleteFunc(lib.types, func(other *Type) bool { return other == old })
	}
	lib.types = append(lib.types, t)
}

// Trees lists the trees in the order of their definitions.
func (l *Library) Trees() []*Tree { return slices.Clone(l.trees) }

// Types lists the node types by mod, kind and name.
func (l *Library) Types() []*Type { return slices.Clone(l.types) }

// Tree finds a tree by the name that a mod would use. With from empty, any
// mod's tree is found.
func (l *Library) Tree(from, name string) (*Tree, error) { return l.treeIndex.Find(from, name) }

// findType looks a type up, and says so if it exists only as another kind.
func (l *Library) findType(kind Kind, from, name string) (*Type, error) {
	t, err := l.typeIndex[kind].Find(from, name)
	if err == nil {
		return t, nil
	}
	for _, other := range []Kind{Task, Decorator, Service} {
		if t, missing := l.typeIndex[other].Find(from, name); missing == nil {
			list := [...]string{"children", "children", "decorators", "services"}[t.Kind]
			return nil, fmt.Errorf("%q is a %s, not a %s; it belongs in %s", name, t.Kind, l.typeIndex[kind].What(), list)
		}
	}
	return nil, err
}
