package modfiles

import (
	"fmt"
	"slices"

	"github.com/btlua/btlua/internal/ast"
)

// setting names a field of a node, or of a key's declaration.
type setting struct {
	node       *ast.Node
	key, field string
}

func (d *treeDraft) set(f *Patch, at *nodePlace, fields []ast.Field) {
	def := at.def
	if of := slices.IndexFunc(fields, hasName("of")); of >= 0 && at.isOperator() {
		d.faults.Errorf("bad-structure", fields[of].Pos, `"of" cannot be set, as that would undo other mods' patches; use append_child, remove or replace`)
		return
	}
	path := at.path()
	for _, field := range fields {
		// Arguments are meant for one tree or query, so they go when that does.
		if field.Name == "with" && field.Value.IsTable() && !d.scripted(def.Type) && !slices.ContainsFunc(fields, namesAFile) {
			d.setArguments(f, at, field)
			continue
		}
		if field.Name == "with" && !d.scripted(def.Type) {
			field.Value.Dotted = false // the old arguments go, however the new ones are written
		}
		by, label := f.authorAt(field.Pos), at.label()
		d.claimParts(f, at, path, "", field)
		switch text, _ := field.Value.Data.(string); field.Name {
		case "type":
			def.Type, def.TypePos = text, field.Value.Pos
		case "name":
			def.Name = text
		case "note":
			def.Note = text
		default:
			def.Fields = withField(def.Fields, field)
		}
		if at.label() != label {
			d.index.addLabel(def)
			d.noteRenaming(at, label, by)
		}
	}
	// A node looks up all its names in one mod, which must be that of whoever wrote
	// the name that matters: the tree or query of a built-in, or else the type.
	decisive := hasName("type")
	if !d.scripted(def.Type) && slices.ContainsFunc(def.Fields, namesAFile) {
		decisive = namesAFile
	}
	if slices.ContainsFunc(fields, decisive) {
		def.Mod = f.mod.Name
	}
}

// setArguments sets the named ones and keeps the rest, so that two mods can each change one.
func (d *treeDraft) setArguments(f *Patch, at *nodePlace, with ast.Field) {
	var merged []ast.Field
	if i := slices.IndexFunc(at.def.Fields, hasName(with.Name)); i >= 0 {
		old, _ := at.def.Fields[i].Value.Data.([]ast.Field)
		merged = slices.Clone(old)
	}
	for _, argument := range with.Value.Data.([]ast.Field) {
		d.claimParts(f, at, at.path(), "with.", argument)
		merged = withField(merged, argument)
	}
	with.Value.Data, with.Value.Dotted = merged, false
	at.def.Fields = withField(at.def.Fields, with)
}

func namesAFile(f ast.Field) bool { return f.Name == "tree" || f.Name == "query" }

func hasName(name string) func(ast.Field) bool {
	return func(f ast.Field) bool { return f.Name == name }
}

// withField replaces the field of that name, or adds it. A dotted key keeps the rest of a table.
func withField(fields []ast.Field, field ast.Field) []ast.Field {
	i := slices.IndexFunc(fields, hasName(field.Name))
	if i < 0 {
		return append(fields, field)
	}
	fields[i] = merge(fields[i], field)
	return fields
}

// merge returns what a field is after a change. It leaves the old one's tables as they were.
func merge(old, change ast.Field) ast.Field {
	kept, isTable := old.Value.Data.([]ast.Field)
	if !isTable || !change.Value.Dotted {
		return change
	}
	kept, index := slices.Clone(kept), map[string]int{}
	for i, field := range kept {
		index[field.Name] = i
	}
	for _, field := range change.Value.Data.([]ast.Field) {
		if i, known := index[field.Name]; known {
			kept[i] = merge(kept[i], field)
		} else {
			kept = append(kept, field)
		}
	}
	change.Value.Data = kept
	return change
}

// claimParts claims a field of a node or, if it is a dotted key, only what that leads to.
// It warns too where one mod sets a table whole and another a part of it.
func (d *treeDraft) claimParts(f *Patch, at *nodePlace, owner, prefix string, field ast.Field) {
	v, by := setting{node: at.def, field: prefix + field.Name}, f.authorAt(field.Pos)
	parts := setting{node: at.def, field: v.field + "."}
	if !field.Value.Dotted {
		if earlier := d.setters[parts]; earlier.clashesWith(by) {
			d.setters[v] = earlier
		}
		d.claim(v, by, owner)
		return
	}
	if d.setters[v].clashesWith(by) {
		warnOfConflict(d.setters[v], by, fmt.Sprintf("set %s of %s", quote(v.field), quote(owner)), d.faults)
	}
	d.setters[parts] = by
	for _, inner := range field.Value.Data.([]ast.Field) {
		d.claimParts(f, at, owner, parts.field, inner)
	}
}

// claim notes who sets a value of owner's, and warns if another mod has done so.
func (d *treeDraft) claim(v setting, by author, owner string) {
	if earlier := d.setters[v]; earlier.clashesWith(by) {
		warnOfConflict(earlier, by, fmt.Sprintf("set %s of %s", quote(v.field), quote(owner)), d.faults)
	}
	d.setters[v] = by
}

func quote(text string) string { return fmt.Sprintf("%.300q", text) }
