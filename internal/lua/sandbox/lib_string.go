package sandbox

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/compile"
	"github.com/btlua/btlua/internal/lua/pattern"
)

// stringLibrary is that of Lua 5.1 in the C locale, without dump and gfind.
func stringLibrary() library {
	return library{
		"byte":    goFunction(stringByte),
		"char":    goFunction(stringChar),
		"find":    goFunction(stringFind),
		"format":  goFunction(stringFormat),
		"gmatch":  goFunction(stringGmatch),
		"gsub":    goFunction(stringGsub),
		"len":     goFunction(stringLen),
		"lower":   caseConversion('A', 'Z'),
		"match":   goFunction(stringMatch),
		"rep":     goFunction(stringRep),
		"reverse": goFunction(stringReverse),
		"sub":     goFunction(stringSub),
		"upper":   caseConversion('a', 'z'),
	}
}

// checkText is checkString for a caller that pays for converting a number.
func checkText(L *lua.LState, n int) string {
	if text, ok := L.Get(n).(lua.LString); ok {
		return string(text)
	}
	charge(L, 2*numberFormatCost, 0)
	return checkString(L, n)
}

// absolutePosition resolves a negative position, which counts from the end of the text.
func absolutePosition(text string, position int) int {
	if position < 0 {
		return max(position+len(text)+1, 0)
	}
	return position
}

// textBetween returns the part of text from one of Lua's positions to another, inclusive.
func textBetween(text string, first, last int) string {
	first = max(absolutePosition(text, first), 1)
	last = min(absolutePosition(text, last), len(text))
	if first > last {
		return ""
	}
	return text[first-1 : last]
}

func stringLen(L *lua.LState) int {
	L.Push(integer(len(checkText(L, 1))))
	return 1
}

func stringSub(L *lua.LState) int {
	L.Push(copyText(L, textBetween(checkText(L, 1), checkInt(L, 2), optInt(L, 3, -1))))
	return 1
}

func stringByte(L *lua.LState) int {
	text, first := checkText(L, 1), optInt(L, 2, 1)
	part := textBetween(text, first, optInt(L, 3, first))
	if len(part)+L.GetTop() > maxResults {
		raisef(L, "limit", "stack overflow (string slice too long)")
	}
	charge(L, 1+len(part), 0)
	for i := range len(part) {
		L.Push(integer(int(part[i])))
	}
	return len(part)
}

func stringChar(L *lua.LState) int {
	count := L.GetTop()
	reserveString(L, count)
	charge(L, count, 0)
	text := make([]byte, count)
	for i := range text {
		code := checkInt(L, i+1)
		if code < 0 || code > 255 {
			argError(L, i+1, "invalid value")
		}
		text[i] = byte(code)
	}
	L.Push(lua.LString(text))
	return 1
}

func stringRep(L *lua.LState) int {
	text, count := checkText(L, 1), max(checkInt(L, 2), 0)
	reserveString(L, truncate(float64(len(text))*float64(count)))
	L.Push(lua.LString(strings.Repeat(text, count)))
	return 1
}

// editableText returns a copy of the first argument, and charges for rewriting each of its bytes.
func editableText(L *lua.LState) []byte {
	text := checkText(L, 1)
	reserveString(L, len(text))
	charge(L, len(text)/pattern.ScannedPerInstruction, 0)
	return []byte(text)
}

func stringReverse(L *lua.LState) int {
	text := editableText(L)
	slices.Reverse(text)
	L.Push(lua.LString(text))
	return 1
}

// caseConversion makes a function that changes the case of a range of ASCII letters. Other bytes
// stay as they are, so text in any encoding survives.
func caseConversion(first, last byte) *lua.LFunction {
	var converted [256]byte
	for c := range converted {
		converted[c] = byte(c)
	}
	for c := first; c <= last; c++ {
		converted[c] ^= 'a' - 'A'
	}
	return goFunction(func(L *lua.LState) int {
		text := editableText(L)
		for i, c := range text {
			text[i] = converted[c]
		}
		L.Push(lua.LString(text))
		return 1
	})
}

// newStringMetatable builds the metatable of all strings, which no script can reach. Its arithmetic
// replaces gopher-lua's, which reads "010" as octal and parses long strings free of charge.
func newStringMetatable(stringTable *lua.LTable) *lua.LTable {
	methods := copyLibrary(stringTable)
	methods.Metatable = library{"__index": goFunction(findAddedStringMethod)}.table()
	meta := library{"__index": methods}
	for operator, event := range map[string]string{"+": "__add", "-": "__sub", "*": "__mul", "/": "__div", "^": "__pow"} {
		meta[event] = stringArithmetic(event, compile.Arithmetic[operator])
	}
	meta["__unm"] = goFunction(negateString)
	return meta.table()
}

// findAddedStringMethod lets a mod that defines string.trim write s:trim(), unseen by other mods.
func findAddedStringMethod(L *lua.LState) int {
	method := lua.LNil
	if caller := stateOf(L).currentFrame.Parent; caller != nil && isScript(caller.Fn) {
		if own, ok := caller.Fn.Env.RawGetString("string").(*lua.LTable); ok {
			method = rawGet(own, L.Get(2))
		}
	}
	L.Push(method)
	return 1
}

func stringArithmetic(event string, operate func(a, b float64) float64) *lua.LFunction {
	return goFunction(func(L *lua.LState) int {
		left, right := L.Get(1), L.Get(2)
		a, leftOK := toNumber(L, left)
		b, rightOK := toNumber(L, right)
		switch handler := metafield(right, event); {
		case leftOK && rightOK:
			L.Push(lua.LNumber(operate(a, b)))
		case handler != lua.LNil:
			L.Push(callFunction(L, handler, left, right))
		default:
			raiseArithmeticError(L)
		}
		return 1
	})
}

func negateString(L *lua.LState) int {
	n, ok := toNumber(L, L.Get(1))
	if !ok {
		raiseArithmeticError(L)
	}
	L.Push(lua.LNumber(-n))
	return 1
}

// raiseArithmeticError blames the instruction that invoked the running metamethod.
func raiseArithmeticError(L *lua.LState) {
	f := stateOf(L).currentFrame.Parent
	raise(L, threadOf(L).explainArithmetic(f, f.executing()))
}
