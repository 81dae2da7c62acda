package treeedit

// This file keeps the edits of add-ons and of extending trees on a node that gets another label.

import (
	"maps"
	"slices"
	"strings"

	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/modfiles"
	"github.com/btlua/btlua/internal/tomldoc"
)

// repoint returns next, which is t with other labels, after naming the nodes of other edits anew.
// An edit that cannot be mended is left, and shows as a fault.
func (t *Tree) repoint(next *Tree) (*Tree, error) {
	// The working mod's edits may have been renumbered, but the nodes are in the same places.
	moved := map[modfiles.Origin]modfiles.Origin{}
	for origin, n := range t.solo.nodes {
		if now := next.solo.at(placeOf(n)); now != nil {
			moved[origin] = now.origin
		}
	}
	mended := &Tree{ID: t.ID, Notice: next.Notice, Changes: next.Changes, work: next.work, names: t.names, parsed: next.parsed}
	var changed []string
	for _, other := range t.followers() {
		before, after := t.as(other), mended.as(other)
		if !slices.ContainsFunc(before.needed(), func(mod modfiles.ModFiles) bool { return mod.Name == t.work.Mod }) ||
			before.assemble() != nil || after.assemble() != nil {
			continue
		}
		aims, astray, own := map[modfiles.EditID]modfiles.Origin{}, false, before.ownFiles()
		for id, hit := range before.solo.Hits {
			if !slices.Contains(own, id.File) {
				continue
			}
			aims[id] = hit.Within[0]
			if origin, known := moved[aims[id]]; known {
				aims[id] = origin
			}
			now, found := after.solo.Hits[id]
			astray = astray || !found || now.Within[0] != aims[id]
		}
		if !astray {
			continue
		}
		a := &attempt{from: after, files: map[string]*File{}}
		if a.retarget(aims); a.err == nil {
			after = after.with(a.files)
			mended.work.Mods = after.work.Mods
			maps.Copy(mended.Changes, after.Changes)
			changed = append(changed, slices.Sorted(maps.Keys(a.files))...)
		}
	}
	if len(changed) == 0 {
		return next, nil
	}
	if err := mended.assemble(); err != nil {
		return nil, err
	}
	if next.Selected != nil {
		mended.Selected = mended.full.nodes[next.Selected.origin]
	}
	mended.Notice = strings.TrimSpace(mended.Notice + " Edits that name this node have changed with it, in " + strings.Join(changed, ", ") + ".")
	return mended, nil
}

// follower is a tree, and a mod that has files for it.
type follower struct{ tree, mod string }

// as gives the same files for work on another tree in another mod, and leaves it to be assembled.
func (t *Tree) as(other follower) *Tree {
	work := t.work
	work.Mod = other.mod
	return &Tree{ID: other.tree, work: work, names: t.names, parsed: maps.Clone(t.parsed), Changes: map[string][]byte{}}
}

// followers lists the others that may edit the tree or one that extends it, in the order in which they apply.
func (t *Tree) followers() (all []follower) {
	note := func(tree string, trace *modfiles.Trace) {
		for _, name := range trace.Files {
			f := follower{tree, t.sources[name].mod}
			if f != (follower{t.ID, t.work.Mod}) && !slices.Contains(t.work.ReadOnly, f.mod) && !slices.Contains(all, f) {
				all = append(all, f)
			}
		}
	}
	note(t.ID, t.full.Trace)
	lineage := []string{t.ID}
	for i := 0; i < len(lineage); i++ {
		_, parent, _ := strings.Cut(lineage[i], ":")
		for _, mod := range t.work.Mods {
			for _, file := range (&modfiles.Mod{Files: mod.Files}).In("trees", ".toml") {
				// A trace reads all mods, so the file first rules out most trees.
				id := mod.Name + ":" + file.Stem()
				if !mayExtend(file, parent) || slices.Contains(lineage, id) {
					continue
				}
				if trace := t.as(follower{id, mod.Name}).trace(t.work.Mods, nil); trace != nil && trace.Extends == lineage[i] {
					lineage = append(lineage, id)
					note(id, trace)
				}
			}
		}
	}
	return all
}

// mayExtend tells whether a file extends a tree of some name, in whichever mod.
func mayExtend(file modfiles.File, name string) bool {
	fields, _ := tomldoc.Parse(file.Shown, file.Data, new(fault.List))
	return slices.ContainsFunc(fields, func(f ast.Field) bool {
		parent, _ := f.Value.Data.(string)
		return f.Name == "extends" && parent[strings.Index(parent, ":")+1:] == name
	})
}
