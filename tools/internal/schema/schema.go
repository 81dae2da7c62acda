// Package schema describes a mod's TOML files in JSON Schema, for editors to
// complete and check them. It knows shapes and types; whether a name leads
// anywhere is left to loading.
//
// One mistake should give one error. A validator cannot tell which choice of an
// anyOf was meant, so choices are made with if and then; see choice.go.
package schema

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/btlua/btlua/tools/internal/reference"
)

// object is a schema, or the properties of one.
type object = map[string]any

// Files returns a schema for each kind of file, under names such as
// "tree.schema.json". Each stands alone.
func Files(entries []reference.Entry) (map[string][]byte, error) {
	files := map[string][]byte{}
	for name, schema := range map[string]object{
		"tree":       treeFile(entries),
		"patch":      patchFile(entries),
		"query":      queryFile(entries),
		"scene":      sceneFile(),
		"mod":        manifestFile(),
		"blackboard": blackboardFile(),
	} {
		// Draft 7 is the newest that the common TOML editors read.
		schema["$schema"], schema["title"] = "http://json-schema.org/draft-07/schema#", "btlua "+name+" file"
		data, err := json.MarshalIndent(schema, "", "  ")
		if err != nil {
			return nil, err
		}
		files[name+".schema.json"] = append(data, '\n')
	}
	return files, nil
}

func typed(name string) object    { return object{"type": name} }
func ref(name string) object      { return object{"$ref": "#/definitions/" + name} }
func listOf(item object) object   { return object{"type": "array", "items": item} }
func tableOf(value object) object { return object{"type": "object", "additionalProperties": value} }
func oneOf(names []string) object { return object{"type": "string", "enum": names} }

// open is a table that may have other fields than the keywords speak of. Tombi warns of
// those unless it is told so.
func open(keywords object) object {
	return with(keywords, object{"type": "object", "additionalProperties": true})
}

// having is a table with at least these fields.
func having(fields ...string) object { return open(object{"required": fields}) }

// closed is a table that has no other fields.
func closed(properties object, required ...string) object {
	if len(required) > 0 {
		return closedWith(properties, having(required...))
	}
	return object{"type": "object", "properties": properties, "additionalProperties": false}
}

// closedWith applies the rule only if all fields are known, so that a misspelt field is not
// reported as missing too.
func closedWith(properties, rule object) object {
	known := open(object{"propertyNames": oneOf(slices.Sorted(maps.Keys(properties)))})
	return with(closed(properties), object{"if": known, "then": rule})
}

// with returns a copy of a schema that has more keywords.
func with(schema, more object) object {
	schema = maps.Clone(schema)
	maps.Copy(schema, more)
	return schema
}

func explained(doc string, schema object) object {
	if doc == "" {
		return schema
	}
	return with(schema, object{"description": doc})
}

func text(doc string) object { return explained(doc, typed("string")) }
func flag(doc string) object { return explained(doc, typed("boolean")) }

var (
	anyTable = open(object{})
	// anything names every type, since Tombi takes a field with an empty schema for an unknown one.
	anything = object{"type": []string{"boolean", "number", "string", "array", "object"}, "additionalProperties": true}
	note     = text("A remark for people. It has no effect.")
	vector   = with(listOf(typed("number")), object{"minItems": 2, "maxItems": 3})
)
