package host

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// declared is one tree's declaration of a key.
type declared struct {
	key *blackboard.Key
	pos diag.Pos
	// defaultPos is zero if no default is given.
	defaultPos diag.Pos
	// overridden has the places of the defaults that the key's tree has replaced with others.
	overridden map[diag.Pos]bool
	// mod is the mod that declares the key.
	mod    string
	former []string // from renamed_from
	// shared is what a shared key is one with. sharedV1 is that in a recording of version 1.
	shared, sharedV1 *sharedKey
	// squad is the same for a key that squads share, and squadPos where its selector is named.
	squad    *sharedKey
	squadPos diag.Pos
}

func (d *declared) hasDefault() bool { return d.defaultPos != diag.Pos{} }

// sharedBy tells whether the key is a shared one that a mod declares.
func (d *declared) sharedBy(mod string) bool {
	return d.shared != nil && slices.Contains(d.shared.mods, mod)
}

func (c *treeCompiler) declareKeys() {
	t := c.tree
	t.keyIndex = map[string]int{}
	for i, f := range t.def.Keys {
		if i == ast.MaxKeys {
			c.faults.Errorf("limit", f.Pos, "the tree has more than %d keys, which is the limit", ast.MaxKeys)
			return
		}
		d := c.parseKey(f)
		t.keyIndex[f.Name] = len(t.Keys)
		t.Keys, t.keyNames, t.declared = append(t.Keys, d.key), append(t.keyNames, f.Name), append(t.declared, d)
		if d.key.Shared {
			c.share(d)
		}
		if !d.key.Private {
			c.agentKeys[f.Name] = d
		}
	}
	for _, d := range t.declared {
		if d.key.Squad != "" {
			c.shareInSquads(d)
		}
	}
}

// mustAgree reports two declarations of one name that cannot stand together.
func (c *compiler) mustAgree(first, d *declared) {
	if clash(first.key, d.key) && first.key.Type != blackboard.Any && d.key.Type != blackboard.Any {
		c.clashed[d.key.Name] = true
		c.faults.Errorf("key-conflict", d.pos, "the key %q is %s here, but %s at %s; keys of one name are one key",
			d.key.Name, d.key.Describe(), first.key.Describe(), first.pos)
	}
}

var keyFields = []string{"type", "default", "values", "shared", "private", renamedFrom, "note"}

// parseKey reads a declaration. A faulty one gives a key of any type, so that
// its users are not blamed too.
func (c *treeCompiler) parseKey(f ast.Field) *declared {
	key := &blackboard.Key{Name: f.Name, Type: blackboard.Any}
	d := &declared{key: key, pos: f.Pos, mod: c.tree.def.KeyMod(f.Name), overridden: c.tree.def.Overridden}
	fields, isTable := f.Value.Data.([]ast.Field)
	if !isTable {
		fields = []ast.Field{{Name: "type", Pos: f.Pos, Value: f.Value}}
	}
	if f.Name == "" || strings.HasPrefix(f.Name, "$") {
		c.faults.Errorf("bad-name", f.Pos, "the name of a key cannot be empty or begin with $")
	}
	given := map[string]ast.Literal{}
	for _, field := range fields {
		if !slices.Contains(keyFields, field.Name) {
			c.faults.Errorf("unknown-field", field.Pos, "a key has no field %q%s", field.Name, fault.Suggest(field.Name, keyFields))
		}
		switch given[field.Name] = field.Value; field.Name {
		case "default":
			d.defaultPos = field.Pos
		case renamedFrom:
			d.former = c.formerNames(field.Value)
		}
	}
	c.parseShared(d, given["shared"])
	key.Private, key.Note = c.keyFlag(given, "private"), given["note"].Value().Text()
	if (key.Shared || key.Squad != "") && key.Private {
		c.faults.Errorf("key-conflict", f.Pos, "the key %q cannot be both shared and private", f.Name)
	}
	if !c.parseKeyType(key, f.Pos, given) {
		key.Type = blackboard.Any
		return d
	}
	var err error
	if key.Default, err = key.Convert(given["default"].Value()); err != nil {
		c.faults.Errorf("", given["default"].Pos, "wrong default: the key %q %v", f.Name, withHint(err, decimalCommaHint(given["default"], key.Type)))
	} else {
		warnOfDecimalComma(given["default"], key.Type, &c.faults)
	}
	return d
}

func (c *treeCompiler) keyFlag(given map[string]ast.Literal, name string) bool {
	lit, isGiven := given[name]
	on, isBool := lit.Data.(bool)
	if isGiven && !isBool {
		c.faults.Errorf("wrong-type", lit.Pos, "%q takes true or false, not %s", name, lit.Value().Describe())
	}
	return on
}

// typeAliases are what people write for types from other languages.
var typeAliases = map[string]string{
	"boolean": "bool", "integer": "int", "number": "float", "double": "float", "text": "string", "name": "string",
	"vec": "vector", "vec2": "vector", "vec3": "vector", "tag": "tags", "list": "table", "array": "table",
}

// declarationFor spells the key that was probably meant by a bare first value.
func declarationFor(first ast.Literal) string {
	switch value := first.Data.(type) {
	case bool:
		return fmt.Sprintf(`{ type = "bool", default = %t }`, value)
	case float64:
		return fmt.Sprintf(`{ type = "float", default = %s }`, first.Value())
	}
	return `{ type = "vector", default = [...] }, or likewise for "tags" or "table"`
}

func (c *treeCompiler) parseKeyType(key *blackboard.Key, at diag.Pos, given map[string]ast.Literal) bool {
	lit, hasType := given["type"]
	name, isText := lit.Data.(string)
	types := blackboard.TypeNames()
	typ, known := blackboard.ParseType(name)
	values, hasValues := given["values"]
	switch {
	case !hasType:
		c.faults.Errorf("missing-field", at, "the key %q needs a type: one of %s", key.Name, strings.Join(types, ", "))
	case !isText:
		c.faults.Errorf("wrong-type", lit.Pos, "the key %q needs the name of a type, not %s; write a first value as %s",
			key.Name, lit.Value().Describe(), declarationFor(lit))
	case !known:
		hint := fault.Suggest(name, types)
		if alias := typeAliases[strings.ToLower(name)]; alias != "" {
			hint = `; did you mean "` + alias + `"?`
		} else if hint == "" {
			hint = "; the types are " + strings.Join(types, ", ")
		}
		c.faults.Errorf("unknown-type", lit.Pos, "unknown key type %q%s", name, hint)
	case typ != blackboard.Enum && hasValues:
		c.faults.Errorf("bad-parameter", values.Pos, "only an enum has values, and the key %q is %s", key.Name, typ.Article())
	case typ == blackboard.Enum:
		key.Type = typ
		return c.parseEnumValues(key, lit.Pos, values)
	default:
		key.Type = typ
		return true
	}
	return false
}

func (c *treeCompiler) parseEnumValues(key *blackboard.Key, at diag.Pos, values ast.Literal) bool {
	items, _ := values.Data.([]ast.Literal)
	if len(items) == 0 || len(items) > ast.MaxKeys {
		c.faults.Errorf("missing-field", at, "the enum %q needs from 1 to %d values, as in { type = \"enum\", values = [\"calm\", \"angry\"] }", key.Name, ast.MaxKeys)
		return false
	}
	seen := map[string]bool{}
	for _, item := range items {
		name, isText := item.Data.(string)
		switch {
		case !isText:
			c.faults.Errorf("wrong-type", item.Pos, "the values of an enum are strings, not %s", item.Value().Describe())
			return false
		case seen[name]:
			c.faults.Errorf("duplicate", item.Pos, "the enum %q has the value %q twice", key.Name, name)
		}
		seen[name] = true
		key.Values = append(key.Values, name)
	}
	return true
}

// compatible tells whether two declarations can be of one key.
func compatible(a, b *blackboard.Key) bool {
	return a.Type == b.Type && a.Shared == b.Shared && a.Squad == b.Squad && slices.Equal(a.Values, b.Values)
}

// clash tells whether one agent cannot have both of two keys of one name. The shared keys
// of unrelated mods are two keys, so they need not agree.
func clash(a, b *blackboard.Key) bool {
	return !compatible(a, b) && (!a.Shared || !b.Shared || a.Mod == b.Mod)
}

// warnOfTwoDefaults is for a declaration with a default, given the first such of its key.
// counts says which of them does.
func (c *compiler) warnOfTwoDefaults(first, d *declared, counts string) {
	if pair := [2]diag.Pos{first.defaultPos, d.defaultPos}; compatible(first.key, d.key) && !first.key.Default.Equal(d.key.Default) && !c.warned[pair] {
		c.warned[pair], c.warned[[2]diag.Pos{pair[1], pair[0]}] = true, true
		what, hint := "key", ", pass it in with, or make the key private"
		if d.key.Shared || d.squad != nil {
			what, hint = "shared key", ""
		}
		c.faults.Warnf("key-conflict", d.defaultPos, "the %s %q starts as %.60s here, but as %.60s at %s, and %s; give it in one tree%s",
			what, d.key.Name, d.key.Default, first.key.Default, first.defaultPos, counts, hint)
	}
}

// subtreeDefaults returns the first declaration with a default of each key, not shared, that
// a tree's subtrees add to an agent. It warns of those that differ from the one that counts,
// unless that one overrides them.
func (c *compiler) subtreeDefaults(t *Tree, depth int) []*declared {
	list, known := c.defaults[t]
	if known || depth > ast.MaxLevels {
		return list
	}
	c.defaults[t] = nil // dynamic subtrees may form a cycle
	own := func(d *declared) bool { return d.hasDefault() && !d.key.Shared && d.squad == nil && !d.key.Private }
	firsts := map[string]*declared{}
	add := func(d *declared) {
		first := firsts[d.key.Name]
		if first == nil && len(list) < ast.MaxKeys {
			firsts[d.key.Name], list = d, append(list, d)
		}
		counts := "that default counts, as its tree comes first"
		if i, declares := t.keyIndex[d.key.Name]; declares && own(t.declared[i]) {
			first, counts = t.declared[i], "that default counts, as its tree runs this one"
		} else if declares && !t.declared[i].key.Private {
			counts = "neither default counts, as the tree that runs both declares the key too"
		}
		if first != nil && !first.overridden[d.defaultPos] {
			c.warnOfTwoDefaults(first, d, counts)
		}
	}
	seen := map[*Tree]bool{}
	for _, n := range t.Nodes {
		if _, sound := c.outcomes[n.Subtree]; !sound || seen[n.Subtree] {
			continue
		}
		for _, d := range n.Subtree.declared {
			if own(d) && n.argument(d.key.Name) == nil {
				add(d)
			}
		}
		for _, d := range c.subtreeDefaults(n.Subtree, depth+1) {
			add(d)
		}
		with := n.Arg("with")
		seen[n.Subtree] = with == nil || len(with.Fields) == 0
	}
	c.defaults[t] = list
	return list
}
