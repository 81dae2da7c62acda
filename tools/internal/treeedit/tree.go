package treeedit

// This file puts a tree together as it runs, and keeps the way back from each node to its text.

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/modfiles"
)

// Workspace is what trees are edited in.
type Workspace struct {
	// Mods are in the order of loading.
	Mods  []modfiles.ModFiles
	Types []*host.Type
	// Mod is the mod whose files the edits go to.
	Mod string
	// ReadOnly names the mods whose files cannot be written.
	ReadOnly []string
	// NewPatch is the file to make, without data, if the mod needs a patch and has none.
	NewPatch modfiles.File
}

// Tree is a tree with its parents' nodes and all patches. It never changes; an edit gives a new one.
//
// Edits are worked out on the tree as the working mod has it with only its dependencies,
// so that they rely on no other mod.
type Tree struct {
	ID, File, Extends string
	// Root is nil if the files give none.
	Root *Node
	// Selected is the node that the last edit was about, and Notice what its maker should know.
	Selected *Node
	Notice   string
	// Changes has the files that edits have written. Nil deletes one.
	Changes map[string][]byte

	work       Workspace
	names      *nameIndexes
	sources    map[string]fileOfMod
	parsed     map[string]*File
	full, solo *assembly
}

type fileOfMod struct {
	mod  string
	data []byte
}

// assembly is the tree as some of the mods make it.
type assembly struct {
	*modfiles.Trace
	root  *Node
	nodes map[modfiles.Origin]*Node // without the displaced ones
}

// Displaced is a node that a mod's patch has replaced or removed.
type Displaced struct {
	Mod, File string
	Removed   bool
	Node      *Node

	by modfiles.EditID
}

// Open returns the tree "mod:name". It fails only if the tree's own file is missing or not TOML.
func Open(work Workspace, id string) (*Tree, error) {
	t := &Tree{ID: id, work: work, names: newNameIndexes(work), parsed: map[string]*File{}, Changes: map[string][]byte{}}
	return t, t.assemble()
}

func (t *Tree) assemble() error {
	t.sources = map[string]fileOfMod{}
	for _, mod := range t.work.Mods {
		for _, file := range mod.Files {
			t.sources[file.Shown] = fileOfMod{mod.Name, file.Data}
		}
	}
	trace := t.trace(t.work.Mods, nil)
	if trace == nil {
		return fmt.Errorf("there is no tree %.200q", t.ID)
	}
	if _, err := t.parse(trace.Files[0]); err != nil {
		return fmt.Errorf("mend the file in a text editor first: %w", err)
	}
	t.full = t.join(trace)
	t.solo = t.full
	if needed := t.needed(); len(needed) < len(t.work.Mods) {
		t.solo = t.join(t.trace(needed, nil))
	}
	t.File, t.Extends, t.Root = trace.Files[0], trace.Extends, t.full.root
	return nil
}

func (t *Tree) trace(mods []modfiles.ModFiles, aims map[modfiles.EditID]modfiles.Origin) *modfiles.Trace {
	return modfiles.TraceTree(mods, t.ID, func(name string) bool { return t.names.scripted[name] }, aims)
}

// needed lists the working mod and all that it depends on.
func (t *Tree) needed() (mods []modfiles.ModFiles) {
	wanted := []string{t.work.Mod}
	for _, mod := range slices.Backward(t.work.Mods) {
		if slices.Contains(wanted, mod.Name) {
			mods, wanted = append(mods, mod), append(wanted, mod.Depends...)
		}
	}
	slices.Reverse(mods)
	return mods
}

func (t *Tree) parse(name string) (*File, error) {
	if f := t.parsed[name]; f != nil && bytes.Equal(f.Data, t.sources[name].data) {
		return f, nil
	}
	f, err := Parse(name, t.sources[name].data)
	t.parsed[name] = f
	return f, err
}

// file is for one that the tree is made from, and which is therefore TOML.
func (t *Tree) file(name string) *File {
	f, _ := t.parse(name)
	return f
}

func (t *Tree) join(trace *modfiles.Trace) *assembly {
	a := &assembly{Trace: trace, nodes: map[modfiles.Origin]*Node{}}
	if trace == nil || trace.Tree.Root == nil {
		return a
	}
	files := map[string]*File{}
	var build func(def *ast.Node, parent *Node, in List, index int) *Node
	build = func(def *ast.Node, parent *Node, in List, index int) *Node {
		origin := trace.Origins[def]
		if files[origin.File] == nil {
			files[origin.File] = t.file(origin.File)
		}
		n := &Node{
			Type: def.Type, Name: def.Name, Note: def.Note, Pos: def.Pos, Mod: t.sources[origin.File].mod,
			Parent: parent, In: in, Index: index, Lists: map[List][]*Node{},
			def: def, origin: origin, file: files[origin.File], written: files[origin.File].written(origin, def),
		}
		n.mention, n.table = n.written.mention, n.written.table
		n.Fields = fieldTexts(n)
		for _, list := range allLists {
			for i, below := range n.defsIn(list) {
				n.Lists[list] = append(n.Lists[list], build(below, n, list, i))
			}
		}
		for _, lost := range trace.Displaced[origin] {
			list := map[modfiles.Role]List{modfiles.Branch: Children, modfiles.Decorator: Decorators, modfiles.Service: Services}[lost.Role]
			n.Displaced = append(n.Displaced, Displaced{t.sources[lost.By.File].mod, lost.By.File, lost.Removed, build(lost.Node, n, list, 0), lost.By})
		}
		return n
	}
	a.root = build(trace.Tree.Root, nil, Children, 0)
	a.root.walk(func(n *Node) { a.nodes[n.origin] = n })
	return a
}

// fieldTexts keeps the author's spelling of each value that no edit has changed.
func fieldTexts(n *Node) map[string]string {
	texts := map[string]string{}
	for name, now := range map[string][2]string{"type": {n.Type, n.written.Type}, "name": {n.Name, n.written.Name}, "note": {n.Note, n.written.Note}} {
		if text, given := n.written.Fields[name]; given && now[0] == now[1] {
			texts[name] = text
		} else if now[0] != now[1] && now[0] != "" {
			texts[name] = quote(now[0])
		}
	}
	for _, field := range n.def.Fields {
		if text, given := n.written.Fields[field.Name]; given && n.file.owners[field.Pos] == n.table {
			texts[field.Name] = text
		} else {
			texts[field.Name] = Format(field.Value)
		}
	}
	return texts
}

// OwnFields gives a node's fields without what the patches of later mods have set.
func (t *Tree) OwnFields(n *Node) map[string]string {
	if own := t.solo.nodes[n.origin]; own != nil {
		return own.Fields
	}
	return n.Fields
}

// Patched lists the parameters and settings that patches have given a node.
func (n *Node) Patched() []ast.Field {
	return slices.DeleteFunc(slices.Clone(n.def.Fields), func(f ast.Field) bool { return f.Pos.File == n.Pos.File })
}

// NodesAt returns the nodes that a fault at a position is about.
func (t *Tree) NodesAt(at diag.Pos) (nodes []*Node) {
	f := t.parsed[at.File]
	if f == nil {
		return nil
	}
	var origins []modfiles.Origin
	for _, written := range f.NodesAt(at) {
		origins = append(origins, written.origin)
	}
	for i, e := range f.edits {
		if hit, found := t.full.Hits[modfiles.EditID{File: f.Name, Index: i}]; found && origins == nil && f.covers(e.table, at) {
			origins = append(origins, hit.Within[0])
			if e.adds != nil {
				origins[0] = e.adds.origin
			}
		}
	}
	for _, origin := range origins {
		if n := t.full.nodes[origin]; n != nil {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// Closed tells why the working mod can change nothing of the tree, if so.
func (t *Tree) Closed() error {
	owner, _, _ := strings.Cut(t.ID, ":")
	switch i := slices.IndexFunc(t.work.Mods, func(mod modfiles.ModFiles) bool { return mod.Name == t.work.Mod }); {
	case i < 0:
		return fmt.Errorf("no mod %.80q is loaded", t.work.Mod)
	case owner != t.work.Mod && !slices.Contains(t.work.Mods[i].Depends, owner):
		return fmt.Errorf("the mod %q does not depend on %q, so it cannot patch this tree; add %[2]q to depends in its mod.toml, or work in %[2]q", t.work.Mod, owner)
	}
	return nil
}

// Locked tells why the working mod cannot change a node, if so.
func (t *Tree) Locked(n *Node) error {
	if err := t.Closed(); err != nil || t.solo.nodes[n.origin] != nil {
		return err
	}
	return fmt.Errorf("%q is written by the mod %q, which %q does not depend on; work in %[2]q to change it", n.Label(), n.Mod, t.work.Mod)
}

// TypeOf returns nil for a type that the node's mod does not know.
func (t *Tree) TypeOf(n *Node) *host.Type { return t.names.findType(n.In, n.def.Mod, n.Type) }

// FindType looks up a type for a list as the working mod would, or else among all mods.
func (t *Tree) FindType(list List, name string) *host.Type {
	if found := t.names.findType(list, t.work.Mod, name); found != nil {
		return found
	}
	return t.names.findType(list, "", name)
}

// FindTree gives the full name of the tree that a name means to the working mod, or "".
func (t *Tree) FindTree(name string) string {
	full, _ := t.names.files["tree"].Find(t.work.Mod, name)
	return full
}

// Subtree gives the full name of the tree that a node runs, or "". That tree need not compile.
func (t *Tree) Subtree(n *Node) (full string) {
	runs := n.Type == "RunBehavior" || n.Type == "RunBehaviorDynamic"
	for _, field := range n.def.Fields {
		if name, isText := field.Value.Data.(string); runs && isText && field.Name == "tree" {
			full, _ = t.names.files["tree"].Find(t.sources[field.Pos.File].mod, name)
		}
	}
	return full
}

// NewPatch is the path in the working mod of the one file among Changes that can be new.
func (t *Tree) NewPatch() string { return t.work.NewPatch.Path }

// nameIndexes finds what the names in nodes stand for.
type nameIndexes struct {
	types    map[List]*ast.Index[*host.Type]
	files    map[string]*ast.Index[string] // the full names of trees and queries, by the field that holds one
	scripted map[string]bool
}

// ListOf tells where a kind of node goes.
func ListOf(kind host.Kind) List {
	return map[host.Kind]List{host.Composite: Children, host.Task: Children, host.Decorator: Decorators, host.Service: Services}[kind]
}

func newNameIndexes(work Workspace) *nameIndexes {
	depends := map[string][]string{}
	for _, mod := range work.Mods {
		depends[mod.Name] = mod.Depends
	}
	x := &nameIndexes{types: map[List]*ast.Index[*host.Type]{}, files: map[string]*ast.Index[string]{}, scripted: map[string]bool{}}
	for _, list := range []List{Children, Decorators, Services} {
		x.types[list] = ast.NewIndex[*host.Type]("type", depends)
	}
	x.types[Operands] = x.types[Decorators]
	for _, t := range work.Types {
		if x.types[ListOf(t.Kind)].Add(t.Mod, t.Name, t); t.Mod != "" {
			x.scripted[t.Name], x.scripted[t.Mod+":"+t.Name] = true, true
		}
	}
	for field, folder := range map[string]string{"tree": "trees", "query": modfiles.Queries} {
		x.files[field] = ast.NewIndex[string](field, depends)
		for _, mod := range work.Mods {
			for _, file := range (&modfiles.Mod{Files: mod.Files}).In(folder, ".toml") {
				x.files[field].Add(mod.Name, file.Stem(), mod.Name+":"+file.Stem())
			}
		}
	}
	return x
}

func (x *nameIndexes) findType(list List, from, name string) *host.Type {
	if bare := name[strings.Index(name, ":")+1:]; !x.types[list].Knows(bare) {
		return nil // without the cost of a hint
	}
	found, _ := x.types[list].Find(from, name)
	return found
}

// respell gives a name that means to one mod what it meant to another. For the mod "" it is in full.
func respell[T comparable](index *ast.Index[T], name, from, to string, full func(T) string) string {
	bare := name[strings.Index(name, ":")+1:]
	if from == to || !index.Knows(bare) {
		return name
	}
	meant, err := index.Find(from, name)
	if err != nil {
		return name
	}
	if found, err := index.Find(to, bare); err == nil && found == meant && to != "" {
		return bare
	}
	return full(meant)
}
