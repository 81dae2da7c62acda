package studio

// nodeEdits are the edits of nodes, by their op.
var nodeEdits = map[string]editFunc{}
