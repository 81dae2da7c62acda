package sandbox

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/compile"
)

// Variable is a name that a script can use, with its present value.
type Variable struct {
	Name  string
	Value lua.LValue
}

// locals returns the variables that are in scope in a script's frame, in the order of their
// declarations. The registers are those of its thread, or of its Suspended.
func (f *frame) locals(reg *registers) []Variable {
	var variables []Variable
	for _, local := range compile.Locals(f.Fn.Proto, max(f.Pc-1, 0)) {
		value := lua.LNil
		if at := f.LocalBase + local.Register; at < len(reg.array) {
			value = orNil(reg.array[at])
		}
		variables = append(variables, Variable{local.Name, value})
	}
	return variables
}
