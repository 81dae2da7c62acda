package modfiles

import (
	"cmp"
	"maps"
	"slices"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// Bounds on what all trees together take over from other files, since one line can
// ask for a copy of a large tree or blackboard.
const (
	maxCopied       = 150_000 // nodes
	maxCopiedValues = 500_000 // in keys and parameters
)

// Trees is what the tree files, the blackboard files and their patches come to.
type Trees struct {
	All []*ast.Tree
	// Spare has a tree without a root for each blackboard file that no tree uses, so that
	// its keys can be checked all the same.
	Spare []*ast.Tree
	// Faults are those of tree files and blackboard files, for which a patch may be to blame.
	Faults fault.List
}

// treeBuilder puts each tree together from its file, its parent, its blackboards and its patches.
type treeBuilder struct {
	Trees
	defs        *Definitions
	scripted    func(typeName string) bool
	blackboards blackboardSet
	copied      size
	overflow    diag.Pos // where copied passed its limit
	trace       *Trace   // nil but for an editor
}

// Trees returns the trees. scripted tells whether a mod defines a node type.
func (v Patched) Trees(scripted func(typeName string) bool) Trees {
	return v.build(&treeBuilder{scripted: scripted})
}

func (v Patched) build(b *treeBuilder) Trees {
	p := v.plan
	b.defs = p.defs
	b.blackboards = p.readBlackboards(v.Documents(Blackboards), &b.Faults)
	for _, file := range p.defs.trees {
		b.All = append(b.All, file.Tree)
	}
	drafts := make([]*treeDraft, len(b.All))
	for _, i := range p.treeOrder {
		file := p.defs.trees[i]
		steps := v.stepsOf(file.Pos.File)
		if len(steps) == 0 && file.extension == nil && len(file.blackboards) == 0 {
			continue
		}
		var d *treeDraft
		if parent := p.links[i].parent; parent == noParent {
			d = b.newDraft(file.Tree)
		} else {
			d = b.extend(file, b.All[parent], drafts[parent])
		}
		d.faults = &b.Faults
		own := author{mod: file.Mod, own: true}
		d.include(own, file.blackboards)
		d.declare(own, file.Keys)
		for _, ofFile := range []bool{true, false} { // its own edits come before all patches
			for _, s := range steps {
				if s.file.own == ofFile {
					d.take(s)
				}
			}
			d.faults = v.faults
		}
		drafts[i], b.All[i] = d, d.tree
	}
	for _, f := range p.files {
		f.checkNodes()
	}
	for _, file := range slices.Backward(b.blackboards.files) {
		if !file.used {
			d := b.newDraft(&ast.Tree{Mod: file.Mod, Name: file.Name, Pos: file.Pos})
			d.faults = &b.Faults
			d.includeFile(author{mod: file.Mod, pos: file.Pos, own: true}, file)
			b.Spare = append(b.Spare, d.tree)
		}
	}
	if !b.exhausted() {
		return b.Trees
	}
	v.faults.Errorf("limit", b.overflow, "all trees together take more than %d nodes, or %d keys and values, from blackboard files and the trees "+
		"that they extend, which is the limit; run a large tree with RunBehavior in place of extending it", maxCopied, maxCopiedValues)
	for i, tree := range b.All { // only the names are kept, so that the refusal is quick
		b.All[i] = &ast.Tree{Mod: tree.Mod, Name: tree.Name, Pos: tree.Pos}
	}
	return Trees{All: b.All}
}

// extend starts a tree as a copy of its parent. from is nil if the parent is just as in its file.
func (b *treeBuilder) extend(file *treeFile, parent *ast.Tree, from *treeDraft) *treeDraft {
	if parent.Root == nil || b.exhausted() || !b.charge(file.extension.target.pos, sizeOfTree(parent)) {
		return b.newDraft(file.Tree)
	}
	tree := *file.Tree
	tree.Root, tree.Lenient = parent.Root, file.Lenient || parent.Lenient && !file.saysStrict
	d := b.newDraft(&tree)
	d.extends = true
	for _, key := range parent.Keys {
		d.addKey(key, cmp.Or(parent.KeyMods[key.Name], parent.Mod))
	}
	if from != nil && b.charge(file.extension.target.pos, size{values: len(from.losses) + len(from.included) + len(parent.Overridden)}) {
		d.losses, d.included = slices.Clip(from.losses), maps.Clone(from.included)
		maps.Copy(d.tree.Overridden, parent.Overridden)
	}
	return d
}

func (b *treeBuilder) exhausted() bool {
	return b.copied.nodes > maxCopied || b.copied.values > maxCopiedValues
}

// charge tells whether there is room for a copy.
func (b *treeBuilder) charge(at diag.Pos, more size) bool {
	if b.exhausted() {
		return false
	}
	b.copied, b.overflow = size{b.copied.nodes + more.nodes, b.copied.values + more.values}, at
	return !b.exhausted()
}

func sizeOfKeys(keys []ast.Field) size { return size{values: countValues(ast.Literal{Data: keys})} }

func sizeOfTree(tree *ast.Tree) size {
	total := sizeOfKeys(tree.Keys)
	var visit func(def *ast.Node)
	visit = func(def *ast.Node) {
		if total.nodes++; total.values <= maxCopiedValues {
			total.values += countValues(ast.Literal{Data: def.Fields})
		}
		for _, inner := range slices.Concat(def.Decorators, def.Services, def.Children) {
			visit(inner)
		}
	}
	visit(tree.Root)
	return total
}
