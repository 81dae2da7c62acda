package sandbox

import (
	"maps"
	"strconv"
	"strings"
	"weak"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/compile"
)

// baseLibrary is the allow-list of globals, less those that NewEnv binds to one Env.
func baseLibrary() library {
	return library{
		"_VERSION":     lua.LString("Lua 5.1"),
		"assert":       goFunction(baseAssert),
		"error":        goFunction(baseError),
		"getmetatable": goFunction(baseGetMetatable),
		"ipairs":       iteration(nextItemFunction, integer(0)),
		"next":         nextFunction,
		"pairs":        iteration(nextFunction, lua.LNil),
		"pcall":        pcallFunction,
		"rawequal":     goFunction(baseRawEqual),
		"rawget":       goFunction(baseRawGet),
		"rawset":       goFunction(baseRawSet),
		"select":       goFunction(baseSelect),
		"setmetatable": goFunction(baseSetMetatable),
		"tonumber":     goFunction(baseToNumber),
		"tostring":     goFunction(baseToString),
		"type":         goFunction(baseType),
		"unpack":       goFunction(baseUnpack),
		"xpcall":       xpcallFunction,
	}
}

func baseAssert(L *lua.LState) int {
	if lua.LVIsFalse(checkAny(L, 1)) {
		raise(L, &fault.Error{Code: "script-error", Text: optString(L, 2, "assertion failed!")})
	}
	return L.GetTop()
}

func baseError(L *lua.LState) int {
	value, level := L.Get(1), optInt(L, 2, 1)
	if text, ok := asString(value); ok && level > 0 {
		prefix := threadOf(L).placeOfLevel(level)
		reserveString(L, len(prefix)+len(text))
		value = lua.LString(prefix + text)
	}
	throw(value, &fault.Error{Code: "script-error"})
	return 0
}

func baseGetMetatable(L *lua.LState) int {
	switch v := checkAny(L, 1).(type) {
	case *lua.LTable:
		L.Push(L.GetMetatable(v))
	case *lua.LUserData, lua.LString: // theirs are shared between mods
		L.Push(lua.LFalse)
	default:
		L.Push(lua.LNil)
	}
	return 1
}

func baseSetMetatable(L *lua.LState) int {
	table, meta := checkWritable(L, 1), L.Get(2)
	if L.GetTop() < 2 || meta != lua.LNil && meta.Type() != lua.LTTable {
		argError(L, 2, "nil or table expected")
	}
	if metafield(table, "__metatable") != lua.LNil {
		raisef(L, "read-only", "cannot change a protected metatable")
	}
	table.Metatable = meta
	L.SetTop(1)
	return 1
}

// iteration makes a function like pairs.
func iteration(step *lua.LFunction, start lua.LValue) *lua.LFunction {
	return goFunction(func(L *lua.LState) int {
		if step != nextFunction || withFields(L) == nil {
			checkTable(L, 1)
		}
		L.Push(step)
		L.Push(L.Get(1))
		L.Push(start)
		return 3
	})
}

// withFields returns the first argument if it is a userdata whose fields the host lists.
func withFields(L *lua.LState) *lua.LUserData {
	if object, ok := L.Get(1).(*lua.LUserData); ok && vmOf(L).HasFields != nil && vmOf(L).HasFields(object) {
		return object
	}
	return nil
}

var nextFunction = goFunction(baseNext)

func baseNext(L *lua.LState) int {
	var key, value lua.LValue
	if object := withFields(L); object != nil {
		key, value = vmOf(L).NextField(L, object, L.Get(2))
	} else {
		key, value = nextEntry(L, checkReadable(L, 1), L.Get(2))
	}
	L.Push(key)
	if key == lua.LNil {
		return 1
	}
	L.Push(value)
	return 2
}

var nextItemFunction = pure(goFunction(nextItem))

func nextItem(L *lua.LState) int {
	index := checkInt(L, 2) + 1
	value := rawItem(checkReadable(L, 1), index)
	if value == lua.LNil {
		return 0
	}
	L.Push(integer(index))
	L.Push(value)
	return 2
}

func baseRawEqual(L *lua.LState) int {
	a, b := checkAny(L, 1), checkAny(L, 2)
	threadOf(L).chargeKey(a)
	L.Push(lua.LBool(a == b))
	return 1
}

func baseRawGet(L *lua.LState) int {
	table, key := checkReadable(L, 1), checkAny(L, 2)
	threadOf(L).chargeKey(key)
	value := rawGet(table, key)
	if l := vmOf(L).lookup; l != nil && l.key == key && value == lua.LNil {
		l.misses++
	}
	L.Push(value)
	return 1
}

func baseRawSet(L *lua.LState) int {
	table, key, value := checkTable(L, 1), checkAny(L, 2), checkAny(L, 3)
	if view := viewBehind(table); view != nil {
		view.write(L, key, value)
	} else {
		RawSet(L, table, key, value)
	}
	L.SetTop(1)
	return 1
}

func baseSelect(L *lua.LState) int {
	count := L.GetTop() - 1
	if text, ok := L.Get(1).(lua.LString); ok && strings.HasPrefix(string(text), "#") {
		L.Push(integer(count))
		return 1
	}
	n := checkInt(L, 1)
	if n < 0 {
		n += count + 1
	}
	if n < 1 {
		argError(L, 1, "index out of range")
	}
	return max(count-n+1, 0)
}

func baseToNumber(L *lua.LState) int {
	result := lua.LNil
	if base := optInt(L, 2, 10); base != 10 {
		text := checkString(L, 1)
		if base < 2 || base > 36 {
			argError(L, 2, "base out of range")
		}
		charge(L, 4+len(text), 0)
		text = strings.ToLower(strings.Trim(text, compile.Spaces))
		if base == 16 {
			text = strings.TrimPrefix(text, "0x")
		}
		if n, err := strconv.ParseInt(text, base, 64); err == nil {
			result = lua.LNumber(n)
		}
	} else if n, ok := toNumber(L, checkAny(L, 1)); ok {
		result = lua.LNumber(n)
	}
	L.Push(result)
	return 1
}

func baseToString(L *lua.LState) int {
	L.Push(toDisplay(L, checkAny(L, 1)))
	return 1
}

var typeNames = func() (names [lua.LTChannel + 1]lua.LValue) {
	for i := range names {
		names[i] = lua.LString(lua.LValueType(i).String())
	}
	return names
}()

func baseType(L *lua.LState) int {
	L.Push(typeNames[checkAny(L, 1).Type()])
	return 1
}

func baseUnpack(L *lua.LState) int {
	table := checkReadable(L, 1)
	first := optInt(L, 2, 1)
	var last int
	if L.Get(3) == lua.LNil {
		last = length(L, table)
	} else {
		last = checkInt(L, 3)
	}
	if int64(last)-int64(first) >= maxResults {
		raisef(L, "limit", "too many results to unpack")
	}
	count := max(last-first+1, 0)
	charge(L, count, 0)
	for i := range count {
		L.Push(rawItem(table, first+i))
	}
	return count
}

// packArguments builds the table that a vararg function of Lua 5.1 sees as arg.
func packArguments(L *lua.LState) int {
	count := L.GetTop()
	charge(L, count, tableBytes+hashPartBytes+count*listItemBytes)
	table := newTable(count, 1)
	for n := 1; n <= count; n++ {
		rawSet(table, integer(n), L.Get(n))
	}
	FillField(table, "n", integer(count))
	L.Push(table)
	return 1
}

// toDisplay is tostring. An object shows a serial number in place of its address, so the text is
// the same on every run and still tells objects apart.
func toDisplay(L *lua.LState, v lua.LValue) lua.LValue {
	if handler := metafield(v, "__tostring"); handler != lua.LNil {
		return callFunction(L, handler, v)
	}
	switch v := v.(type) {
	case lua.LString:
		return v
	case lua.LNumber:
		charge(L, numberFormatCost, 2*stringBytes)
		return lua.LString(FormatNumber(float64(v)))
	case lua.LBool, *lua.LNilType:
		return lua.LString(v.String())
	}
	charge(L, 100, hashKeyBytes)
	return lua.LString(v.Type().String() + ": #" + strconv.Itoa(vmOf(L).serials.of(weaklyAny(v))))
}

// weakObject identifies an object without keeping it alive. One field is set.
type weakObject struct {
	table    weak.Pointer[lua.LTable]
	function weak.Pointer[lua.LFunction]
	userData weak.Pointer[lua.LUserData]
	upvalue  weak.Pointer[lua.Upvalue]
}

// weaklyAny gives the zero weakObject for what cannot be shown.
func weaklyAny(object any) (o weakObject) {
	switch object := object.(type) {
	case *lua.LTable:
		o.table = weak.Make(object)
	case *lua.LFunction:
		o.function = weak.Make(object)
	case *lua.LUserData:
		o.userData = weak.Make(object)
	}
	return o
}

// serials numbers objects in the order in which they are first shown.
type serials struct {
	numbers map[weakObject]int
	last    int
	sweepAt int
}

func (s *serials) of(object weakObject) int {
	if number, ok := s.numbers[object]; ok {
		return number
	}
	if len(s.numbers) >= s.sweepAt {
		maps.DeleteFunc(s.numbers, func(o weakObject, _ int) bool {
			return o.table.Value() == nil && o.function.Value() == nil && o.userData.Value() == nil
		})
		s.sweepAt = 2*len(s.numbers) + 64
	}
	s.last++
	s.numbers[object] = s.last
	return s.last
}

// known returns an object's number, or 0 if it has not been shown.
func (s *serials) known(object any) int {
	if len(s.numbers) == 0 {
		return 0
	}
	return s.numbers[weaklyAny(object)]
}

func (s *serials) restore(object any, number int) {
	if name := weaklyAny(object); name != (weakObject{}) {
		s.numbers[name] = number
	}
}
