package studio

// This file loads the mods with the drafts, and describes the result to the page.

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
)

type draftView struct {
	Revision    int64            `json:"revision"`
	Tree        treeView         `json:"tree"`
	Mod         string           `json:"mod"`
	Trees       []string         `json:"trees"`
	Blackboards []blackboardView `json:"blackboards"`
	Files       []draftFileView  `json:"files"`
	Dirty       bool             `json:"dirty"`
	CanUndo     bool             `json:"canUndo"`
	CanRedo     bool             `json:"canRedo"`
	Faults      []faultView      `json:"faults"`
	Select      string           `json:"select,omitempty"`
	Open        string           `json:"open,omitempty"`
	Notice      string           `json:"notice,omitempty"`
	Copied      string           `json:"copied,omitempty"`
}

type draftFileView struct {
	Name  string `json:"name"`
	State string `json:"state"`
}

// checkedDrafts is the result of loading one revision of the drafts.
type checkedDrafts struct {
	revision int64
	running  *btlua.Mods
	// mods is from the last revision that loaded.
	mods   *btlua.Mods
	faults diag.List
	trees  []string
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
	c.revision, c.running, c.trees = e.set.Revision(), e.running, []string{}
	files := e.set.Files(e.running)
	if mods, err := files.Load(); err == nil {
		c.mods, c.faults = mods, mods.Warnings()
	} else {
		c.faults = faultsOf(err)
	}
	for _, file := range files.All() {
		folder, _, _ := strings.Cut(file.Path, "/")
		if ext := path.Ext(file.Path); strings.EqualFold(folder, "trees") && strings.EqualFold(ext, ".toml") {
			c.trees = append(c.trees, file.Mod+":"+strings.TrimSuffix(path.Base(file.Path), ext))
		}
	}
	return c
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

// answer shows the drafts from the tree that the request has led to.
func (e *editor) answer(request draftRequest, outcome edited) (draftView, error) {
	checked := e.check()
	tree := cmp.Or(outcome.open, request.Tree)
	if !slices.Contains(checked.trees, tree) && len(checked.trees) > 0 {
		tree, outcome.selected = checked.trees[0], ""
	}
	work := e.editing(tree, request.Mod)
	view := draftView{
		Revision: e.set.Revision(), Mod: work.mod, Trees: checked.trees, Files: e.viewOfFiles(),
		CanUndo: e.set.CanUndo(), CanRedo: e.set.CanRedo(), Faults: []faultView{},
		Select: outcome.selected, Notice: outcome.notice, Copied: outcome.copied,
	}
	if view.Dirty = len(view.Files) > 0; tree != request.Tree {
		view.Open = tree
	}
	var err error
	if view.Tree, err = work.drawTree(checked.faults); err != nil {
		return draftView{}, err
	}
	view.Tree.Keys, view.Blackboards = work.drawKeys(checked.faults)
	for _, fault := range checked.faults {
		drafted := slices.ContainsFunc(view.Files, func(f draftFileView) bool { return f.Name == fault.File })
		if drafted || fault.File == view.Tree.File || fault.Severity == diag.Error {
			view.Faults = append(view.Faults, viewOfFault(fault))
		}
	}
	return view, nil
}

func (e *editor) viewOfFiles() []draftFileView {
	views := []draftFileView{}
	for _, p := range e.set.Pending() {
		view := draftFileView{Name: p.Name, State: "changed"}
		if p.Draft == nil {
			view.State = "deleted"
		} else if p.Disk == nil {
			view.State = "new"
		}
		views = append(views, view)
	}
	return views
}
