package treeedit

// This file changes tables and arrays in each of the forms that TOML has for them.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/internal/textfile"
	"github.com/btlua/btlua/internal/tomldoc"
)

// rewrite is an edit under way. After an error its steps do nothing.
type rewrite struct {
	from *File
	doc  *document
	want any // the values that the text must come to
	err  error
}

func (f *File) rewrite() *rewrite { return &rewrite{from: f, doc: f.doc, want: plain(f.fields)} }

func (r *rewrite) apply(cuts ...cut) {
	if r.err != nil {
		return
	}
	if doc, err := r.doc.with(cuts); err != nil {
		r.err = err
	} else {
		r.doc = doc
	}
}

func (r *rewrite) wantedTable(a address) map[string]any { return valueAt(r.want, a).(map[string]any) }

// erase removes values from the text.
func (r *rewrite) erase(values ...*tomldoc.Node) {
	d := r.doc
	var cuts []cut
	inBrackets := map[*tomldoc.Node][]*tomldoc.Node{}
	for _, value := range values {
		for _, part := range parts(value) {
			if holder := d.holder(part); !isWhole(part) {
				cuts = append(cuts, d.cutSection(part))
			} else if isWhole(holder) {
				inBrackets[holder] = append(inBrackets[holder], part)
			} else {
				cuts = append(cuts, cut{from: d.lineStart(part.Key.Start), to: d.lineEnd(part.Value.End) + 1})
			}
		}
	}
	for brackets, removed := range inBrackets {
		cuts = append(cuts, d.cutItems(brackets, removed)...)
	}
	r.apply(cuts...)
}

// put gives an entry of a table new text.
func (r *rewrite) put(table address, key, text string) {
	old := r.doc.find(table.then(key))
	if old != nil && isWhole(old) {
		r.apply(cut{old.Value.Start, old.Value.End, text})
		return
	}
	if old != nil {
		r.erase(old)
	}
	if t := r.doc.find(table); t != nil {
		r.apply(r.doc.addEntry(t, key, text)...)
	} else {
		r.err = errors.New("the node has no type")
	}
}

// rank orders the entries of a node: its lists come after the rest.
func rank(key string) int { return slices.Index(allLists, List(key)) }

func (d *document) addEntry(table *tomldoc.Node, key, text string) []cut {
	if table.Form == tomldoc.ImpliedTable {
		from, _ := d.section(parts(table)[0])
		return []cut{insertion(from, fmt.Sprintf("[%s]\n%s = %s\n\n", d.dottedName(d.top, table), keyText(key), text))}
	}
	holder, p := table, piece{text: keyText(key) + " = " + text}
	if table.Form == tomldoc.DottedTable {
		holder = d.holder(table)
		p.text = d.dottedName(holder, table) + "." + p.text
	}
	own := entries(table)
	var after *tomldoc.Node
	for _, entry := range own {
		if after == nil || rank(entry.Name) <= rank(key) {
			after = entry
		}
	}
	switch {
	case holder.Form == tomldoc.InlineTable:
		return d.addItem(holder, slices.Index(entries(holder), after)+1, p)
	case after == nil && table == d.top:
		return []cut{d.addTopEntry(p.text + "\n")}
	case after == nil:
		return []cut{insertion(d.lineEnd(table.Value.Start), "\n"+p.lines(d.indent(table.Value.Start), ""))}
	}
	return []cut{insertion(d.lineEnd(after.Value.End), "\n"+p.lines(d.indent(after.Key.Start), ""))}
}

// remove takes an item out of a table's list, and returns its value.
func (r *rewrite) remove(table address, list List, index int) any {
	r.erase(r.doc.find(table.then(string(list)).then(index)))
	wanted := r.wantedTable(table)
	items := wanted[string(list)].([]any)
	value := items[index]
	wanted[string(list)] = slices.Delete(items, index, index+1)
	return value
}

// insert puts a piece, which stands for value, into a table's list.
func (r *rewrite) insert(table address, list List, index int, p piece, value any) {
	if r.err != nil {
		return
	}
	d, key, wanted := r.doc, string(list), r.wantedTable(table)
	items, _ := wanted[key].([]any)
	wanted[key] = slices.Insert(items, index, value)

	array := d.find(table.then(key))
	if array == nil {
		width := len(key)
		if t := d.find(table); t != nil && isWhole(t) {
			width += d.lineEnd(t.Value.End) - d.lineStart(t.Value.End)
		}
		r.put(table, key, arrayOf(width, p))
		return
	}
	if array.Form == tomldoc.Array {
		r.apply(d.addItem(array, index, p)...)
		return
	}
	switch text, ok := p.underHeader(d.dottedName(d.top, array)); {
	case !ok: // only an inline array can hold a name
		var pieces []piece
		for _, item := range array.Children {
			pieces = append(pieces, d.lift(item))
		}
		r.put(table, key, arrayOf(0, slices.Insert(pieces, index, p)...))
	case index < len(array.Children):
		from, _ := d.section(array.Children[index])
		r.apply(insertion(from, text+"\n\n"))
	default:
		all := parts(array)
		_, to := d.section(all[len(all)-1])
		r.apply(insertion(to, "\n\n"+text))
	}
}

// finish reads the new text and checks it. subject leads to the mention of the
// node that the edit was about.
func (r *rewrite) finish(subject address) (Change, error) {
	var next *File
	if r.breakLongLines(); r.err == nil {
		next, r.err = Parse(r.from.Name, textfile.EncodingOf(r.from.Data).Encode([]byte(r.doc.raw)))
	}
	switch {
	case r.err != nil:
		cause, _, _ := strings.Cut(r.err.Error(), "\n")
		return Change{}, fmt.Errorf("this edit would leave the file unreadable: %s", cause)
	case !sameValue(r.want, plain(next.fields)):
		return Change{}, errors.New("this edit would change more than it should, as the file is laid out; make it in a text editor")
	case next.Root == nil && r.from.Root != nil:
		return Change{}, errors.New("this edit would make the tree larger than its limit")
	}
	change := Change{File: next}
	if uses := next.uses[next.doc.find(subject)]; len(uses) > 0 {
		change.Node = uses[0]
	}
	return change, nil
}
