package bindings

import (
	lua "github.com/yuin/gopher-lua"
)

// Bounds on the search for the keys of one condition.
const (
	mostMentions = 256
	mostFollowed = 32 // functions
)

// mentions lists the strings in the code of a class's condition, and of the
// functions that it names among its upvalues, its class and its modules. The keys
// that it reads are among them, unless it computes their names.
func (c *class) mentions() []string {
	m := mentionFinder{class: c, seen: map[any]bool{}}
	m.follow(c.plain[performConditionCheck])
	m.follow(c.twins[performConditionCheck])
	return m.names
}

type mentionFinder struct {
	class    *class
	names    []string
	seen     map[any]bool // strings and prototypes
	followed int
}

func (m *mentionFinder) follow(value lua.LValue) {
	fn, _ := value.(*lua.LFunction)
	if fn == nil || fn.IsG || m.seen[fn.Proto] || m.followed == mostFollowed {
		return
	}
	m.seen[fn.Proto] = true
	m.followed++
	names := stringsOf(nil, fn.Proto)
	for _, name := range names {
		if !m.seen[name] && len(m.names) < mostMentions {
			m.seen[name], m.names = true, append(m.names, name)
		}
	}
	holders := []*lua.LTable{m.class.table}
	for _, upvalue := range fn.Upvalues {
		if upvalue == nil {
			continue
		}
		if module, isTable := upvalue.Value().(*lua.LTable); isTable {
			holders = append(holders, module)
		}
		m.follow(upvalue.Value())
	}
	for _, holder := range holders {
		for _, name := range names {
			m.follow(holder.RawGetString(name))
		}
	}
}

func stringsOf(list []string, proto *lua.FunctionProto) []string {
	for _, constant := range proto.Constants {
		if text, isText := constant.(lua.LString); isText && len(list) < mostMentions {
			list = append(list, string(text))
		}
	}
	for _, inner := range proto.FunctionPrototypes {
		list = stringsOf(list, inner)
	}
	return list
}
