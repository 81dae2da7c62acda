package studio

// This file spells values as the page shows them, which is as they can be typed in.

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/BurntSushi/toml"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/fault"
)

const (
	// longestText bounds a line, or a value of a past frame, in bytes.
	longestText = 2000
	// largestValue bounds the Size of a value that is spelt out.
	largestValue = 64 << 10
)

// textOfValue spells all of a value or none of it, since half of one could be written back.
func textOfValue(h *host.Host, value blackboard.Value) string {
	if value.Size() > largestValue {
		return fmt.Sprintf("(%s of about %d kB)", value.Type().Article(), value.Size()>>10)
	}
	return textOf(value.Plain(h.ActorName))
}

// textOf spells a value from Value.Plain, and leaves text bare where it can.
func textOf(plain any) string {
	if plain == nil {
		return ""
	}
	if text, ok := plain.(string); ok && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl) && !looksQuoted.MatchString(text) {
		return text
	}
	return literalOf(plain)
}

var (
	looksQuoted = regexp.MustCompile(`^ *["']`)
	bareKey     = regexp.MustCompile(`^[\w-]+$`)
)

// literalOf spells a value from Value.Plain as TOML.
func literalOf(plain any) string {
	var parts []string
	switch v := plain.(type) {
	case nil: // a gap in a list, for which TOML has no word
		return `"nil"`
	case string:
		text, _ := toml.Marshal(strings.ToValidUTF8(v, "\uFFFD")) // a string cannot fail
		return string(text)
	case float64:
		if size := math.Abs(v); size > 1<<53 || size < 1e-6 && size > 0 {
			return strconv.FormatFloat(v, 'e', -1, 64)
		}
		return strconv.FormatFloat(v+0, 'f', -1, 64) // adding 0 turns -0 into 0
	case []any:
		for _, item := range v {
			parts = append(parts, literalOf(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, fieldText(name)+" = "+literalOf(v[name]))
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	return fmt.Sprint(plain)
}

func fieldText(name string) string {
	if bareKey.MatchString(name) {
		return name
	}
	return literalOf(name)
}

func clipped(text string) string { return fault.Clip(text, longestText) }
