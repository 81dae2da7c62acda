package schema

import (
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/tools/internal/reference"
)

func treeFile(entries []reference.Entry) object {
	fields := object{
		"root":        explained("The top of the tree.", ref("branch")),
		"extends":     text("In place of root: the tree of which this one is an edited copy."),
		"edit":        explained("The changes to the tree that this one extends, in order.", listOf(treeEdit())),
		"blackboards": blackboards,
		"blackboard":  explained("The keys that the tree uses.", tableOf(ref("key"))),
		"nodes":       namedNodes,
		"strict":      flag("With false, an abort mode that the parent forbids is a warning, not an error."),
		"note":        note,
	}
	rule := open(object{
		"if":           having("extends"),
		"then":         open(object{"not": having("root")}),
		"else":         having("root"),
		"dependencies": object{"edit": []string{"extends"}},
	})
	return with(closedWith(fields, rule), object{"definitions": nodeDefinitions(entries)})
}

func patchFile(entries []reference.Entry) object {
	const editsDoc = "The changes, in order."
	ofTree := closed(object{
		"tree":        text("The tree to change."),
		"blackboards": blackboards,
		"blackboard":  explained("Keys to add.", tableOf(ref("key"))),
		"nodes":       namedNodes,
		"edit":        explained(editsDoc, listOf(treeEdit())),
		"note":        note,
	})
	ofFile := closed(object{
		"file": text(`The scene, query, data or blackboard file to change, such as "colony:data/species".`),
		"edit": explained(editsDoc, listOf(fileEdit())),
		"note": note,
	})
	// Without either field, the edits cannot be judged.
	ofNeither := closed(object{
		"tree": anything, "file": anything, "blackboards": anything, "blackboard": anything, "nodes": anything, "edit": anything, "note": anything,
	}, "tree")
	file := open(object{"if": having("file"), "then": ofFile, "else": open(object{"if": having("tree"), "then": ofTree, "else": ofNeither})})
	return with(offering(file, ofTree, ofFile), object{"definitions": nodeDefinitions(entries)})
}

func treeEdit() object {
	return closed(object{
		"node":          text("The name or the path of the node to change."),
		"decorator":     text("Change this decorator of the node."),
		"service":       text("Change this service of the node."),
		"optional":      optional,
		"set":           explained("Parameters to set.", anyTable),
		"remove":        flag("Take the node out."),
		"insert_before": explained("A node to put before it.", ref("node")),
		"insert_after":  explained("A node to put after it.", ref("node")),
		"replace":       explained("A node to put in its place.", ref("node")),
		"append_child":  explained("A new last child.", ref("branch")),
		"add_decorator": explained("A decorator to add.", ref("decorator")),
		"add_service":   explained("A service to add.", ref("service")),
		"note":          note,
	}, "node")
}

func fileEdit() object {
	return closed(object{
		"path":          text("The way through tables and lists, with dots between its parts. Without it, the top of the file."),
		"optional":      optional,
		"set":           explained("Fields to set or add.", anyTable),
		"remove":        flag("Take the value out."),
		"append":        explained("A new last item of the list.", anything),
		"insert_before": explained("An item to put before it.", anything),
		"insert_after":  explained("An item to put after it.", anything),
		"replace":       explained("A value to put in its place.", anything),
		"note":          note,
	})
}

var (
	optional    = flag("Pass the edit over if it does not apply.")
	blackboards = explained("Files of blackboards/ whose keys the tree has.", listOf(typed("string")))
	renamedFrom = explained("Its former name, or a list of them with the newest first, for saves and reloads.",
		either(typed("string"), with(listOf(typed("string")), object{"maxItems": ast.MaxFormerNames})))
	namedNodes = explained("Nodes that the file mentions by name.", tableOf(ref("named")))
)

// nodeDefinitions checks the lists of a node once, beside the choice of its type.
// Inside each choice, the work of completing would multiply with every level of the tree.
func nodeDefinitions(entries []reference.Entry) object {
	attachment := object{"name": text("The node's name in paths, traces and patches."), "renamed_from": renamedFrom}
	task := with(attachment, object{
		"decorators": explained("Conditions, all of which must pass, and modifiers.", typed("array")),
		"services":   explained("What ticks while this branch runs.", typed("array")),
	})
	composite := with(task, object{"children": explained("The branches, in order of priority.", typed("array"))})
	lists := object{
		"children":   object{"items": ref("branch")},
		"decorators": object{"items": ref("decorator")},
		"services":   object{"items": ref("service")},
	}
	anyNode := byType(entries, lists, reference.Composite, reference.Task, reference.Decorator, reference.Service)
	definitions := define(entries, map[reference.Kind]object{
		reference.Composite: composite, reference.Task: task, reference.Decorator: attachment, reference.Service: attachment,
	})
	return with(definitions, object{
		"named":     anyNode,
		"node":      orName(anyNode),
		"branch":    orName(byType(entries, lists, reference.Composite, reference.Task)),
		"decorator": orName(byType(entries, nil, reference.Decorator)),
		"service":   orName(byType(entries, nil, reference.Service)),
		"key":       key(),
	})
}

// orName allows the name of a [nodes.NAME] table in place of a node.
func orName(node object) object { return with(node, object{"else": typed("string")}) }

// key does not require a type, since a key that another file declares has one already.
func key() object {
	keyType := oneOf(blackboard.TypeNames())
	return fork(anyTable, closed(object{
		"type":         keyType,
		"default":      explained("The key's first value.", anything),
		"values":       explained("The values of an enum.", listOf(typed("string"))),
		"shared":       explained("With true, all agents have one value. With the name of a key, all agents for whom that key is equal do.", object{"type": []string{"boolean", "string"}}),
		"private":      flag("Each place that runs this tree as a subtree has a key of its own."),
		"renamed_from": renamedFrom,
		"note":         note,
	}), keyType)
}
