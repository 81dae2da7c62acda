package sandbox

import (
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// suggestColon returns the hint for an uncaught error if a method seems to have
// been called as obj.method(), or "". Messages that pcall catches stay as Lua 5.1 words them.
func (t *thread) suggestColon(message string) string {
	f := t.state.currentFrame
	if f == nil || !strings.HasPrefix(message, "attempt to ") && !strings.HasPrefix(message, "bad argument ") {
		return ""
	}
	if f.Fn.IsG && !t.lacksReceiver(f) {
		f = f.Parent // it may have passed on an argument that it never received
	}
	if f == nil || !f.Fn.IsG && !t.lacksSelf(f, message) {
		return ""
	}
	if name, ok := calledAsField(f); ok && (!f.Fn.IsG || f == t.state.currentFrame) {
		return fmt.Sprintf("did you mean ':%s(...)' instead of '.%s(...)'?", name, name)
	}
	if f.TailCall > 0 && strings.Contains(message, "local 'self'") {
		return "was this method called with '.' instead of ':'?"
	}
	return ""
}

func calledAsField(f *frame) (name string, ok bool) {
	if f.calledAs() == "" {
		return "", false
	}
	kind, name := origin(f.Parent, f.Base-f.Parent.LocalBase)
	return name, kind == "field" && name != "?"
}

// lacksSelf reports whether a method's self is no object, or its arguments seem shifted by one.
func (t *thread) lacksSelf(f *frame, message string) bool {
	proto := f.Fn.Proto
	if localName(proto, onEntry, 0) == "" {
		return false
	}
	if f.calledAs() != "" && f.NArgs > 0 {
		if _, first := origin(f.Parent, f.Base+1-f.Parent.LocalBase); first == "self" {
			return false // Base.method(self) is deliberate
		}
	}
	switch orNil(t.operand(f, 0)).Type() {
	case lua.LTTable, lua.LTUserData, lua.LTString:
		return f.NArgs == int(proto.NumParameters)-1 && strings.Contains(message, "nil")
	}
	return true
}

// lacksReceiver reports whether a Go function was taken from a string or userdata in a local, and
// then given something of another type first.
func (t *thread) lacksReceiver(f *frame) bool {
	if _, ok := calledAsField(f); !ok {
		return false
	}
	caller := f.Parent
	pc := loaderOf(caller, f.Base-caller.LocalBase)
	register := instruction(codeOf(caller.Fn.Proto)[pc]).b()
	if localName(caller.Fn.Proto, pc, register) == "" {
		return false
	}
	receiver := orNil(t.operand(caller, register)).Type()
	return (receiver == lua.LTString || receiver == lua.LTUserData) && t.L.Get(1).Type() != receiver
}
