package sandbox

import (
	"context"
	"errors"
	"reflect"
	"unsafe"

	lua "github.com/yuin/gopher-lua"
)

// This file is the only one that knows how gopher-lua lays out its private state. The public API
// cannot show the next instruction, unwind without detaching live upvalues, or lift a waiting call
// off its thread. Each type below mirrors one of gopher-lua's field for field, and Compile refuses
// to work if a different release has moved anything.

type stateLayout struct {
	_            *lua.Global
	_            *lua.LState
	_            *lua.LTable
	_            func(*lua.LState)
	_            bool
	_            lua.Options
	_            int32
	reg          *registers
	stack        frameStackInterface
	_            unsafe.Pointer
	currentFrame *frame
	_            bool
	uvcache      *upvalue // the open upvalues, by rising index
	hasErrorFunc bool     // when set, raising an error leaves upvalues open
	mainLoop     interpreter
	ctx          context.Context
	_            context.CancelFunc
}

// interpreter runs until the base frame returns or, given nil, until the stack is empty.
type interpreter func(L *lua.LState, base *frame)

type frameStackInterface struct {
	_      unsafe.Pointer
	frames *frameStack
}

type frameStack struct {
	array []frame
	sp    int
}

type frame struct {
	Idx        int
	Fn         *lua.LFunction
	Parent     *frame
	Pc         int // the instruction after the one that is executing
	Base       int
	LocalBase  int
	ReturnBase int
	NArgs      int
	NRet       int
	TailCall   int
}

type registers struct {
	array []lua.LValue
	top   int
	_     int
	_     int
	_     unsafe.Pointer
	_     any
}

type upvalue struct {
	next   *upvalue
	reg    *registers
	index  int
	value  lua.LValue
	closed bool
}

type tableLayout struct {
	_       lua.LValue
	array   []lua.LValue
	dict    map[lua.LValue]lua.LValue
	strdict map[string]lua.LValue
	keys    []lua.LValue // the hash keys, removed ones too, in order of first insertion
	k2i     map[lua.LValue]int
}

func stateOf(L *lua.LState) *stateLayout { return (*stateLayout)(unsafe.Pointer(L)) }

func layoutOf(t *lua.LTable) *tableLayout { return (*tableLayout)(unsafe.Pointer(t)) }

func upvalueOf(u *lua.Upvalue) *upvalue { return (*upvalue)(unsafe.Pointer(u)) }

func (u *upvalue) public() *lua.Upvalue { return (*lua.Upvalue)(unsafe.Pointer(u)) }

var errLayout = checkLayout()

// CheckLayout returns an error if the program was built with a gopher-lua that the sandbox does
// not fit. Nothing else in this package may then be used.
func CheckLayout() error { return errLayout }

func checkLayout() error {
	L := lua.NewState(lua.Options{SkipOpenLibs: true, CallStackSize: 1, RegistrySize: 128})
	stack := reflect.ValueOf(L).Elem().FieldByName("stack")
	if stack.Kind() != reflect.Interface ||
		!sameLayout(reflect.TypeFor[stateLayout](), reflect.TypeFor[lua.LState](), 2) ||
		!sameLayout(reflect.TypeFor[*frameStack](), stack.Elem().Type(), 2) ||
		!sameLayout(reflect.TypeFor[tableLayout](), reflect.TypeFor[lua.LTable](), 1) {
		return errors.New("this program was built with an unsupported gopher-lua; use v1.1.2")
	}
	return nil
}

// sameLayout compares two types, following structs to the given depth.
func sameLayout(ours, theirs reflect.Type, depth int) bool {
	switch {
	case ours.Size() != theirs.Size():
		return false
	case ours == theirs:
		return true
	case ours == reflect.TypeFor[frameStackInterface]():
		return theirs.Kind() == reflect.Interface
	case ours.Kind() != theirs.Kind():
		return false
	case ours.Kind() == reflect.Pointer:
		return sameLayout(ours.Elem(), theirs.Elem(), depth)
	case ours.Kind() != reflect.Struct || depth == 0:
		return true
	case ours.NumField() != theirs.NumField():
		return false
	}
	for i := range ours.NumField() {
		a, b := ours.Field(i), theirs.Field(i)
		if a.Offset != b.Offset || a.Name != "_" && (a.Name != b.Name || !sameLayout(a.Type, b.Type, depth-1)) {
			return false
		}
	}
	return true
}

// closeUpvalues gives each open upvalue at or above a register its own copy of the value.
func closeUpvalues(list **upvalue, from int) {
	for *list != nil && (*list).index < from {
		list = &(*list).next
	}
	for u := *list; u != nil; {
		next := u.next
		value := lua.LNil
		if u.index < len(u.reg.array) && u.reg.array[u.index] != nil {
			value = u.reg.array[u.index]
		}
		*u = upvalue{value: value, closed: true}
		u = next
	}
	*list = nil
}
