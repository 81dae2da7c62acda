package treeedit

// This file writes nodes and values afresh, as TOML 1.0.

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/tomldoc"
)

// maxCopySize bounds the text of a branch, in which each use of a named node is written out.
const maxCopySize = 1 << 20

func keysText(keys []ast.Field) string {
	lines := []string{"[blackboard]"}
	for _, key := range keys {
		lines = append(lines, keyText(key.Name)+" = "+Format(key.Value))
	}
	return strings.Join(lines, "\n")
}

var newerEscape = regexp.MustCompile(`^"([^\\]|\\[^ex])*\\[ex]`)

// isTOML10 tells whether a document does without what TOML 1.1 has added, which many tools cannot read.
func (d *document) isTOML10() bool {
	ok := true
	walk(d.top, func(n *tomldoc.Node) {
		if n.Form == tomldoc.Scalar {
			ok = ok && !newerEscape.MatchString(d.inline(n))
		}
		if n.Form != tomldoc.InlineTable {
			return
		}
		at := n.Value.Start
		for _, entry := range entries(n) {
			ok, at = ok && !strings.Contains(d.text[at:entry.Value.Start], "\n"), entry.Value.End
		}
		ok = ok && !strings.ContainsAny(d.text[at:n.Value.End], ",\n")
	})
	return ok
}

// asTOML10 spells a value anew if it needs TOML 1.1.
func asTOML10(text string) string {
	if !strings.ContainsAny(text, `{\`) {
		return text
	}
	if _, err := readValue(text); err != nil {
		return text
	}
	if d, err := newDocument("v = " + text); err != nil || d.isTOML10() {
		return text
	}
	fields, _ := tomldoc.Parse("", []byte("v = "+text), new(fault.List))
	return Format(fields[0].Value)
}

// writer writes branches inline, with their comments, for one mod to read.
type writer struct {
	names *nameIndexes
	mod   string // "" for any
	// changes has the fields to write otherwise; nil leaves one out, or a whole list.
	changes map[*Node]map[string]*string
	size    int
}

func (t *Tree) writer(mod string) *writer {
	return &writer{names: t.names, mod: mod, changes: map[*Node]map[string]*string{}}
}

func (w *writer) piece(n *Node) (piece, error) {
	if err := n.Editable(); err != nil {
		return piece{}, fmt.Errorf("the entry on line %d of %s leads to no node; delete it first", n.mention.Value.Line, n.file.Name)
	}
	texts := w.fields(n)
	p := piece{above: n.file.doc.commentsOf(n.written)}
	if w.size += len(strings.Join(slices.Concat(texts, p.above), ", ")); w.size > maxCopySize {
		return piece{}, fmt.Errorf("the branch comes to more than %d bytes of text, which is the limit for a copy", maxCopySize)
	}
	for _, list := range allLists {
		if _, omitted := w.changes[n][string(list)]; omitted || len(n.Lists[list]) == 0 {
			continue
		}
		var pieces []piece
		for _, below := range n.Lists[list] {
			item, err := w.piece(below)
			if err != nil {
				return piece{}, err
			}
			pieces = append(pieces, item)
		}
		sofar := strings.Join(texts, ", ")
		texts = append(texts, string(list)+" = "+arrayOf(len(sofar)-strings.LastIndex(sofar, "\n")+len(list)+len("{ ,  = [] },"), pieces...))
	}
	p.text = "{ " + strings.Join(texts, ", ") + " }"
	return p, nil
}

// fields gives each as "name = value", in the order of the file.
func (w *writer) fields(n *Node) (texts []string) {
	values, order := maps.Clone(n.Fields), []string{"type", "name", "note"}
	if n.Name != "" {
		values["name"] = quote(n.Name) // which may be that of its table
	}
	values["type"] = quote(respell(w.names.types[n.In], n.Type, n.def.Mod, w.mod, fullTypeName))
	for _, field := range n.def.Fields {
		order = append(order, field.Name)
		if name, isText := field.Value.Data.(string); isText && w.names.files[field.Name] != nil && !w.names.scripted[n.Type] {
			values[field.Name] = quote(respell(w.names.files[field.Name], name, n.def.Mod, w.mod, func(full string) string { return full }))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.changes[n])) {
		if delete(values, name); w.changes[n][name] != nil {
			values[name], order = *w.changes[n][name], append(order, name)
		}
	}
	for _, name := range order {
		if text, given := values[name]; given {
			texts = append(texts, keyText(name)+" = "+asTOML10(text))
			delete(values, name)
		}
	}
	return texts
}

// commentsOf returns the comments around a node and between its fields, without those of the nodes below it.
func (d *document) commentsOf(n *Node) (comments []string) {
	if array := d.up[n.mention]; array != nil && array.Form == tomldoc.Array {
		start, end := n.mention.Value.Start, n.mention.Value.End
		past := d.skipSpaces(end)
		if d.peek(past) == ',' {
			past++
		}
		if d.startsLine(start) && d.endsLine(past) {
			comments = append(d.commentsIn(d.blockStart(start), start, nil), d.commentsIn(past, d.lineEnd(past), nil)...)
		}
	}
	comments = append(comments, d.commentsInTable(n.table)...)
	for _, list := range allLists {
		if array := n.table.Child(string(list)); array != nil && array.Form == tomldoc.Array && n.Takes(list) {
			comments = append(comments, d.looseComments(array)...)
		}
	}
	return comments
}

// commentsInTable leaves out those within its values.
func (d *document) commentsInTable(table *tomldoc.Node) []string {
	switch table.Form {
	case tomldoc.HeaderTable:
		from, to := d.section(table)
		return d.commentsIn(from, to, entries(table))
	case tomldoc.InlineTable:
		return d.commentsIn(table.Value.Start, table.Value.End, entries(table))
	}
	return nil
}

// looseComments returns those of an array that belong to none of its items.
func (d *document) looseComments(array *tomldoc.Node) (comments []string) {
	at := array.Value.Start
	for _, it := range d.items(array) {
		from, to := it.start, it.end
		if d.ownsLines(it) {
			from, to = d.blockStart(it.start), d.lineEnd(it.end)
		}
		comments, at = append(comments, d.commentsIn(at, from, nil)...), to
	}
	return append(comments, d.commentsIn(at, array.Value.End, nil)...)
}

// breakLongLines gives each node of a list its own line, where an edit has made a line too long.
func (r *rewrite) breakLongLines() {
	old := map[string]bool{}
	for line := range strings.SplitSeq(r.from.doc.text, "\n") {
		if len(line) > maxLineWidth {
			old[line] = true
		}
	}
	for r.err == nil {
		d, longest := r.doc, map[int]*tomldoc.Node{}
		width := func(n *tomldoc.Node) int { return n.Value.End - n.Value.Start }
		walk(d.top, func(n *tomldoc.Node) {
			if best := longest[n.Value.Line]; n.Form == tomldoc.Array && rank(n.Name) >= 0 && len(n.Children) > 0 &&
				(best == nil || width(n) > width(best)) && !strings.Contains(d.inline(n), "\n") {
				longest[n.Value.Line] = n
			}
		})
		var cuts []cut
		for _, array := range longest {
			if line := d.text[d.lineStart(array.Value.Start):d.lineEnd(array.Value.Start)]; len(line) > maxLineWidth && !old[line] {
				cuts = append(cuts, d.breakUp(array, d.items(array), -1, piece{})...)
			}
		}
		if cuts == nil {
			return
		}
		r.apply(cuts...)
	}
}
