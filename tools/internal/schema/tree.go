package schema

import (
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/tools/internal/reference"
)

func treeFile(entries []reference.Entry) object {
	file := closed(object{
		"root":        explained("The top of the tree.", mention("branch")),
		"extends":     text("In place of root: the tree of which this one is an edited copy."),
		"edit":        explained("The changes to the tree that this one extends, in order.", listOf(treeEdit())),
		"blackboards": blackboards,
		"blackboard":  explained("The keys that the tree uses.", tableOf(ref("key"))),
		"nodes":       namedNodes,
		"strict":      flag("With false, an abort mode that the parent forbids is a warning, not an error."),
		"note":        note,
	})
	return with(with(file, needsOneOf("root", "extends")), object{
		"dependencies": object{"edit": []string{"extends"}},
		"definitions":  nodeDefinitions(entries),
	})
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
	}, "tree")
	ofFile := closed(object{
		"file": text(`The scene, query, data or blackboard file to change, such as "colony:data/species".`),
		"edit": explained(editsDoc, listOf(fileEdit())),
		"note": note,
	}, "file")
	return with(anyOf(ofTree, ofFile), object{"definitions": nodeDefinitions(entries)})
}

func treeEdit() object {
	return closed(object{
		"node":          text("The name or the path of the node to change."),
		"decorator":     text("Change this decorator of the node."),
		"service":       text("Change this service of the node."),
		"optional":      optional,
		"set":           explained("Parameters to set.", typed("object")),
		"remove":        flag("Take the node out."),
		"insert_before": explained("A node to put before it.", mention("node")),
		"insert_after":  explained("A node to put after it.", mention("node")),
		"replace":       explained("A node to put in its place.", mention("node")),
		"append_child":  explained("A new last child.", mention("branch")),
		"add_decorator": explained("A decorator to add.", mention("decorator")),
		"add_service":   explained("A service to add.", mention("service")),
		"note":          note,
	}, "node")
}

func fileEdit() object {
	return closed(object{
		"path":          text("The way through tables and lists, with dots between its parts. Without it, the top of the file."),
		"optional":      optional,
		"set":           explained("Fields to set or add.", typed("object")),
		"remove":        flag("Take the value out."),
		"append":        explained("A new last item of the list.", object{}),
		"insert_before": explained("An item to put before it.", object{}),
		"insert_after":  explained("An item to put after it.", object{}),
		"replace":       explained("A value to put in its place.", object{}),
		"note":          note,
	})
}

var (
	optional    = flag("Pass the edit over if it does not apply.")
	blackboards = explained("Files of blackboards/ whose keys the tree has.", listOf(typed("string")))
	renamedFrom = explained("Its former name, or a list of them with the newest first, for saves and reloads.",
		anyOf(typed("string"), with(listOf(typed("string")), object{"maxItems": ast.MaxFormerNames})))
	namedNodes = explained("Nodes that the file mentions by name.", tableOf(ref("node")))
)

// mention is a node in place, or the name of a [nodes.NAME] table.
func mention(definition string) object { return anyOf(typed("string"), ref(definition)) }

// nodeDefinitions checks the lists of a node once, beside the choice of its type.
// Inside each choice, a validator's work would multiply with every level of the tree.
func nodeDefinitions(entries []reference.Entry) object {
	attachment := object{"name": text("The node's name in paths, traces and patches."), "renamed_from": renamedFrom}
	task := with(attachment, object{
		"decorators": explained("Conditions, all of which must pass, and modifiers.", typed("array")),
		"services":   explained("What ticks while this branch runs.", typed("array")),
	})
	composite := with(task, object{"children": explained("The branches, in order of priority.", typed("array"))})
	return object{
		"node": anyOf(ref("branch"), ref("decorator"), ref("service")),
		"branch": object{
			"properties": object{
				"children":   listOf(mention("branch")),
				"decorators": listOf(mention("decorator")),
				"services":   listOf(mention("service")),
			},
			"anyOf": append(uses(entries, composite, reference.Composite), uses(entries, task, reference.Task)...),
		},
		"decorator": object{
			"if":    object{"properties": object{"type": object{"enum": []string{"And", "Or", "Not"}}}},
			"then":  object{"properties": object{"of": listOf(mention("decorator"))}},
			"anyOf": uses(entries, attachment, reference.Decorator),
		},
		"service": anyOf(uses(entries, attachment, reference.Service)...),
		"key":     key(),
	}
}

// key does not require a type, since a key that another file declares has one already.
func key() object {
	keyType := object{"enum": blackboard.TypeNames()}
	return anyOf(keyType, closed(object{
		"type":         keyType,
		"default":      explained("The key's first value.", object{}),
		"values":       explained("The values of an enum.", listOf(typed("string"))),
		"shared":       explained("With true, all agents have one value. With the name of a key, all agents for whom that key is equal do.", object{"type": []string{"boolean", "string"}}),
		"private":      flag("Each place that runs this tree as a subtree has a key of its own."),
		"renamed_from": renamedFrom,
		"note":         note,
	}))
}
