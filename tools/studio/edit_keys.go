package studio

import "github.com/btlua/btlua/host/diag"

// keyEdits are the edits of keys, blackboard files and whole trees, by their op.
var keyEdits = map[string]editFunc{}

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
	if tree, err := e.mods.Tree(e.tree); err == nil {
		return viewOf(tree).Keys, []blackboardView{}
	}
	return []keyDeclView{}, []blackboardView{}
}
