package modfiles

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/internal/fault"
)

// Bounds that keep a patch full of misses quick to refuse, and its faults short.
const (
	maxPatchHints = 20
	maxListed     = 6
)

// pathSegment is one step of a path. repeat is 0 if no number was written.
type pathSegment struct {
	label  string
	repeat int
}

func parsePath(path string) []pathSegment {
	var segments []pathSegment
	var label []byte
	hash := -1 // in label
	for i := 0; i <= len(path); i++ {
		switch {
		case i == len(path) || path[i] == '/':
			s := pathSegment{label: string(label)}
			if repeat, err := strconv.Atoi(s.label[hash+1:]); hash >= 0 && err == nil && repeat > 0 {
				s = pathSegment{s.label[:hash], repeat}
			}
			segments, label, hash = append(segments, s), label[:0], -1
			continue
		case path[i] == '\\' && i+1 < len(path):
			i++
		case path[i] == '#':
			hash = len(label)
		}
		label = append(label, path[i])
	}
	return segments
}

// endsWith tells whether segments are a tail of the place's path, and whether
// they are all of it.
func (p *nodePlace) endsWith(segments []pathSegment) (tail, whole bool) {
	for _, s := range slices.Backward(segments) {
		// A lone label stands for all its repeats, so that it never silently picks the first.
		anyRepeat := s.repeat == 0 && len(segments) == 1
		if p == nil || p.label() != s.label || !anyRepeat && p.repeat != max(s.repeat, 1) {
			return false, false
		}
		p = p.above
	}
	return true, p == nil
}

// find returns what an edit is about. If that is not exactly one node it returns
// nil, with an error unless the edit is optional.
func (d *treeDraft) find(mod string, e *edit) *nodePlace {
	root := &nodePlace{def: d.tree.Root, repeat: 1}
	if d.index == nil {
		d.index = newNodeIndex(root.def)
	}
	nodes := d.index.match(root, e.target.value)
	switch {
	case len(nodes) != 1 && e.optional:
		return nil
	case len(nodes) == 0:
		d.faults.Errorf("patch-miss", e.target.pos, "the tree %q has no node %s%s", fullName(d.tree), quote(e.target.value), d.explainMiss(mod, root, e.target.value))
		d.suggestions++
		return nil
	case len(nodes) > 1:
		d.faults.Errorf("ambiguous-name", e.target.pos, "%s matches %d nodes of the tree %q; write one of their paths: %s",
			quote(e.target.value), len(nodes), fullName(d.tree), listPlaces(nodes, (*nodePlace).path))
		return nil
	case e.role == Branch:
		return nodes[0]
	}
	return d.findAttachment(mod, e, nodes[0])
}

// matchNodes returns what a name or a path picks, at root or below it.
func matchNodes(root *nodePlace, name string) []*nodePlace {
	segments := parsePath(name)
	last := segments[len(segments)-1].label
	return matchAmong(root.search(func(label string) bool { return label == name || label == last }), name)
}

// matchAmong prefers a whole path, which always picks one node, and then
// composites and tasks to their attachments.
func matchAmong(places []*nodePlace, name string) []*nodePlace {
	segments := parsePath(name)
	var whole, branches, attachments []*nodePlace
	for _, p := range places {
		switch tail, all := p.endsWith(segments); {
		case all:
			whole = append(whole, p)
		case !tail && p.def.Name != name:
		case p.role == Branch:
			branches = append(branches, p)
		default:
			attachments = append(attachments, p)
		}
	}
	if len(whole) > 0 {
		return whole[len(whole)-1:] // an earlier one is a decorator that has no path of its own
	}
	if len(branches) > 0 {
		return branches
	}
	return attachments
}

func (d *treeDraft) findAttachment(mod string, e *edit, owner *nodePlace) *nodePlace {
	name, kind, otherKind := e.attachment.value, "decorator", "service"
	if e.role == Service {
		kind, otherKind = otherKind, kind
	}
	segments := parsePath(name)
	var all, byName, others []*nodePlace
	var known []string
	for _, p := range owner.inside() {
		if p.role != e.role {
			continue
		}
		all, known = append(all, p), append(known, p.label(), p.def.Type)
		if tail, _ := p.endsWith(segments); p.def.Name == name {
			byName = append(byName, p)
		} else if tail || withoutMod(p.def.Type) == name || p.def.Type == name {
			others = append(others, p)
		}
	}
	found := byName
	if len(found) == 0 {
		found = others
	}
	switch {
	case len(found) == 1:
		return found[0]
	case e.optional:
	case len(found) > 1:
		d.faults.Errorf("ambiguous-name", e.attachment.pos, "%s matches %d %ss of %s; write one of %s", quote(name), len(found), kind, quote(owner.path()),
			listPlaces(found, func(p *nodePlace) string { return escapes.Replace(p.label()) + "#" + strconv.Itoa(p.repeat) }))
	default:
		isNamed := func(p *nodePlace) bool {
			return p.role != Branch && (p.label() == name || withoutMod(p.def.Type) == name)
		}
		hint := d.explainLoss(mod, func(was *nodePlace) bool { return was.role == e.role && was.above.def == owner.def && isNamed(was) })
		if hint == "" && slices.ContainsFunc(owner.inside(), isNamed) {
			hint = fmt.Sprintf("; that is a %s, so write %s = %s", otherKind, otherKind, quote(name))
		}
		hint = cmp.Or(hint, fault.Suggest(name, known))
		if hint == "" && len(all) > 0 {
			hint = "; it has " + listPlaces(all, (*nodePlace).segment)
		}
		d.faults.Errorf("patch-miss", e.attachment.pos, "%s has no %s %s%s", quote(owner.path()), kind, quote(name), hint)
	}
	return nil
}

func withoutMod(name string) string { return name[strings.Index(name, ":")+1:] }

// explainMiss ends the message about a node that is not there. It stops at the
// first search that finds a hint.
func (d *treeDraft) explainMiss(mod string, root *nodePlace, name string) string {
	if d.suggestions >= maxPatchHints {
		return ""
	}
	if hint := d.explainLoss(mod, func(was *nodePlace) bool { return len(matchNodes(was, name)) > 0 }); hint != "" {
		return hint
	}
	if hint := d.suggestTree(name); hint != "" {
		return hint
	}
	return suggestNode(root, name)
}

// suggestTree is for a name that is in another tree, most often a subtree.
func (d *treeDraft) suggestTree(name string) string {
	for _, tree := range d.All {
		root := &nodePlace{def: tree.Root, repeat: 1}
		if tree.Root != nil && slices.ContainsFunc(matchNodes(root, name), func(p *nodePlace) bool { return p.def.Name == name }) {
			if d.extends { // a patch would change the subtree for the original too
				return fmt.Sprintf(`; the tree %q has one, so extend that too, and give the node that runs it set = { tree = "NAME" }`, fullName(tree))
			}
			return fmt.Sprintf("; the tree %q has one, and needs a patch of its own", fullName(tree))
		}
	}
	return ""
}

func suggestNode(root *nodePlace, name string) string {
	segments := parsePath(name)
	last := segments[len(segments)-1].label
	var labels []string
	var alike []*nodePlace
	for _, p := range root.search(func(string) bool { return true }) {
		if labels = append(labels, p.label()); p.label() == last || p.def.Type == last {
			alike = append(alike, p)
		}
	}
	if len(alike) > 0 {
		return "; did you mean " + listPlaces(alike, (*nodePlace).path) + "?"
	}
	return fault.Suggest(last, labels)
}

func listPlaces(places []*nodePlace, name func(*nodePlace) string) string {
	var names []string
	for _, p := range places[:min(len(places), maxListed)] {
		names = append(names, quote(name(p)))
	}
	if len(places) > maxListed {
		names = append(names, fmt.Sprintf("%d more", len(places)-maxListed))
	}
	return strings.Join(names, " or ")
}
