package bindings

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/govalue"
	"github.com/btlua/btlua/internal/lua/compile"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// Module is a global of the game's, as btlua.Module was given it.
type Module struct {
	Name    string
	Members map[string]any
}

// GameModule is a checked Module. Its members are in the order of their names.
type GameModule struct {
	Name      string
	Constants []Constant
	Functions []*Function
}

// Constant is a member of a module that is plain data.
type Constant struct {
	Name  string
	Value blackboard.Value
}

// Function is a function of a module, as scripts see it.
type Function struct {
	Name string
	// Params leaves out what is supplied. With Variadic, the last is the type of each further argument.
	Params   []reflect.Type
	Variadic bool
	// Results leaves out a final error. It is empty if the function Waits, whose results are not declared.
	Results []reflect.Type
	Waits   bool

	code reflect.Value
	// world is the index of the parameter that seems to be the world, or -1. Only a host can know.
	world int
}

// Modules describes the game's modules, in the order in which they were given.
func (s *Scripts) Modules() []*GameModule { return s.modules }

var (
	callType    = reflect.TypeFor[*host.Call]()
	contextType = reflect.TypeFor[host.Context]()
	luaKeywords = strings.Fields("and break do else elseif end false for function if in local nil not or repeat return then true until while")
)

func isLuaName(name string) bool {
	return plainName.MatchString(name) && !slices.Contains(luaKeywords, name)
}

func (s *Scripts) addModules(faults *fault.List) {
	s.functions = map[string]*Function{}
	for _, given := range s.options.Modules {
		switch name := given.Name; {
		case !isLuaName(name):
			faults.Errorf("bad-name", diag.Pos{}, "a module cannot be called %.80q, which is no name in Lua", name)
		case name == "bt" || name == "world" || sandbox.New(sandbox.Limits{}).NewEnv(sandbox.EnvOptions{}).Get(name) != lua.LNil:
			faults.Errorf("duplicate", diag.Pos{}, "a module cannot be called %q, since scripts have a global of that name", name)
		case s.module(name) != nil:
			faults.Errorf("duplicate", diag.Pos{}, "there are two modules called %q; give all of its members at once", name)
		default:
			s.modules = append(s.modules, s.newModule(given, faults))
		}
	}
}

func (s *Scripts) module(name string) *GameModule {
	if i := slices.IndexFunc(s.modules, func(m *GameModule) bool { return m.Name == name }); i >= 0 {
		return s.modules[i]
	}
	return nil
}

func (s *Scripts) newModule(given Module, faults *fault.List) *GameModule {
	m := &GameModule{Name: given.Name}
	for _, name := range slices.Sorted(maps.Keys(given.Members)) {
		var err error
		switch v := reflect.ValueOf(given.Members[name]); {
		case !isLuaName(name):
			err = errors.New("that is no name in Lua")
		case !v.IsValid() || v.Kind() == reflect.Func && v.IsNil():
			err = errors.New("it is nil")
		case v.Kind() == reflect.Func:
			f := &Function{Name: name, code: v, world: -1}
			err = s.readSignature(f)
			m.Functions, s.functions[m.Name+"."+name] = append(m.Functions, f), f
		default:
			var value blackboard.Value
			value, err = constantOf(v)
			m.Constants = append(m.Constants, Constant{name, value})
		}
		if err != nil {
			faults.Errorf("bad-option", diag.Pos{}, "the module %s cannot have %.80q: %v", m.Name, name, err)
		}
	}
	return m
}

// constantOf copies a value for all hosts, so that it can refer to nothing in one.
func constantOf(v reflect.Value) (value blackboard.Value, err error) {
	// Only a value that stands for an actor needs the host.
	needsHost := govalue.Try(func() error { value, err = govalue.From(nil, v); return nil }) != nil
	if needsHost || holdsReference(value) {
		return blackboard.Value{}, fault.New("bad-option", "a constant must be plain data, with no pointer or actor; return it from a function")
	}
	return value, err
}

func holdsReference(v blackboard.Value) bool {
	if data := v.Data(); data != nil {
		return slices.ContainsFunc(data.List, holdsReference) ||
			slices.ContainsFunc(data.Entries, func(e blackboard.Entry) bool { return holdsReference(e.Key) || holdsReference(e.Value) })
	}
	return v.Type() == blackboard.Object || v.Type() == blackboard.Actor
}

func (s *Scripts) readSignature(f *Function) error {
	signature := f.code.Type()
	f.Variadic = signature.IsVariadic()
	for i := range signature.NumIn() {
		t, repeats := signature.In(i), f.Variadic && i == signature.NumIn()-1
		if repeats {
			t = t.Elem()
		}
		switch {
		case t == callType && (f.Waits || repeats), t == callType.Elem():
			return errors.New("a function that waits takes one *btlua.Call")
		case t == callType:
			f.Waits = true
		case t == reflect.TypeFor[context.Context]():
			return fault.New("bad-option", "scripts cannot give a context.Context; take a *btlua.Call, and use its Context")
		case govalue.TypeOf(t) == 0 || repeats && isContext(t):
			return fmt.Errorf("scripts cannot give its parameter %d, a %s", i+1, t)
		case isContext(t):
		case f.world < 0 && len(f.Params) == 0 && !repeats && s.seemsWorld(t):
			f.world = i
		default:
			f.Params = append(f.Params, t)
		}
	}
	for i := range signature.NumOut() {
		switch t := signature.Out(i); {
		case t == errorType && i == signature.NumOut()-1:
		case t == errorType:
			return errors.New("an error must be its last result")
		case f.Waits:
			return fault.New("bad-option", "a function that waits can return only an error; give its results to call.Return")
		case govalue.TypeOf(t) == 0 || t == callType:
			return fmt.Errorf("scripts cannot hold its result %d, a %s", i+1, t)
		default:
			f.Results = append(f.Results, t)
		}
	}
	return nil
}

func isContext(t reflect.Type) bool { return t == contextType || t == reflect.PointerTo(contextType) }

// Names lists the module's members.
func (m *GameModule) Names() (names []string) {
	for _, c := range m.Constants {
		names = append(names, c.Name)
	}
	for _, f := range m.Functions {
		names = append(names, f.Name)
	}
	return names
}

// alike tells whether files load the same with either module.
func (m *GameModule) alike(other *GameModule) bool {
	return m.Name == other.Name && slices.Equal(m.Names(), other.Names()) &&
		slices.EqualFunc(m.Constants, other.Constants, func(a, b Constant) bool { return a.Value.Equal(b.Value) })
}

// maxModuleFaults bounds what checkModuleUse reports of one mod.
const maxModuleFaults = 200

// checkModuleUse finds where a mod reads what a module lacks, or takes a module's name for a global of its own.
func (s *Scripts) checkModuleUse(mod *compiledMod, faults *fault.List) {
	if len(s.modules) == 0 {
		return
	}
	limit := len(*faults) + maxModuleFaults
	for _, u := range mod.usage {
		for _, r := range u.Reads {
			if m := s.module(r.Global); m != nil && r.Field != "" && len(*faults) < limit && !slices.Contains(m.Names(), r.Field) {
				faults.Warnf("unknown-name", r.Pos, "%s has no field %.60q, so this is nil%s", m.Name, r.Field, fault.Suggest(r.Field, m.Names()))
			}
		}
	}
	for _, chunk := range mod.chunks() {
		compile.EachFunction(chunk.Proto, func(p *lua.FunctionProto) {
			for pc := 0; pc < len(p.Code) && len(*faults) < limit; pc += compile.Instruction(compile.Code(p)[pc]).Width(p) {
				if i := compile.Instruction(compile.Code(p)[pc]); i.Op() == lua.OP_SETGLOBAL && s.module(p.Constants[i.Bx()].String()) != nil {
					faults.Errorf("read-only", diag.Pos{File: chunk.Name(), Line: p.DbgSourcePositions[pc]},
						"the global %s is a module of the game's, and cannot be set; declare yours with local, or give it another name", p.Constants[i.Bx()])
				}
			}
		})
	}
}
