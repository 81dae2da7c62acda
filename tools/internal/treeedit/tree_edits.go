package treeedit

// This file edits a patched tree. Each edit has several ways to be written, the tidiest
// first, and the first that gives the wanted tree is taken.

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/modfiles"
)

// valueOf gives what a branch stands for, in the form of [plain].
func valueOf(n *Node) map[string]any {
	value := plain(n.def.Fields).(map[string]any)
	for name, text := range map[string]string{"type": n.Type, "name": n.Name, "note": n.Note} {
		if text != "" {
			value[name] = text
		}
	}
	for list, nodes := range n.Lists {
		items := make([]any, len(nodes))
		for i, below := range nodes {
			items[i] = valueOf(below)
		}
		value[string(list)] = items
	}
	return value
}

// placeOf leads from the root to a node.
func placeOf(n *Node) address {
	if n.Parent == nil {
		return nil
	}
	return append(placeOf(n.Parent), string(n.In), n.Index)
}

func (a *assembly) at(place address) *Node {
	n := a.root
	for ; n != nil && len(place) > 0; place = place[2:] {
		if list, i := n.Lists[List(place[0].(string))], place[1].(int); i < len(list) {
			n = list[i]
		} else {
			n = nil
		}
	}
	return n
}

// spliceValue changes a list of the node at a place.
func spliceValue(root any, place address, list List, index, removed int, added ...any) {
	parent := valueAt(root, place).(map[string]any)
	items, _ := parent[string(list)].([]any)
	parent[string(list)] = slices.Replace(items, index, index+removed, added...)
}

// own gives a node as the working mod has it.
func (t *Tree) own(n *Node) (*Node, error) { return t.solo.nodes[n.origin], t.Locked(n) }

// ownPlace passes over the siblings that the working mod does not have.
func (t *Tree) ownPlace(parent *Node, list List, index int) (*Node, int, error) {
	own, err := t.own(parent)
	if err != nil {
		return nil, 0, err
	}
	if err := checkPlace(parent, list, index); err != nil {
		return nil, 0, err
	}
	for _, sibling := range parent.Lists[list][index:] {
		if next := t.solo.nodes[sibling.origin]; next != nil {
			return own, next.Index, nil
		}
	}
	return own, len(own.Lists[list]), nil
}

// writtenIndex is where an index of a patched list falls in the list that the file has.
func writtenIndex(parent *Node, list List, index int) int {
	for _, before := range slices.Backward(parent.Lists[list][:index]) {
		if before.written.Parent == parent.written {
			return before.written.Index + 1
		}
	}
	return 0
}

// newPiece writes a node of a type that [Tree.FindType] has found.
func (t *Tree) newPiece(of *host.Type, fields map[string]string) (piece, error) {
	inner, _, err := newNode(ListOf(of.Kind), t.spellType(of), fields)
	return piece{text: "{ " + inner + " }"}, err
}

func fullTypeName(of *host.Type) string {
	if of.Mod == "" {
		return of.Name
	}
	return of.Mod + ":" + of.Name
}

func (t *Tree) spellType(of *host.Type) string {
	if t.names.findType(ListOf(of.Kind), t.work.Mod, of.Name) == of {
		return of.Name
	}
	return fullTypeName(of)
}

// Add makes a node at an index of a parent's list. fields holds TOML text.
func (t *Tree) Add(parent *Node, list List, index int, of *host.Type, fields map[string]string) (*Tree, error) {
	parent, index, err := t.ownPlace(parent, list, index)
	if err != nil {
		return nil, err
	}
	p, err := t.newPiece(of, fields)
	if err != nil {
		return nil, err
	}
	return t.insert(parent, list, index, p)
}

var addingVerbs = map[List]string{Children: "append_child", Operands: "append_child", Decorators: "add_decorator", Services: "add_service"}

func (t *Tree) insert(parent *Node, list List, index int, p piece) (*Tree, error) {
	value, err := readValue(p.text)
	if err != nil {
		return nil, err
	}
	want, siblings := valueOf(t.solo.root), parent.Lists[list]
	spliceValue(want, placeOf(parent), list, index, 0, value)
	var ways []way
	if t.owns(parent) {
		ways = append(ways, func(a *attempt) {
			a.inPlace(parent, func(f *File, n *Node) (Change, error) { return f.insert(n, list, writtenIndex(parent, list, index), p) })
		})
	}
	beside := func(n *Node, verb string) way { return func(a *attempt) { a.addEdit(n.origin, verb, p) } }
	// Another mod's node with a name is the likeliest to stay as it is.
	firm := func(n *Node) bool { return n.Name != "" && !t.owns(n) }
	switch {
	case index == len(siblings):
		ways = append(ways, beside(parent, addingVerbs[list]))
	case index > 0 && !firm(siblings[index]) && (firm(siblings[index-1]) || t.owns(siblings[index])):
		ways = append(ways, beside(siblings[index-1], "insert_after"))
	default:
		ways = append(ways, beside(siblings[index], "insert_before"))
	}
	return t.choose(want, placeOf(parent).then(string(list)).then(index), ways...)
}

// Delete removes a node with all below it.
func (t *Tree) Delete(n *Node) (*Tree, error) {
	n, err := t.own(n)
	if err != nil {
		return nil, err
	}
	return t.remove(n)
}

func (t *Tree) remove(n *Node) (*Tree, error) {
	if n.Parent == nil {
		return nil, errors.New("the root cannot be deleted")
	}
	want := valueOf(t.solo.root)
	spliceValue(want, placeOf(n.Parent), n.In, n.Index, 1)
	byEdit := func(a *attempt) { a.addEdit(n.origin, "remove", piece{text: "true"}) }
	tidy := func(a *attempt) {
		a.dropEditsWithin(n)
		switch id := n.origin.EditID; {
		case !t.owns(n):
			byEdit(a)
		case n.written.Parent != nil:
			a.inPlace(n.Parent, func(f *File, _ *Node) (Change, error) { return f.Delete(n.written) })
		case n.file.edits[id.Index].verb == "replace":
			a.addEdit(t.solo.Hits[id].Within[0], "remove", piece{text: "true"})
			a.dropped = append(a.dropped, id)
		default:
			a.handOver(n)
			a.dropped = append(a.dropped, id)
		}
	}
	return t.choose(want, placeOf(n.Parent), tidy, byEdit)
}

// Restore brings back one of a node's displaced branches, by dropping the working mod's edit that displaced it.
func (t *Tree) Restore(n *Node, index int) (*Tree, error) {
	if index < 0 || index >= len(n.Displaced) {
		return nil, fmt.Errorf("%q has no replaced or removed branch with the index %d", n.Label(), index)
	}
	lost := n.Displaced[index]
	switch {
	case lost.Mod != t.work.Mod:
		return nil, fmt.Errorf("%q is taken out by %s; to bring it back, work in the mod %q", lost.Node.Label(), lost.File, lost.Mod)
	case !slices.Contains(t.ownFiles(), lost.File):
		return nil, fmt.Errorf("%q is taken out by %s, in a tree that this one extends; bring it back there", lost.Node.Label(), lost.File)
	}
	n, err := t.own(n)
	if err != nil {
		return nil, err
	}
	next, err := t.choose(nil, placeOf(n), func(a *attempt) {
		if !lost.Removed {
			a.dropEditsWithin(n)
			for _, id := range a.editsOn(n, "insert_before", "insert_after") {
				a.aims[id] = lost.Node.origin
			}
		}
		a.dropped = append(a.dropped, lost.by)
	})
	if err == nil && next.full.nodes[lost.Node.origin] != nil {
		next.Selected = next.full.nodes[lost.Node.origin]
	}
	return next, err
}

// Move puts a node before the one that is now at an index of a parent's list.
func (t *Tree) Move(n, parent *Node, list List, index int) (*Tree, error) {
	n, err := t.own(n)
	if err != nil {
		return nil, err
	}
	if parent, index, err = t.ownPlace(parent, list, index); err != nil {
		return nil, err
	}
	if err := checkMove(n, list, func(below *Node) bool { return below == parent }); err != nil {
		return nil, err
	}
	from := placeOf(n)
	to := afterRemoval(placeOf(parent).then(string(list)).then(index), from)
	last := len(to) - 1
	if slices.Equal(from, to) {
		return t.choose(valueOf(t.solo.root), from, func(*attempt) {})
	}
	if t.owns(n) && n.file == parent.file && n.written.Parent != nil {
		want := valueOf(t.solo.root)
		spliceValue(want, placeOf(n.Parent), n.In, n.Index, 1)
		spliceValue(want, to[:last-1], list, to[last].(int), 0, valueOf(n))
		next, err := t.choose(want, to, func(a *attempt) {
			a.noteSharing(n.Parent)
			a.inPlace(parent, func(f *File, into *Node) (Change, error) {
				return f.Move(n.written, into, list, writtenIndex(parent, list, index))
			})
		})
		if !errors.Is(err, errNoWay) {
			return next, err
		}
	}
	p, err := t.writer(t.work.Mod).piece(n)
	if err != nil {
		return nil, err
	}
	if t.owns(n) && n.written.Parent == nil {
		p.above = append(n.file.doc.commentsInTable(n.file.edits[n.origin.Index].table), p.above...)
	}
	next, err := t.remove(n)
	if err != nil {
		return nil, err
	}
	if parent = next.solo.at(to[:last-1]); parent == nil || to[last].(int) > len(parent.Lists[list]) {
		return nil, errNoWay
	}
	if next, err = next.insert(parent, list, to[last].(int), p); err == nil && !t.owns(n) {
		next.Notice = fmt.Sprintf("A patch cannot move a node, so it removes %q and adds a copy, which will not follow later changes in %s.", n.Label(), n.Mod)
	}
	return next, err
}

// Set gives fields of a node new values, as TOML text. Nil removes one.
func (t *Tree) Set(n *Node, fields map[string]*string) (*Tree, error) {
	own, err := t.own(n)
	if err == nil {
		err = n.Editable()
	}
	if err != nil {
		return nil, err
	}
	next, err := t.set(own, fields)
	for _, field := range n.Patched() {
		_, changed := fields[field.Name]
		if err == nil && changed && !slices.ContainsFunc(own.def.Fields, func(f ast.Field) bool { return f.Pos == field.Pos }) {
			next.Notice = fmt.Sprintf("The mod %q sets %s too, and its value runs while it is loaded.", t.sources[field.Pos.File].mod, field.Name)
		}
	}
	if _, named := fields["name"]; err == nil && (named || fields["type"] != nil) {
		return t.repoint(next)
	}
	return next, err
}

func (t *Tree) set(n *Node, fields map[string]*string) (*Tree, error) {
	want, fields := valueOf(t.solo.root), maps.Clone(fields)
	wanted, names := valueAt(want, placeOf(n)).(map[string]any), slices.Sorted(maps.Keys(fields))
	for _, name := range names {
		if err := checkField(n, name); err != nil {
			return nil, err
		}
		if delete(wanted, name); fields[name] == nil && name == "type" {
			return nil, errors.New("a node needs its type")
		} else if fields[name] != nil {
			fields[name] = new(tidy(*fields[name]))
			value, err := readField(n, name, *fields[name])
			if err != nil {
				return nil, err
			}
			if value != "" || name != "name" && name != "note" {
				wanted[name] = value
			}
		}
	}
	if _, given := fields["name"]; given && wanted["name"] == nil && t.owns(n) && n.mention != n.table {
		wanted["name"] = n.table.Name // a named table always has one
	}
	unset := func(a *attempt) {
		for _, name := range names {
			a.unset(n, name)
		}
	}
	inPlace := func(a *attempt) {
		unset(a)
		for _, name := range names {
			a.inPlace(n, func(f *File, n *Node) (Change, error) {
				if fields[name] == nil {
					return f.Clear(n, name)
				}
				return f.Set(n, name, *fields[name])
			})
		}
	}
	byEdit := func(a *attempt) {
		for _, name := range names {
			if fields[name] != nil {
				a.setByEdit(n, name, *fields[name])
			} else if a.unset(n, name); name == "name" || name == "note" {
				a.setByEdit(n, name, `""`)
			}
		}
	}
	byCopy := func(a *attempt) {
		w := t.writer(t.work.Mod)
		w.changes[n] = fields
		p, err := w.piece(n)
		a.fail(err)
		a.replace(n, p)
		a.notice = fmt.Sprintf("A patch cannot take a field away, so it replaces %q with a copy, which will not follow later changes in %s.", n.Label(), n.Mod)
	}
	if t.owns(n) {
		return t.choose(want, placeOf(n), inPlace, byEdit)
	}
	return t.choose(want, placeOf(n), unset, byEdit, byCopy)
}

// Overrides tells whether an edit of the working mod sets a field of a node that is written elsewhere.
func (t *Tree) Overrides(n *Node, field string) bool {
	return !t.owns(n) && slices.ContainsFunc(t.ownFiles(), func(name string) bool {
		for i, e := range t.file(name).edits {
			hit, found := t.solo.Hits[modfiles.EditID{File: name, Index: i}]
			if found && hit.Within[0] == n.origin && e.verb == "set" && e.table.Child("set").Child(field) != nil {
				return true
			}
		}
		return false
	})
}

// Unset takes back what the working mod's edits set a field to.
func (t *Tree) Unset(n *Node, field string) (*Tree, error) {
	n, err := t.own(n)
	if err != nil {
		return nil, err
	}
	next, err := t.choose(nil, placeOf(n), func(a *attempt) { a.unset(n, field) })
	if err == nil && field == "name" {
		return t.repoint(next)
	}
	return next, err
}

// Inherits tells whether a node has a field from a file that the working mod cannot change here.
func (t *Tree) Inherits(n *Node, field string) bool {
	_, written := n.written.Fields[field]
	return written && !t.owns(n)
}

// replace puts a piece in the place of a node.
func (t *Tree) replace(n *Node, p piece) (*Tree, error) {
	want, err := readValue(p.text)
	if err != nil {
		return nil, err
	}
	if n.Parent != nil {
		root := valueOf(t.solo.root)
		spliceValue(root, placeOf(n.Parent), n.In, n.Index, 1, want)
		want = root
	}
	return t.choose(want, placeOf(n),
		func(a *attempt) { a.replace(n, p) },
		func(a *attempt) { a.addEdit(n.origin, "replace", p) })
}

// WrapRoot puts a new composite above the root.
func (t *Tree) WrapRoot(of *host.Type, fields map[string]string) (*Tree, error) {
	if err := t.Closed(); err != nil {
		return nil, err
	}
	root := t.solo.root
	if root == nil {
		return nil, errors.New("the tree has no root")
	}
	inner, value, err := newNode(Children, t.spellType(of), fields)
	if err != nil {
		return nil, err
	}
	if value["children"] = []any{valueOf(root)}; t.owns(root) && root.written == root.file.Root {
		return t.choose(value, nil, func(a *attempt) {
			a.change(root.file.Name, func(f *File) (Change, error) { return f.WrapRoot(t.spellType(of), fields) })
			a.reshaped = true
		})
	}
	p, err := t.writer(t.work.Mod).piece(root)
	if err != nil {
		return nil, err
	}
	next, err := t.replace(root, piece{text: "{ " + inner + ", children = " + arrayOf(len(inner), p) + " }"})
	if err == nil && !t.owns(root) {
		next.Notice = fmt.Sprintf("A patch cannot move the root, so it replaces the whole tree with a copy, which will not follow later changes in %s.", root.Mod)
	}
	return next, err
}

// Retype gives a node another type, and removes the fields for which keep is false.
func (t *Tree) Retype(n *Node, of *host.Type, keep func(field string) bool) (*Tree, error) {
	switch {
	case len(n.Lists[Children]) > 0 && of.Kind != host.Composite:
		return nil, fmt.Errorf("%q has children, and %s is not a composite; move or delete them first", n.Label(), of.Name)
	case len(n.Lists[Operands]) > 0 && !modfiles.HasOperands(of.Name):
		return nil, fmt.Errorf("%q holds decorators, and %s cannot; move or delete them first", n.Label(), of.Name)
	}
	fields := map[string]*string{"type": new(quote(t.spellType(of)))}
	for name := range t.OwnFields(n) {
		if name != "type" && name != "name" && name != "note" && name != "renamed_from" && !keep(name) {
			fields[name] = nil
		}
	}
	return t.Set(n, fields)
}
