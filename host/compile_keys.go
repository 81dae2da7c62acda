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

// declared is a key and where it was declared.
type declared struct {
	key *blackboard.Key
	pos diag.Pos
}

func (c *treeCompiler) declareKeys() {
	t := c.tree
	t.keyIndex = map[string]int{}
	for i, f := range t.def.Keys {
		if i == ast.MaxKeys {
			c.faults.Errorf("limit", f.Pos, "the tree has more than %d keys, which is the limit", ast.MaxKeys)
			return
		}
		key := c.parseKey(f)
		t.keyIndex[f.Name] = len(t.Keys)
		t.Keys, t.keyNames, t.keyPos = append(t.Keys, key), append(t.keyNames, f.Name), append(t.keyPos, f.Pos)
		if key.Shared {
			c.unify(c.shared, declared{key, f.Pos})
			c.noteSharedDefault(key, f)
		}
		if !key.Private {
			c.agentKeys[f.Name] = declared{key, f.Pos}
		}
	}
}

// unify enters a key among others, of which one of the same name must agree
// with it. It tells whether the key is new.
func (c *compiler) unify(keys map[string]declared, d declared) bool {
	first, known := keys[d.key.Name]
	switch {
	case !known:
		keys[d.key.Name] = d
	case !compatible(first.key, d.key) && first.key.Type != blackboard.Any && d.key.Type != blackboard.Any:
		c.faults.Errorf("key-conflict", d.pos, "the key %q is %s here, but %s at %s; keys of one name are one key",
			d.key.Name, d.key.Describe(), first.key.Describe(), first.pos)
	}
	return !known
}

var keyFields = []string{"type", "default", "values", "shared", "private", "note"}

// parseKey reads a declaration. A faulty one gives a key of any type, so that
// its users are not blamed too.
func (c *treeCompiler) parseKey(f ast.Field) *blackboard.Key {
	key := &blackboard.Key{Name: f.Name, Type: blackboard.Any}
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
		given[field.Name] = field.Value
	}
	key.Shared, key.Private = c.keyFlag(given, "shared"), c.keyFlag(given, "private")
	key.Note = given["note"].Value().Text()
	if key.Shared && key.Private {
		c.faults.Errorf("key-conflict", f.Pos, "the key %q cannot be both shared and private", f.Name)
	}
	if !c.parseKeyType(key, f.Pos, given) {
		key.Type = blackboard.Any
		return key
	}
	var err error
	if key.Default, err = key.Convert(given["default"].Value()); err != nil {
		c.faults.Errorf("", given["default"].Pos, "wrong default: the key %q %v", f.Name, withHint(err, decimalCommaHint(given["default"], key.Type)))
	} else {
		warnOfDecimalComma(given["default"], key.Type, &c.faults)
	}
	return key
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
	return a.Type == b.Type && a.Shared == b.Shared && slices.Equal(a.Values, b.Values)
}

// sharedDefaults sees to it that a shared key starts alike whichever tree runs first.
type sharedDefaults struct {
	// given holds the first declaration with a default, and lacking all without one.
	given   map[string]declared
	lacking []*blackboard.Key
}

func (c *compiler) noteSharedDefault(key *blackboard.Key, f ast.Field) {
	fields, _ := f.Value.Data.([]ast.Field)
	at := slices.IndexFunc(fields, func(field ast.Field) bool { return field.Name == "default" })
	switch first, known := c.given[key.Name]; {
	case at < 0:
		c.lacking = append(c.lacking, key)
	case !known:
		if c.given == nil {
			c.given = map[string]declared{}
		}
		c.given[key.Name] = declared{key, fields[at].Pos}
	case compatible(first.key, key) && !first.key.Default.Equal(key.Default):
		c.faults.Warnf("key-conflict", fields[at].Pos, "the shared key %q starts as %.60s here, but as %.60s at %s; give its default in one tree",
			key.Name, key.Default, first.key.Default, first.pos)
	}
}

func (c *compiler) spreadSharedDefaults() {
	for _, key := range c.lacking {
		if first, known := c.given[key.Name]; known && compatible(first.key, key) {
			key.Default = first.key.Default
		}
	}
}
