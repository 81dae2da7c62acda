package bindings

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// longestShown bounds the bytes of a value that is shown.
const longestShown = 600

// Show writes a value much as a script would, on one line. It runs no script.
func Show(v lua.LValue) string {
	var out strings.Builder
	writeValue(&out, v, 0)
	return fault.Clip(out.String(), longestShown)
}

var plainName = regexp.MustCompile(`^[A-Za-z_]\w{0,80}$`)

func writeValue(out *strings.Builder, v lua.LValue, depth int) {
	switch v := v.(type) {
	case lua.LString:
		out.WriteString(strconv.Quote(string(v[:min(len(v), longestShown)])))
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
		case vector:
			out.WriteString("vector " + blackboard.VectorValue(blackboard.Vec(value)).String())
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
	const deepest = 5
	if depth > deepest {
		out.WriteString("{ ... }")
		return
	}
	before, next := "{ ", lua.LNumber(1)
	for key, item := range Entries(table) {
		if out.Len() > longestShown {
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
