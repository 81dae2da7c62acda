package host

import (
	"maps"
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/ast"
)

// A sharedKey is all the declarations in a library that are one shared key.
type sharedKey struct {
	// lineage has the mod that the key belongs to, on which all the others depend.
	lineage
	// mods lists those that declare it. It is nil for a key of version 1, which was every mod's.
	mods     []string
	declared []*declared
	// given is the first declaration with a default, or nil.
	given *declared
}

func (k *sharedKey) key() *blackboard.Key { return k.declared[0].key }

// sharedKeys finds a library's shared keys by their mod and name.
type sharedKeys map[qualified]*sharedKey

func (keys sharedKeys) add(mod string, d *declared) *sharedKey {
	k := keys[qualified{mod, d.key.Name}]
	if k == nil {
		k = &sharedKey{lineage: lineage{name: d.key.Name, mod: mod}}
		keys[qualified{mod, d.key.Name}] = k
	}
	k.add(d)
	return k
}

func (k *sharedKey) add(d *declared) {
	if k.declared, k.former = append(k.declared, d), mergeNames(k.former, d.former); k.given == nil && d.hasDefault() {
		k.given = d
	}
}

// defaultOf returns what the key starts as when it is first needed through that declaration.
func (k *sharedKey) defaultOf(d *declared) blackboard.Value {
	switch {
	case d.hasDefault():
		return d.key.Default
	case k.given != nil && compatible(k.given.key, d.key):
		return k.given.key.Default
	}
	return d.key.Empty()
}

// relations tells which mods depend on which, directly or not.
type relations struct {
	depends map[string][]string
	// below lists all of a mod's dependencies, each after its own and otherwise in the order of depends.
	below map[string][]string
}

func newRelations(depends map[string][]string) relations {
	r := relations{depends, map[string][]string{}}
	for _, mod := range slices.Sorted(maps.Keys(depends)) {
		r.walk(mod)
	}
	return r
}

func (r relations) walk(mod string) []string {
	below, known := r.below[mod]
	if known {
		return below
	}
	r.below[mod] = nil // a cycle has been reported
	listed := map[string]bool{}
	for _, direct := range r.depends[mod] {
		if listed[direct] {
			continue
		}
		for _, other := range append(slices.Clip(r.walk(direct)), direct) {
			if !listed[other] {
				listed[other], below = true, append(below, other)
			}
		}
	}
	r.below[mod] = below
	return below
}

func (r relations) dependsOn(mod, other string) bool { return slices.Contains(r.below[mod], other) }

func (r relations) related(a, b string) bool { return a == b || r.dependsOn(a, b) || r.dependsOn(b, a) }

// findSharers notes which mods declare which shared keys. That must be known before any tree is compiled.
func (c *compiler) findSharers(trees []*ast.Tree) {
	for _, t := range trees {
		for _, f := range t.Keys {
			fields, _ := f.Value.Data.([]ast.Field)
			for _, field := range fields {
				if selector, bySquad := field.Value.Data.(string); field.Name == "shared" && bySquad {
					c.sharers[qualified{t.KeyMod(f.Name), squadKeyName(f.Name, selector)}] = true
				} else if field.Name == "shared" && field.Value.Data == true {
					c.sharers[qualified{t.KeyMod(f.Name), f.Name}] = true
				}
			}
		}
	}
}

// ownerOf returns the mod that a shared key belongs to, given one that declares it. Two
// unrelated keys are never joined by a mod that depends on both: it gets the first.
func (c *compiler) ownerOf(mod, name string) string {
	for _, other := range c.library.relations.below[mod] {
		if c.sharers[qualified{other, name}] {
			return other
		}
	}
	return mod
}

// share makes a declaration one with the others of its key.
func (c *compiler) share(d *declared) {
	lib := c.library
	d.key.Mod = c.ownerOf(d.mod, d.key.Name)
	d.shared, d.sharedV1 = lib.shared.add(d.key.Mod, d), lib.sharedV1.add("", d)
	if !slices.Contains(d.shared.mods, d.mod) {
		d.shared.mods = append(d.shared.mods, d.mod)
	}
	if c.mustAgree(d.shared.declared[0], d); d.hasDefault() {
		c.warnOfTwoDefaults(d.shared.given, d, "the default of whichever tree is used first counts")
	}
}

// finishKeys does what needs the declarations of all trees.
func (c *compiler) finishKeys() {
	lib := c.library
	c.finishSquadKeys()
	for _, t := range lib.trees {
		c.subtreeDefaults(t, 0)
	}
	if len(lib.shared) == 0 {
		return
	}
	passed, told := c.keysAlwaysPassed(), map[qualified]bool{}
	for _, t := range lib.trees {
		for _, d := range t.declared {
			name := qualified{d.mod, d.key.Name}
			switch namesakes := lib.sharedV1[qualified{"", d.key.Name}]; {
			case namesakes == nil || d.key.Type == blackboard.Any:
			case d.key.Shared:
				if d.key.Default = d.shared.defaultOf(d); !told[name] {
					told[name] = true
					c.warnOfTwoOwners(d)
				}
			case !d.key.Private && !passed[d] && !c.clashed[d.key.Name]:
				c.warnOfMissingFlag(d)
			}
		}
	}
}

// keysAlwaysPassed finds the keys of subtrees to which every caller gives an argument.
func (c *compiler) keysAlwaysPassed() map[*declared]bool {
	calls, given := map[*Tree]int{}, map[*declared]int{}
	for _, t := range c.library.trees {
		for _, n := range t.Nodes {
			if n.Subtree == nil {
				continue
			}
			calls[n.Subtree]++
			if with := n.Arg("with"); with != nil {
				for _, arg := range with.Fields {
					if i, declared := n.Subtree.keyIndex[arg.Name]; declared {
						given[n.Subtree.declared[i]]++
					}
				}
			}
		}
	}
	passed := map[*declared]bool{}
	for t, count := range calls {
		for _, d := range t.declared {
			passed[d] = given[d] == count
		}
	}
	return passed
}

// firstShared returns a mod's first declaration of a shared key, or nil.
func (c *compiler) firstShared(mod, name string) *declared {
	if !c.sharers[qualified{mod, name}] {
		return nil
	}
	if k := c.library.shared[qualified{c.ownerOf(mod, name), name}]; k != nil {
		if i := slices.IndexFunc(k.declared, func(d *declared) bool { return d.mod == mod }); i >= 0 {
			return k.declared[i]
		}
	}
	return nil
}

// warnOfTwoOwners is for a shared key that two of a mod's dependencies have, each its own.
func (c *compiler) warnOfTwoOwners(d *declared) {
	name := d.key.Name
	for _, mod := range c.library.relations.below[d.mod] {
		if other := c.firstShared(mod, name); other != nil && other.shared != d.shared {
			if owner := c.firstShared(d.key.Mod, name); owner != nil {
				c.faults.Warnf("key-conflict", d.pos, "the shared key %q here is the one at %s, and not the one at %s, since the mods %q and %q are unrelated; the order of depends in mod.toml decides",
					name, owner.pos, other.pos, owner.mod, other.key.Mod)
			}
			return
		}
	}
}

// warnOfMissingFlag is for a key that is not shared, if a related mod shares one of its name. Of
// two mods it blames the dependent one, whose author can know of both.
func (c *compiler) warnOfMissingFlag(d *declared) {
	const hint = "; give both shared = true, or rename one"
	name, mods := d.key.Name, c.library.relations
	for _, mod := range append([]string{d.mod}, mods.below[d.mod]...) {
		if other := c.firstShared(mod, name); other != nil {
			c.faults.Warnf("key-conflict", d.pos, "the key %q is not shared here, but is shared at %s, so they are two keys"+hint, name, other.pos)
			return
		}
	}
	if c.blamed[qualified{d.mod, name}] {
		return
	}
	c.blamed[qualified{d.mod, name}] = true
	told := map[string]bool{}
	for _, other := range c.library.sharedV1[qualified{"", name}].declared {
		if !told[other.mod] && mods.dependsOn(other.mod, d.mod) {
			c.faults.Warnf("key-conflict", other.pos, "the key %q is shared here, but is not shared at %s, so they are two keys"+hint, name, d.pos)
		}
		told[other.mod] = true
	}
}
