package sandbox

import (
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func stringGsub(L *lua.LState) int {
	subject, source := checkText(L, 1), checkText(L, 2)
	replacement, limit := L.Get(3), optInt(L, 4, len(subject)+1)
	switch replacement.Type() {
	case lua.LTString, lua.LTFunction, lua.LTTable:
	case lua.LTNumber:
		replacement = lua.LString(checkText(L, 3))
	default:
		argError(L, 3, "string/function/table expected")
	}

	m, out := newMatcher(L, subject, source, true), textBuffer{L: L}
	if m.anchored {
		limit = min(limit, 1)
	}
	count, copied := 0, 0
	for offset := 0; count < limit && m.search(offset); offset = m.resumeAt() {
		charge(L, 3, 0)
		out.add(subject[copied:m.from])
		addReplacement(&out, m, replacement)
		copied = m.to
		count++
	}
	m.release()

	if count == 0 {
		L.Push(lua.LString(subject))
	} else {
		out.add(subject[copied:])
		L.Push(out.value())
	}
	L.Push(integer(count))
	return 2
}

func addReplacement(out *textBuffer, m *matcher, replacement lua.LValue) {
	L := m.L
	var value lua.LValue
	switch replacement := replacement.(type) {
	case lua.LString:
		expandTemplate(out, m, string(replacement))
		return
	case *lua.LTable:
		value = lookUpReplacement(L, replacement, m.captureValue(0))
	default:
		charge(L, 6, 0)
		L.Push(replacement)
		L.Call(m.pushCaptures(1), 1)
		value = L.Get(-1)
		L.Pop(1)
	}
	if value.Type() == lua.LTNumber {
		charge(L, numberFormatCost, 0)
	}
	switch text, ok := asString(value); {
	case ok:
		out.add(text)
	case lua.LVIsFalse(value):
		out.add(m.subject[m.from:m.to])
	default:
		raisef(L, "bad-result", "invalid replacement value (a %s)", value.Type())
	}
}

// lookUpReplacement is table[key], charged for each link in a chain of __index tables.
func lookUpReplacement(L *lua.LState, table *lua.LTable, key lua.LValue) lua.LValue {
	for range lua.MaxTableGetLoop {
		charge(L, 3, 0)
		threadOf(L).chargeKey(key)
		if value := rawGet(table, key); value != lua.LNil {
			return value
		}
		switch handler := metafield(table, "__index").(type) {
		case *lua.LNilType:
			return lua.LNil
		case *lua.LTable:
			table = handler
		case *lua.LFunction:
			return callFunction(L, handler, table, key)
		default:
			return Index(L, handler, key)
		}
	}
	raisef(L, "lua-error", "loop in gettable")
	return nil
}

// expandTemplate adds a replacement string, with its references to captures filled in.
func expandTemplate(out *textBuffer, m *matcher, template string) {
	for {
		literal, rest, found := strings.Cut(template, "%")
		out.add(literal)
		if !found {
			return
		}
		charge(m.L, 3, 0) // an empty capture takes time and adds nothing
		switch {
		case rest == "":
			out.add("\x00") // Lua 5.1 takes the terminator of its C string for the escaped byte
			return
		case rest[0] == '0':
			out.add(m.subject[m.from:m.to])
		case escapedSets['d'].has(rest[0]):
			text, position := m.captured(int(rest[0] - '1'))
			if position > 0 {
				text = strconv.Itoa(position)
			}
			out.add(text)
		default:
			out.add(rest[:1])
		}
		template = rest[1:]
	}
}
