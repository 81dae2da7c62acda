package bindings

import (
	"cmp"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// maxAncestors bounds the classes above one.
const maxAncestors = 32

// findClass finds a class by the name that a mod has for it: its own, or else a dependency's.
// Among namesakes, one that fits comes first.
func (rt *runtime) findClass(from *modState, name string, except *class, fits func(*class) bool) (*class, error) {
	mods, bare := append([]string{from.name}, from.depends...), name
	if mod, rest, qualified := strings.Cut(name, ":"); qualified {
		if !slices.Contains(mods, mod) {
			hint := cmp.Or(fault.Suggest(mod, from.depends), "; add it to depends in mod.toml, or ask bt.mods first if it is optional")
			return nil, fault.New("missing-dependency", "cannot use the class %.80q: the mod %q does not depend on %.40q%s", name, from.name, mod, hint)
		}
		mods, bare = []string{mod}, rest
	}
	found := slices.DeleteFunc(slices.Clone(rt.namesakes[bare]), func(c *class) bool { return c == except || !slices.Contains(mods, c.mod.name) })
	for _, prefer := range []func(*class) bool{fits, func(c *class) bool { return c.mod == from }} {
		if slices.ContainsFunc(found, prefer) {
			found = slices.DeleteFunc(found, func(c *class) bool { return !prefer(c) })
		}
	}
	switch {
	case len(found) > 0 && found[0].mod != found[len(found)-1].mod:
		return nil, fault.New("ambiguous-name", "the class %q is ambiguous; write %q or %q", name, found[0].qualified(), found[len(found)-1].qualified())
	case len(found) > 0:
		return found[0], nil
	case except != nil && except.name == bare && mods[0] == from.name:
		return nil, fault.New("cycle", "%s extends itself, in a cycle", except.name)
	case len(rt.namesakes[bare]) > 0 && name == bare:
		return rt.findClass(from, rt.namesakes[bare][0].qualified(), except, fits) // says what to depend on
	}
	return nil, fault.New("unknown-type", "there is no class %.80q in Lua, and only those can be extended or wrapped", name)
}

func (c *class) qualified() string { return c.mod.name + ":" + c.name }

// maxSuggestions bounds the searches of one mod for a class's name.
const maxSuggestions = 50

// classFault reports why a mod cannot extend or wrap a class.
func (rt *runtime) classFault(faults *fault.List, m *modState, at diag.Pos, name string, err error) {
	if codeOf(err, "") == "unknown-type" && len(*faults) < maxSuggestions {
		var known []string
		for _, c := range rt.classes {
			if c.mod != m && !slices.Contains(m.depends, c.mod.name) {
				continue
			}
			if known = append(known, c.name); strings.Contains(name, ":") {
				known[len(known)-1] = c.qualified()
			}
		}
		err = fault.New("unknown-type", "%s%s", err.Error(), fault.Suggest(name, known))
	}
	faults.Errorf(codeOf(err, "bad-class"), at, "%w", err)
}

// extend gives a class the parent that it names.
func (rt *runtime) extend(c *class) error {
	parent, err := rt.findClass(c.mod, c.extends, c, func(other *class) bool { return other.kind == c.kind })
	if err != nil {
		return err
	}
	if parent.kind != c.kind {
		return fault.New("wrong-kind", "the %s %s cannot extend %s, which is a %s", kindName(c.kind), c.name, c.extends, kindName(parent.kind))
	}
	way := []string{c.name}
	for a := parent; a != nil && len(way) <= maxAncestors; a = a.parent {
		if way = append(way, a.name); a == c {
			return fault.New("cycle", "%s extends itself, in a cycle: %s", c.name, strings.Join(way, " extends "))
		}
	}
	if parent.depth() >= maxAncestors {
		return errTooManyAncestors(c)
	}
	c.parent = parent
	sandbox.FillField(c.table, "super", parent.table)
	if c.table.Metatable == lua.LNil {
		c.table.Metatable = rt.inheritFrom(parent.table)
	}
	return nil
}

func errTooManyAncestors(c *class) error {
	return fault.New("limit", "%s has more than %d classes above it, which is the limit", c.name, maxAncestors)
}

// depth counts the class's ancestors, up to one more than the limit.
func (c *class) depth() (n int) {
	for ; c.parent != nil && n <= maxAncestors; c = c.parent {
		n++
	}
	return n
}

// finishSubclasses comes when a mod's files have run, since a parent may be in a later file.
func (rt *runtime) finishSubclasses(classes []*class, faults *fault.List) {
	subclasses := slices.DeleteFunc(slices.Clone(classes), func(c *class) bool { return c.extends == "" })
	for _, c := range subclasses {
		if c.parent == nil {
			if err := rt.extend(c); err != nil {
				rt.classFault(faults, c.mod, c.pos, c.extends, err)
			}
		}
	}
	slices.SortStableFunc(subclasses, func(a, b *class) int { return a.depth() - b.depth() })
	for _, c := range subclasses {
		if err := c.inherit(); err != nil {
			rt.classFault(faults, c.mod, c.pos, c.extends, err)
		}
	}
}

// inherit puts the parent's parameters before the class's own.
func (c *class) inherit() (err error) {
	var params []host.Param
	if c.parent != nil {
		params, c.doc = slices.Clone(c.parent.params), cmp.Or(c.doc, c.parent.doc)
	}
	for _, p := range c.params {
		i := slices.IndexFunc(params, func(inherited host.Param) bool { return inherited.Name == p.Name })
		var wrong error
		if i >= 0 {
			p, wrong = c.redeclare(params[i], p)
		} else if c.bare[p.Name] && p.Type&shortTypes == 0 && c.parent != nil {
			wrong = fault.New("bad-parameter", "%s has no parameter %.40q to give a new default; declare a new one, as with bt.table({})", c.parent.name, p.Name)
		}
		if wrong == nil && c.parent != nil {
			wrong = checkParam(&p, c.kind)
		}
		switch {
		case wrong != nil:
			err = cmp.Or(err, wrong)
		case i >= 0:
			params[i] = p
		case p.Type&shortTypes != 0 || !c.bare[p.Name]:
			params = append(params, p)
		}
	}
	switch c.params = params; {
	case len(params) > maxParams:
		c.params = params[:maxParams]
		return fault.New("limit", "%s has more than %d parameters, which is the limit", c.name, maxParams)
	case c.depth() > maxAncestors:
		c.parent = nil
		return errTooManyAncestors(c)
	}
	return err
}

// redeclare keeps the type, on which the parent's code relies. A bare value is only a new default.
func (c *class) redeclare(inherited, own host.Param) (host.Param, error) {
	if c.bare[own.Name] {
		value, err := inherited.Convert(own.Default)
		if err != nil {
			return own, fault.New("bad-parameter", "wrong default: the parameter %q of %s %v", own.Name, c.parent.name, err)
		}
		inherited.Default = value
		return inherited, nil
	}
	if own.Type != inherited.Type || own.Form != inherited.Form {
		return own, fault.New("bad-parameter", "%s cannot change the type of the parameter %q, which it has from %s; give only a new default", c.name, own.Name, c.parent.name)
	}
	own.Doc, own.Min, own.Max = cmp.Or(own.Doc, inherited.Doc), cmp.Or(own.Min, inherited.Min), cmp.Or(own.Max, inherited.Max)
	if own.Default.Type() == (blackboard.Value{}).Type() {
		own.Default, own.Optional = inherited.Default, own.Optional || inherited.Optional
	}
	return own, nil
}

// field reads the class's table as Lua would, and tells how far up the field was found. An __index
// function that raises an error, as a strict one does for an unknown name, has found nothing.
func (rt *runtime) field(c *class, name string, faults *fault.List) (lua.LValue, int) {
	m := c.mod
	if m.endlessIndex {
		return c.table.RawGetString(name), 0
	}
	value, distance, cost, err := rt.vm.Lookup(c.table, name)
	m.work += cost.Instructions
	switch limit := frameLimit(m.limits, 0); {
	case err != nil && err.Overrun:
		addFault(faults, err)
		m.endlessIndex = true
	case cost.Instructions > 0 && m.work > limit:
		faults.Errorf("overrun", c.pos, "the mod's files and __index functions together exceeded the budget of %d instructions", limit)
		m.endlessIndex = true
	case cost.Instructions > 0 && rt.host != nil && rt.replaysVersion1(): // that version asked no function
		return lua.LNil, 0
	}
	return value, distance
}

// twins finds a callback and its AI variant. The variant does not count if it is the farther one.
func (rt *runtime) twins(c *class, cb callback, faults *fault.List) (plain, withPawn *lua.LFunction) {
	value, near := rt.field(c, cb.String(), faults)
	plain, _ = value.(*lua.LFunction)
	if cb.withPawn() == "" {
		return plain, nil
	}
	value, far := rt.field(c, cb.withPawn(), faults)
	if plain == nil || far <= near || rt.host != nil && rt.replaysVersion1() {
		withPawn, _ = value.(*lua.LFunction)
	}
	return plain, withPawn
}

// findCallbacks comes when all files have run. Parents go first, so that their wraps are inherited.
func (rt *runtime) findCallbacks(faults *fault.List) {
	quiet := rt.quiet
	rt.quiet = true
	defer func() { rt.quiet = quiet }()
	classes := slices.Clone(rt.classes)
	slices.SortStableFunc(classes, func(a, b *class) int { return a.depth() - b.depth() })
	for _, c := range classes {
		for _, ch := range c.chains {
			rt.link(ch, faults)
		}
	}
	for _, c := range classes {
		for cb := range callbackCount {
			if callbacks[cb].of.has(c.kind) {
				c.plain[cb], c.withPawn[cb] = rt.twins(c, cb, faults)
			}
		}
		if c.kind == host.Decorator {
			onlyOnChange, _ := rt.field(c, checkOnlyOnChange, faults)
			c.polled = lua.LVIsFalse(onlyOnChange)
		}
	}
}

// Lineage is how other classes and mods have a part in a class.
type Lineage struct {
	// Parent is the "mod:name" of the class that it extends, or empty.
	Parent string
	// Wraps has the wraps of its callbacks, with those that it inherits, the outermost of each first.
	Wraps []Wrap
}

// Wrap is one call of bt.wrap.
type Wrap struct {
	// Class is the "mod:name" that was wrapped, and Callback is spelt as the wrap has it.
	Mod, Class, Callback string
	Pos                  diag.Pos
}

// Lineage describes a class, given its mod and its name. Kind is as in bt: "task" or "query_test".
func (s *Scripts) Lineage(kind, mod, name string) Lineage {
	return s.lineages[kind+" "+mod+":"+name]
}

func (c *class) lineage() (l Lineage) {
	if c.parent != nil {
		l.Parent = c.parent.qualified()
	}
	for cb := range callbackCount {
		for _, w := range c.wraps(cb) {
			l.Wraps = append(l.Wraps, Wrap{w.mod.name, w.chain.class.qualified(), w.callback, w.pos})
		}
	}
	return l
}
