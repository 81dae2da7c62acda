package refactor

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/tools/internal/treeedit"
)

// Place is where keys are edited: in a blackboard file if one is given, or else in the tree. Both are "mod:name".
type Place struct{ Tree, Blackboard string }

// keyFields is in the order in which they are written.
var keyFields = []string{"type", "values", "default", "shared", "private", "renamed_from", "note"}

var keyName = regexp.MustCompile(`^[\pL_][\pL\pN_-]{0,99}$`)

func checkKeyName(name string) error {
	if !keyName.MatchString(name) {
		return fmt.Errorf("%.100q cannot name a key: use up to 100 letters, digits, _ and -, and begin with a letter or _", name)
	}
	return nil
}

func (p *Project) unitAt(at Place) (*unit, error) {
	if at.Blackboard != "" {
		return p.find(blackboards, at.Blackboard)
	}
	return p.find(trees, at.Tree)
}

func (p *Project) findKey(at Place, name string) (*unit, value, error) {
	u, err := p.unitAt(at)
	if err != nil {
		return nil, value{}, err
	}
	if !u.key(name).given() {
		return nil, value{}, fmt.Errorf("%s has no key %.100q", u.id(), name)
	}
	return u, u.key(name), nil
}

// ownFiles lists the working mod's files for a tree or a blackboard.
func (p *Project) ownFiles(u *unit) []*source {
	return slices.DeleteFunc(slices.Clone(u.sources), func(s *source) bool { return s.Mod != p.mod || u.folder == blackboards && s.folder == patches })
}

// fileFor returns the working mod's file that declares a key, or else the one that should. For
// another mod's tree that is a patch, which it makes if need be.
func (p *Project) fileFor(u *unit, name string) (*source, error) {
	own := p.ownFiles(u)
	for _, s := range slices.Backward(own) {
		if s.top.get("blackboard").get(name).given() {
			return s, nil
		}
	}
	switch {
	case len(own) > 0:
		return own[0], nil
	case u.folder == blackboards:
		return nil, notOurs(u, p.mod)
	}
	if err := p.checkSees(u); err != nil {
		return nil, err
	}
	inside := patches + "/" + u.name + ".toml"
	isThere := func(s *source) bool { return s.Mod == p.mod && strings.EqualFold(s.Path, inside) }
	for i := 2; slices.ContainsFunc(p.sources, isThere); i++ {
		inside = fmt.Sprintf("%s/%s_%d.toml", patches, u.name, i)
	}
	shown, err := p.files.Create(p.mod, inside, []byte("tree = "+treeedit.Format(literal(u.id()))+"\n"))
	file, _ := p.files.Read(shown)
	return &source{File: file}, err
}

func notOurs(u *unit, mod string) error {
	return fmt.Errorf("%s belongs to the mod %q, and you work in %q", u.sources[0].Shown, u.mod, mod)
}

func (p *Project) checkSees(u *unit) error {
	if u.mod != p.mod && !slices.Contains(p.depends[p.mod], u.mod) {
		return fmt.Errorf("the mod %q does not depend on %q, so it cannot use %s", p.mod, u.mod, u.id())
	}
	return nil
}

// readFields reads the TOML text of a key's fields. One that is nil gets no data.
func readFields(texts map[string]*string) (fields []ast.Field, err error) {
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		field := ast.Field{Name: name}
		if texts[name] != nil && !slices.Contains(keyFields, name) {
			return nil, fmt.Errorf("a key has no field %.100q", name)
		}
		if texts[name] != nil {
			if field.Value, err = treeedit.ParseValue(*texts[name]); err != nil {
				return nil, fmt.Errorf("the value of %q cannot be used: %w", name, err)
			}
		}
		fields = append(fields, field)
	}
	slices.SortStableFunc(fields, func(a, b ast.Field) int { return slices.Index(keyFields, a.Name) - slices.Index(keyFields, b.Name) })
	return fields, nil
}

// merged gives a declaration's fields after some changes.
func merged(key value, changes []ast.Field) value {
	fields := slices.Clone(declaration(key.Literal))
	for _, change := range changes {
		if i := slices.IndexFunc(fields, func(f ast.Field) bool { return f.Name == change.Name }); i >= 0 {
			fields[i] = change
		} else {
			fields = append(fields, change)
		}
	}
	key.Data = slices.DeleteFunc(fields, func(f ast.Field) bool { return f.Value.Data == nil })
	return key
}

// setFields changes a declaration, which need not exist yet. A type alone is written without a table.
func setFields(text *treeedit.TOML, key value, changes []ast.Field) {
	switch after := merged(key, changes); {
	case len(after.fields()) == 0:
		text.Delete(key.at)
	case key.IsTable():
		for _, change := range changes { // a table of dotted keys must not run empty, so these come first
			if change.Value.Data != nil {
				text.Set(key.get(change.Name).at, change.Value)
			}
		}
		for _, change := range changes {
			if change.Value.Data == nil {
				text.Delete(key.get(change.Name).at)
			}
		}
	case len(after.fields()) == 1 && after.get("type").given():
		text.Set(key.at, after.get("type").Literal)
	default:
		text.Set(key.at, after.Literal)
	}
}

// typed returns what a declaration makes of a key's type and values.
func typed(key value) (*blackboard.Key, error) {
	t, known := blackboard.ParseType(key.get("type").text())
	if !known {
		return nil, fmt.Errorf("a key needs a type: one of %s", strings.Join(blackboard.TypeNames(), ", "))
	}
	k := &blackboard.Key{Type: t}
	for _, item := range key.get("values").items() {
		if slices.Contains(k.Values, item.text()) {
			return nil, fmt.Errorf("the values have %q twice", item.text())
		}
		k.Values = append(k.Values, item.text())
	}
	if (t == blackboard.Enum) != (len(k.Values) > 0) {
		return nil, errors.New("an enum needs values, and no other type has any")
	}
	return k, nil
}

func checkDeclaration(key value) error {
	k, err := typed(key)
	if err != nil {
		return err
	}
	if _, err := k.Convert(key.get("default").Value()); err != nil {
		return fmt.Errorf("wrong default: the key %w", err)
	}
	if shared := key.get("shared"); shared.given() && shared.Data != false && key.get("private").Data == true {
		return errors.New("a key cannot be both shared and private")
	}
	return nil
}

// AddKey declares a key. Its fields are TOML text.
func (p *Project) AddKey(at Place, name string, texts map[string]*string) error {
	u, err := p.unitAt(at)
	if err != nil {
		return err
	}
	if u.key(name).given() {
		return taken(u.key(name))
	}
	fields, err := readFields(texts)
	for _, err := range []error{checkKeyName(name), err, checkDeclaration(merged(value{}, fields))} {
		if err != nil {
			return err
		}
	}
	s, err := p.fileFor(u, name)
	if err != nil {
		return err
	}
	return p.edit(s.Shown, func(text *treeedit.TOML) { setFields(text, s.top.get("blackboard").get(name), fields) })
}

// SetKey changes fields of a key, and removes those that are nil. The type, the values and the sharing
// change wherever the key is declared, since all must agree. The rest changes only at the given place.
func (p *Project) SetKey(at Place, name string, texts map[string]*string) (string, error) {
	u, key, err := p.findKey(at, name)
	if err != nil {
		return "", err
	}
	fields, err := readFields(texts)
	if err != nil {
		return "", err
	}
	var common, local []ast.Field
	after := merged(key, fields)
	if after.get("type").text() != "enum" && texts["values"] == nil {
		fields = append(fields, ast.Field{Name: "values"})
	}
	for _, field := range fields {
		switch {
		case treeedit.Format(field.Value) == treeedit.Format(key.get(field.Name).Literal):
		case field.Name == "type" || field.Name == "values" || field.Name == "shared":
			common = append(common, field)
		default:
			local = append(local, field)
		}
	}
	if after = merged(key, fields); texts["default"] == nil {
		after = merged(after, []ast.Field{{Name: "default"}}) // one that no longer fits is dropped
	}
	if err := checkDeclaration(after); err != nil {
		return "", err
	}
	notice := ""
	if len(common) > 0 {
		if notice, err = p.redeclare(u, after, common); err != nil {
			return "", err
		}
		p = Open(p.files, p.mods, p.mod)
	}
	return notice, p.override(at, name, local)
}

// checkOurs refuses to do something to a key, with these uses, that another mod declares.
func (p *Project) checkOurs(key value, uses []use, deed string) error {
	origin := key.Pos
	// A dependency must not change for the sake of a mod that builds on it.
	if i := slices.IndexFunc(uses, func(d use) bool { return d.givesType() && slices.Contains(p.below(p.mod), d.in.Mod) }); i >= 0 {
		origin = uses[i].Pos
	}
	if mod := p.modAt(origin); mod != p.mod {
		return fmt.Errorf("the key %q is declared in %s; to %s, work in the mod %q", key.name, origin.File, deed, mod)
	}
	return nil
}

// redeclare changes what all declarations of a key must agree on.
func (p *Project) redeclare(u *unit, after value, changes []ast.Field) (string, error) {
	uses := p.usesOf(after.name, p.sameKey(u, after.name))
	if err := p.checkOurs(after, uses, "change its type, values or sharing"); err != nil {
		return "", err
	}
	k, _ := typed(after)
	var changed, dropped, left []string
	for _, d := range uses {
		if !d.declares || d.spell != nil {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(changes), func(f ast.Field) bool { return !d.givesType() && !d.get(f.Name).given() })
		_, misfit := k.Convert(d.get("default").Value())
		if misfit != nil {
			own = append(own, ast.Field{Name: "default"})
		}
		switch {
		case len(own) == 0:
			continue
		case p.files.ReadOnly(d.in.Mod) != nil:
			left = append(left, d.in.Mod)
			continue
		case misfit != nil:
			dropped = append(dropped, fmt.Sprintf("%.60s at %s", treeedit.Format(d.get("default").Literal), d.place()))
		}
		if err := p.edit(d.in.Shown, func(text *treeedit.TOML) { setFields(text, d.value, own) }); err != nil {
			return "", err
		}
		changed = append(changed, d.in.Shown)
	}
	if len(changed) == 1 {
		changed = nil
	}
	return strings.TrimSpace(sentence("The key is changed in %s.", changed) + sentence("A default that no longer fits is dropped: %s.", dropped) +
		sentence("These read-only mods still declare it as before: %s.", left)), nil
}

// override changes fields of a key for one tree or blackboard.
func (p *Project) override(at Place, name string, changes []ast.Field) error {
	u, key, err := p.findKey(at, name)
	changes = slices.DeleteFunc(changes, func(f ast.Field) bool { return f.Value.Data == nil && !key.get(f.Name).given() })
	if err != nil || len(changes) == 0 {
		return err
	}
	s, err := p.fileFor(u, name)
	if err != nil {
		return err
	}
	own := s.top.get("blackboard").get(name)
	for _, change := range changes {
		if from := key.get(change.Name).Pos.File; change.Value.Data == nil && from != s.Shown {
			return fmt.Errorf("the %s comes from %s, so here it can be changed but not removed", change.Name, from)
		}
	}
	return p.edit(s.Shown, func(text *treeedit.TOML) { setFields(text, own, changes) })
}

// DeleteKey removes the working mod's declaration of a key at a place, and tells who still uses it.
func (p *Project) DeleteKey(at Place, name string) (string, error) {
	u, key, err := p.findKey(at, name)
	if err != nil {
		return "", err
	}
	own := slices.DeleteFunc(p.ownFiles(u), func(s *source) bool { return !s.top.get("blackboard").get(name).given() })
	if len(own) == 0 {
		return "", fmt.Errorf("the key %q is declared in %s, of the mod %q, and can only be deleted there", name, key.Pos.File, p.modAt(key.Pos))
	}
	same := p.sameKey(u, name)
	uses := p.usesOf(name, same)
	for _, s := range own {
		if err := p.edit(s.Shown, func(text *treeedit.TOML) { text.Delete(s.top.get("blackboard").get(name).at) }); err != nil {
			return "", err
		}
	}
	now := Open(p.files, p.mods, p.mod)
	if _, still, err := now.findKey(at, name); err == nil && still.get("type").given() {
		return fmt.Sprintf("The key %q is now as %s declares it.", name, still.Pos.File), nil
	}
	var users []string
	for _, use := range uses {
		deleted := use.declares && slices.Contains(own, use.in)
		if !deleted && !now.indexes[use.of.folder].Get(use.of.mod, use.of.name).key(name).get("type").given() {
			users = append(users, use.place())
		}
	}
	return fmt.Sprintf("Deleted the key %q.", name) + sentence("It is still used at %s.", users) +
		sentence("Its name is still in %s.", p.scriptsWith(name, same)), nil
}
