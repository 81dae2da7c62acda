package bindings

import (
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
)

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
