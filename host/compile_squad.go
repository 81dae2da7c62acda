package host

import (
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// selectorTypes are the types whose values can name a squad.
const selectorTypes = blackboard.Bool | blackboard.Number | blackboard.String | blackboard.Enum | blackboard.Class | blackboard.Actor

// squadKeyName tells a squad's key from others of its name, among a mod's shared keys.
func squadKeyName(key, selector string) string { return key + "\x00" + selector }

// parseShared reads a key's field shared, which is a bool or the name of a selector.
func (c *treeCompiler) parseShared(d *declared, given ast.Literal) {
	switch data := given.Data.(type) {
	case nil:
	case bool:
		d.key.Shared = data
	case string:
		if d.key.Squad, d.squadPos = data, given.Pos; data == "" {
			c.faults.Errorf("bad-name", given.Pos, "\"shared\" takes true, false or the name of a key, not an empty name")
		}
	default:
		c.faults.Errorf("wrong-type", given.Pos, "\"shared\" takes true, false or the name of a key, not %s", given.Value().Describe())
	}
}

// shareInSquads checks a declaration's selector, and makes it one with the others of its key.
// As with shared keys, those of unrelated mods stay apart.
func (c *treeCompiler) shareInSquads(d *declared) {
	name, t := d.key.Name, c.tree
	i, known := t.keyIndex[d.key.Squad]
	if !known {
		hint := fault.Suggest(d.key.Squad, t.keyNames)
		if d.key.Squad == "true" || d.key.Squad == "false" {
			hint = "; write " + d.key.Squad + " without quotes"
		} else if hint == "" {
			hint = "; declare that key too, as in " + fault.ClipRunes(d.key.Squad, 40) + ` = "string"`
		}
		c.faults.Errorf("unknown-key", d.squadPos, "the key %q is shared by %.80q, which is no key of the tree %q%s", name, d.key.Squad, t.Name, hint)
		return
	}
	switch selector := t.Keys[i]; {
	case selector.Shared || selector.Squad != "":
		c.faults.Errorf("key-conflict", d.squadPos, "the key %q is shared by %q, which is shared itself; a squad is named by a key of the agent's own", name, selector.Name)
	case selector.Private:
		c.faults.Errorf("key-conflict", d.squadPos, "the key %q is shared by %q, which is private; a squad is named by a key that all the agent's trees see", name, selector.Name)
	case selector.Type&selectorTypes == 0:
		c.faults.Errorf("wrong-type", d.squadPos, "the key %q is shared by %q, which is %s; a squad is named by a string, a number, an enum, a class or an actor",
			name, selector.Name, selector.Describe())
	}
	c.usedKeys[d.key.Squad] = true

	id := qualified{c.ownerOf(d.mod, squadKeyName(name, d.key.Squad)), squadKeyName(name, d.key.Squad)}
	if c.squadKeys[id] == nil {
		c.squadKeys[id] = &sharedKey{lineage: lineage{name: name, mod: id.mod}}
		c.library.squadKeys = append(c.library.squadKeys, c.squadKeys[id])
	}
	d.squad = c.squadKeys[id]
	d.squad.add(d)
	if c.mustAgree(d.squad.declared[0], d); d.hasDefault() {
		c.warnOfTwoDefaults(d.squad.given, d, "that default counts for squads")
	}
}

// finishSquadKeys gives the default of a squad's key to the declarations that have none.
func (c *compiler) finishSquadKeys() {
	for _, k := range c.library.squadKeys {
		for _, d := range k.declared {
			if d.key.Type != blackboard.Any {
				d.key.Default = k.defaultOf(d)
			}
		}
	}
}

// tieSelectors gives the keys that a place has added for squads their selectors.
func (l *partBuilder) tieSelectors(p *place) {
	for i, d := range p.tree.declared {
		s := p.slots[i]
		if d.squad == nil || s.key != d.key || s.owner != nil || slices.Contains(l.squadSlots, s) {
			continue
		}
		s.apart, s.common, s.selector = true, d.squad, p.slots[p.tree.keyIndex[d.key.Squad]]
		s.selector.selects = true
		l.squadSlots = append(l.squadSlots, s)
	}
}

// checkSelectorArgument refuses to bind a selector in one subtree alone, since an agent is in one squad wherever it runs.
func (c *treeCompiler) checkSelectorArgument(sub *Tree, arg *Arg, args *Args) {
	for _, key := range sub.Keys {
		if key.Squad == arg.Name && !slices.ContainsFunc(args.Arg("with").Fields, func(other *Arg) bool { return other.Name == key.Name }) {
			c.faults.Errorf("key-conflict", arg.Pos, "the key %q names the squad that shares %q in the tree %q, so it cannot be passed; write the agent's own key %[1]q",
				arg.Name, key.Name, sub.Name)
			return
		}
	}
}
