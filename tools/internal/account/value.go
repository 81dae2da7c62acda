package account

import (
	"fmt"
	"math"
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/tools/internal/describe"
)

// maxValueLength is in characters. The trace has the whole of a longer one.
const maxValueLength = 100

func (a *Account) describeSet(e *trace.Event) string {
	value := describe.Brief.Spell(e.Value)
	if tree := a.run.FirstTree(e.Agent); a.table.named && tree != nil && tree.Key(e.Key) != nil {
		value = describeBriefly(tree.Key(e.Key).Type, e.Value)
	}
	text := e.Key + " = " + fault.ClipRunes(value, maxValueLength)
	if e.Squad != "" {
		text += " for the squad " + fault.ClipRunes(e.Squad, maxValueLength)
	}
	return text + a.writerOf(e, "written by")
}

func (a *Account) describeMessage(e *trace.Event) string {
	text := describe.Brief.Spell(e.Message)
	if e.Value != nil {
		text += " with " + fault.ClipRunes(describe.Brief.Spell(e.Value), maxValueLength)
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
		return describe.Brief.Spell(value)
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
	return describe.Brief.Spell(axes)
}
