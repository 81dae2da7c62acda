package refactor

// This file makes, renames and deletes trees and blackboard files.

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/btlua/btlua/tools/internal/treeedit"
)

const newTree = `root = "top"

[nodes.top]
type = "Sequence"
children = [
  { type = "Wait", seconds = 1 },
]
`

var (
	fileName = regexp.MustCompile(`^[\pL\pN][\pL\pN_-]{0,59}$`)
	// Windows keeps these names for devices, whatever their extension.
	deviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)$`)
)

// checkNew refuses what cannot name a new unit, which may take the place of another.
func (p *Project) checkNew(u, replaced *unit) error {
	what := p.indexes[u.folder].What()
	if !fileName.MatchString(u.name) {
		return fmt.Errorf("%.100q cannot name a %s: use up to 60 letters, digits, _ and -, and begin with a letter or a digit", u.name, what)
	}
	if deviceName.MatchString(u.name) {
		return fmt.Errorf("%q cannot name a %s, since Windows allows no such file", u.name, what)
	}
	for _, other := range p.units {
		if other.folder != u.folder || other.mod != u.mod || !strings.EqualFold(other.name, u.name) {
			continue
		}
		if other == replaced {
			return errors.New("the new name differs only in case, which Windows and macOS ignore; save under a third name first")
		}
		return fmt.Errorf("there is already a %s %q, in %s", what, other.name, other.sources[0].Shown)
	}
	return nil
}

// respell keeps all names leading where they did, now that a unit is added or takes the place of another.
// It returns the files that it has changed, and the read-only ones that it should have.
func (p *Project) respell(added, replaced *unit) (changed, left []string, err error) {
	indexes := p.index(append(slices.DeleteFunc(slices.Clone(p.units), func(u *unit) bool { return u == replaced }), added))
	changes := map[*source][]treeedit.Rewording{}
	for _, r := range p.references() {
		want := r.to
		if want == replaced {
			want = added
		}
		if found, _ := indexes[r.folder].Find(r.in.Mod, r.lookup()); found == want {
			continue
		}
		text := want.name
		if r.withFolder {
			text = r.folder + "/" + text
		}
		if found, _ := indexes[r.folder].Find(r.in.Mod, want.name); found != want || strings.Contains(r.text(), ":") {
			text = want.mod + ":" + text
		}
		changes[r.in] = append(changes[r.in], treeedit.Rewording{At: r.at, To: text})
	}
	for _, s := range p.sources {
		switch {
		case changes[s] == nil:
		case p.files.ReadOnly(s.Mod) != nil:
			left = append(left, fmt.Sprintf("%s (%s)", s.Mod, s.Path))
		default:
			if err := p.edit(s.Shown, func(text *treeedit.TOML) { text.Reword(changes[s]) }); err != nil {
				return nil, nil, err
			}
			changed = append(changed, s.Shown)
		}
	}
	return changed, left, nil
}

// create adds a file to the working mod. With a base it has just a field that names that.
func (p *Project) create(folder, name, field, base, text string) (id, notice string, err error) {
	u := &unit{folder: folder, mod: p.mod, name: name}
	if err := p.checkNew(u, nil); err != nil {
		return "", "", err
	}
	if base != "" {
		from, err := p.find(folder, base)
		if err != nil {
			return "", "", err
		}
		if err := p.checkSees(from); err != nil {
			return "", "", err
		}
		text = field + " = " + treeedit.Format(literal(p.nameFor(from))) + "\n"
	}
	if _, err := p.files.Create(p.mod, folder+"/"+name+".toml", []byte(text)); err != nil {
		return "", "", err
	}
	changed, left, err := p.respell(u, nil)
	return u.id(), strings.TrimSpace(sentence("Another mod has that name too, so it is now written with its mod in %s.", changed) +
		sentence("These read-only mods mean another by that name: %s.", left)), err
}

// nameFor spells a unit's name for a file of the working mod.
func (p *Project) nameFor(u *unit) string {
	if u.mod == p.mod {
		return u.name
	}
	return u.id()
}

// NewTree adds a small tree to the working mod, or one that extends another.
func (p *Project) NewTree(name, extends string) (id, notice string, err error) {
	return p.create(trees, name, "extends", extends, newTree)
}

// NewBlackboard adds a blackboard file to the working mod.
func (p *Project) NewBlackboard(name, parent string) (id, notice string, err error) {
	return p.create(blackboards, name, "parent", parent, "[blackboard]\n")
}

// own finds a unit of the working mod.
func (p *Project) own(folder, id string) (*unit, error) {
	u, err := p.find(folder, id)
	if err == nil && u.mod != p.mod {
		err = notOurs(u, p.mod)
	}
	return u, err
}

func (p *Project) rename(folder, id, to string) (old, renamed *unit, notice string, err error) {
	if old, err = p.own(folder, id); err != nil {
		return nil, nil, "", err
	}
	if to == old.name {
		return nil, nil, "", fmt.Errorf("it is called %q already", to)
	}
	renamed = &unit{folder: folder, mod: old.mod, name: to}
	if err := errors.Join(p.checkNew(renamed, old), p.readable()); err != nil {
		return nil, nil, "", err
	}
	changed, left, err := p.respell(renamed, old)
	if err != nil {
		return nil, nil, "", err
	}
	file, _ := p.files.Read(old.sources[0].Shown)
	if _, err := p.files.Create(old.mod, path.Join(path.Dir(file.Path), to+".toml"), append([]byte{}, file.Data...)); err != nil {
		return nil, nil, "", err
	}
	notice = fmt.Sprintf("Renamed %q to %q.", old.name, to) + sentence("Its uses are changed in %s.", changed) +
		sentence("These read-only mods need the same change: %s.", left)
	return old, renamed, notice, p.files.Write(file.Shown, nil)
}

// needsRestart is so because an agent finds its tree by name. The studio refuses a reload that would lose one.
const needsRestart = " If agents have it as their own tree, the game keeps the old trees after you save, until you restart the run." +
	" A saved game loses those agents."

// RenameTree gives a tree of the working mod another name, in all writable files that use it.
func (p *Project) RenameTree(id, to string) (newID, notice string, err error) {
	old, renamed, notice, err := p.rename(trees, id, to)
	if err != nil {
		return "", "", err
	}
	scripts := p.scriptsWith(old.name, map[*unit]bool{old: true})
	return renamed.id(), notice + sentence("Lua is not changed, and the old name is still in %s.", scripts) + needsRestart +
		" Where it runs as a subtree, it starts over.", nil
}

// RenameBlackboard gives a blackboard file of the working mod another name, in all writable files that use it.
func (p *Project) RenameBlackboard(id, to string) (string, error) {
	_, _, notice, err := p.rename(blackboards, id, to)
	return notice, err
}

func (p *Project) delete(u *unit) (string, error) {
	var users []string
	for _, r := range p.references() {
		if r.to == u && r.in != u.sources[0] {
			users = append(users, fmt.Sprintf("%s:%d", r.in.Shown, r.Pos.Line))
		}
	}
	return fmt.Sprintf("Deleted %s.", u.sources[0].Shown) + sentence("It is still used at %s.", users), p.files.Write(u.sources[0].Shown, nil)
}

// DeleteTree deletes a tree of the working mod. It tells who still uses it, and returns another tree to show.
func (p *Project) DeleteTree(id string) (other, notice string, err error) {
	u, err := p.own(trees, id)
	if err != nil {
		return "", "", err
	}
	for _, next := range slices.Backward(p.units) {
		if next != u && next.folder == trees && (next.mod == p.mod || !strings.HasPrefix(other, p.mod+":")) {
			other = next.id()
		}
	}
	if other == "" {
		return "", "", errors.New("this is the only tree; make another before you delete it")
	}
	notice, err = p.delete(u)
	return other, notice + sentence("Its name is still in %s.", p.scriptsWith(u.name, map[*unit]bool{u: true})) + needsRestart, err
}

// DeleteBlackboard deletes a blackboard file of the working mod, and takes it off the list of a tree. It tells who else uses it.
func (p *Project) DeleteBlackboard(at Place) (string, error) {
	u, err := p.own(blackboards, at.Blackboard)
	if err != nil {
		return "", err
	}
	if tree, err := p.find(trees, at.Tree); err == nil {
		if _, err := p.unlist(tree, u); err != nil {
			return "", err
		}
	}
	now := Open(p.files, p.mods, p.mod)
	return now.delete(now.indexes[blackboards].Get(u.mod, u.name))
}

// unlist takes a blackboard out of the working mod's files for a tree, and tells whether it was in any.
func (p *Project) unlist(tree, board *unit) (found bool, err error) {
	for _, s := range p.ownFiles(tree) {
		list := s.top.get("blackboards")
		names := slices.DeleteFunc(list.items(), func(name value) bool { return p.refer(s, blackboards, name).to != board })
		if len(names) == 0 {
			continue
		}
		if found = true; len(names) == len(list.items()) {
			names = []value{list}
		}
		err = errors.Join(err, p.edit(s.Shown, func(text *treeedit.TOML) {
			for _, name := range slices.Backward(names) {
				text.Delete(name.at)
			}
		}))
	}
	return found, err
}

// UseBlackboard gives a tree the keys of a blackboard file, or takes them away.
func (p *Project) UseBlackboard(at Place, used bool) error {
	tree, err := p.find(trees, at.Tree)
	if err != nil {
		return err
	}
	board, err := p.find(blackboards, at.Blackboard)
	if err != nil {
		return err
	}
	if !used {
		if found, err := p.unlist(tree, board); found || !slices.Contains(tree.ancestry(), board) {
			return err
		}
		return fmt.Errorf("no file of the mod %q gives this tree the blackboard %s; it comes from another mod, tree or blackboard", p.mod, board.id())
	}
	if err := p.checkSees(board); err != nil || slices.Contains(tree.bases, board) {
		return err
	}
	s, err := p.fileFor(tree, "")
	if err != nil {
		return err
	}
	return p.edit(s.Shown, func(text *treeedit.TOML) { text.Append(s.top.get("blackboards").at, literal(p.nameFor(board))) })
}
