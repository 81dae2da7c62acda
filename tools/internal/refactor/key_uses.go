package refactor

// This file finds which trees and blackboards mean one key by a name, and where they write it.

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/lua/compile"
	"github.com/btlua/btlua/internal/textfile"
	"github.com/btlua/btlua/tools/internal/treeedit"
)

// key returns a key's fields as a table, at the place of its first declaration.
func (u *unit) key(name string) (key value) {
	from := []*unit{u}
	if u.folder == blackboards {
		from = u.ancestry()
	}
	var fields []ast.Field
	for _, u := range from {
		if i := slices.IndexFunc(u.keys, func(f ast.Field) bool { return f.Name == name }); i >= 0 {
			fields = append(fields, declaration(u.keys[i].Value)...) // get finds the nearest
			key = value{Literal: ast.Literal{Pos: u.keys[i].Pos, Data: fields}, name: name}
		}
	}
	return key
}

// declaration gives a key's fields, whichever form it is written in.
func declaration(key ast.Literal) []ast.Field {
	if fields, isTable := key.Data.([]ast.Field); isTable || key.Data == nil {
		return fields
	}
	return []ast.Field{{Name: "type", Pos: key.Pos, Value: key}}
}

func (p *Project) modAt(at diag.Pos) string {
	file, _ := p.files.Read(at.File)
	return file.Mod
}

// sharing tells shared keys of one name apart: by the mod that each belongs to, and by its squad's key.
type sharing struct{ mod, squad string }

// sharings has an entry for each unit in which a key is shared.
func (p *Project) sharings(name string) map[*unit]sharing {
	all, declared := map[*unit]sharing{}, map[sharing]bool{}
	for _, u := range p.units {
		if key := u.key(name); key.get("shared").Data == true || key.get("shared").text() != "" {
			all[u] = sharing{p.modAt(key.Pos), key.get("shared").text()}
			declared[all[u]] = true
		}
	}
	for u, s := range all {
		below := p.below(s.mod)
		if i := slices.IndexFunc(below, func(mod string) bool { return declared[sharing{mod, s.squad}] }); i >= 0 {
			all[u] = sharing{below[i], s.squad}
		}
	}
	return all
}

// calls lists the nodes of a tree that run another.
func (p *Project) calls(u *unit) []node {
	if known, ok := p.subtrees[u]; ok {
		return known
	}
	var calls []node
	for _, from := range u.ancestry() {
		for _, s := range from.sources {
			calls = append(calls, slices.DeleteFunc(p.nodesIn(s), func(n node) bool { return n.subtree == nil })...)
		}
	}
	p.subtrees[u] = calls
	return calls
}

// agentKeys lists the trees, among one and its subtrees, whose key of a name is the agent's.
func (p *Project) agentKeys(top *unit, name string) (all []*unit) {
	add := func(u *unit) {
		if key := u.key(name); key.given() && key.get("private").Data != true && !slices.Contains(all, u) {
			all = append(all, u)
		}
	}
	add(top)
	seen := map[*unit]bool{top: true}
	for queue := []*unit{top}; len(queue) > 0; queue = queue[1:] {
		for _, call := range p.calls(queue[0]) {
			if !call.get("with").get(name).given() {
				add(call.subtree)
			}
			if !seen[call.subtree] {
				seen[call.subtree], queue = true, append(queue, call.subtree)
			}
		}
	}
	return all
}

// sameKey returns the trees and blackboards that mean the same key by a name as one of them does.
func (p *Project) sameKey(start *unit, name string) map[*unit]bool {
	type group struct {
		agent  *unit
		shared sharing
	}
	links, groups, shared := map[*unit][]*unit{}, map[group]*unit{}, p.sharings(name)
	link := func(a, b *unit) { links[a], links[b] = append(links[a], b), append(links[b], a) }
	join := func(g group, u *unit) {
		if groups[g] == nil {
			groups[g] = u
		}
		link(groups[g], u)
	}
	for _, u := range p.units {
		for _, base := range u.bases {
			if base.key(name).given() {
				link(u, base)
			}
		}
		if s, isShared := shared[u]; isShared {
			join(group{shared: s}, u)
		}
		for _, member := range p.agentKeys(u, name) {
			join(group{u, shared[member]}, member)
		}
	}
	same := map[*unit]bool{start: true}
	for queue := []*unit{start}; len(queue) > 0; queue = queue[1:] {
		for _, next := range links[queue[0]] {
			if !same[next] {
				same[next], queue = true, append(queue, next)
			}
		}
	}
	return same
}

// use is a place where a key's name is written.
type use struct {
	in *source
	// of is the tree or blackboard whose key is meant.
	of *unit
	value
	// spell gives the string for a key of another name. It is nil where the key names an entry of a table.
	spell    func(to string) (string, error)
	prefix   string // before the name of such an entry, as in "mod:key"
	declares bool
}

func (u use) place() string { return fmt.Sprintf("%s:%d", u.in.Shown, u.Pos.Line) }

func (u use) rewording(to string) (change treeedit.Rewording, err error) {
	change = treeedit.Rewording{At: u.at, Name: u.spell == nil, To: u.prefix + to}
	if u.spell != nil {
		change.To, err = u.spell(to)
	}
	return change, err
}

func prefixed(prefix string) func(string) (string, error) {
	return func(to string) (string, error) { return prefix + to, nil }
}

// usesOf finds where the key of some trees and blackboards is declared and used.
func (p *Project) usesOf(name string, same map[*unit]bool) (all []use) {
	for _, s := range p.sources {
		for _, n := range p.nodesIn(s) {
			all = append(all, usesInNode(s, n, name)...)
		}
		if s.unit != nil && s.unit.folder == scenes {
			all = append(all, p.usesInScene(s, name)...)
			continue
		}
		for _, e := range entriesOf(s) {
			switch {
			case len(e.path) < 2 || e.path[0] != "blackboard":
			case len(e.path) == 2 && e.path[1] == name && (e.name != "" || e.edit.given()):
				u := e.use(s, s.unit, "")
				u.declares = true
				all = append(all, u)
			case len(e.path) == 3 && e.path[2] == "shared" && e.text() == name:
				all = append(all, use{in: s, of: s.unit, value: e.value, spell: prefixed("")})
			}
		}
	}
	return slices.DeleteFunc(all, func(u use) bool { return !same[u.of] })
}

// use is for an entry whose name is a key's, after a prefix.
func (e entry) use(s *source, of *unit, prefix string) use {
	if !e.edit.given() {
		return use{in: s, of: of, value: e.value, prefix: prefix}
	}
	return use{in: s, of: of, value: e.edit, spell: func(to string) (string, error) {
		parts := splitPath(e.edit.text())
		parts[len(e.path)-1] = prefix + to
		return joinPath(parts), nil
	}}
}

func usesInNode(s *source, n node, name string) (all []use) {
	reads := func(v value) {
		if v.text() == "$"+name {
			all = append(all, use{in: s, of: s.unit, value: v, spell: prefixed("$")})
		}
	}
	for _, field := range n.fields() {
		switch param := n.param(field.name); {
		case param == nil && slices.Contains([]string{"type", "name", "note", "renamed_from"}, field.name):
		case param == nil:
			reads(field)
		case param.Form == host.KeyName && field.text() == name:
			all = append(all, use{in: s, of: s.unit, value: field, spell: prefixed("")})
		case param.Form == host.Group:
			for _, argument := range field.fields() {
				if reads(argument); argument.name == name && n.subtree != nil {
					all = append(all, use{in: s, of: n.subtree, value: argument})
				}
			}
		case n.isTest(field) && mentions(field.text(), name):
			all = append(all, use{in: s, of: s.unit, value: field, spell: func(to string) (string, error) { return renameInTest(field, name, to) }})
		default:
			reads(field)
		}
	}
	return all
}

func (n node) isTest(field value) bool {
	return n.typ != nil && n.typ.Mod == "" && n.typ.Name == "If" && field.name == "test"
}

func mentions(test, name string) bool {
	expression, err := compile.ParseExpression(test)
	return err == nil && slices.ContainsFunc(expression.Names, func(n compile.Name) bool { return n.Text == name })
}

func renameInTest(test value, from, to string) (string, error) {
	if !mentions(to, to) {
		return "", fmt.Errorf("the If at %s:%d tests this key, and %q is no name in Lua", test.Pos.File, test.Pos.Line, to)
	}
	expression, _ := compile.ParseExpression(test.text())
	return expression.Rename(from, to), nil
}

// usesInScene finds the first values that a scene, or a patch of one, gives a key.
func (p *Project) usesInScene(s *source, name string) (all []use) {
	treeOf := p.actorTrees(s)
	for _, e := range entriesOf(s) {
		if len(e.path) != 4 || e.path[0] != "actors" || e.path[2] != "blackboard" || e.name == "" && !e.edit.given() || treeOf[e.path[1]] == nil {
			continue
		}
		prefix, found := strings.CutSuffix(e.path[3], name)
		if !found || prefix != "" && !strings.HasSuffix(prefix, ":") {
			continue
		}
		tree := treeOf[e.path[1]]
		holders := p.agentKeys(tree, name)
		if tree.key(name).given() {
			holders = slices.Insert(holders, 0, tree) // it may be private
		}
		if i := slices.IndexFunc(holders, func(u *unit) bool { return prefix == "" || p.modAt(u.key(name).Pos)+":" == prefix }); i >= 0 {
			all = append(all, e.use(s, holders[i], prefix))
		}
	}
	return all
}

// actorTrees gives the trees of a scene's actors as they are after one of its files, by name and by number.
func (p *Project) actorTrees(last *source) map[string]*unit {
	treeOf := map[string]*unit{}
	for i, actor := range last.unit.sources[0].top.get("actors").items() {
		treeOf[fmt.Sprint(i+1)] = p.refer(last.unit.sources[0], trees, actor.get("tree")).to
	}
	for _, s := range last.unit.sources[:slices.Index(last.unit.sources, last)+1] {
		for _, e := range entriesOf(s) {
			if len(e.path) == 3 && e.path[0] == "actors" && e.path[2] == "tree" && e.given() {
				treeOf[e.path[1]] = p.refer(s, trees, e.value).to
			}
		}
	}
	return treeOf
}

// scriptsWith lists the Lua files that have a name as a field or in quotes, in the mods that can know of it.
func (p *Project) scriptsWith(name string, units map[*unit]bool) (files []string) {
	owners := map[string]bool{}
	for u := range maps.Keys(units) {
		owners[u.mod] = true
		for _, mod := range p.below(u.mod) { // a tree may use the nodes of those
			owners[mod] = true
		}
	}
	word := regexp.QuoteMeta(name)
	pattern := regexp.MustCompile(`\.` + word + `\b|["':$]` + word + `["']|[{,]\s*` + word + `\s*=`)
	for _, file := range p.files.All() {
		knows := owners[file.Mod] || slices.ContainsFunc(p.below(file.Mod), func(mod string) bool { return owners[mod] })
		if knows && strings.EqualFold(path.Ext(file.Path), ".lua") && pattern.Match(textfile.ToUTF8(file.Data)) {
			files = append(files, file.Shown)
		}
	}
	return files
}

// listed joins the first few of some names.
func listed(names []string) string {
	const maxListed = 12
	if names = slices.Compact(names); len(names) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxListed], ", "), len(names)-maxListed)
	}
	return strings.Join(names, ", ")
}

// sentence gives nothing if there are no names for its %s.
func sentence(format string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	return " " + fmt.Sprintf(format, listed(names))
}
