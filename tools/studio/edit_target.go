package studio

// This file finds the nodes and the place that an edit meant, in the tree as it is now.

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
)

// editTarget is the part of an edit that depends on the revision.
type editTarget struct {
	Op, Node, Parent, Field, Kind, Type string
	Index                               int
}

func overtaken(format string, args ...any) error {
	return conflict(fmt.Errorf("the edit was not made, because %s; look at the tree, and try again", fmt.Sprintf(format, args...)))
}

// retarget turns ids into paths, and an index in the outline that the edit was planned on into one of now.
func (t *editTarget) retarget(planned, now *outline, types []*host.Type) error {
	if planned == nil {
		return overtaken("the tree has changed since this page showed it")
	}
	oldNode, node, err := followNode(t.Node, planned, now)
	if err != nil {
		return err
	}
	oldParent, parent, err := followNode(t.Parent, planned, now)
	if err != nil {
		return err
	}
	if node != nil {
		t.Node = node.path
		switch {
		case t.Op == "set" && oldNode.fields[t.Field] != node.fields[t.Field]:
			change := "cleared"
			if text, given := node.fields[t.Field]; given {
				change = fmt.Sprintf("set to %.200s", text)
			}
			return overtaken("the field %s of %q has been %s meanwhile", t.Field, cmp.Or(oldNode.name, oldNode.typeName), change)
		case t.Op == "set" && oldNode.typeName != node.typeName,
			t.Op == "restore" && !slices.Equal(oldNode.displaced, node.displaced),
			t.Op == "retype" && oldNode.own != node.own,
			(t.Op == "delete" || t.Op == "cut") && oldNode.deep != node.deep:
			return overtaken("%q has been changed meanwhile", cmp.Or(node.name, node.typeName))
		}
	}
	if parent == nil {
		return nil
	}
	if t.Parent = parent.path; oldParent == parent || t.Index < 0 {
		return nil
	}
	kind := t.Kind
	if node != nil {
		kind = node.kind
	} else if i := slices.IndexFunc(types, t.names); kind == "" && i >= 0 {
		kind = types[i].Kind.String()
	}
	before, after := oldParent.lists[listOfKind(kind)], parent.lists[listOfKind(kind)]
	if len(before) == 0 && len(after) == 0 {
		return nil // an operator's operands are counted on its branch
	}
	if t.Index >= len(before) {
		t.Index = len(after)
		return nil
	}
	next := before[t.Index]
	if t.Index = slices.IndexFunc(after, func(n *outlineNode) bool { return n.id == next.id }); t.Index < 0 {
		return overtaken("%q, before which the node was to go, is no longer there", cmp.Or(next.name, next.typeName))
	}
	return nil
}

func (t *editTarget) names(nodeType *host.Type) bool {
	return nodeType.Name == t.Type || nodeType.Mod+":"+nodeType.Name == t.Type
}

// followNode finds a node then and now. A path that was never drawn is left for the edit to refuse.
func followNode(ref string, planned, now *outline) (old, current *outlineNode, err error) {
	old = planned.find(ref)
	if old == nil && planned == now && !strings.HasPrefix(ref, idMark) || ref == "" {
		return nil, nil, nil
	}
	if old == nil {
		return nil, nil, overtaken("its node is no longer in the tree")
	}
	if current = now.byID[old.id]; current == nil {
		return nil, nil, overtaken("%q has been deleted or replaced meanwhile", cmp.Or(old.name, old.typeName))
	}
	return old, current, nil
}

// writeTo gives an edit this target.
func (t *editTarget) writeTo(edit json.RawMessage) (json.RawMessage, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(edit, &fields); err != nil {
		return nil, err
	}
	for name, value := range map[string]any{"node": t.Node, "parent": t.Parent, "index": t.Index} {
		if fields[name] != nil {
			fields[name], _ = json.Marshal(value) // strings and numbers always encode
		}
	}
	return json.Marshal(fields)
}
