package sandbox

import (
	"math"
	"math/bits"

	lua "github.com/yuin/gopher-lua"
)

// What a function of math costs beyond its call, in instructions.
const (
	simpleMathCost = 2
	seriesMathCost = 8
)

const radiansPerDegree = float64(math.Pi) / 180

func mathLibrary() library {
	fmod := goFunction(mathFmod)
	return library{
		"abs":        unaryMath(simpleMathCost, math.Abs),
		"acos":       unaryMath(seriesMathCost, func(x float64) float64 { return math.Atan2(otherLeg(x), x) }),
		"asin":       unaryMath(seriesMathCost, func(x float64) float64 { return math.Atan2(x, otherLeg(x)) }),
		"atan":       unaryMath(seriesMathCost, math.Atan),
		"atan2":      binaryMath(seriesMathCost, math.Atan2),
		"ceil":       unaryMath(simpleMathCost, math.Ceil),
		"cos":        unaryMath(seriesMathCost, math.Cos),
		"cosh":       unaryMath(seriesMathCost, math.Cosh),
		"deg":        unaryMath(simpleMathCost, func(x float64) float64 { return x / radiansPerDegree }),
		"exp":        unaryMath(seriesMathCost, math.Exp),
		"floor":      unaryMath(simpleMathCost, math.Floor),
		"fmod":       fmod,
		"frexp":      goFunction(mathFrexp),
		"huge":       lua.LNumber(math.Inf(1)),
		"ldexp":      binaryMath(simpleMathCost, func(x, e float64) float64 { return math.Ldexp(x, truncate(e)) }),
		"log":        unaryMath(seriesMathCost, math.Log),
		"log10":      unaryMath(seriesMathCost, log10),
		"max":        extremum(func(x, best float64) bool { return x > best }),
		"min":        extremum(func(x, best float64) bool { return x < best }),
		"mod":        fmod,
		"modf":       goFunction(mathModf),
		"pi":         lua.LNumber(math.Pi),
		"pow":        binaryMath(seriesMathCost, math.Pow),
		"rad":        unaryMath(simpleMathCost, func(x float64) float64 { return x * radiansPerDegree }),
		"random":     goFunction(mathRandom),
		"randomseed": goFunction(func(L *lua.LState) int { checkNumber(L, 1); return 0 }), // the host owns the seed
		"sin":        unaryMath(seriesMathCost, math.Sin),
		"sinh":       unaryMath(seriesMathCost, math.Sinh),
		"sqrt":       unaryMath(simpleMathCost, math.Sqrt),
		"tan":        unaryMath(seriesMathCost, math.Tan),
		"tanh":       unaryMath(seriesMathCost, math.Tanh),
	}
}

func unaryMath(cost int, f func(x float64) float64) *lua.LFunction {
	return goFunction(func(L *lua.LState) int {
		charge(L, cost, 0)
		L.Push(vmOf(L).Number(f(checkNumber(L, 1))))
		return 1
	})
}

func binaryMath(cost int, f func(x, y float64) float64) *lua.LFunction {
	return goFunction(func(L *lua.LState) int {
		charge(L, cost, 0)
		L.Push(vmOf(L).Number(f(checkNumber(L, 1), checkNumber(L, 2))))
		return 1
	})
}

func extremum(beats func(x, best float64) bool) *lua.LFunction {
	return goFunction(func(L *lua.LState) int {
		charge(L, L.GetTop(), 0)
		best := checkNumber(L, 1)
		for n := 2; n <= L.GetTop(); n++ {
			if x := checkNumber(L, n); beats(x, best) {
				best = x
			}
		}
		L.Push(vmOf(L).Number(best))
		return 1
	})
}

// otherLeg is the square root of 1-x², without the digits that Go's Asin and Acos lose near 1.
func otherLeg(x float64) float64 { return math.Sqrt((1 - x) * (1 + x)) }

// log10 is exact for powers of ten, which scripts count digits by. Go's gives 2.9999999999999996 for 1000.
func log10(x float64) float64 {
	result := math.Log(x) / math.Ln10
	if whole := math.Round(result); math.Abs(whole) <= 308 && math.Pow10(int(whole)) == x {
		return whole
	}
	return result
}

func mathFmod(L *lua.LState) int {
	x, y := checkNumber(L, 1), checkNumber(L, 2)
	_, high := math.Frexp(x)
	_, low := math.Frexp(y)
	charge(L, simpleMathCost+2*max(high-low, 0), 0) // Go subtracts once for each bit between them
	L.Push(vmOf(L).Number(math.Mod(x, y)))
	return 1
}

func mathFrexp(L *lua.LState) int {
	charge(L, simpleMathCost, 0)
	fraction, exponent := math.Frexp(checkNumber(L, 1))
	L.Push(lua.LNumber(fraction))
	L.Push(integer(exponent))
	return 2
}

func mathModf(L *lua.LState) int {
	charge(L, simpleMathCost, 0)
	x := checkNumber(L, 1)
	whole, fraction := math.Modf(x)
	if math.IsInf(x, 0) {
		fraction = math.Copysign(0, x)
	}
	L.Push(vmOf(L).Number(whole))
	L.Push(vmOf(L).Number(fraction))
	return 2
}

func mathRandom(L *lua.LState) int {
	charge(L, simpleMathCost, 0)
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
		raisef(L, "bad-argument", "wrong number of arguments")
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
