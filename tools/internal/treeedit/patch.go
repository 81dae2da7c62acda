package treeedit

// This file changes the [[edit]] tables of a patch, or of a tree that extends another.

import (
	"errors"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/modfiles"
	"github.com/btlua/btlua/internal/tomldoc"
)

// patchEdit is a sound [[edit]] table.
type patchEdit struct {
	table *tomldoc.Node
	verb  string
	adds  *Node // nil for set and remove
}

func (f *File) readEdits() {
	tables := mentionsIn(f.doc.top, "edit")
	if len(tables) == 0 {
		return
	}
	for i, parsed := range modfiles.ParseEdits(f.Name, f.Data) {
		for verb := tables[0].Child(parsed.Verb); verb == nil || f.pos(verb.Key) != parsed.Pos; verb = tables[0].Child(parsed.Verb) {
			tables = tables[1:]
		}
		e := patchEdit{table: tables[0], verb: parsed.Verb}
		if def := parsed.Adds; def != nil {
			list := Children
			if modfiles.HasOperands(def.Type) {
				list = Decorators
			}
			e.adds = f.node(def, e.table.Child(e.verb), nil, list, 0)
			f.number(e.adds, i)
		}
		f.edits = append(f.edits, e)
	}
}

// number notes the origins of what an edit adds.
func (f *File) number(top *Node, edit int) {
	next := modfiles.Origin{EditID: modfiles.EditID{File: f.Name, Index: edit}}
	top.walk(func(n *Node) {
		n.origin, f.nodes[next] = next, n
		next.Node++
	})
}

func (f *File) size() int { return len(f.nodes) }

// written finds the text of a node. Only for a node of the wrong kind can the counts
// differ, and it then gives one that cannot be edited.
func (f *File) written(origin modfiles.Origin, def *ast.Node) *Node {
	if n := f.nodes[origin]; n != nil {
		return n
	}
	return &Node{origin: origin, mention: &tomldoc.Node{Value: tomldoc.Span{Line: def.Pos.Line}}}
}

// covers tells whether a position lies on the lines of a table.
func (f *File) covers(table *tomldoc.Node, at diag.Pos) bool {
	return slices.ContainsFunc(parts(table), func(part *tomldoc.Node) bool {
		return at.Line >= part.Value.Line && at.Line <= part.Value.Line+strings.Count(f.doc.text[part.Value.Start:part.Value.End], "\n")
	})
}

func (f *File) editAt(index int) address { return f.doc.addressOf(f.edits[index].table) }

// addEdit writes an edit last, for a node that is yet to be named.
func (f *File) addEdit(verb string, p piece) (Change, error) {
	p.text = `{ node = "?", ` + verb + " = " + p.text + " }"
	value, err := readValue(p.text)
	if err != nil {
		return Change{}, err
	}
	r := f.rewrite()
	switch edits := f.doc.top.Child("edit"); {
	case edits == nil:
		text, _ := p.underHeader("edit")
		r.apply(cut{len(strings.TrimRight(f.doc.text, "\n")), len(f.doc.text), "\n\n" + text + "\n"})
		r.wantedTable(nil)["edit"] = []any{value}
	case isArray(edits):
		r.insert(nil, "edit", len(edits.Children), p, value)
	default:
		return Change{}, errors.New("the header of an edit takes double brackets: [[edit]]; mend " + f.Name + " in a text editor first")
	}
	change, err := r.finish(nil)
	if err == nil && len(change.File.edits) != len(f.edits)+1 {
		err = errors.New("this cannot be written as an edit in " + f.Name)
	}
	return change, err
}

// dropEdit removes an edit, with the named tables that only it mentions.
func (f *File) dropEdit(index int) (Change, error) {
	r, e := f.rewrite(), f.edits[index]
	r.remove(nil, "edit", f.editAt(index)[1].(int))
	if e.adds != nil {
		r.eraseOrphans(e.adds)
	}
	return r.finish(nil)
}

func (f *File) changeVerb(index int, verb string) (Change, error) {
	r, e := f.rewrite(), f.edits[index]
	key, wanted := e.table.Child(e.verb).Key, r.wantedTable(f.editAt(index))
	r.apply(cut{key.Start, key.End, verb})
	value := wanted[e.verb]
	delete(wanted, e.verb)
	wanted[verb] = value
	return r.finish(nil)
}

// retarget makes an edit name another node.
func (f *File) retarget(index int, target modfiles.Target) (Change, error) {
	r, table := f.rewrite(), f.editAt(index)
	wanted := r.wantedTable(table)
	r.put(table, "node", quote(target.Node))
	wanted["node"] = target.Node
	for _, field := range [][2]string{{"decorator", target.Decorator}, {"service", target.Service}} {
		key, name := field[0], field[1]
		old, node := r.doc.find(table.then(key)), r.doc.find(table.then("node"))
		switch delete(wanted, key); {
		case name == "" && old != nil:
			r.erase(old)
		case name == "":
		case old == nil && !isWhole(r.doc.up[node]):
			r.apply(insertion(r.doc.lineEnd(node.Value.End), "\n"+r.doc.indent(node.Key.Start)+key+" = "+quote(name)))
		default:
			r.put(table, key, quote(name))
		}
		if name != "" {
			wanted[key] = name
		}
	}
	return r.finish(nil)
}

// putAt sets an entry of a table.
func (f *File) putAt(table address, key, text string) (Change, error) {
	value, err := readValue(text)
	if err != nil {
		return Change{}, err
	}
	r := f.rewrite()
	r.put(table, key, text)
	r.wantedTable(table)[key] = value
	return r.finish(nil)
}

func (f *File) eraseAt(table address, key string) (Change, error) {
	r := f.rewrite()
	r.erase(f.doc.find(table.then(key)))
	delete(r.wantedTable(table), key)
	return r.finish(nil)
}

// declareKeys adds to the file's [blackboard].
func (f *File) declareKeys(keys []ast.Field) (Change, error) {
	text := TOML{r: *f.rewrite()}
	for _, key := range keys {
		text.Set(Address{"blackboard", key.Name}, key.Value)
	}
	return text.r.finish(nil)
}
