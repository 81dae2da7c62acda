package sandbox

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/compile"
)

// Helpers for library functions. Those are shared by every VM, and so keep no state of their own.

// maxResults is the most values that a library function returns at once, as in Lua 5.1.
const maxResults = 8000

// charge counts work against the running call. Charge before doing the work.
func charge(L *lua.LState, instructions, bytes int) { threadOf(L).charge(instructions, bytes) }

func checkStringSize(L *lua.LState, size int) {
	if size > maxStringBytes {
		raisef(L, "limit", "string is too long: the limit is %d bytes", maxStringBytes)
	}
}

// reserveString checks and charges for a string that is about to be made.
func reserveString(L *lua.LState, size int) {
	checkStringSize(L, size)
	charge(L, 4+size/copiedPerInstruction, stringBytes+size)
}

// callFunction calls a script's value and returns its first result. The callee cannot suspend, and
// its errors pass through the caller.
func callFunction(L *lua.LState, fn lua.LValue, args ...lua.LValue) lua.LValue {
	charge(L, 2, 0)
	L.Push(fn)
	for _, arg := range args {
		L.Push(arg)
	}
	L.Call(len(args), 1)
	result := L.Get(-1)
	L.Pop(1)
	return result
}

// argError raises Lua 5.1's complaint about argument n, which does not count the self of a method.
func argError(L *lua.LState, n int, problem string) {
	f := stateOf(L).currentFrame
	name := f.calledAs()
	if name == "" {
		name = "?"
	} else if kind, _ := origin(f.Parent, f.Base-f.Parent.LocalBase); kind == "method" {
		if n--; n == 0 {
			raisef(L, "bad-argument", "calling '%s' on bad self (%s)", name, problem)
		}
	}
	raisef(L, "bad-argument", "bad argument #%d to '%s' (%s)", n, name, problem)
}

func typeError(L *lua.LState, n int, expected string) {
	got := "no value"
	if n <= L.GetTop() {
		got = vmOf(L).typeName(L.Get(n))
	}
	argError(L, n, fmt.Sprintf("%s expected, got %s", expected, got))
}

func checkAny(L *lua.LState, n int) lua.LValue {
	if n > L.GetTop() {
		argError(L, n, "value expected")
	}
	return L.Get(n)
}

func checkNumber(L *lua.LState, n int) float64 {
	number, ok := toNumber(L, L.Get(n))
	if !ok {
		typeError(L, n, "number")
	}
	return number
}

func checkInt(L *lua.LState, n int) int { return truncate(checkNumber(L, n)) }

func optInt(L *lua.LState, n, fallback int) int {
	if L.Get(n) == lua.LNil {
		return fallback
	}
	return checkInt(L, n)
}

func checkString(L *lua.LState, n int) string {
	text, ok := asString(L.Get(n))
	if !ok {
		typeError(L, n, "string")
	}
	return text
}

func optString(L *lua.LState, n int, fallback string) string {
	if L.Get(n) == lua.LNil {
		return fallback
	}
	return checkString(L, n)
}

// checkTable returns the argument itself, which is empty if it is a view. Most functions want
// checkReadable or checkWritable.
func checkTable(L *lua.LState, n int) *lua.LTable {
	table, ok := L.Get(n).(*lua.LTable)
	if !ok {
		typeError(L, n, "table")
	}
	return table
}

// checkReadable returns the table that holds an argument's contents. It must not reach the script.
func checkReadable(L *lua.LState, n int) *lua.LTable {
	table := checkTable(L, n)
	if view := viewBehind(table); view != nil {
		return view.backing
	}
	return table
}

// checkWritable returns a table argument, and refuses a view.
func checkWritable(L *lua.LState, n int) *lua.LTable {
	table := checkTable(L, n)
	if view := viewBehind(table); view != nil {
		view.refuse(L)
	}
	vmOf(L).noteWrite(table)
	return table
}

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

// beforeZero is what C sees of a string. Lua 5.1 looks for special characters in a pattern, and reads some
// format items that way.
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

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// FormatNumber writes a number as Lua 5.1 does, with C's %.14g. Every NaN is "nan", since its sign
// differs between processors.
func FormatNumber(n float64) string {
	switch {
	case math.IsNaN(n):
		return "nan"
	case math.IsInf(n, 1):
		return "inf"
	case math.IsInf(n, -1):
		return "-inf"
	case n != 0 && math.Abs(n) < 1e14 && n == math.Trunc(n):
		return strconv.FormatInt(int64(n), 10)
	}
	return strconv.FormatFloat(n, 'g', 14, 64)
}

// asNumber converts a number, or a string that spells one.
func asNumber(v lua.LValue) (float64, bool) {
	switch v := v.(type) {
	case lua.LNumber:
		return float64(v), true
	case lua.LString:
		return compile.ParseNumber(string(v))
	}
	return 0, false
}

// toNumber is asNumber for a running script, which pays for the parsing.
func toNumber(L *lua.LState, v lua.LValue) (float64, bool) {
	text, ok := v.(lua.LString)
	if !ok {
		return asNumber(v)
	}
	charge(L, 12+len(text), 0)
	n, ok := compile.ParseNumber(string(text))
	if exponent := strings.IndexAny(string(text), "eE"); ok && (len(text) > 24 || exponent >= 0 && len(text)-exponent > 4 || math.IsInf(n, 0)) {
		charge(L, longDivisionCost, 0)
	}
	return n, ok
}

// longDivisionCost covers Go's fallback for numerals with many digits or an extreme exponent.
const longDivisionCost = 3000

// asString converts a string or a number.
func asString(v lua.LValue) (string, bool) {
	switch v := v.(type) {
	case lua.LString:
		return string(v), true
	case lua.LNumber:
		return FormatNumber(float64(v)), true
	}
	return "", false
}

// truncate converts to an integer of 32 bits. It saturates, where Go's conversion would differ
// between processors.
func truncate(n float64) int {
	if math.IsNaN(n) {
		return 0
	}
	return int(max(min(n, math.MaxInt32), math.MinInt32))
}

var smallIntegers = func() (boxed [1024]lua.LValue) {
	for i := range boxed {
		boxed[i] = lua.LNumber(i)
	}
	return boxed
}()

// integer boxes n, without allocating if it is small.
func integer(n int) lua.LValue {
	if n >= 0 && n < len(smallIntegers) {
		return smallIntegers[n]
	}
	return lua.LNumber(n)
}

// boxNumber boxes n, without allocating if it is a small integer.
func boxNumber(n float64) lua.LValue {
	if !math.Signbit(n) && n < float64(len(smallIntegers)) && n == math.Trunc(n) {
		return smallIntegers[int(n)]
	}
	return lua.LNumber(n)
}
