package studio

import (
	"encoding/json"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/tools/internal/refactor"
)

// keyEdit is the page's KeyEdit or TreeEdit.
type keyEdit struct {
	Blackboard string             `json:"blackboard"`
	Name       string             `json:"name"`
	To         string             `json:"to"`
	Parent     string             `json:"parent"`
	Extends    string             `json:"extends"`
	Fields     map[string]*string `json:"fields"`
	Used       bool               `json:"used"`

	at refactor.Place
}

// keyEdits are the edits of keys, blackboard files and whole trees, by their op.
var keyEdits = map[string]editFunc{
	"add-key": refactoring(func(p *refactor.Project, k keyEdit) (edited, error) {
		return edited{}, p.AddKey(k.at, k.Name, k.Fields)
	}),
	"set-key": refactoring(func(p *refactor.Project, k keyEdit) (edited, error) {
		return telling(p.SetKey(k.at, k.Name, k.Fields))
	}),
	"rename-key": refactoring(func(p *refactor.Project, k keyEdit) (edited, error) {
		return telling(p.RenameKey(k.at, k.Name, k.To))
	}),
	"delete-key": refactoring(func(p *refactor.Project, k keyEdit) (edited, error) {
		return telling(p.DeleteKey(k.at, k.Name))
	}),
	"new-blackboard": refactoring(func(p *refactor.Project, k keyEdit) (edited, error) {
		_, notice, err := p.NewBlackboard(k.Name, k.Parent)
		return telling(notice, err)
	}),
	"rename-blackboard": refactoring(func(p *refactor.Project, k keyEdit) (edited, error) {
		return telling(p.RenameBlackboard(k.Blackboard, k.To))
	}),
	"delete-blackboard": refactoring(func(p *refactor.Project, k keyEdit) (edited, error) {
		return telling(p.DeleteBlackboard(k.at))
	}),
	"use-blackboard": refactoring(func(p *refactor.Project, k keyEdit) (edited, error) {
		return edited{}, p.UseBlackboard(k.at, k.Used)
	}),
	"new-tree": refactoring(func(p *refactor.Project, k keyEdit) (edited, error) {
		return opening(p.NewTree(k.Name, k.Extends))
	}),
	"rename-tree": refactoring(func(p *refactor.Project, k keyEdit) (edited, error) {
		return opening(p.RenameTree(k.at.Tree, k.To))
	}),
	"delete-tree": refactoring(func(p *refactor.Project, k keyEdit) (edited, error) {
		return opening(p.DeleteTree(k.at.Tree))
	}),
}

func refactoring(do func(*refactor.Project, keyEdit) (edited, error)) editFunc {
	return func(e *editing, raw json.RawMessage) (edited, error) {
		var k keyEdit
		if err := json.Unmarshal(raw, &k); err != nil {
			return edited{}, err
		}
		k.at = refactor.Place{Tree: e.tree, Blackboard: k.Blackboard}
		return do(refactor.Open(e.files, e.mods, e.mod), k)
	}
}

func telling(notice string, err error) (edited, error) { return edited{notice: notice}, err }

func opening(tree, notice string, err error) (edited, error) {
	return edited{open: tree, notice: notice}, err
}

// blackboardView is an item of the page's Draft.blackboards.
type blackboardView struct {
	ID     string        `json:"id"`
	File   string        `json:"file"`
	Parent string        `json:"parent,omitempty"`
	Used   bool          `json:"used"`
	Keys   []keyDeclView `json:"keys"`
}

// drawKeys gives the open tree's keys and all blackboard files, also while the drafts have errors.
func (e *editing) drawKeys(faults diag.List) ([]keyDeclView, []blackboardView) {
	keys, files := refactor.Open(e.files, e.mods, e.mod).Keys(e.tree, faults)
	views := []blackboardView{}
	for _, file := range files {
		views = append(views, blackboardView{file.ID, file.File, file.Parent, file.Used, viewsOfKeys(file.Keys)})
	}
	return viewsOfKeys(keys), views
}

func viewsOfKeys(keys []refactor.Key) []keyDeclView {
	views := []keyDeclView{}
	for _, key := range keys {
		view := keyDeclView{Name: key.Name, Type: key.Type, Values: key.Values, Mod: key.Mod, File: key.File, Fields: key.Fields}
		for _, fault := range key.Faults {
			view.Faults = append(view.Faults, viewOfFault(fault))
		}
		views = append(views, view)
	}
	return views
}
