package sandbox

import (
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/compile"
)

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

const spaceCharacters = " \t\n\v\f\r"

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
