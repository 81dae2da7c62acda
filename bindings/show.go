package bindings

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// maxShownBytes bounds the bytes of a value that is shown.
const maxShownBytes = 600

// Show writes a value much as a script would, on one line. It runs no script.
func Show(v lua.LValue) string {
	var out strings.Builder
	writeValue(&out, v, 0)
	return fault.Clip(out.String(), maxShownBytes)
}

var plainName = regexp.MustCompile(`^[A-Za-z_]\w{0,80}$`)

func writeValue(out *strings.Builder, v lua.LValue, depth int) {
	switch v := v.(type) {
	case lua.LString:
		out.WriteString(strconv.Quote(string(v[:min(len(v), maxShownBytes)])))
	case lua.LNumber:
		text := sandbox.FormatNumber(float64(v))
		if back, _ := strconv.ParseFloat(text, 64); back != float64(v) { // or two that differ could look alike
			text = strconv.FormatFloat(float64(v), 'g', -1, 64)
		}
		out.WriteString(text)
	case lua.LBool, *lua.LNilType:
		out.WriteString(v.String())
	case *lua.LTable:
		writeTable(out, ContentOf(v), depth+1)
	default:
		value, _ := userValue[any](v)
		switch value := value.(type) {
		case *vector:
			out.WriteString("vector " + blackboard.VectorValue(value.Vec).String())
		case *actor:
			out.WriteString("actor " + value.name)
		case *agent:
			fmt.Fprintf(out, "agent %d", value.ID())
		default:
			out.WriteString(typeName(v))
		}
	}
}

func writeTable(out *strings.Builder, table *lua.LTable, depth int) {
	const maxDepth = 5
	if depth > maxDepth {
		out.WriteString("{ ... }")
		return
	}
	before, next := "{ ", lua.LNumber(1)
	for key, item := range Entries(table) {
		if out.Len() > maxShownBytes {
			return
		}
		out.WriteString(before)
		before = ", "
		switch name, _ := key.(lua.LString); {
		case key == next:
			next++
		case plainName.MatchString(string(name)):
			out.WriteString(string(name) + " = ")
		default:
			out.WriteString("[")
			writeValue(out, key, depth)
			out.WriteString("] = ")
		}
		writeValue(out, item, depth)
	}
	if before == "{ " {
		out.WriteString("{}")
	} else {
		out.WriteString(" }")
	}
}

const (
	// maxDescribed bounds the fields of self that a description lists.
	maxDescribed = 12
	// A time-out of more than secondsPerYear is shown as none.
	secondsPerYear = 365 * 24 * 3600
)

// describe says what a node waits for and then, a line each, where it waits and what
// self holds. It runs no script.
func (s *luaType) describe(c host.Context) string {
	lines := []string{""}
	n, _ := (*c.Memory()).(*node)
	if n != nil && len(n.waits) > 0 {
		w := n.waits[0]
		lines[0] = w.describe(c)
		if file, line := w.suspended.Where(); file != "" {
			lines = append(lines, fmt.Sprintf("%s waits at %s:%d", w.callback, file, line))
		}
	} else if c.Running() && !s.has[receiveTick] && !s.has[receiveMessage] {
		lines[0] = "cannot finish by itself"
	}
	if n != nil {
		lines = append(lines, describeSelf(&n.self)...)
	}
	return strings.Join(lines, "\n")
}

func (w awaited) describe(c host.Context) string {
	left := c.Remaining(w.until)
	switch {
	case w.move != 0:
		return "moving"
	case w.messages == nil:
		return fmt.Sprintf("waits %.2f s more", left)
	}
	text := fmt.Sprintf("waits for %.60q", strings.Join(w.messages, ", "))
	if left < secondsPerYear {
		text += fmt.Sprintf(", %.2f s more", left)
	}
	return text
}

func describeSelf(self *lua.LTable) (lines []string) {
	for key, value := range Entries(self) {
		if len(lines) == maxDescribed {
			return append(lines, "...")
		}
		field := "self[" + Show(key) + "]"
		if name, _ := key.(lua.LString); plainName.MatchString(string(name)) {
			field = "self." + string(name)
		}
		lines = append(lines, field+" = "+Show(value))
	}
	return lines
}
