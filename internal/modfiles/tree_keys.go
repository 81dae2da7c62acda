package modfiles

import (
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/tomldoc"
)

// include adds the keys of some blackboard files.
func (d *treeDraft) include(by author, names []placedText) {
	for _, name := range names {
		i := d.blackboards.find(by.mod, name, d.faults)
		if by.pos = name.pos; (i == noParent || !d.includeFile(by, d.blackboards.files[i])) && d.trace == nil {
			d.tree.Root = nil // or every use of the missing keys would be blamed as well
		}
	}
}

// includeFile adds the keys of a file and its ancestors, each file only once. It
// returns false after a fault.
func (d *treeDraft) includeFile(by author, file *blackboardFile) bool {
	for _, member := range file.line {
		if d.included[member] {
			continue
		}
		if d.exhausted() || !d.charge(by.pos, sizeOfKeys(member.keys)) {
			return false
		}
		d.included[member], member.used = true, true
		if by.own {
			d.warnOfTwoDefaults(member)
		}
		d.declare(by, member.keys)
	}
	return file.line != nil
}

// warnOfTwoDefaults is for a file whose default overrides that of a blackboard which
// is not its ancestor, and which it may know nothing of.
func (d *treeDraft) warnOfTwoDefaults(file *blackboardFile) {
	for _, key := range file.keys {
		i, known := d.keyIndex[key.Name]
		if !known {
			continue
		}
		earlier, later := defaultOf(d.tree.Keys[i]), defaultOf(key)
		isAncestor := func(f *blackboardFile) bool { return f.Pos.File == earlier.Pos.File }
		if later.Data != nil && d.defs.FolderAt(earlier.Pos) == Blackboards && !equalLiterals(earlier, later) && !slices.ContainsFunc(file.line, isAncestor) {
			d.faults.Warnf("key-conflict", later.Pos, "in the tree %q the key %q has one default here and another at %s; this blackboard comes later, so it wins",
				fullName(d.tree), key.Name, earlier.Pos)
		}
	}
}

// defaultOf returns the zero literal for a key without a default.
func defaultOf(key ast.Field) ast.Literal {
	fields := keyDeclaration(key)
	if i := slices.IndexFunc(fields, hasName("default")); i >= 0 {
		return fields[i].Value
	}
	return ast.Literal{}
}

// declare adds keys. One that the tree has already must be of the same type, and
// takes the further fields that are given, such as a default.
func (d *treeDraft) declare(by author, keys []ast.Field) {
	for _, key := range keys {
		declarer := author{mod: d.defs.ModAt(key.Pos), pos: key.Pos}
		patched := !by.own || d.defs.FolderAt(key.Pos) == "patches"
		switch i, known := d.keyIndex[key.Name]; {
		case known:
			first, wasPatched := d.patchedIn[key.Name]
			if d.redeclare(by, &d.tree.Keys[i], key) && patched && wasPatched && !d.defs.related(first.mod, declarer.mod) {
				d.faults.Warnf("patch-conflict", key.Pos, "the unrelated mods %q (at %s) and %q both patch the key %q into the tree %q, where it is one key; "+
					"rename one of them, or declare it in a mod that both depend on", first.mod, first.pos, declarer.mod, key.Name, fullName(d.tree))
			}
		case len(d.tree.Keys) >= ast.MaxKeys:
			d.faults.Errorf("limit", key.Pos, "with this key the tree %q has more than %d keys, which is the limit", fullName(d.tree), ast.MaxKeys)
			d.tree.Root = nil
			return
		default:
			if d.addKey(key, declarer.mod); patched {
				d.patchedIn[key.Name] = declarer
			}
			for _, field := range keyDeclaration(key) {
				d.claimField(by, key.Name, field)
			}
		}
	}
}

func (d *treeDraft) addKey(key ast.Field, mod string) {
	d.keyIndex[key.Name] = len(d.tree.Keys)
	if d.tree.Keys = append(d.tree.Keys, key); mod != d.tree.Mod {
		d.tree.KeyMods[key.Name] = mod
	}
}

func (d *treeDraft) claimField(by author, key string, field ast.Field) {
	if by.pos = field.Pos; !by.own {
		d.claim(setting{key: key, field: field.Name}, by, key)
	}
}

// redeclare returns false after a fault.
func (d *treeDraft) redeclare(by author, old *ast.Field, key ast.Field) bool {
	merged := slices.Clone(keyDeclaration(*old))
	for _, field := range keyDeclaration(key) {
		switch i := slices.IndexFunc(merged, hasName(field.Name)); {
		case i >= 0 && equalLiterals(merged[i].Value, field.Value):
		case i >= 0 && !key.Value.IsTable() && !isKeyType(field.Value):
			d.faults.Errorf("wrong-type", field.Value.Pos, "%s is not a type; to give the key %q another default, write { default = ... }",
				tomldoc.Describe(field.Value), key.Name)
			return false
		case i >= 0 && field.Name == "type":
			d.faults.Errorf("key-conflict", field.Value.Pos, "the key %q has the type %s here, but %s at %s; keys of one name are one key",
				key.Name, describeType(field.Value), describeType(merged[i].Value), old.Pos)
			return false
		default:
			if i >= 0 && field.Name == "default" {
				d.tree.Overridden[merged[i].Pos] = true
			}
			d.claimField(by, key.Name, field)
			merged = withField(merged, field)
		}
	}
	old.Value.Data = merged
	return true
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
