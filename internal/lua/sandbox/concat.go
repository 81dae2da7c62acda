package sandbox

import (
	"strings"
	"unsafe"

	lua "github.com/yuin/gopher-lua"
)

// numberFormatCost is what turning a number into text costs, in instructions.
const numberFormatCost = 8

// concatenate is the .. operator: the compiler turns a chain of them into one call of it.
func concatenate(L *lua.LState) int {
	for n := L.GetTop(); n > 1; n = L.GetTop() { // from the right, as the operator associates
		first := n + 1
		for first > 1 && lua.LVCanConvToString(L.Get(first-1)) {
			first--
		}
		var result lua.LValue
		if first < n {
			result = join(L, first, n)
		} else {
			first = n - 1
			result = concatenateObjects(L, first)
		}
		L.SetTop(first - 1)
		L.Push(result)
	}
	return 1
}

// concatenateObjects applies __concat to the arguments at n and n+1.
func concatenateObjects(L *lua.LState, n int) lua.LValue {
	left, right := L.Get(n), L.Get(n+1)
	handler := metafield(left, "__concat")
	if handler == lua.LNil {
		handler = metafield(right, "__concat")
	}
	if handler == lua.LNil {
		if lua.LVCanConvToString(left) {
			n++
		}
		f := stateOf(L).currentFrame
		register := f.LocalBase + n - 1 - f.Parent.LocalBase
		raise(L, vmOf(L).describeMisuse(f.Parent, "concatenate", register, L.Get(n)))
	}
	return callFunction(L, handler, left, right)
}

// join concatenates a run of arguments that are all strings or numbers.
func join(L *lua.LState, first, last int) lua.LValue {
	t := threadOf(L)
	parts, size := make([]string, 0, 8), 0
	for n := first; n <= last; n++ {
		if L.Get(n).Type() == lua.LTNumber {
			t.charge(numberFormatCost, 0)
		}
		text, _ := asString(L.Get(n))
		parts = append(parts, text)
		size += len(text)
	}
	if size < minBuilderBytes {
		reserveString(L, size)
		return lua.LString(strings.Join(parts, ""))
	}
	return lua.LString(t.vm.builders.join(L, parts, size))
}

const minBuilderBytes = 256

// stringBuilders holds the buffers of the last few long results of "..", most recent first. When
// the left operand is the whole of one, the rest is written after it, where no existing string can
// see. That makes `s = s .. piece` linear; copying each time, 100 KB could cost 5 GB of the budget.
type stringBuilders [4][]byte

// forget keeps what a call is charged independent of earlier calls.
func (b *stringBuilders) forget() {
	if b[0] != nil {
		*b = stringBuilders{}
	}
}

func (b *stringBuilders) join(L *lua.LState, parts []string, size int) string {
	checkStringSize(L, size)
	slot, capacity := len(b)-1, size
	var buffer []byte
	for i, recent := range b {
		if len(recent) > 0 && len(recent) == len(parts[0]) && &recent[0] == unsafe.StringData(parts[0]) {
			slot, buffer, capacity = i, recent, min(2*size, maxStringBytes)
			break
		}
	}
	if size <= cap(buffer) {
		parts = parts[1:]
		charge(L, 4+(size-len(buffer))/copiedPerInstruction, stringBytes)
	} else {
		reserveString(L, capacity)
		buffer = make([]byte, 0, capacity)
	}
	for _, part := range parts {
		buffer = append(buffer, part...)
	}
	copy(b[1:slot+1], b[:slot])
	b[0] = buffer
	return unsafe.String(&buffer[0], len(buffer))
}
