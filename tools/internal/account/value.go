package account

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host/trace"
)

// longestValue is in characters. The trace has the whole of a longer one.
const longestValue = 100

func describeSet(e *trace.Event) string {
	value := describeValue(e.Value)
	if runes := []rune(value); len(runes) > longestValue {
		value = string(runes[:longestValue]) + "..."
	}
	text := e.Key + " = " + value
	if e.Writer != 0 {
		text += fmt.Sprintf(" (written by agent %d)", e.Writer)
	}
	return text
}

// describeValue spells a value of the trace much as a tree file would.
func describeValue(value any) string {
	var parts []string
	switch v := value.(type) {
	case nil:
		return "unset"
	case string:
		return strconv.Quote(v)
	case float64:
		if math.Abs(v) >= 1e5 && math.Abs(v) < 1e16 {
			return strconv.FormatFloat(math.Round(v*100)/100, 'f', -1, 64)
		}
		return strconv.FormatFloat(v, 'g', 6, 64)
	case []any:
		for _, item := range v {
			parts = append(parts, describeValue(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, name+" = "+describeValue(v[name]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return fmt.Sprint(value)
}
