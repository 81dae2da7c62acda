package sandbox

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/compile"
)

// maxReached bounds the values that HashReach looks at.
const maxReached = 20_000

// HashReach returns a hash of what some functions can do: of their code, and of the variables,
// globals and tables that they lead to. A function in a table counts only if some of that code has
// its name, so the hash stays the same when others are added beside it. complete is false if there
// was too much to look at. The strings are those of that code.
func HashReach(roots ...lua.LValue) (hash uint64, strings map[string]bool, complete bool) {
	strings = map[string]bool{}
	seen, unnamed := map[lua.LValue]bool{}, map[string][]lua.LValue{}
	for i := 0; i < len(roots) && i < maxReached; i++ {
		v := roots[i]
		if hash = compile.Mix(hash, hashValue(v)); !isObject(v) || seen[v] {
			continue
		}
		seen[v] = true
		switch v := v.(type) {
		case *lua.LUserData:
			hash = nameBelow(hash, fmt.Sprint(v.Value))
		case *lua.LTable:
			for f := range fieldsOf(v) {
				name, isName := f.key.(lua.LString)
				if isName && f.value.Type() == lua.LTFunction && !strings[string(name)] && !isMetamethod(name) {
					unnamed[string(name)] = append(unnamed[string(name)], f.value)
				} else {
					roots = append(roots, f.key, f.value)
				}
			}
		case *lua.LFunction:
			if !isScript(v) {
				continue
			}
			hash = compile.Mix(hash, compile.InfoOf(v.Proto).Deep)
			for _, u := range v.Upvalues {
				roots = append(roots, getField(u, lua.LNil))
			}
			compile.EachFunction(v.Proto, func(p *lua.FunctionProto) {
				for _, constant := range p.Constants {
					if name, isName := constant.(lua.LString); isName {
						strings[string(name)] = true
						roots = append(append(roots, rawGet(v.Env, name)), unnamed[string(name)]...)
						delete(unnamed, string(name))
					}
				}
			})
		}
	}
	return hash, strings, len(roots) <= maxReached
}

func isMetamethod(name lua.LString) bool { return len(name) > 2 && name[:2] == "__" }
