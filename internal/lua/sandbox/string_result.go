package sandbox

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// scannedPerInstruction is how many bytes, each looked up in a table, count as one instruction.
const scannedPerInstruction = 8

var oneByteStrings = func() (boxed [256]lua.LValue) {
	for c := range boxed {
		boxed[c] = lua.LString([]byte{byte(c)})
	}
	return boxed
}()

// copyText makes a value of part of a string. It copies, because a few bytes that shared the
// memory of a long string would keep all of it alive and be charged for none.
func copyText(L *lua.LState, part string) lua.LValue {
	if len(part) == 1 {
		charge(L, 1, 0)
		return oneByteStrings[part[0]]
	}
	charge(L, 4, 0) // it takes two allocations, however short
	reserveString(L, len(part))
	return lua.LString(strings.Clone(part))
}

// beforeZero is what C sees of a string. Lua 5.1 reads patterns and some format items that way.
func beforeZero(text string) string {
	text, _, _ = strings.Cut(text, "\x00")
	return text
}

// textBuffer collects a result whose size is not known in advance. It checks the limit and
// charges before each time that it grows.
type textBuffer struct {
	L     *lua.LState
	bytes []byte
}

func (b *textBuffer) makeRoom(extra int) {
	if size := len(b.bytes) + extra; size > cap(b.bytes) {
		checkStringSize(b.L, size)
		capacity := min(max(size, 2*cap(b.bytes), 64), maxStringBytes)
		reserveString(b.L, capacity)
		b.bytes = append(make([]byte, 0, capacity), b.bytes...)
	}
}

func (b *textBuffer) add(text string) {
	b.makeRoom(len(text))
	b.bytes = append(b.bytes, text...)
}

// pad adds count copies of c, or none if count is negative.
func (b *textBuffer) pad(c byte, count int) {
	b.makeRoom(count)
	for range count {
		b.bytes = append(b.bytes, c)
	}
}

func (b *textBuffer) value() lua.LValue {
	reserveString(b.L, len(b.bytes))
	return lua.LString(b.bytes)
}
