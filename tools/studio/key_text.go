package studio

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/tomldoc"
)

// longestText bounds a value or a line as the page is given it, in bytes.
const longestText = 2000

// typed is a value as someone typed it: TOML, or bare text.
type typed struct {
	text string
	// parsed is unset if the text is not TOML.
	parsed blackboard.Value
}

func parseTyped(text string) typed {
	var faults diag.List
	if fields, ok := tomldoc.Parse("", []byte("value = "+text), &faults); ok && len(fields) == 1 {
		return typed{text, fields[0].Value.Value()}
	}
	return typed{text: text}
}

func (t typed) valueFor(key *blackboard.Key, in any) (blackboard.Value, error) {
	const named = blackboard.String | blackboard.Enum | blackboard.Actor | blackboard.Class
	value := t.parsed
	switch {
	case t.text == "":
		return blackboard.Value{}, nil
	case key.Type&named != 0 && value.Type() != blackboard.String:
		value = blackboard.StringValue(t.text)
	case value.Type() == 0:
		return value, fmt.Errorf("the key %q takes %s, and %.80q is not a TOML value", key.Name, key.Type.Article(), t.text)
	}
	if directory, ok := in.(world.Directory); ok && key.Type == blackboard.Actor {
		id := directory.Find(value.Text())
		if id == 0 {
			return value, fmt.Errorf("there is no actor %.80q", value.Text())
		}
		return blackboard.ActorValue(id), nil
	}
	return value, nil
}

// textOf spells a value from Value.Plain so that it can be typed in again.
func textOf(plain any) string {
	if text, ok := plain.(string); ok && !strings.HasPrefix(text, `"`) && !strings.HasPrefix(text, "'") {
		return clip(text)
	}
	return clip(literalOf(plain))
}

var bareKey = regexp.MustCompile(`^[\w-]+$`)

func literalOf(plain any) string {
	var parts []string
	switch v := plain.(type) {
	case nil:
		return ""
	case string:
		return strconv.Quote(v)
	case float64:
		if whole := int64(v); float64(whole) == v {
			return strconv.FormatInt(whole, 10)
		}
		return strconv.FormatFloat(v, 'g', 7, 64)
	case []any:
		for _, item := range v {
			parts = append(parts, literalOf(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			value := literalOf(v[name])
			if !bareKey.MatchString(name) {
				name = strconv.Quote(name)
			}
			parts = append(parts, name+" = "+value)
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	return fmt.Sprint(plain)
}

func clip(text string) string {
	if len(text) <= longestText {
		return text
	}
	return strings.ToValidUTF8(text[:longestText], "") + "…"
}
