package account

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/fault"
)

// longestValue is in characters. The trace has the whole of a longer one.
const longestValue = 100

func (a *Account) describeSet(e *trace.Event) string {
	value := describeValue(e.Value)
	if tree := a.run.FirstTree(e.Agent); a.table.named && tree != nil && tree.Key(e.Key) != nil {
		value = describeBriefly(tree.Key(e.Key).Type, e.Value)
	}
	return e.Key + " = " + fault.ClipRunes(value, longestValue) + a.writerOf(e, "written by")
}

func (a *Account) describeMessage(e *trace.Event) string {
	text := describeValue(e.Message)
	if e.Value != nil {
		text += " with " + fault.ClipRunes(describeValue(e.Value), longestValue)
	}
	return text + a.writerOf(e, "from")
}

func (a *Account) writerOf(e *trace.Event, words string) string {
	switch {
	case e.Writer == 0:
		return ""
	case a.table.named:
		return fmt.Sprintf(" (%s %s)", words, a.run.Name(e.Writer))
	}
	return fmt.Sprintf(" (%s agent %d)", words, e.Writer)
}

// describeBriefly is for a scene, which is full of actors and places: it gives an
// actor's bare name, and a vector to the centimetre, without a height of 0.
func describeBriefly(of blackboard.Type, value any) string {
	if name, ok := value.(string); ok && of == blackboard.Actor {
		return name
	}
	axes, ok := value.([]any)
	if !ok || of != blackboard.Vector {
		return describeValue(value)
	}
	axes = slices.Clone(axes)
	for i, axis := range axes {
		if metres, ok := axis.(float64); ok && math.Abs(metres) < 1e9 {
			axes[i] = float64(int64(math.Round(metres*100))) / 100 // an integer has no -0
		}
	}
	if len(axes) == 3 && axes[2] == 0.0 {
		axes = axes[:2]
	}
	return describeValue(axes)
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
