// Package schema describes a mod's TOML files in JSON Schema, for editors to
// complete and check them. It knows shapes and types; whether a name leads
// anywhere is left to loading.
package schema

import (
	"encoding/json"
	"maps"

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

func typed(name string) object       { return object{"type": name} }
func ref(name string) object         { return object{"$ref": "#/definitions/" + name} }
func anyOf(choices ...object) object { return object{"anyOf": choices} }
func listOf(item object) object      { return object{"type": "array", "items": item} }
func tableOf(value object) object    { return object{"type": "object", "additionalProperties": value} }

// closed is a table that has no other fields.
func closed(properties object, required ...string) object {
	schema := object{"type": "object", "properties": properties, "additionalProperties": false}
	if len(required) > 0 {
		schema["required"] = required
	}
	return schema
}

// needsOneOf says that a table has exactly one of the fields.
func needsOneOf(fields ...string) object {
	var choices []object
	for _, field := range fields {
		choices = append(choices, object{"required": []string{field}})
	}
	return object{"oneOf": choices}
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
	note   = text("A remark for people. It has no effect.")
	vector = with(listOf(typed("number")), object{"minItems": 2, "maxItems": 3})
)
