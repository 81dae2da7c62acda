package modfiles

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// maxEdits bounds the edits of one tree over all patches, since each searches it.
const maxEdits = 2000

// PatchPlan is all the changes that a set of patches makes, in order.
type PatchPlan struct {
	trees    []*ast.Tree
	files    []*Patch
	steps    []step
	scripted func(typeName string) bool
}

// step is one change: a patch's keys, or one of its edits.
type step struct {
	file *Patch
	tree int   // in PatchPlan.trees
	edit *edit // nil for the keys
}

// pos is where to blame the step for what it breaks elsewhere.
func (s step) pos() diag.Pos {
	if s.edit == nil {
		return s.file.keys[0].Pos
	}
	return s.edit.action.Pos
}

// NewPatchPlan finds the tree of each patch. files are in the order of loading, depends
// is as in [ast.Sources], and scripted tells whether a mod defines a node type.
func NewPatchPlan(trees []*ast.Tree, files []*Patch, depends map[string][]string, scripted func(typeName string) bool, faults *fault.List) *PatchPlan {
	p := &PatchPlan{trees: trees, files: files, scripted: scripted}
	index := ast.NewIndex[int]("tree", depends)
	for i, tree := range trees {
		index.Add(tree.Mod, tree.Name, i)
	}
	edits := make([]int, len(trees))
	for _, f := range files {
		tree, err := index.Find(f.mod.Name, f.tree.value)
		if err != nil {
			p.reportMissingTree(f, err, faults)
			continue
		}
		if edits[tree] += len(f.edits); edits[tree] > maxEdits {
			faults.Errorf("limit", f.tree.pos, "the tree %q is given more than %d edits, which is the limit", fullName(trees[tree]), maxEdits)
			continue
		}
		if len(f.keys) > 0 {
			p.steps = append(p.steps, step{f, tree, nil})
		}
		for _, e := range f.edits {
			p.steps = append(p.steps, step{f, tree, e})
		}
	}
	return p
}

// reportMissingTree is silent if the tree may be an absent optional dependency's.
func (p *PatchPlan) reportMissingTree(f *Patch, err error, faults *fault.List) {
	var visible []string
	for _, tree := range p.trees {
		if tree.Mod == f.mod.Name || slices.Contains(f.mod.Depends, tree.Mod) {
			visible = append(visible, tree.Name)
		}
	}
	name := f.tree.value
	switch mod, _, qualified := strings.Cut(name, ":"); {
	case qualified && slices.Contains(f.mod.Absent, mod):
	case qualified, len(f.mod.Absent) == 0, slices.Contains(visible, name):
		miss := fault.Of(err)
		faults.Errorf(miss.Code, f.tree.pos, "%s%s", miss.Text, fault.Join("", miss.Hint)+adviseOnPath(name))
	case fault.Suggest(name, visible) != "":
		faults.Warnf("unknown-tree", f.tree.pos, "this patch is skipped, as if for the absent %q, since there is no tree %q%s",
			f.mod.Absent[0]+":"+name, name, fault.Suggest(name, visible))
	}
}

// fullName has the mod too, since a fault stands in the file of another.
func fullName(tree *ast.Tree) string { return tree.Mod + ":" + tree.Name }

// adviseOnPath is for a tree that was named by its file.
func adviseOnPath(name string) string {
	if strings.ContainsAny(name, `/\`) || strings.HasSuffix(strings.ToLower(name), ".toml") {
		return `; write "name" or "mod:name", without folders or .toml`
	}
	return ""
}

// Apply returns the patched trees. It changes none of those that the plan was given.
func (p *PatchPlan) Apply(faults *fault.List) []*ast.Tree {
	trees := p.after(len(p.steps), faults)
	for _, f := range p.files {
		f.checkNodes()
	}
	return trees
}

// after returns the trees as they are after the first steps.
func (p *PatchPlan) after(steps int, faults *fault.List) []*ast.Tree {
	trees := slices.Clone(p.trees)
	drafts := map[int]*treeDraft{}
	for _, s := range p.steps[:steps] {
		d := drafts[s.tree]
		if d == nil {
			d = newDraft(trees[s.tree], p.scripted, faults)
			drafts[s.tree], trees[s.tree], d.trees = d, d.tree, trees
		}
		if s.edit == nil {
			d.declare(s.file)
		} else if d.tree.Root != nil {
			d.apply(s.file, s.edit)
		}
	}
	return trees
}

// maxTrials bounds how often the trees are compiled anew to place the blame.
const maxTrials = 64

// Blame takes the faults of the patched trees, and moves each that a patch caused
// in another file to the edit that caused it. check gives the faults of any trees.
//
// A patch can break what it does not touch, even in another tree. So the cause is
// found by trial: it is the step before which the fault is not there.
func (p *PatchPlan) Blame(faults fault.List, check func([]*ast.Tree) fault.List) fault.List {
	// written tells how many steps it takes for all of a patch file to be there.
	written := map[string]int{}
	for i, s := range p.steps {
		written[s.pos().File] = i + 1
	}
	t := trials{p, check, map[int]map[faultKey]bool{}}
	faults = slices.Clone(faults)
	for i, f := range faults {
		without, with := written[f.File], len(p.steps)
		if without == with || !t.affordable(without) || t.shows(without, f) {
			continue
		}
		for middle := (without + with) / 2; middle > without && t.affordable(middle); middle = (without + with) / 2 {
			if t.shows(middle, f) {
				with = middle
			} else {
				without = middle
			}
		}
		cause := "this change"
		if with-without > 1 {
			cause = "this change or an earlier one"
		}
		faults[i].Pos = p.steps[with-1].pos()
		faults[i].Message = fmt.Sprintf("after %s, at %s: %s", cause, f.Pos, f.Message)
	}
	return faults
}

// faultKey is a fault without its words, which an unrelated edit can change.
type faultKey struct {
	pos  diag.Pos
	code string
}

// trials remembers the faults that the trees have after some numbers of steps.
type trials struct {
	plan    *PatchPlan
	check   func([]*ast.Tree) fault.List
	results map[int]map[faultKey]bool
}

func (t trials) affordable(steps int) bool {
	return steps == 0 || t.results[steps] != nil || len(t.results) < maxTrials
}

func (t trials) shows(steps int, wanted diag.Fault) bool {
	if t.results[steps] == nil {
		t.results[steps] = map[faultKey]bool{}
		for _, f := range t.check(t.plan.after(steps, new(fault.List))) {
			t.results[steps][faultKey{f.Pos, f.Code}] = true
		}
	}
	return t.results[steps][faultKey{wanted.Pos, wanted.Code}]
}
