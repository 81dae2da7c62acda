package describe

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/btlua/btlua/host/blackboard"
)

// Notation is a way to spell the values that blackboard.Value.Plain gives.
type Notation struct {
	unset  string
	text   func(string) string
	number func(float64) string
	// padding goes inside a table's braces.
	padding string
}

var (
	// Brief is for reading: it rounds numbers.
	Brief = Notation{"unset", strconv.Quote, roundedNumber, ""}
	// TOML can be typed in again. It has no word for a gap in a list.
	TOML = Notation{`"nil"`, tomlString, exactNumber, " "}
	// Short is TOML with rounded numbers.
	Short = Notation{`"nil"`, tomlString, roundedNumber, " "}

	treeFile = Notation{"unset", treeString, func(n float64) string { return blackboard.FloatValue(n).String() }, " "}
)

// Spell writes a value on one line.
func (n Notation) Spell(plain any) string {
	var parts []string
	switch v := plain.(type) {
	case nil:
		return n.unset
	case string:
		return n.text(v)
	case float64:
		return n.number(v)
	case []any:
		for _, item := range v {
			parts = append(parts, n.Spell(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, n.FieldName(name)+" = "+n.Spell(v[name]))
		}
		return n.table(parts)
	}
	return fmt.Sprint(plain)
}

func (n Notation) table(fields []string) string {
	if len(fields) == 0 {
		return "{}"
	}
	return "{" + n.padding + strings.Join(fields, ", ") + n.padding + "}"
}

var bareName = regexp.MustCompile(`^[\w-]+$`)

// FieldName quotes the name of a table's field if it needs that.
func (n Notation) FieldName(name string) string {
	if bareName.MatchString(name) {
		return name
	}
	return n.text(name)
}

// Literal spells a value as a tree file gives it.
func Literal(v blackboard.Value) string {
	switch t := v.Type(); {
	case t&(blackboard.String|blackboard.Enum|blackboard.Class) != 0:
		return treeString(v.Text())
	case t == blackboard.Vector && v.Vec().Z == 0:
		return treeFile.Spell([]any{v.Vec().X, v.Vec().Y})
	case t == 0, t&(blackboard.Vector|blackboard.Tags|blackboard.Table) != 0:
		return treeFile.Spell(v.Plain(func(blackboard.ActorID) string { return "" }))
	}
	return v.String()
}

// treeString doubles a leading $, which would name a key.
func treeString(text string) string {
	if strings.HasPrefix(text, "$") {
		text = "$" + text
	}
	return strconv.Quote(text)
}

func tomlString(text string) string {
	quoted, _ := toml.Marshal(strings.ToValidUTF8(text, "\uFFFD")) // a string cannot fail
	return string(quoted)
}

func roundedNumber(n float64) string {
	if size := math.Abs(n); size >= 1e5 && size < 1e16 {
		return strconv.FormatFloat(math.Round(n*100)/100, 'f', -1, 64)
	}
	return strconv.FormatFloat(n, 'g', 6, 64)
}

func exactNumber(n float64) string {
	if size := math.Abs(n); size > 1<<53 || size < 1e-6 && size > 0 {
		return strconv.FormatFloat(n, 'e', -1, 64)
	}
	return strconv.FormatFloat(n+0, 'f', -1, 64) // adding 0 turns -0 into 0
}
