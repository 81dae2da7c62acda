package sandbox

import (
	"math"
	"math/bits"

	lua "github.com/yuin/gopher-lua"
)

// mathLibrary is gopher-lua's own but for huge and the random numbers.
func mathLibrary() library {
	members := stockLibrary(lua.OpenMath,
		"abs", "acos", "asin", "atan", "atan2", "ceil", "cos", "cosh", "deg", "exp", "floor", "fmod", "frexp",
		"ldexp", "log", "log10", "max", "min", "modf", "pi", "pow", "rad", "sin", "sinh", "sqrt", "tan", "tanh")
	members["huge"] = lua.LNumber(math.Inf(1))
	members["random"] = goFunction(mathRandom)
	members["randomseed"] = goFunction(func(*lua.LState) int { return 0 }) // the host owns the seed
	return members
}

func mathRandom(L *lua.LState) int {
	low, high := 1, 0
	switch L.GetTop() {
	case 0:
		L.Push(lua.LNumber(float64(vmOf(L).random()>>11) / (1 << 53)))
		return 1
	case 1:
		high = checkInt(L, 1)
	case 2:
		low, high = checkInt(L, 1), checkInt(L, 2)
	default:
		raisef(L, "wrong number of arguments")
	}
	if low > high {
		argError(L, L.GetTop(), "interval is empty")
	}
	offset, _ := bits.Mul64(vmOf(L).random(), uint64(int64(high)-int64(low)+1))
	L.Push(integer(low + int(offset)))
	return 1
}

func (vm *VM) random() uint64 {
	if vm.Random != nil {
		return vm.Random()
	}
	return vm.defaultRandom.Uint64()
}
