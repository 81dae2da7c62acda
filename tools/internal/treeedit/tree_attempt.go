package treeedit

// This file carries out one way to write an edit, and keeps the working mod's other
// edits on the nodes that they were written for.

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/btlua/btlua/internal/modfiles"
)

var errNoWay = errors.New("a patch cannot say this without changing other nodes too; give the nodes around it names, or work in the mod that wrote them")

// A way changes the working mod's files.
type way func(*attempt)

// attempt is a way under way. After an error its steps do nothing.
type attempt struct {
	from  *Tree
	files map[string]*File
	// aims has the node that each of the working mod's edits is for.
	aims map[modfiles.EditID]modfiles.Origin
	// dropped edits are taken out last, so that the others keep their numbers until then.
	dropped []modfiles.EditID
	// reshaped is set if nodes came or went within what a file adds, which renumbers them.
	reshaped bool
	// shared is set if a table with several uses was changed.
	shared bool
	notice string
	err    error
}

// ownFiles lists the working mod's files that make this tree, in the order in which they apply.
func (t *Tree) ownFiles() []string {
	if t.solo.Trace == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.solo.Files), func(name string) bool { return t.sources[name].mod != t.work.Mod })
}

func (t *Tree) owns(n *Node) bool { return slices.Contains(t.ownFiles(), n.origin.File) }

// misses counts the working mod's edits that find no node.
func (t *Tree) misses() (count int) {
	for _, name := range t.ownFiles() {
		for i := range t.file(name).edits {
			if _, found := t.solo.Hits[modfiles.EditID{File: name, Index: i}]; !found {
				count++
			}
		}
	}
	return count
}

// choose takes the first way that makes the tree as wanted. subject is the place of the node to select.
// A way that only takes edits back wants nil, since the other files then say what the tree is.
func (t *Tree) choose(want any, subject address, ways ...way) (*Tree, error) {
	var firstErr error
	// A file of the mod's own that nothing patches checks its edits itself, and needs no other way.
	direct := len(t.solo.Hits) == 0 && t.owns(t.solo.root)
	for _, try := range ways {
		a := &attempt{from: t, files: map[string]*File{}, aims: map[modfiles.EditID]modfiles.Origin{}}
		own := t.ownFiles()
		for id, hit := range t.solo.Hits {
			if slices.Contains(own, id.File) {
				a.aims[id] = hit.Within[0]
			}
		}
		try(a)
		next := a.finish()
		if a.err != nil && direct {
			return nil, a.err
		}
		if firstErr = cmp.Or(firstErr, a.err); a.err != nil {
			continue
		}
		if next.solo.root != nil && next.misses() <= t.misses() && (direct || a.shared || want == nil || sameValue(want, valueOf(next.solo.root))) {
			if n := next.solo.at(subject); n != nil {
				next.Selected = next.full.nodes[n.origin]
			}
			next.Notice = a.notice
			return next, nil
		}
	}
	return nil, cmp.Or(firstErr, errNoWay)
}

func (a *attempt) fail(err error) { a.err = cmp.Or(a.err, err) }

func (a *attempt) file(name string) *File {
	if a.files[name] == nil {
		return a.from.file(name)
	}
	return a.files[name]
}

func (a *attempt) change(name string, edit func(*File) (Change, error)) {
	if a.err != nil {
		return
	}
	if change, err := edit(a.file(name)); err != nil {
		a.err = err
	} else {
		a.files[name] = change.File
	}
}

// inPlace edits a node where it is written.
func (a *attempt) inPlace(n *Node, edit func(*File, *Node) (Change, error)) {
	a.noteSharing(n)
	a.change(n.origin.File, func(f *File) (Change, error) {
		change, err := edit(f, f.written(n.origin, n.def))
		if err == nil && (change.Node == nil || change.Node.origin != n.origin || change.File.size() != f.size()) {
			a.reshaped = true
		}
		return change, err
	})
}

func (a *attempt) noteSharing(n *Node) {
	if uses := n.file.Uses(n.written); uses > 1 {
		a.shared, a.notice = true, fmt.Sprintf("%q is used in %d places of this tree, and all of them changed.", n.Label(), uses)
	}
}

// emptyPatch is the text with which a new patch starts.
func (t *Tree) emptyPatch() string { return "tree = " + quote(t.ID) + "\n" }

// lastFile is where new edits go. It starts a patch if there is no other file for them.
func (a *attempt) lastFile() string {
	t := a.from
	if own := t.ownFiles(); len(own) > 0 && (own[len(own)-1] != t.File || t.Extends != "") {
		return own[len(own)-1]
	}
	name := t.work.NewPatch.Shown
	if a.files[name] == nil {
		f, err := Parse(name, []byte(t.emptyPatch()))
		a.files[name] = f
		a.fail(err)
	}
	return name
}

// addEdit writes an edit after all others. finish fills in the name of its node.
func (a *attempt) addEdit(target modfiles.Origin, verb string, p piece) {
	name := a.lastFile()
	a.change(name, func(f *File) (Change, error) {
		a.aims[modfiles.EditID{File: name, Index: len(f.edits)}] = target
		return f.addEdit(verb, p)
	})
}

// editsOn lists the working mod's edits of a node that have one of some verbs, in their order.
func (a *attempt) editsOn(n *Node, verbs ...string) (ids []modfiles.EditID) {
	for id, target := range a.aims {
		if target == n.origin && slices.Contains(verbs, a.file(id.File).edits[id.Index].verb) && !slices.Contains(a.dropped, id) {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, compareEdits)
	return ids
}

func compareEdits(a, b modfiles.EditID) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Index, b.Index))
}

// setByEdit joins the edit that sets the field already, or else any that sets something on the node.
func (a *attempt) setByEdit(n *Node, field, text string) {
	ids := a.editsOn(n, "set")
	if len(ids) == 0 {
		a.addEdit(n.origin, "set", piece{text: "{ " + keyText(field) + " = " + text + " }"})
		return
	}
	id := ids[len(ids)-1]
	for _, other := range ids {
		if a.file(other.File).edits[other.Index].table.Child("set").Child(field) != nil {
			id = other
		}
	}
	a.change(id.File, func(f *File) (Change, error) { return f.putAt(f.editAt(id.Index).then("set"), field, text) })
}

// unset takes a field out of the working mod's edits of a node.
func (a *attempt) unset(n *Node, field string) {
	for _, id := range a.editsOn(n, "set") {
		switch set := a.file(id.File).edits[id.Index].table.Child("set"); {
		case set.Child(field) == nil:
		case len(set.Children) == 1:
			a.dropped = append(a.dropped, id)
		default:
			a.change(id.File, func(f *File) (Change, error) { return f.eraseAt(f.editAt(id.Index).then("set"), field) })
		}
	}
}

// dropEditsWithin drops what the working mod does to a branch that is going.
func (a *attempt) dropEditsWithin(n *Node) {
	beside := a.editsOn(n, "insert_before", "insert_after")
	going := map[modfiles.Origin]bool{}
	n.walk(func(below *Node) { going[below.origin] = true })
	for id := range a.aims {
		if slices.ContainsFunc(a.from.solo.Hits[id].Within, func(o modfiles.Origin) bool { return going[o] }) && !slices.Contains(beside, id) {
			a.dropped = append(a.dropped, id)
		}
	}
}

// handOver gives the place of the edit that adds a node to the first one that inserts beside it.
func (a *attempt) handOver(n *Node) {
	beside := a.editsOn(n, "insert_before", "insert_after")
	if len(beside) == 0 {
		return
	}
	heir, verb := beside[0], n.file.edits[n.origin.Index].verb
	a.change(heir.File, func(f *File) (Change, error) { return f.changeVerb(heir.Index, verb) })
	a.aims[heir] = a.aims[n.origin.EditID]
	for _, id := range beside[1:] {
		a.aims[id] = modfiles.Origin{EditID: heir}
	}
}

// replace writes a piece where the node is written, if that is in the working mod.
func (a *attempt) replace(n *Node, p piece) {
	a.dropEditsWithin(n)
	if !a.from.owns(n) {
		a.addEdit(n.origin, "replace", p)
		return
	}
	if n.written.Parent != nil {
		a.noteSharing(n.Parent)
	}
	a.change(n.origin.File, func(f *File) (Change, error) { return f.replace(n.written, p) })
	a.reshaped = true
}

// finish drops edits, names the nodes of the rest anew where it must, and returns the new tree.
func (a *attempt) finish() *Tree {
	slices.SortFunc(a.dropped, compareEdits)
	a.dropped = slices.Compact(a.dropped)
	for _, id := range slices.Backward(a.dropped) {
		a.change(id.File, func(f *File) (Change, error) { return f.dropEdit(id.Index) })
	}
	renumber := func(id modfiles.EditID) modfiles.EditID {
		index := id.Index
		for _, gone := range a.dropped {
			if gone.File == id.File && gone.Index < index {
				id.Index--
			}
		}
		return id
	}
	aims := map[modfiles.EditID]modfiles.Origin{}
	for id, target := range a.aims {
		lost := a.reshaped && target.Node > 0 && a.files[target.File] != nil || slices.Contains(a.dropped, target.EditID)
		if !lost && !slices.Contains(a.dropped, id) {
			aims[renumber(id)] = modfiles.Origin{EditID: renumber(target.EditID), Node: target.Node}
		}
	}
	if a.err == nil && len(aims) > 0 {
		a.retarget(aims)
	}
	if a.err != nil {
		return nil
	}
	next := a.from.with(a.files)
	a.fail(next.assemble())
	return next
}

// retarget prefers a name that holds both with and without the mods that the working mod does not need.
func (a *attempt) retarget(aims map[modfiles.EditID]modfiles.Origin) {
	t := a.from.with(a.files)
	solo := t.trace(t.needed(), aims)
	full := solo
	if a.from.full != a.from.solo {
		full = t.trace(t.work.Mods, aims)
	}
	for _, id := range slices.SortedFunc(maps.Keys(aims), compareEdits) {
		hit, found := solo.Hits[id]
		among, present := full.Hits[id]
		_, isOld := a.from.solo.Hits[id]
		if !found || hit.Holds && (among.Holds || !present) {
			continue
		}
		i := slices.IndexFunc(hit.Targets, func(target modfiles.Target) bool { return !present || slices.Contains(among.Targets, target) })
		if i >= 0 {
			a.change(id.File, func(f *File) (Change, error) { return f.retarget(id.Index, hit.Targets[i]) })
		} else if !hit.Holds || !isOld {
			a.fail(errNoWay)
		}
	}
}

// with gives the tree other files, and leaves it to be assembled. A patch that is as it started goes.
func (t *Tree) with(files map[string]*File) *Tree {
	next := &Tree{ID: t.ID, work: t.work, names: t.names, parsed: maps.Clone(t.parsed), Changes: maps.Clone(t.Changes)}
	next.work.Mods = slices.Clone(t.work.Mods)
	mod := &next.work.Mods[slices.IndexFunc(t.work.Mods, func(mod modfiles.ModFiles) bool { return mod.Name == t.work.Mod })]
	mod.Files = slices.Clone(mod.Files)
	for name, f := range files {
		i := slices.IndexFunc(mod.Files, func(file modfiles.File) bool { return file.Shown == name })
		if i < 0 {
			i, mod.Files = len(mod.Files), append(mod.Files, t.work.NewPatch)
		}
		mod.Files[i].Data, next.Changes[name], next.parsed[name] = f.Data, f.Data, f
		if len(f.edits) == 0 && f.doc.text == t.emptyPatch() {
			mod.Files, next.Changes[name] = slices.Delete(mod.Files, i, i+1), nil
		}
	}
	return next
}
