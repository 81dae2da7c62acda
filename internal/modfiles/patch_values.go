package modfiles

import (
	"fmt"
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/tomldoc"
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
		by, label := author{f.mod.Name, field.Pos}, at.label()
		d.claim(setting{node: def, field: field.Name}, by, path)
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
		d.claim(setting{node: at.def, field: "with." + argument.Name}, author{f.mod.Name, argument.Pos}, at.path())
		merged = withField(merged, argument)
	}
	with.Value.Data = merged
	at.def.Fields = withField(at.def.Fields, with)
}

func namesAFile(f ast.Field) bool { return f.Name == "tree" || f.Name == "query" }

func hasName(name string) func(ast.Field) bool {
	return func(f ast.Field) bool { return f.Name == name }
}

// withField replaces the field of that name, or adds it.
func withField(fields []ast.Field, field ast.Field) []ast.Field {
	if i := slices.IndexFunc(fields, hasName(field.Name)); i >= 0 {
		fields[i] = field
		return fields
	}
	return append(fields, field)
}

// claim notes who sets a value of owner's, and warns if another mod has done so.
func (d *treeDraft) claim(v setting, by author, owner string) {
	if earlier, wasSet := d.setters[v]; wasSet && earlier.mod != by.mod {
		d.warnOfConflict(earlier, by, fmt.Sprintf("set %s of %s", quote(v.field), quote(owner)))
	}
	d.setters[v] = by
}

func (d *treeDraft) warnOfConflict(earlier, later author, change string) {
	d.faults.Warnf("patch-conflict", later.pos, "the mods %q (at %s) and %q both %s; %q loads later, so it wins",
		earlier.mod, earlier.pos, later.mod, change, later.mod)
}

// declare adds a patch's keys. One that the tree has already must be of the same
// type, and takes the further fields that the patch gives, such as a default.
func (d *treeDraft) declare(f *Patch) {
	for _, key := range f.keys {
		i := slices.IndexFunc(d.tree.Keys, hasName(key.Name))
		switch {
		case i >= 0:
			d.redeclare(f, &d.tree.Keys[i], key)
		case len(d.tree.Keys) >= ast.MaxKeys:
			d.faults.Errorf("limit", key.Pos, "with this key the tree %q has more than %d keys, which is the limit", fullName(d.tree), ast.MaxKeys)
			return
		default:
			d.tree.Keys = append(d.tree.Keys, key)
			for _, field := range keyDeclaration(key) {
				d.claim(setting{key: key.Name, field: field.Name}, author{f.mod.Name, field.Pos}, key.Name)
			}
		}
	}
}

func (d *treeDraft) redeclare(f *Patch, old *ast.Field, key ast.Field) {
	merged := slices.Clone(keyDeclaration(*old))
	for _, field := range keyDeclaration(key) {
		switch i := slices.IndexFunc(merged, hasName(field.Name)); {
		case i >= 0 && equalLiterals(merged[i].Value, field.Value):
		case i >= 0 && !key.Value.IsTable() && !isKeyType(field.Value):
			d.faults.Errorf("wrong-type", field.Value.Pos, "%s is not a type; to give the key %q another default, write { default = ... }",
				tomldoc.Describe(field.Value), key.Name)
			return
		case i >= 0 && field.Name == "type":
			d.faults.Errorf("key-conflict", field.Value.Pos, "the key %q has the type %s here, but %s at %s; keys of one name are one key",
				key.Name, describeType(field.Value), describeType(merged[i].Value), old.Pos)
			return
		default:
			d.claim(setting{key: key.Name, field: field.Name}, author{f.mod.Name, field.Pos}, key.Name)
			merged = withField(merged, field)
		}
	}
	old.Value.Data = merged
}

// keyDeclaration gives a key's fields, whichever form it was written in.
func keyDeclaration(key ast.Field) []ast.Field {
	if fields, ok := key.Value.Data.([]ast.Field); ok {
		return fields
	}
	return []ast.Field{{Name: "type", Pos: key.Pos, Value: key.Value}}
}

func isKeyType(name ast.Literal) bool {
	text, _ := name.Data.(string)
	return slices.ContainsFunc(blackboard.Any.Each(), func(t blackboard.Type) bool { return t.String() == text })
}

func describeType(name ast.Literal) string {
	if text, ok := name.Data.(string); ok {
		return quote(text)
	}
	return tomldoc.Describe(name)
}

// equalLiterals compares values, wherever they were written.
func equalLiterals(a, b ast.Literal) bool {
	switch data := a.Data.(type) {
	case []ast.Literal:
		other, ok := b.Data.([]ast.Literal)
		return ok && slices.EqualFunc(data, other, equalLiterals)
	case []ast.Field:
		other, ok := b.Data.([]ast.Field)
		return ok && slices.EqualFunc(data, other, func(a, b ast.Field) bool { return a.Name == b.Name && equalLiterals(a.Value, b.Value) })
	}
	return a.Data == b.Data
}

func quote(text string) string { return fmt.Sprintf("%.300q", text) }
