package studio

import "encoding/json"

// nodeEdits are the edits of nodes, by their op.
var nodeEdits = map[string]editFunc{"add": editNode, "move": editNode, "delete": editNode, "set": editNode}

func editNode(e *editing, raw json.RawMessage) (edited, error) {
	var edit nodeEdit
	if err := json.Unmarshal(raw, &edit); err != nil {
		return edited{}, err
	}
	g, err := e.draw(nil)
	if err != nil {
		return edited{}, err
	}
	outcome, err := edit.apply(g)
	if err != nil {
		return edited{}, err
	}
	result := edited{notice: outcome.notice}
	if view := drawFile(outcome.File, e.tree, e.mods.Library(), false, nil).views[outcome.Node]; view != nil {
		result.selected = view.Path
	}
	return result, e.files.Write(outcome.File.Name, outcome.File.Data)
}
