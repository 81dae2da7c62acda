package modfiles

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/tomldoc"
)

// maxPathParts bounds a path, and with it how deep patches can nest a document.
const maxPathParts = 100

// maxSpellChecks bounds the new fields of one document that are compared with its others.
const maxSpellChecks = 200

// splitPath cuts a path at the dots that are not in double quotes. It returns false
// for an empty part, or a quote that is not closed.
func splitPath(path string) (parts []string, ok bool) {
	start, quoted := 0, false
	for i := 0; i <= len(path) && path != ""; i++ {
		switch {
		case i < len(path) && path[i] == '"':
			quoted = !quoted
		case i == len(path) || path[i] == '.' && !quoted:
			if i == start {
				return nil, false
			}
			parts, start = append(parts, strings.ReplaceAll(path[start:i], `"`, "")), i+1
		}
	}
	return parts, !quoted
}

// entry is a value of a document that is being patched. A table or a list is opened
// only when a path leads into it, so an edit does not copy what it leaves alone.
type entry struct {
	ast.Field // without a Name in a list
	opened    bool
	inner     []*entry
	byName    map[string]*entry // of a table
	// changers holds the last edits that set this value or changed something in it:
	// one each for two mods, so that one of them is not the next editor's.
	changers [2]author
	// lost holds who removed what was inside, by its name.
	lost map[string]author
}

func (e *entry) isList() bool {
	_, is := e.Value.Data.([]ast.Literal)
	return is
}

func (e *entry) open() {
	if e.opened {
		return
	}
	e.opened, e.byName, e.lost = true, map[string]*entry{}, map[string]author{}
	switch data := e.Value.Data.(type) {
	case []ast.Field:
		for _, field := range data {
			e.add(field)
		}
	case []ast.Literal:
		for _, item := range data {
			e.inner = append(e.inner, newItem(item))
		}
	}
}

func newItem(value ast.Literal) *entry { return &entry{Field: ast.Field{Pos: value.Pos, Value: value}} }

// add gives an opened table a new field.
func (e *entry) add(field ast.Field) *entry {
	added := &entry{Field: field}
	e.inner, e.byName[field.Name] = append(e.inner, added), added
	return added
}

// literal returns the value with all its edits.
func (e *entry) literal() ast.Literal {
	value := e.Value
	switch {
	case e.opened && e.isList():
		items := make([]ast.Literal, len(e.inner))
		for i, item := range e.inner {
			items[i] = item.literal()
		}
		value.Data = items
	case e.opened && value.IsTable():
		fields := make([]ast.Field, len(e.inner))
		for i, field := range e.inner {
			fields[i] = ast.Field{Name: field.Name, Pos: field.Pos, Value: field.literal()}
		}
		value.Data = fields
	}
	return value
}

// label is what an item of a list goes by: a table's name, or a string itself.
func (e *entry) label() string {
	value := e.Value
	if fields, isTable := value.Data.([]ast.Field); isTable && !e.opened {
		if i := slices.IndexFunc(fields, hasName("name")); i >= 0 {
			value = fields[i].Value
		}
	} else if name := e.byName["name"]; name != nil {
		value = name.Value
	}
	text, _ := value.Data.(string)
	return text
}

// match returns the entries that one part of a path picks.
func (e *entry) match(part string) (found []*entry) {
	if e.open(); e.byName[part] != nil {
		return []*entry{e.byName[part]}
	}
	if !e.isList() {
		return nil
	}
	for _, item := range e.inner {
		if item.label() == part {
			found = append(found, item)
		}
	}
	if n, err := strconv.Atoi(part); len(found) == 0 && err == nil && 1 <= n && n <= len(e.inner) {
		return []*entry{e.inner[n-1]}
	}
	return found
}

func (e *entry) noteChange(by author) {
	if e.changers[0].mod != by.mod {
		e.changers[1] = e.changers[0]
	}
	e.changers[0] = by
}

// documentDraft is a document that is being patched.
type documentDraft struct {
	doc         *Document
	top         *entry
	faults      *fault.List
	suggestions int
	newFields   int // that were checked for spelling
}

func newDocumentDraft(doc *Document, faults *fault.List) *documentDraft {
	return &documentDraft{doc: doc, top: newItem(ast.Literal{Pos: doc.Pos, Data: doc.Fields}), faults: faults}
}

// optionalParts holds an empty value for each table and list that a format lets a file
// leave out. A patch can add to one either way, and need not set it over other mods' additions.
var optionalParts = map[string]any{
	"scenes/classes": []ast.Field{}, "scenes/actors": []ast.Literal{},
	"scenes/actors.*.props": []ast.Field{}, "scenes/actors.*.blackboard": []ast.Field{}, "scenes/actors.*.tags": []ast.Literal{},
	"queries/params": []ast.Field{}, "queries/tests": []ast.Literal{},
	"blackboards/blackboard": []ast.Field{},
}

// find returns the entries from the top down to what an edit is about. If that is
// not exactly one it returns nil, with an error unless the edit is optional.
func (d *documentDraft) find(mod string, e *edit) []*entry {
	way := []*entry{d.top}
	var pattern []string
	for i, part := range e.path {
		at := way[i]
		if pattern = append(pattern, part); at.isList() {
			pattern[i] = "*"
		}
		found := at.match(part)
		if adds := e.action.Name == set || e.action.Name == appendItem; adds && found == nil && i == len(e.path)-1 && at.Value.IsTable() {
			if empty := optionalParts[d.doc.folder+"/"+strings.Join(pattern, ".")]; empty != nil {
				found = append(found, at.add(ast.Field{Name: part, Pos: e.target.pos, Value: ast.Literal{Pos: e.target.pos, Data: empty}}))
			}
		}
		switch {
		case len(found) == 1:
			way = append(way, found[0])
			continue
		case e.optional:
		case len(found) == 0:
			d.faults.Errorf("patch-miss", e.target.pos, "the path %s matches nothing in %q: %s has no %s%s",
				quote(e.target.value), d.doc.fullName(), describePath(e.path[:i]), quote(part), d.explainMiss(mod, at, part))
		default:
			d.faults.Errorf("ambiguous-name", e.target.pos, "%s matches %d items of %s in %q; write the number of one, such as %d",
				quote(part), len(found), describePath(e.path[:i]), d.doc.fullName(), slices.Index(at.inner, found[0])+1)
		}
		return nil
	}
	return way
}

func describePath(parts []string) string {
	if len(parts) == 0 {
		return "the file"
	}
	return quote(strings.Join(parts, "."))
}

func (d *documentDraft) explainMiss(mod string, at *entry, part string) string {
	if by, lost := at.lost[part]; lost {
		return by.explain(mod, "removed it")
	}
	if !at.isList() && !at.Value.IsTable() {
		return "; it is " + tomldoc.Describe(at.Value)
	}
	if d.suggestions++; d.suggestions > maxPatchHints {
		return ""
	}
	var known []string
	for _, inner := range at.inner {
		known = append(known, cmp.Or(inner.Name, inner.label()))
	}
	hint := fault.Suggest(part, known)
	if at.isList() {
		return cmp.Or(hint, fmt.Sprintf("; an item goes by its name or its number from 1, and this list has %d", len(at.inner)))
	}
	return cmp.Or(hint, "; to add it, use set on the table that is to hold it")
}

func (d *documentDraft) apply(f *Patch, e *edit) {
	way := d.find(f.mod.Name, e)
	if way == nil {
		return
	}
	at, above := way[len(way)-1], way[:len(way)-1]
	verb, value, by := e.action.Name, e.action.Value, f.authorAt(e.action.Pos)
	if verb == set {
		d.spellOutKey(at, e.path)
	}
	if whyNot := whyNotAt(way, verb); whyNot != "" {
		d.faults.Errorf("bad-structure", e.action.Pos, "%s cannot be used on %s: %s", verb, describePath(e.path), whyNot)
		return
	}
	switch verb {
	case set:
		d.set(f, e, at, e.action, slices.Clone(e.path))
	case replace:
		d.overwrite(at, ast.Field{Name: at.Name, Pos: e.action.Pos, Value: value}, by, e.path)
	case appendItem:
		at.open()
		at.inner = append(at.inner, newItem(value))
		at.noteChange(by)
	default:
		above[len(above)-1].rearrange(at, e, by)
	}
	for _, outer := range above {
		outer.noteChange(by)
	}
}

// spellOutKey makes a table of a blackboard's key that was written as its type alone.
func (d *documentDraft) spellOutKey(at *entry, path []string) {
	if d.doc.folder == Blackboards && len(path) == 2 && !at.Value.IsTable() {
		at.Value.Data, at.opened = keyDeclaration(at.Field), false
	}
}

// set gives a table the fields of another. A dotted key leads further in, as a longer path would.
func (d *documentDraft) set(f *Patch, e *edit, table *entry, from ast.Field, path []string) {
	table.open()
	for _, field := range from.Value.Data.([]ast.Field) {
		old, path := table.byName[field.Name], append(path, field.Name)
		if old == nil {
			if !e.optional {
				d.warnOfNearMiss(table, field, path[:len(path)-1])
			}
			old = table.add(ast.Field{Name: field.Name, Pos: field.Pos, Value: ast.Literal{Pos: field.Value.Pos, Data: []ast.Field{}}})
		}
		if !field.Value.Dotted {
			d.overwrite(old, field, f.authorAt(field.Pos), path)
		} else if d.spellOutKey(old, path); old.Value.IsTable() {
			d.set(f, e, old, field, path)
		} else {
			d.faults.Errorf("bad-structure", field.Pos, "a dotted key leads only through tables, and %s is %s; set it whole, or reach an item of a list with path",
				describePath(path), tomldoc.Describe(old.Value))
		}
	}
	table.noteChange(f.authorAt(from.Pos))
}

// warnOfNearMiss is for a new field in a table that takes any name, where nothing else would notice a slip.
func (d *documentDraft) warnOfNearMiss(table *entry, field ast.Field, path []string) {
	anyName := d.doc.folder == Data || slices.Contains(path, "props") || slices.Contains(path, "params")
	if !anyName || d.newFields == maxSpellChecks {
		return
	}
	d.newFields++
	stem := func(name string) string { return strings.TrimRight(name, "0123456789") }
	var known []string
	for _, inner := range table.inner {
		// The patch's own names and the next of a numbered series are meant.
		if inner.Pos.File != field.Pos.File && stem(inner.Name) != stem(field.Name) {
			known = append(known, inner.Name)
		}
	}
	if hint := fault.Suggest(field.Name, known); hint != "" {
		d.faults.Warnf("unknown-field", field.Pos, "this adds a new field %s to %s of %q (if that is meant, give the edit optional = true)%s",
			quote(field.Name), describePath(path), d.doc.fullName(), hint)
	}
}

// whyNotAt says why a verb makes no sense at the end of a way, or is empty.
func whyNotAt(way []*entry, verb string) string {
	switch at := way[len(way)-1]; {
	case verb == set && !at.Value.IsTable():
		return fmt.Sprintf("it is %s, not a table; use replace, or set on the table that holds it", tomldoc.Describe(at.Value))
	case verb == appendItem && !at.isList():
		return fmt.Sprintf("it is %s, not a list; give the path of a list, or use set", tomldoc.Describe(at.Value))
	case verb == set, verb == appendItem:
	case len(way) == 1:
		return "it needs the path of something inside"
	case (verb == insertBefore || verb == insertAfter) && !way[len(way)-2].isList():
		return "it is not an item of a list"
	}
	return ""
}

// rearrange removes an inner entry, or inserts an item beside it.
func (e *entry) rearrange(inner *entry, change *edit, by author) {
	switch i := slices.Index(e.inner, inner); change.action.Name {
	case insertBefore:
		e.inner = slices.Insert(e.inner, i, newItem(change.action.Value))
	case insertAfter:
		e.inner = slices.Insert(e.inner, i+1, newItem(change.action.Value))
	default:
		e.inner, e.lost[cmp.Or(inner.Name, inner.label())] = slices.Delete(e.inner, i, i+1), by
		delete(e.byName, inner.Name)
	}
}

// overwrite warns if it undoes what another mod did to the value.
func (d *documentDraft) overwrite(old *entry, field ast.Field, by author, path []string) {
	for _, earlier := range old.changers {
		if earlier.clashesWith(by) {
			warnOfConflict(earlier, by, fmt.Sprintf("set %s of %q", describePath(path), d.doc.fullName()), d.faults)
			break
		}
	}
	if d.doc.folder == Blackboards && len(path) == 2 {
		field.Pos = old.Pos // a key stays that of the mod which first declared it
	}
	*old = entry{Field: field, changers: [2]author{by}}
}

// readPath reads the path of an edit of a document.
func (e *edit) readPath(table *tomldoc.Table, faults *fault.List) {
	e.target = placedText{table.String("path", ""), table.Pos("path")}
	var ok bool
	if e.path, ok = splitPath(e.target.value); !ok {
		faults.Errorf("bad-name", e.target.pos, `the path %s has an empty part or an open quote; write names with dots between them, as in "actors.hen"`, quote(e.target.value))
	} else if len(e.path) > maxPathParts {
		faults.Errorf("limit", e.target.pos, "this path has more than %d parts, which is the limit", maxPathParts)
	}
}
