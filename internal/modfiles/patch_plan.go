package modfiles

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// maxEdits bounds the edits of one file over all patches, since each searches it.
const maxEdits = 2000

// PatchPlan is all the changes that patches, and trees that extend, make to the
// definitions, in order.
type PatchPlan struct {
	defs    *Definitions
	depends map[string][]string
	files   []*Patch
	steps   []step
	// stepsOn has the indexes of the steps that change each file.
	stepsOn map[string][]int
	// targetOf has the file that each patch is for.
	targetOf map[*Patch]string
	// links is indexed like the trees, and treeOrder has each after the one that it extends.
	links     []link
	treeOrder []int
}

// step is one change: a patch's keys, or one of its edits.
type step struct {
	file *Patch
	edit *edit // nil for the keys
}

// pos is where to blame the step for what it breaks elsewhere.
func (s step) pos() diag.Pos {
	switch {
	case s.edit != nil:
		return s.edit.action.Pos
	case len(s.file.keys) > 0:
		return s.file.keys[0].Pos
	}
	return s.file.blackboards[0].pos
}

// target is a file that can be patched.
type target struct {
	file string
	// what is the file for messages, as in `the tree "town:guard"`.
	what string
	tree int // in Definitions.trees
}

// targets finds the files of one kind.
type targets struct {
	*ast.Index[target]
	names map[string][]string // of each mod
}

func (t targets) add(mod, name string, file target) (target, bool) {
	t.names[mod] = append(t.names[mod], name)
	return t.Add(mod, name, file)
}

// NewPatchPlan finds the target of each patch. depends is as in [ast.Sources].
func NewPatchPlan(defs *Definitions, depends map[string][]string, faults *fault.List) *PatchPlan {
	p := &PatchPlan{defs: defs, depends: depends, files: slices.Clone(defs.patches), stepsOn: map[string][]int{}, targetOf: map[*Patch]string{}}
	trees := targets{ast.NewIndex[target]("tree", depends), map[string][]string{}}
	for i, tree := range defs.trees {
		trees.add(tree.Mod, tree.Name, target{tree.Pos.File, fmt.Sprintf("the tree %q", fullName(tree.Tree)), i})
	}
	documents := p.indexDocuments(faults)
	extended := p.linkTrees(trees, faults)

	// Within a mod, edits of trees that extend come last, so that only the patches of
	// later mods are blamed for breaking them.
	depth := func(f *Patch) int {
		if !f.own {
			return 0
		}
		return p.links[extended[f].tree].ancestors + 1
	}
	slices.SortStableFunc(p.files, func(a, b *Patch) int {
		return cmp.Or(cmp.Compare(defs.order[a.mod.Name], defs.order[b.mod.Name]), cmp.Compare(depth(a), depth(b)))
	})
	edits := map[string]int{}
	for _, f := range p.files {
		on, found := extended[f]
		if f.ofDocument {
			on, found = documents.find(f, "patch-miss", faults)
		} else if !f.own {
			on, found = trees.find(f, "unknown-tree", faults)
		}
		if !found {
			continue
		}
		p.targetOf[f] = on.file
		if edits[on.file] += len(f.edits); edits[on.file] > maxEdits {
			faults.Errorf("limit", f.target.pos, "%s is given more than %d edits, which is the limit", on.what, maxEdits)
			continue
		}
		if len(f.keys)+len(f.blackboards) > 0 {
			p.addStep(on, step{f, nil})
		}
		for _, e := range f.edits {
			p.addStep(on, step{f, e})
		}
	}
	return p
}

func (p *PatchPlan) addStep(on target, s step) {
	p.stepsOn[on.file], p.steps = append(p.stepsOn[on.file], len(p.steps)), append(p.steps, s)
}

func (p *PatchPlan) indexDocuments(faults *fault.List) targets {
	all := targets{ast.NewIndex[target]("file", p.depends), map[string][]string{}}
	for _, doc := range p.defs.documents {
		file := target{file: doc.Pos.File, what: fmt.Sprintf("the file %q", doc.fullName())}
		// Scenes and queries are checked for this when they are compiled.
		if other, twice := all.add(doc.Mod, doc.folder+"/"+doc.Name, file); twice && (doc.folder == Data || doc.folder == Blackboards) {
			faults.Errorf("duplicate", doc.Pos, "the name %q is already taken by %s", doc.Name, other.file)
		}
		if whole := belowFolder(doc.path); whole != doc.Name {
			all.add(doc.Mod, doc.folder+"/"+whole, file)
		}
	}
	return all
}

// linkTrees finds what each tree extends. It returns the tree that each set of edits is part of.
func (p *PatchPlan) linkTrees(trees targets, faults *fault.List) map[*Patch]target {
	owners := map[*Patch]target{}
	for i, tree := range p.defs.trees {
		l := link{name: fullName(tree.Tree), parent: noParent}
		if f := tree.extension; f != nil {
			p.files, owners[f] = append(p.files, f), target{tree.Pos.File, fmt.Sprintf("the tree %q", l.name), i}
			if parent, err := trees.Find(tree.Mod, f.target.value); err != nil {
				reportMiss(f.target, err, "unknown-tree", faults)
			} else {
				l.parent, l.pos = parent.tree, f.target.pos
			}
		}
		p.links = append(p.links, l)
	}
	p.treeOrder = parentsFirst(p.links, "tree", "extends", faults)
	return owners
}

// find returns what a patch is for. It misses in silence if that may be an absent
// optional dependency's, and otherwise with a fault of the given code.
func (t targets) find(f *Patch, code string, faults *fault.List) (target, bool) {
	name := f.target.value
	found, err := t.Find(f.mod.Name, name)
	if err == nil {
		return found, true
	}
	visible := slices.Clone(t.names[f.mod.Name])
	for _, mod := range f.mod.Depends {
		visible = append(visible, t.names[mod]...)
	}
	folder, _, _ := strings.Cut(withoutMod(name), "/")
	switch mod, _, qualified := strings.Cut(name, ":"); {
	case f.ofDocument && folder == "trees":
		faults.Errorf(code, f.target.pos, `%s is a tree, which is patched by its nodes; write tree = "NAME" in place of "file"`, quote(name))
	case f.ofDocument && (!slices.Contains(documentFolders, folder) || extension(name) == ".toml"):
		faults.Errorf(code, f.target.pos, `%s does not name a file that can be patched; write "mod:folder/name" without .toml, where the folder is one of %s`,
			quote(name), strings.Join(documentFolders, ", "))
	case qualified && slices.Contains(f.mod.Absent, mod):
	case qualified, len(f.mod.Absent) == 0, slices.Contains(visible, name):
		if f.ofDocument {
			faults.Errorf(missCode(err, code), f.target.pos, "%v", err)
		} else {
			reportMiss(f.target, err, code, faults)
		}
	case fault.Suggest(name, visible) != "":
		faults.Warnf(code, f.target.pos, "this patch is skipped, as if for the absent %q, since there is no %s %q%s",
			f.mod.Absent[0]+":"+name, t.What(), name, fault.Suggest(name, visible))
	}
	return target{}, false
}

// missCode is the code of a failed lookup. The index takes what it has no code for to be a type.
func missCode(err error, unknown string) string {
	if code := fault.Of(err).Code; code != "unknown-type" {
		return code
	}
	return unknown
}

// reportMiss is for the name of a tree or a blackboard.
func reportMiss(name placedText, err error, unknown string, faults *fault.List) {
	miss := fault.Of(err)
	faults.Errorf(missCode(err, unknown), name.pos, "%s%s", miss.Text, fault.Join("", miss.Hint)+adviseOnPath(name.value))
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

// Patched is the definitions after some or all steps of a plan. Reading it changes
// none of the originals.
type Patched struct {
	plan  *PatchPlan
	steps int
	// faults takes those of the edits themselves.
	faults *fault.List
}

// Apply returns the definitions with all their patches. Each kind of file is patched
// when it is asked for, and only then are its edits' faults added.
func (p *PatchPlan) Apply(faults *fault.List) Patched { return Patched{p, len(p.steps), faults} }

func (v Patched) stepsOf(file string) (steps []step) {
	for _, i := range v.plan.stepsOn[file] {
		if i < v.steps {
			steps = append(steps, v.plan.steps[i])
		}
	}
	return steps
}

// Documents returns those of one folder, such as [Scenes].
func (v Patched) Documents(folder string) (docs []*Document) {
	for _, doc := range v.plan.defs.documents {
		if doc.folder != folder {
			continue
		}
		if steps := v.stepsOf(doc.Pos.File); len(steps) > 0 && !doc.Unreadable {
			d := newDocumentDraft(doc, v.faults)
			doc = new(*doc)
			for _, s := range steps {
				d.apply(s.file, s.edit)
				doc.Patches = append(doc.Patches, s.pos().File)
			}
			doc.Fields, doc.Patches = d.top.literal().Data.([]ast.Field), slices.Compact(doc.Patches)
		}
		docs = append(docs, doc)
	}
	return docs
}

// Changes tells whether any patch is for a document of a folder.
func (p *PatchPlan) Changes(folder string) bool {
	return slices.ContainsFunc(p.defs.documents, func(doc *Document) bool { return doc.folder == folder && p.stepsOn[doc.Pos.File] != nil })
}
