package sandbox

import (
	"maps"
	"strconv"
	"weak"

	lua "github.com/yuin/gopher-lua"
)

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
	if s.numbers == nil {
		s.numbers = map[weakObject]int{}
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
	if s.numbers == nil {
		s.numbers = map[weakObject]int{}
	}
	if name := weaklyAny(object); name != (weakObject{}) {
		s.numbers[name] = number
	}
}
