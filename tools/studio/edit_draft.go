package studio

// This file loads the mods with the drafts, and describes the result to the page.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/tools/internal/drafts"
)

type draftView struct {
	draftStatus
	Tree        treeView         `json:"tree"`
	Mod         string           `json:"mod"`
	Trees       []string         `json:"trees"`
	Blackboards []blackboardView `json:"blackboards"`
	Dirty       bool             `json:"dirty"`
	CanUndo     bool             `json:"canUndo"`
	CanRedo     bool             `json:"canRedo"`
	Blocked     bool             `json:"blocked"`
	Conflicts   []conflictView   `json:"conflicts"`
	Faults      []faultView      `json:"faults"`
	Select      string           `json:"select,omitempty"`
	Open        string           `json:"open,omitempty"`
	Notice      string           `json:"notice,omitempty"`
	Copied      string           `json:"copied,omitempty"`
}

type draftStatus struct {
	Revision int64           `json:"revision"`
	Files    []draftFileView `json:"files"`
	Problems []string        `json:"problems"`
}

type conflictView struct {
	File string `json:"file"`
	// Deleted is "draft" or "disk" if one of them has no such file.
	Deleted     string              `json:"deleted,omitempty"`
	Differences []drafts.Difference `json:"differences"`
}

type draftFileView struct {
	Name     string `json:"name"`
	State    string `json:"state"`
	Conflict bool   `json:"conflict,omitempty"`
}

// checkedDrafts is the result of loading one revision of the drafts.
type checkedDrafts struct {
	revision int64
	running  *btlua.Mods
	// mods is from the last revision that loaded.
	mods   *btlua.Mods
	faults diag.List
	// outlines has the trees that have been drawn in this revision.
	outlines map[string]*outline
	// blocking is the first error that keeps the drafts from being saved.
	blocking *diag.Fault
	trees    []string
}

// check loads the mods as they would be if the drafts were saved.
func (e *editor) check() *checkedDrafts {
	c := &e.checked
	if c.revision == e.set.Revision() && c.running == e.running {
		return c
	}
	if c.running != e.running {
		c.mods = e.running
	}
	c.revision, c.running, c.trees, c.outlines = e.set.Revision(), e.running, []string{}, map[string]*outline{}
	files := e.set.Files(e.running)
	if mods, err := files.Load(); err == nil {
		c.mods, c.faults = mods, slices.Concat(e.faultsAlone(mods, files), mods.Warnings())
		c.blocking = firstError(c.faults)
	} else {
		c.faults = faultsOf(err)
		if c.blocking = firstError(c.faults); e.onlyDiskIsBroken() {
			c.blocking = nil
		}
	}
	for _, file := range files.All() {
		folder, _, _ := strings.Cut(file.Path, "/")
		if ext := path.Ext(file.Path); strings.EqualFold(folder, "trees") && strings.EqualFold(ext, ".toml") {
			c.trees = append(c.trees, file.Mod+":"+strings.TrimSuffix(path.Base(file.Path), ext))
		}
	}
	return c
}

// onlyDiskIsBroken tells whether the mods on disk do not load, while the drafts would with the files that the game runs.
func (e *editor) onlyDiskIsBroken() bool {
	disk := e.set.Disk(e.running)
	changedOnDisk := slices.ContainsFunc(disk.All(), func(f drafts.File) bool {
		_, running, _ := findFile(e.running, f.Shown)
		return !bytes.Equal(running.Data, f.Data)
	})
	if !changedOnDisk {
		return false
	}
	if _, err := disk.Load(); err == nil {
		return false
	}
	changes := drafts.Changes{}
	for _, p := range e.set.Pending() {
		changes[p.Name] = p.Draft
	}
	files := drafts.NewFiles(e.running, changes)
	mods, err := files.Load()
	return err == nil && len(e.faultsAlone(mods, files)) == 0
}

// faultsAlone has the errors that the drafts give a mod which is loaded with just its dependencies.
// Another mod's patch may supply a key that it needs, or hide a branch that is faulty.
func (e *editor) faultsAlone(mods *btlua.Mods, files *drafts.Files) (faults diag.List) {
	affected := map[string]bool{}
	for _, p := range e.set.Pending() {
		file, exists := files.Read(p.Name)
		if !exists {
			file, _ = e.set.Disk(e.running).Read(p.Name)
		}
		affected[file.Mod] = true
	}
	errorsAlone := func(mods *btlua.Mods, name string) diag.List {
		if _, err := (btlua.Backend{}).Only(mods, name); err != nil {
			return slices.DeleteFunc(slices.Clone(faultsOf(err)), func(f diag.Fault) bool { return f.Severity != diag.Error })
		}
		return nil
	}
	for _, mod := range mods.List() { // a mod comes after its dependencies
		if !affected[mod.Name] && !slices.ContainsFunc(mod.Depends, func(name string) bool { return affected[name] }) {
			continue
		}
		affected[mod.Name] = true
		found := errorsAlone(mods, mod.Name)
		if len(found) == 0 {
			continue
		}
		// An error that the mod had before must not keep all other work from being saved.
		before := errorsAlone(e.running, mod.Name)
		for _, f := range found {
			if i := slices.IndexFunc(before, func(b diag.Fault) bool { return b.File == f.File && b.Message == f.Message }); i >= 0 {
				before = slices.Delete(before, i, i+1)
			} else if !slices.ContainsFunc(faults, func(known diag.Fault) bool { return known.Pos == f.Pos }) {
				f.Message = fmt.Sprintf("when %s is loaded with just its dependencies: %s", mod.Name, f.Message)
				faults = append(faults, f)
			}
		}
	}
	return faults
}

func firstError(faults diag.List) *diag.Fault {
	if i := slices.IndexFunc(faults, func(f diag.Fault) bool { return f.Severity == diag.Error }); i >= 0 {
		return &faults[i]
	}
	return nil
}

// firstCause puts an error, which may be a long list of faults, on one line.
func firstCause(err error) string {
	if faults, _ := errors.AsType[diag.List](err); faults.HasErrors() {
		f := firstError(faults)
		return fmt.Sprintf("%s: %s", f.Pos, f.Words())
	}
	return err.Error()
}

func faultsOf(err error) diag.List {
	if faults, ok := errors.AsType[diag.List](err); ok {
		return faults
	}
	var faults fault.List
	faults.Errorf("unreadable-file", diag.Pos{}, "%v", err)
	return diag.List(faults)
}

// findTree gives the full name of a tree, which may be only in the drafts, or only in the game.
func (e *editor) findTree(name string) (string, error) {
	if slices.Contains(e.check().trees, name) {
		return name, nil
	}
	tree, err := e.running.Library().Tree("", name)
	if err != nil {
		return "", notFound("%v", err)
	}
	return tree.String(), nil
}

// drawAnyway is drawTree for any state of the files. A tree that cannot be read is shown as it last loaded.
func (e *editing) drawAnyway(faults diag.List) treeView {
	view, err := e.drawTree(faults)
	if err == nil {
		return view
	}
	view = treeView{ID: e.tree}
	if tree, missing := e.mods.Tree(e.tree); missing == nil {
		view = viewOf(tree)
	}
	_, nodes := newOutline(view.Root, 0)
	for _, n := range nodes {
		n.Locked = "This is the tree as it last loaded: " + firstCause(err)
	}
	return view
}

// answer shows the drafts from the tree that the request has led to.
func (e *editor) answer(request draftRequest, outcome result) draftView {
	checked := e.check()
	tree := cmp.Or(outcome.open, request.Tree)
	if !slices.Contains(checked.trees, tree) && len(checked.trees) > 0 {
		tree, outcome.selected, outcome.change = checked.trees[0], "", treeChange{}
	}
	work := e.editing(tree, request.Mod)
	view := draftView{
		draftStatus: e.viewOfStatus(), Tree: work.drawAnyway(checked.faults), Mod: work.mod, Trees: checked.trees,
		Blocked: checked.blocking != nil, Conflicts: e.viewOfConflicts(),
		CanUndo: e.set.CanUndo(), CanRedo: e.set.CanRedo(), Faults: []faultView{},
		Select: outcome.selected, Notice: outcome.notice, Copied: outcome.copied,
	}
	if view.Dirty = len(view.Files) > 0; tree != request.Tree {
		view.Open = tree
	}
	checked.outlines[tree] = e.ids.stamp(view.Tree, view.Revision, outcome.change)
	view.Tree.Keys, view.Blackboards = work.drawKeys(checked.faults)
	for _, fault := range checked.faults {
		drafted := slices.ContainsFunc(view.Files, func(f draftFileView) bool { return f.Name == fault.File })
		if drafted || fault.File == view.Tree.File || fault.Severity == diag.Error {
			view.Faults = append(view.Faults, viewOfFault(fault))
		}
	}
	return view
}

func (e *editor) viewOfStatus() draftStatus {
	status := draftStatus{Revision: e.set.Revision(), Files: e.viewOfFiles(), Problems: []string{}}
	tell := func(format string, err error) {
		if err != nil {
			status.Problems = append(status.Problems, fmt.Sprintf(format, firstCause(err)))
		}
	}
	tell("Your changes are kept, but %s", e.saveErr)
	tell("The files are saved, but the game goes on with the old trees: %s", e.reloadErr)
	tell("Unsaved changes will end with this studio, since they cannot be stored: %s", e.storeErr)
	tell("Unsaved changes may be missing: %s", e.damaged)
	return status
}

func (e *editor) viewOfConflicts() []conflictView {
	views := []conflictView{}
	for _, p := range e.set.Pending() {
		if !p.Conflict {
			continue
		}
		view := conflictView{File: p.Name, Differences: e.set.Differences(p.Name)}
		if p.Draft == nil {
			view.Deleted = "draft"
		} else if p.Disk == nil {
			view.Deleted = "disk"
		}
		views = append(views, view)
	}
	return views
}

func (e *editor) viewOfFiles() []draftFileView {
	views := []draftFileView{}
	for _, p := range e.set.Pending() {
		view := draftFileView{Name: p.Name, State: "changed", Conflict: p.Conflict}
		if p.Draft == nil {
			view.State = "deleted"
		} else if p.Disk == nil {
			view.State = "new"
		}
		views = append(views, view)
	}
	return views
}
