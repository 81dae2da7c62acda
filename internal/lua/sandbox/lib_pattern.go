package sandbox

import (
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/pattern"
)

// searchArguments reads the arguments of find and match. The offset counts from zero.
func searchArguments(L *lua.LState) (subject, source string, offset int) {
	subject, source = checkText(L, 1), checkText(L, 2)
	offset = absolutePosition(subject, optInt(L, 3, 1)) - 1
	return subject, source, min(max(offset, 0), len(subject))
}

func stringFind(L *lua.LState) int {
	subject, source, offset := searchArguments(L)
	charge(L, 4+len(source)/2, 0)
	if lua.LVAsBool(L.Get(4)) || !strings.ContainsAny(beforeZero(source), "$%(*+-.?[^") {
		at := findPlain(L, subject, source, offset)
		if at < 0 {
			L.Push(lua.LNil)
			return 1
		}
		L.Push(integer(at + 1))
		L.Push(integer(at + len(source)))
		return 2
	}
	m, results := newMatcher(L, subject, source, true), 1
	if m.Search(offset) {
		L.Push(integer(m.From + 1))
		L.Push(integer(m.To))
		results = 2 + pushCaptures(L, m, 0)
	} else {
		L.Push(lua.LNil)
	}
	m.Release()
	return results
}

// findPlain gives strings.Index only the head of the wanted text, because with a long one it can
// take quadratic time, which could not be charged for as it went.
func findPlain(L *lua.LState, subject, wanted string, at int) int {
	head := wanted[:min(len(wanted), 16)]
	perInstruction := pattern.ScannedPerInstruction
	if len(head) == 1 {
		perInstruction = copiedPerInstruction
	}
	for ; len(subject)-at >= len(wanted); at++ {
		skipped := strings.Index(subject[at:], head)
		if skipped < 0 {
			charge(L, (len(subject)-at)/perInstruction, 0)
			break
		}
		charge(L, 2+skipped/perInstruction+len(wanted)/copiedPerInstruction, 0)
		if at += skipped; strings.HasPrefix(subject[at:], wanted) {
			return at
		}
	}
	return -1
}

func stringMatch(L *lua.LState) int {
	subject, source, offset := searchArguments(L)
	m, results := newMatcher(L, subject, source, true), 1
	if m.Search(offset) {
		results = pushCaptures(L, m, 1)
	} else {
		L.Push(lua.LNil)
	}
	m.Release()
	return results
}

// The upvalues of a gmatch iterator. They are all its state, and are plain Lua values, so whatever
// walks or saves a script's values can treat it like a closure of nextMatch.
const (
	gmatchSubject = iota
	gmatchPattern
	gmatchOffset
	gmatchUpvalues
)

func stringGmatch(L *lua.LState) int {
	state := [gmatchUpvalues]lua.LValue{
		gmatchSubject: lua.LString(checkText(L, 1)),
		gmatchPattern: lua.LString(checkText(L, 2)),
		gmatchOffset:  integer(0),
	}
	charge(L, 24, closureBytes+gmatchUpvalues*upvalueBytes)
	iterator := goFunction(nextMatch)
	iterator.Upvalues = make([]*lua.Upvalue, gmatchUpvalues)
	for i, value := range state {
		iterator.Upvalues[i] = &lua.Upvalue{}
		iterator.Upvalues[i].SetValue(value)
	}
	L.Push(iterator)
	return 1
}

func nextMatch(L *lua.LState) int {
	state := stateOf(L).currentFrame.Fn.Upvalues
	subject, source := state[gmatchSubject].Value().String(), state[gmatchPattern].Value().String()
	offset, isNumber := state[gmatchOffset].Value().(lua.LNumber)
	if !isNumber || !(offset >= 0 && offset <= lua.LNumber(len(subject))) {
		return 0 // it is past the end, or comes from a forged save
	}
	m, results := newMatcher(L, subject, source, false), 0
	if m.Search(int(offset)) {
		state[gmatchOffset].SetValue(integer(m.ResumeAt()))
		results = pushCaptures(L, m, 1)
	}
	m.Release()
	return results
}

func captureValue(L *lua.LState, m *pattern.Matcher, index int) lua.LValue {
	text, position := m.Captured(index)
	if position > 0 {
		charge(L, 2, 0)
		return integer(position)
	}
	return copyText(L, text)
}

// pushCaptures pushes every capture, and at least the given number of values. It returns how many.
func pushCaptures(L *lua.LState, m *pattern.Matcher, atLeast int) int {
	count := max(m.Captures(), atLeast)
	for index := range count {
		L.Push(captureValue(L, m, index))
	}
	return count
}

// patternHost lets a pattern.Matcher charge a thread, and raise errors in it.
type patternHost thread

func (h *patternHost) Charge(instructions, bytes int) { (*thread)(h).charge(instructions, bytes) }
func (h *patternHost) BadPattern(message string)      { raisef(h.L, "bad-argument", "%s", message) }

func newMatcher(L *lua.LState, subject, source string, mayAnchor bool) *pattern.Matcher {
	return pattern.New((*patternHost)(threadOf(L)), subject, source, mayAnchor)
}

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
	if m.Anchored {
		limit = min(limit, 1)
	}
	count, copied := 0, 0
	for offset := 0; count < limit && m.Search(offset); offset = m.ResumeAt() {
		charge(L, 3, 0)
		out.add(subject[copied:m.From])
		addReplacement(&out, m, replacement)
		copied = m.To
		count++
	}
	m.Release()

	if count == 0 {
		L.Push(lua.LString(subject))
	} else {
		out.add(subject[copied:])
		L.Push(out.value())
	}
	L.Push(integer(count))
	return 2
}

func addReplacement(out *textBuffer, m *pattern.Matcher, replacement lua.LValue) {
	L := out.L
	var value lua.LValue
	switch replacement := replacement.(type) {
	case lua.LString:
		expandTemplate(out, m, string(replacement))
		return
	case *lua.LTable:
		value = lookUpReplacement(L, replacement, captureValue(L, m, 0))
	default:
		charge(L, 6, 0)
		L.Push(replacement)
		L.Call(pushCaptures(L, m, 1), 1)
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
		out.add(m.Text())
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
func expandTemplate(out *textBuffer, m *pattern.Matcher, template string) {
	for {
		literal, rest, found := strings.Cut(template, "%")
		out.add(literal)
		if !found {
			return
		}
		charge(out.L, 3, 0) // an empty capture takes time and adds nothing
		switch {
		case rest == "":
			out.add("\x00") // Lua 5.1 takes the terminator of its C string for the escaped byte
			return
		case rest[0] == '0':
			out.add(m.Text())
		case isDigit(rest[0]):
			text, position := m.Captured(int(rest[0] - '1'))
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
