package studio

// This file joins the edits of one tree file to the set of drafts.

import (
	"encoding/json"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/tools/internal/treeedit"
)

type draft struct {
	file    *treeedit.File
	library *host.Library
	faults  fault.List
}

type liveTree struct {
	*host.Tree
	library *host.Library
}

func (e *editing) drawFile(faults diag.List) (*drawing, error) {
	tree, err := e.mods.Tree(e.tree)
	if err != nil {
		return nil, notFound("%v", err)
	}
	source, _ := e.files.Read(tree.Pos.File)
	d := &draft{faults: fault.List(faults)}
	if d.file, err = treeedit.Parse(tree.Pos.File, source.Data); err != nil {
		return nil, conflict(err)
	}
	if firstError(faults) == nil {
		d.library = e.mods.Library()
	}
	return d.draw(liveTree{tree, e.mods.Library()}), nil
}

func (e *editing) drawTree(faults diag.List) (treeView, error) {
	g, err := e.drawFile(faults)
	if err != nil {
		return treeView{}, err
	}
	return g.tree, nil
}

func editFile(e *editing, raw json.RawMessage) (edited, error) {
	var edit nodeEdit
	if err := json.Unmarshal(raw, &edit); err != nil {
		return edited{}, err
	}
	g, err := e.drawFile(nil)
	if err != nil {
		return edited{}, err
	}
	outcome, err := edit.apply(g)
	if err != nil {
		return edited{}, err
	}
	result := edited{notice: outcome.notice}
	tree, _ := e.mods.Tree(e.tree)
	if view := (&draft{file: outcome.File}).draw(liveTree{tree, e.mods.Library()}).views[outcome.Node]; view != nil {
		result.selected = view.Path
	}
	return result, e.files.Write(g.file.Name, outcome.File.Data)
}

func init() {
	for _, op := range []string{"add", "move", "delete", "set"} {
		nodeEdits[op] = editFile
	}
}
