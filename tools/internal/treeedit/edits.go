package treeedit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/btlua/btlua/internal/tomldoc"
)

// Change is the result of an edit.
type Change struct {
	File *File
	// Node is the node of File that was added, moved or set, or the parent of the
	// one that was deleted. Of several uses it is the first. It may be nil.
	Node *Node
}

// insert puts a piece at an index of a parent's list.
func (f *File) insert(parent *Node, list List, index int, p piece) (Change, error) {
	value, err := readValue(p.text)
	if err = cmp.Or(checkPlace(parent, list, index), err); err != nil {
		return Change{}, err
	}
	r, table := f.rewrite(), f.doc.addressOf(parent.table)
	r.insert(table, list, index, p, value)
	return r.finish(table.then(string(list)).then(index))
}

// replace puts a piece where a node is mentioned.
func (f *File) replace(n *Node, p piece) (Change, error) {
	value, err := readValue(p.text)
	if err == nil && n.Parent != nil {
		err = checkListed(n, "replaced")
	}
	if err != nil {
		return Change{}, err
	}
	r, at := f.rewrite(), f.doc.addressOf(n.mention)
	if last := len(at) - 1; n.Parent == nil {
		r.put(at[:last], at[last].(string), p.text)
		r.wantedTable(at[:last])[at[last].(string)] = value
	} else {
		r.insert(at[:last-1], n.In, n.Index+1, p, value)
		r.remove(at[:last-1], n.In, n.Index)
	}
	r.eraseOrphans(n)
	return r.finish(at)
}

// newNode gives the text between a new node's braces, and what it stands for.
func newNode(list List, nodeType string, fields map[string]string) (inner string, value map[string]any, err error) {
	if nodeType == "" {
		return "", nil, errors.New("a new node needs a type")
	}
	texts, value := []string{"type = " + quote(nodeType)}, map[string]any{"type": nodeType}
	names := slices.Sorted(maps.Keys(fields))
	if i := slices.Index(names, "name"); i > 0 {
		names = slices.Insert(slices.Delete(names, i, i+1), 0, "name")
	}
	for _, name := range names {
		if name == "type" {
			return "", nil, errors.New(`"type" is given twice`)
		}
		text := tidy(fields[name])
		if value[name], err = readField(&Node{In: list, Type: nodeType}, name, text); err != nil {
			return "", nil, err
		}
		texts = append(texts, keyText(name)+" = "+text)
	}
	return strings.Join(texts, ", "), value, nil
}

// Move puts a node before the one that is now at an index of a parent's list, or
// last if the index is the list's length. Its comments go with it.
func (f *File) Move(n, parent *Node, list List, index int) (Change, error) {
	inside := func(below *Node) bool { return below.table == parent.table }
	if err := cmp.Or(checkListed(n, "moved"), checkPlace(parent, list, index), checkMove(n, list, inside)); err != nil {
		return Change{}, err
	}
	from := f.doc.addressOf(n.mention)
	to := afterRemoval(f.doc.addressOf(parent.table).then(string(list)).then(index), from)
	if slices.Equal(from, to) {
		return Change{File: f, Node: n}, nil
	}
	r := f.rewrite()
	value := r.remove(from[:len(from)-2], n.In, n.Index)
	r.insert(to[:len(to)-2], list, to[len(to)-1].(int), f.doc.lift(n.mention), value)
	return r.finish(to)
}

func checkMove(n *Node, list List, isNewParent func(*Node) bool) (err error) {
	isDecorators := func(l List) bool { return l == Decorators || l == Operands }
	if n.Parent == nil {
		return errors.New("the root cannot be moved")
	}
	if sameKind := list == n.In || isDecorators(list) && isDecorators(n.In); !sameKind {
		return fmt.Errorf("%q is one of the %s, and cannot go among the %s", n.Label(), n.In, list)
	}
	n.walk(func(below *Node) {
		if isNewParent(below) {
			err = fmt.Errorf("%q cannot be moved into itself", n.Label())
		}
	})
	return err
}

// afterRemoval mends an address that leads through the list from which an item goes.
func afterRemoval(to, item address) address {
	if last := len(item) - 1; len(to) > last && slices.Equal(to[:last], item[:last]) && to[last].(int) > item[last].(int) {
		to[last] = to[last].(int) - 1
	}
	return to
}

// Delete removes a node with all below it, and with those of their named tables
// that nothing else in the file mentions.
func (f *File) Delete(n *Node) (Change, error) {
	if err := checkListed(n, "deleted"); err != nil {
		return Change{}, err
	}
	r := f.rewrite()
	r.remove(f.doc.addressOf(n.Parent.table), n.In, n.Index)
	r.eraseOrphans(n)
	return r.finish(f.doc.addressOf(n.Parent.mention))
}

func (r *rewrite) eraseOrphans(of *Node) {
	var orphans []*tomldoc.Node
	for _, name := range r.from.orphansOf(of) {
		orphans = append(orphans, r.doc.find(address{"nodes", name}))
		delete(r.wantedTable(address{"nodes"}), name)
	}
	if r.err == nil && orphans != nil {
		r.erase(orphans...)
	}
}

// orphansOf names the tables that nothing mentions once a node is deleted. Mentions
// in tables that the tree does not use count too.
func (f *File) orphansOf(n *Node) (names []string) {
	orphans := map[*tomldoc.Node]bool{}
	n.walk(func(below *Node) {
		if below.table != nil && below.table != below.mention {
			orphans[below.table] = true
		}
	})
	if len(orphans) == 0 {
		return nil
	}
	var keep func(mention *tomldoc.Node)
	keep = func(mention *tomldoc.Node) {
		if mention == n.mention {
			return
		}
		if named := f.doc.named(mention); orphans[named] {
			delete(orphans, named)
			mention = named
		}
		for _, list := range allLists {
			for _, below := range mentionsIn(mention, list) {
				keep(below)
			}
		}
	}
	tables := f.doc.top.Child("nodes").Children
	for _, table := range slices.DeleteFunc(slices.Clone(tables), func(t *tomldoc.Node) bool { return orphans[t] }) {
		keep(table)
	}
	for _, top := range f.nodes {
		if top.Parent == nil {
			keep(top.mention)
		}
	}
	for _, table := range tables {
		if orphans[table] {
			names = append(names, table.Name)
		}
	}
	return names
}

// Set gives a field of a node a value, which is TOML text.
func (f *File) Set(n *Node, field, text string) (Change, error) {
	text = tidy(text)
	value, err := readField(n, field, text)
	if err = errors.Join(n.Editable(), err); err != nil {
		return Change{}, err
	}
	r, table := f.rewrite(), f.doc.addressOf(n.table)
	if old, has := n.Fields[field]; !has || old != text {
		r.put(table, field, text)
	}
	r.wantedTable(table)[field] = value
	for _, list := range []List{Children, Operands} { // which the new type may not take
		if old := r.doc.find(table.then(string(list))); field == "type" && old != nil && old.Form == tomldoc.Array && len(old.Children) == 0 {
			r.erase(old)
		}
	}
	return r.finish(f.doc.addressOf(n.mention))
}

// Clear removes a field of a node, if it is there.
func (f *File) Clear(n *Node, field string) (Change, error) {
	if err := errors.Join(n.Editable(), checkField(n, field)); err != nil {
		return Change{}, err
	}
	if field == "type" {
		return Change{}, errors.New("a node needs its type")
	}
	r := f.rewrite()
	if old := n.table.Child(field); old != nil {
		r.erase(old)
		delete(r.wantedTable(f.doc.addressOf(n.table)), field)
	}
	return r.finish(f.doc.addressOf(n.mention))
}

// WrapRoot puts a new composite above the root.
func (f *File) WrapRoot(nodeType string, fields map[string]string) (Change, error) {
	if f.Root == nil {
		return Change{}, errors.New("the tree has no root")
	}
	text, value, err := newNode(Children, nodeType, fields)
	if err != nil {
		return Change{}, err
	}
	r, root := f.rewrite(), f.Root.mention
	p := piece{text: f.doc.inline(root)}
	if root.Form == tomldoc.HeaderTable {
		p = f.doc.lift(root)
	}
	wanted := r.wantedTable(nil)
	value["children"] = []any{wanted["root"]}
	wanted["root"] = value
	r.put(nil, "root", "{ "+text+", children = "+arrayOf(maxLineWidth/2, p)+" }")
	return r.finish(address{"root"})
}

func checkField(n *Node, field string) error {
	switch {
	case field == "":
		return errors.New("a field needs a name")
	case n.Takes(List(field)):
		return fmt.Errorf("%q holds nodes; add, move or delete them one by one", field)
	}
	return nil
}

func readField(n *Node, field, text string) (any, error) {
	if err := checkField(n, field); err != nil {
		return nil, err
	}
	value, err := readValue(text)
	if err != nil {
		return nil, fmt.Errorf("the value of %q cannot be used: %w", field, err)
	}
	s, isText := value.(string)
	badType, badLabel := field == "type" && s == "", (field == "name" || field == "note") && !isText
	if badType || badLabel {
		return nil, fmt.Errorf("%q must be text in quotes", field)
	}
	return value, nil
}

func checkPlace(parent *Node, list List, index int) error {
	if err := parent.Editable(); err != nil {
		return err
	}
	if !parent.Takes(list) {
		return fmt.Errorf("%q cannot have %q", parent.Label(), list)
	}
	if count := len(parent.Lists[list]); index < 0 || index > count {
		return fmt.Errorf("the index is %d, but must be from 0 to %d", index, count)
	}
	if value := parent.table.Child(string(list)); value != nil && !isArray(value) {
		return fmt.Errorf("%q on line %d is not a list; put it in square brackets in a text editor", list, value.Key.Line)
	}
	return nil
}

func checkListed(n *Node, verb string) error {
	if n.Parent == nil {
		return fmt.Errorf("the root cannot be %s", verb)
	}
	return checkPlace(n.Parent, n.In, n.Index)
}
