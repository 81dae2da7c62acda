package refactor

// This file finds the nodes, actors and names of other files in a file.

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
)

// reference is a string that names a tree, a blackboard or a scene.
type reference struct {
	value
	in     *source
	folder string
	// withFolder is set for the file of a patch, which is written "folder/name".
	withFolder bool
	// to is nil if the name leads nowhere.
	to *unit
}

// lookup gives the name without its folders.
func (r reference) lookup() string {
	if !r.withFolder {
		return r.text()
	}
	mod := r.text()[:strings.Index(r.text(), ":")+1]
	return mod + path.Base(r.text()[len(mod):])
}

func (p *Project) resolve(r reference) reference {
	if index := p.indexes[r.folder]; index != nil && r.text() != "" {
		r.to, _ = index.Find(r.in.Mod, r.lookup())
	}
	return r
}

func (p *Project) refer(s *source, folder string, name value) reference {
	return p.resolve(reference{value: name, in: s, folder: folder})
}

func (p *Project) targetOf(patch *source) reference {
	file := patch.top.get("file")
	if !file.given() {
		return p.refer(patch, trees, patch.top.get("tree"))
	}
	folder, _, _ := strings.Cut(file.text()[strings.Index(file.text(), ":")+1:], "/")
	return p.resolve(reference{value: file, in: patch, folder: folder, withFolder: true})
}

// basesIn finds the names of what a file takes keys from.
func (p *Project) basesIn(s *source) (all []reference) {
	switch {
	case s.unit == nil:
	case s.unit.folder == trees:
		all = append(all, p.refer(s, trees, s.top.get("extends")))
		for _, name := range s.top.get("blackboards").items() {
			all = append(all, p.refer(s, blackboards, name))
		}
	case s.unit.folder == blackboards:
		for _, e := range entriesOf(s) {
			if slices.Equal(e.path, []string{"parent"}) {
				all = append(all, p.refer(s, blackboards, e.value))
			}
		}
	}
	return all
}

// references finds all names of trees and blackboards that lead somewhere.
func (p *Project) references() (all []reference) {
	for _, s := range p.sources {
		if all = append(all, p.basesIn(s)...); s.folder == patches {
			all = append(all, p.targetOf(s))
		}
		for _, n := range p.nodesIn(s) {
			if n.runsTree() && !strings.HasPrefix(n.get("tree").text(), "$") {
				all = append(all, p.refer(s, trees, n.get("tree")))
			}
		}
		for _, e := range entriesOf(s) {
			if s.unit.folder == scenes && len(e.path) == 3 && e.path[0] == "actors" && e.path[2] == "tree" {
				all = append(all, p.refer(s, trees, e.value))
			}
		}
	}
	return slices.DeleteFunc(all, func(r reference) bool { return r.to == nil })
}

// node is the table of a node, or the fields that an edit sets on one.
type node struct {
	value
	// typ is nil if the type is unknown.
	typ     *host.Type
	subtree *unit
}

func (n node) runsTree() bool {
	return n.typ != nil && n.typ.Mod == "" && (n.typ.Name == "RunBehavior" || n.typ.Name == "RunBehaviorDynamic")
}

// lists are the fields in which a node or an edit has other nodes, with the kind of those.
var lists = map[string]host.Kind{
	"children": host.Task, "decorators": host.Decorator, "of": host.Decorator, "services": host.Service,
	"add_decorator": host.Decorator, "add_service": host.Service,
}

// nodesIn finds all nodes of a file, also those that are unused or that a patch has taken out.
func (p *Project) nodesIn(s *source) (all []node) {
	if s.unit == nil || s.unit.folder != trees {
		return nil
	}
	seen := map[diag.Pos]bool{}
	var visit func(mention value, kind host.Kind)
	visit = func(table value, kind host.Kind) {
		if name, isName := table.Data.(string); isName {
			table = s.top.get("nodes").get(name)
		}
		if !table.IsTable() || seen[table.Pos] {
			return
		}
		seen[table.Pos] = true
		n := node{value: table, typ: p.findType(s.Mod, table.get("type").text(), kind)}
		if n.runsTree() {
			n.subtree = p.refer(s, trees, table.get("tree")).to
		}
		all = append(all, n)
		for _, field := range table.fields() {
			if kind, isList := lists[field.name]; isList && n.param(field.name) == nil {
				for _, item := range field.items() {
					visit(item, kind)
				}
			}
		}
	}
	visit(s.top.get("root"), host.Task)
	for _, edit := range s.top.get("edit").items() {
		kind := host.Task
		if edit.get("decorator").given() {
			kind = host.Decorator
		} else if edit.get("service").given() {
			kind = host.Service
		}
		for _, verb := range []string{"insert_before", "insert_after", "append_child", "replace", "add_decorator", "add_service"} {
			visit(edit.get(verb), cmp.Or(lists[verb], kind))
		}
		if set := edit.get("set"); set.IsTable() {
			all = append(all, p.nodeSetBy(s, set, kind))
		}
	}
	for _, table := range s.top.get("nodes").fields() {
		visit(table, host.Task)
	}
	return all
}

// param returns the declaration of a parameter, or nil.
func (n node) param(name string) *host.Param {
	for i := 0; n.typ != nil && i < len(n.typ.Params); i++ {
		if n.typ.Params[i].Name == name {
			return &n.typ.Params[i]
		}
	}
	return nil
}

// findType tries the other kinds too, since an unused node does not tell its kind.
func (p *Project) findType(mod, name string, likely host.Kind) *host.Type {
	for _, kind := range []host.Kind{likely, host.Task, host.Decorator, host.Service} {
		if t, err := p.types[kind].Find(mod, name); err == nil {
			return t
		}
	}
	return nil
}

// nodeSetBy looks in the patched tree for the node that has one of an edit's values.
func (p *Project) nodeSetBy(s *source, set value, kind host.Kind) node {
	n := node{value: set, typ: p.findType(s.Mod, set.get("type").text(), kind)}
	for _, field := range slices.Concat(set.fields(), set.get("with").fields()) {
		def := p.owners(s.Mod)[field.Pos]
		if def == nil {
			continue
		}
		typeFile, _ := p.files.Read(def.TypePos.File)
		if n.typ = p.findType(typeFile.Mod, def.Type, kind); n.runsTree() {
			tree := value{Literal: ast.Literal{Data: def.Fields}}.get("tree")
			treeFile, _ := p.files.Read(tree.Pos.File)
			n.subtree, _ = p.indexes[trees].Find(treeFile.Mod, tree.text())
		}
		break
	}
	return n
}

// owners finds nodes by the places of their values, as they are before the patches of later mods.
func (p *Project) owners(mod string) map[diag.Pos]*ast.Node {
	if known := p.valueOwners[mod]; known != nil {
		return known
	}
	owners := map[diag.Pos]*ast.Node{}
	var visit func(def *ast.Node)
	visit = func(def *ast.Node) {
		own := value{Literal: ast.Literal{Data: def.Fields}}
		for _, field := range slices.Concat(own.fields(), own.get("with").fields()) {
			if owners[field.Pos] == nil || owners[field.Pos].TypePos.File != field.Pos.File {
				owners[field.Pos] = def
			}
		}
		for _, inner := range slices.Concat(def.Decorators, def.Services, def.Children) {
			visit(inner)
		}
	}
	for _, tree := range p.treesUpTo(mod) {
		if tree.Root != nil {
			visit(tree.Root)
		}
	}
	p.valueOwners[mod] = owners
	return owners
}

// entry is a value of a blackboard file or a scene, which may be written in a patch.
type entry struct {
	value
	// path is where the value lies in the patched file. An item of a list goes by its name or its number.
	path []string
	// edit is the path of a patch's edit, if the last part of path is spelt there.
	edit value
}

// entriesOf lists the values of a blackboard file or a scene, or those that a patch gives one.
// The keys of a tree are listed likewise.
func entriesOf(s *source) (all []entry) {
	const maxDepth = 4 // actors.NAME.blackboard.KEY
	var visit func(v value, path []string)
	visit = func(v value, path []string) {
		if all = append(all, entry{value: v, path: path}); len(path) >= maxDepth {
			return
		}
		for _, field := range v.fields() {
			visit(field, append(slices.Clip(path), field.name))
		}
		if _, isList := v.Data.([]ast.Literal); isList {
			for i, item := range v.items() {
				visit(item, append(slices.Clip(path), cmp.Or(item.get("name").text(), strconv.Itoa(i+1))))
			}
		}
	}
	switch {
	case s.unit == nil:
	case s.unit.folder == trees:
		visit(s.top.get("blackboard"), []string{"blackboard"})
	case s.folder != patches:
		visit(s.top, nil)
	default:
		for i, edit := range s.top.get("edit").items() {
			all = append(all, pathEntries(edit)...)
			path := splitPath(edit.get("path").text())
			for _, field := range edit.get("set").fields() {
				visit(field, append(slices.Clip(path), field.name))
			}
			if with := edit.get("replace"); with.given() {
				with.name = ""
				visit(with, path)
			}
			for verb, list := range map[string][]string{"append": path, "insert_before": parentOf(path), "insert_after": parentOf(path)} {
				if item := edit.get(verb); item.given() {
					visit(item, append(slices.Clip(list), cmp.Or(item.get("name").text(), s.Shown+strconv.Itoa(i))))
				}
			}
		}
	}
	return all
}

// pathEntries has an entry without a value for each part of an edit's path.
func pathEntries(edit value) (all []entry) {
	path := splitPath(edit.get("path").text())
	for i := range path {
		all = append(all, entry{path: path[:i+1], edit: edit.get("path")})
	}
	return all
}

func parentOf(path []string) []string { return path[:max(len(path)-1, 0)] }

// splitPath parts the path of an edit at the dots that are not in quotes.
func splitPath(path string) []string {
	quoted := false
	parts := strings.FieldsFunc(path, func(r rune) bool {
		quoted = quoted != (r == '"')
		return r == '.' && !quoted
	})
	for i := range parts {
		parts[i] = strings.ReplaceAll(parts[i], `"`, "")
	}
	return parts
}

func joinPath(parts []string) string {
	for i, part := range parts {
		if strings.Contains(part, ".") {
			parts[i] = `"` + part + `"`
		}
	}
	return strings.Join(parts, ".")
}
