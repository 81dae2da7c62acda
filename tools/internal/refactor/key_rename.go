package refactor

import (
	"fmt"
	"slices"

	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/tools/internal/treeedit"
)

// RenameKey gives a key of the working mod another name in all writable files that mean the
// same key. It returns what the designer should know.
func (p *Project) RenameKey(at Place, name, to string) (string, error) {
	u, key, err := p.findKey(at, name)
	if err != nil || to == name {
		return "", err
	}
	same := p.sameKey(u, name)
	uses := p.usesOf(name, same)
	for _, err := range []error{
		checkKeyName(to), p.readable(), p.files.ReadOnly(p.modAt(key.Pos)), p.checkOurs(key, uses, "rename it"), p.checkFree(same, name, to),
	} {
		if err != nil {
			return "", err
		}
	}
	var changed, left []string
	for _, s := range p.sources {
		own := slices.DeleteFunc(slices.Clone(uses), func(u use) bool { return u.in != s })
		switch {
		case len(own) == 0:
		case p.files.ReadOnly(s.Mod) != nil:
			left = append(left, fmt.Sprintf("%s (%s)", s.Mod, s.Path))
		default:
			if err := p.renameIn(s, own, name, to); err != nil {
				return "", err
			}
			changed = append(changed, s.Shown)
		}
	}
	return fmt.Sprintf("Renamed %q to %q in %s.", name, to, listed(changed)) +
		sentence("Lua is not changed, and the old name is still in %s.", p.scriptsWith(name, same)) +
		sentence("These read-only mods still use the old name: %s.", left), nil
}

func (p *Project) renameIn(s *source, uses []use, name, to string) error {
	var changes []treeedit.Rewording
	for _, u := range uses {
		change, err := u.rewording(to)
		if err != nil {
			return err
		}
		changes = append(changes, change)
	}
	return p.edit(s.Shown, func(text *treeedit.TOML) {
		for _, u := range uses {
			if u.givesType() || u.declares && u.get("renamed_from").given() {
				setFields(text, u.value, []ast.Field{{Name: "renamed_from", Value: formerNames(u.of.key(name), to)}})
			}
		}
		text.Reword(changes)
	})
}

// givesType tells a declaration from one that only overrides some fields.
func (u use) givesType() bool {
	return u.declares && u.spell == nil && (!u.IsTable() || u.get("type").given())
}

// formerNames gives the renamed_from of a key that gets a new name.
func formerNames(key value, to string) ast.Literal {
	names := []ast.Literal{literal(key.name)}
	for _, former := range key.get("renamed_from").items() {
		if former.text() != to && former.text() != key.name && len(names) < ast.MaxFormerNames {
			names = append(names, former.Literal)
		}
	}
	if len(names) == 1 {
		return names[0]
	}
	return ast.Literal{Data: names}
}

// checkFree refuses a name by which the key would become one with another, or change what a test means.
func (p *Project) checkFree(same map[*unit]bool, name, to string) error {
	shared, others := p.sharings(name), p.sharings(to)
	related := func(a, b string) bool {
		return a == b || slices.Contains(p.below(a), b) || slices.Contains(p.below(b), a)
	}
	for _, u := range p.units {
		var rivals []*unit
		if same[u] && u.key(to).given() {
			rivals = append(rivals, u)
		}
		if slices.ContainsFunc(p.agentKeys(u, name), func(member *unit) bool { return same[member] }) {
			rivals = append(rivals, p.agentKeys(u, to)...)
		}
		for _, other := range p.units {
			if own, theirs := shared[u], others[other]; same[u] && own.mod != "" && theirs.mod != "" && related(own.mod, theirs.mod) {
				rivals = append(rivals, other)
			}
		}
		if len(rivals) > 0 {
			return taken(rivals[0].key(to))
		}
	}
	for _, u := range p.usesOf(to, same) {
		if u.name == "test" && u.text() != "$"+to {
			return fmt.Errorf("the If at %s already means something else by %q", u.place(), to)
		}
	}
	return nil
}

func taken(key value) error {
	return fmt.Errorf("there is already a key %q, at %s:%d", key.name, key.Pos.File, key.Pos.Line)
}
