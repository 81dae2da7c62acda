package sandbox

import (
	"math"
	"unsafe"

	lua "github.com/yuin/gopher-lua"
)

// numberBlock lets numbers share an allocation, as those that gopher-lua computes do. It is no
// larger than one of gopher-lua's.
type numberBlock [32]float64

// Number is lua.LNumber(n) as an LValue, which would otherwise take an allocation of its own.
func (vm *VM) Number(n float64) lua.LValue {
	if i := int(n); uint(i) < uint(len(smallIntegers)) && math.Float64bits(float64(i)) == math.Float64bits(n) {
		return smallIntegers[i]
	}
	if vm.numbersLeft == 0 {
		vm.numbers, vm.numbersLeft = new(numberBlock), len(numberBlock{})
	}
	vm.numbersLeft--
	slot, boxed := &vm.numbers[vm.numbersLeft], smallIntegers[0]
	*slot = n
	(*[2]unsafe.Pointer)(unsafe.Pointer(&boxed))[1] = unsafe.Pointer(slot) // an interface is a type and a pointer
	return boxed
}
