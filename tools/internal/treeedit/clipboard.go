package treeedit

// This file carries branches between trees, as text.

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/modfiles"
	"github.com/btlua/btlua/internal/textfile"
	"github.com/btlua/btlua/internal/tomldoc"
)

// maxPasted bounds the nodes that stand side by side in a paste, since each is an edit of its own.
const maxPasted = 50

var backend host.Backend

// Copy writes a node with all below it. A branch that uses no keys is one inline table.
// Otherwise it is a tree file, or a list of one decorator or service, with its [blackboard].
func (t *Tree) Copy(n *Node) (string, error) {
	p, err := t.writer("").piece(n)
	if err != nil {
		return "", err
	}
	keys := t.keysOf(t.full.Tree.Keys, n)
	switch {
	case n.In != Children:
		list := n.In
		if list == Operands {
			list = Decorators
		}
		p = piece{text: string(list) + " = " + arrayOf(len(list), p)}
	case keys != nil:
		p.text = "root = " + p.text
	}
	return withKeys(p, keys), nil
}

func withKeys(p piece, keys []ast.Field) string {
	if keys == nil {
		return p.lines("", "") + "\n"
	}
	return p.lines("", "") + "\n\n" + keysText(keys) + "\n"
}

var identifier = regexp.MustCompile(`[\pL_][\pL\pN_]*`)

// keysOf picks the keys that some branches use.
func (t *Tree) keysOf(keys []ast.Field, tops ...*Node) (picked []ast.Field) {
	used, scripts := map[string]bool{}, map[*host.Type]bool{}
	for _, top := range tops {
		top.walk(func(n *Node) {
			t.noteKeys(n, used)
			if of := t.TypeOf(n); of != nil && of.Mod != "" && !scripts[of] {
				scripts[of] = true
				t.noteScriptKeys(of, used)
			}
		})
	}
	for _, key := range keys {
		if squad, ok := declares(key, "shared").(string); ok && used[key.Name] {
			used[squad] = true
		}
	}
	for _, key := range keys {
		if used[key.Name] {
			picked = append(picked, key)
		}
	}
	return picked
}

func declares(key ast.Field, field string) any {
	fields, _ := plain(key.Value.Data).(map[string]any)
	return fields[field]
}

func (t *Tree) noteKeys(n *Node, used map[string]bool) {
	var visit func(value any)
	visit = func(value any) {
		switch value := value.(type) {
		case string:
			if name, reads := strings.CutPrefix(value, "$"); reads {
				used[name] = true
			}
		case []any:
			for _, item := range value {
				visit(item)
			}
		case map[string]any:
			for _, item := range value {
				visit(item)
			}
		}
	}
	fields := plain(n.def.Fields).(map[string]any)
	visit(fields)
	of := t.TypeOf(n)
	if of == nil {
		return
	}
	for _, p := range of.Params {
		text, given := fields[p.Name].(string)
		if !given {
			text = p.Default.Text()
		}
		if visit(text); p.Form == host.KeyName {
			used[text] = true
		} else if backend.HasCode(of) {
			for _, name := range identifier.FindAllString(text, -1) {
				used[name] = true
			}
		}
	}
}

var fieldOrString = regexp.MustCompile(`\.\s*(\w+)|["']([^"'\n]+)["']`)

// noteScriptKeys takes any field or string for a key, in the scripts that name a type and in
// the libraries that it may use. A key too many does no harm, but one too few is an error at run time.
func (t *Tree) noteScriptKeys(of *host.Type, used map[string]bool) {
	for _, mod := range t.work.Mods {
		files := modfiles.Mod{Files: mod.Files}
		scripts := slices.DeleteFunc(files.In("nodes", ".lua"), func(f modfiles.File) bool {
			return !strings.Contains(f.Stem()+" "+string(textfile.ToUTF8(f.Data)), of.Name)
		})
		if len(scripts) == 0 {
			continue
		}
		for _, file := range append(scripts, files.In("lib", ".lua")...) {
			for _, match := range fieldOrString.FindAllStringSubmatch(string(textfile.ToUTF8(file.Data)), -1) {
				used[match[1]+match[2]] = true
			}
		}
	}
}

// clip is pasted text.
type clip struct {
	tops []*Node
	keys []ast.Field
}

// readClip takes whatever part of a tree file holds whole nodes: inline tables, a list of
// them, [nodes.NAME] tables, the lines of one such table, or all of the file.
func readClip(text string) (clip, error) {
	const name = "the pasted text"
	refuse := func(f diag.Fault, added int) (clip, error) {
		return clip{}, fmt.Errorf("this cannot be pasted: line %d: %s", max(f.Line-added, 1), f.Words())
	}
	if len(text) > maxCopySize {
		return clip{}, fmt.Errorf("this cannot be pasted: it has more than %d bytes, which is the limit", maxCopySize)
	}
	text, added := strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n"), 1
	if d := (&document{text: text}); d.peek(d.skipBlank(0)) == '{' {
		text, added = "children = [\n"+text+"\n]", 2
	}
	var faults fault.List
	if _, ok := tomldoc.Parse(name, []byte(text), &faults); !ok {
		return refuse(faults[0], added-1)
	}
	d, err := newDocument(text)
	if err != nil {
		return clip{}, err
	}
	first, cuts, isHolder := d.rootLine()
	if first == "" {
		return clip{}, errors.New(`this cannot be pasted: line 1: it holds no node, such as { type = "Wait", seconds = 1 }`)
	}
	if d, err = d.with(append([]cut{insertion(0, first)}, cuts...)); err != nil {
		return clip{}, fmt.Errorf("this cannot be pasted: %w", err)
	}
	tree := modfiles.ParseTree("", "", name, []byte(d.text), &faults)
	if i := slices.IndexFunc(faults, func(f diag.Fault) bool { return f.Severity == diag.Error }); i >= 0 {
		return refuse(faults[i], added)
	}
	f, err := Parse(name, []byte(d.text))
	if err != nil || f.Root == nil {
		return clip{}, errors.New("this cannot be pasted: line 1: it has no root")
	}
	c := clip{[]*Node{f.Root}, tree.Keys}
	if isHolder {
		c.tops = slices.Concat(f.Root.Lists[Decorators], f.Root.Lists[Services], f.Root.Lists[Children])
	}
	if len(c.tops) == 0 || len(c.tops) > maxPasted {
		return clip{}, fmt.Errorf("this cannot be pasted: it has %d nodes side by side, and must have from 1 to %d", len(c.tops), maxPasted)
	}
	return c, nil
}

// rootLine gives the first line and the cuts that make a tree file of pasted text. If
// isHolder is set, the root is there only to hold what was pasted.
func (d *document) rootLine() (first string, cuts []cut, isHolder bool) {
	if d.top.Child("root") != nil {
		return "\n", nil, false
	}
	isNode := d.top.Child("type") != nil
	for _, entry := range entries(d.top) {
		if top := d.addressOf(entry)[0].(string); isNode && top != "nodes" && top != "blackboard" || rank(top) >= 0 {
			cuts = append(cuts, insertion(d.skipSpaces(d.lineStart(entry.Key.Start)), "root."))
		}
	}
	switch nodes := d.top.Child("nodes"); {
	case isNode:
		return "\n", cuts, false
	case cuts != nil:
		return "root.type = 'Sequence'\n", cuts, true
	case nodes == nil || !isTable(nodes):
		return "", nil, false
	}
	mentioned := map[*tomldoc.Node]bool{}
	walk(d.top, func(n *tomldoc.Node) {
		for i := 0; rank(n.Name) >= 0 && i < len(n.Children); i++ {
			mentioned[d.named(n.Children[i])] = true
		}
	})
	var tops []string
	for _, table := range d.top.Child("nodes").Children {
		if !mentioned[table] {
			tops = append(tops, quote(table.Name))
		}
	}
	return "root = { type = 'Sequence', children = [" + strings.Join(tops, ", ") + "] }\n", nil, true
}

// Paste puts nodes into a composite, after a task, or on the branch of n if they are decorators or services.
func (t *Tree) Paste(n *Node, text string) (*Tree, error) {
	c, err := readClip(text)
	if err != nil {
		return nil, err
	}
	if err := t.Closed(); err != nil {
		return nil, err
	}
	for _, top := range c.tops {
		top.walk(func(below *Node) {
			// A bare name means what it would in a file of the working mod.
			if below.def.Mod = t.work.Mod; strings.Contains(below.Type, ":") || hasFullName(below) {
				below.def.Mod = ""
			}
		})
		for _, list := range []List{Decorators, Services} {
			if t.FindType(top.In, top.Type) == nil && t.FindType(list, top.Type) != nil {
				top.In = list
			}
		}
	}
	next, last := t, map[List]address{}
	place := placeOf(n) // which holds, since all goes after n or below it
	for _, top := range c.tops {
		if n = next.full.at(place); n == nil {
			return nil, errNoWay
		}
		parent, list, index, err := next.pastePlace(n, top.In)
		if err == nil {
			parent, index, err = next.ownPlace(parent, list, index)
		}
		if err != nil {
			return nil, err
		}
		if before := last[top.In]; before != nil {
			index = before[len(before)-1].(int) + 1
		}
		last[top.In] = placeOf(parent).then(string(list)).then(index)
		if next, err = next.insertCopy(top, parent, list, index); err != nil {
			return nil, err
		}
	}
	return next.declareMissing(t.keysOf(c.keys, c.tops...))
}

func hasFullName(n *Node) bool {
	return strings.Contains(n.Fields["tree"], ":") || strings.Contains(n.Fields["query"], ":")
}

// IsComposite goes by the children where the type is not known.
func (t *Tree) IsComposite(n *Node) bool {
	if of := t.TypeOf(n); of != nil {
		return of.Kind == host.Composite
	}
	return n.In == Children && len(n.Lists[Children]) > 0
}

func (t *Tree) pastePlace(n *Node, kind List) (parent *Node, list List, index int, err error) {
	switch {
	case kind == Decorators && n.Takes(Operands):
		return n, Operands, len(n.Lists[Operands]), nil
	case kind != Children && (n.In == kind || kind == Decorators && n.In == Operands):
		return n.Parent, n.In, n.Index + 1, nil
	}
	for n.In != Children {
		n = n.Parent
	}
	switch {
	case kind != Children || t.IsComposite(n):
		return n, kind, len(n.Lists[kind]), nil
	case n.Parent == nil:
		return nil, "", 0, fmt.Errorf("the root %q is a task, so nothing can go after it; add a composite first", n.Label())
	}
	return n.Parent, Children, n.Index + 1, nil
}

// Duplicate puts a copy of a node after it.
func (t *Tree) Duplicate(n *Node) (*Tree, error) {
	if n.Parent == nil {
		return nil, errors.New("the root cannot be duplicated")
	}
	n, err := t.own(n)
	if err != nil {
		return nil, err
	}
	return t.insertCopy(n, n.Parent, n.In, n.Index+1)
}

var numberedName = regexp.MustCompile(`_\d+$`)

// insertCopy numbers the names that the tree has already, since patches find nodes by them.
func (t *Tree) insertCopy(top, parent *Node, list List, index int) (*Tree, error) {
	w, taken, numbers := t.writer(t.work.Mod), map[string]bool{}, map[string]int{}
	for _, root := range []*Node{t.full.root, t.solo.root} {
		root.walk(func(n *Node) { taken[n.Name] = true })
	}
	clashes := func(n *Node) bool { return n.Name != "" && taken[n.Name] }
	var renamed []*Node
	top.walk(func(n *Node) {
		if clashes(n) {
			renamed = append(renamed, n)
		}
	})
	top.walk(func(n *Node) { taken[n.Name] = true })
	for _, n := range renamed {
		name, stem := n.Name, numberedName.ReplaceAllString(n.Name, "")
		for ; taken[name]; name = fmt.Sprint(stem, "_", numbers[stem]+1) {
			numbers[stem]++
		}
		taken[name], w.changes[n] = true, map[string]*string{"name": new(quote(name)), "renamed_from": nil}
	}
	p, err := w.piece(top)
	if err != nil {
		return nil, err
	}
	return t.insert(parent, list, index, p)
}

// declareMissing adds the keys that the working mod does not have in this tree.
func (t *Tree) declareMissing(keys []ast.Field) (*Tree, error) {
	var names []string
	keys = slices.DeleteFunc(keys, func(key ast.Field) bool {
		return slices.ContainsFunc(t.solo.Tree.Keys, func(known ast.Field) bool { return known.Name == key.Name })
	})
	for _, key := range keys {
		names = append(names, key.Name)
	}
	if names == nil {
		return t, nil
	}
	var selected address
	if t.Selected != nil {
		selected = placeOf(t.solo.nodes[t.Selected.origin])
	}
	return t.choose(valueOf(t.solo.root), selected, func(a *attempt) {
		name := t.File
		if t.sources[name].mod != t.work.Mod {
			name = a.lastFile()
		}
		a.change(name, func(f *File) (Change, error) { return f.declareKeys(keys) })
		a.notice = strings.TrimSpace(t.Notice + " Declared " + strings.Join(names, ", ") + " in " + name + ".")
	})
}

// Extract moves a branch into a new tree of the working mod, and returns the text of its file.
// The decorators stay, since they decide whether the branch runs. arguments names the keys
// that callers give this tree. Like private keys they are not the agent's, and so are passed on.
func (t *Tree) Extract(n *Node, name string, arguments []string) (next *Tree, text string, err error) {
	if n.In != Children {
		return nil, "", fmt.Errorf("%q is not a branch; choose a composite or a task", n.Label())
	}
	full := n
	if n, err = t.own(n); err != nil {
		return nil, "", err
	}
	var foreign error
	full.walk(func(below *Node) { foreign = cmp.Or(foreign, t.Locked(below)) })
	if foreign != nil {
		return nil, "", fmt.Errorf("this branch cannot be moved into a subtree: %w", foreign)
	}
	body := *n
	body.Lists = map[List][]*Node{Services: n.Lists[Services], Children: n.Lists[Children]}
	keys := t.keysOf(t.solo.Tree.Keys, &body)
	var with []ast.Field
	for i, key := range keys {
		if declares(key, "private") == true {
			keys[i].Value.Data = slices.DeleteFunc(slices.Clone(key.Value.Data.([]ast.Field)), func(f ast.Field) bool { return f.Name == "private" })
		} else if !slices.Contains(arguments, key.Name) {
			continue
		}
		with = append(with, ast.Field{Name: key.Name, Value: ast.Literal{Data: "$" + key.Name}})
	}
	w := t.writer(t.work.Mod)
	p, err := w.piece(&body)
	if err != nil {
		return nil, "", err
	}
	p.text = "root = " + p.text
	if t.solo.Tree.Lenient {
		p.text += "\nstrict = false"
	}
	inner := `type = "RunBehavior", name = ` + quote(cmp.Or(n.Name, name)) + ", tree = " + quote(name)
	if with != nil {
		inner += ", with = " + Format(ast.Literal{Data: with})
	}
	var decorators []piece
	for _, decorator := range n.Lists[Decorators] {
		item, err := w.piece(decorator)
		if err != nil {
			return nil, "", err
		}
		decorators = append(decorators, item)
	}
	if decorators != nil {
		inner += ", decorators = " + arrayOf(maxLineWidth, decorators...)
	}
	next, err = t.replace(n, piece{text: "{ " + inner + " }"})
	return next, withKeys(p, keys), err
}
