package btlua

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/govalue"
	"github.com/btlua/btlua/internal/wire"
)

// structMemory is an *instance of any type.
type structMemory interface {
	parts() (value any, context *Context)
}

func (i *instance[T]) parts() (any, *Context) { return &i.value, &i.context }

// openMemory gives the codec its view of a node's Memory, which is of the type of
// blank. That is what blank points to, or if it is no pointer or nil, the value itself.
func openMemory(c Context, memory, blank any) (m govalue.Memory, result func() any) {
	if own, isStruct := memory.(structMemory); isStruct {
		value, context := own.parts()
		return govalue.Memory{Root: reflect.ValueOf(value), Context: context}, func() any { return own }
	}
	v := reflect.ValueOf(memory)
	if b := reflect.ValueOf(blank); b.Kind() == reflect.Pointer && !b.IsNil() {
		return govalue.Memory{Root: v, Context: &c}, v.Interface
	}
	box := reflect.New(v.Type())
	box.Elem().Set(v)
	return govalue.Memory{Root: box, Context: &c}, box.Elem().Interface
}

func packMemory(w *wire.Writer, agents *host.Saving, c Context, memory any) error {
	var blank any
	err := govalue.Try(func() error {
		blank = backend.NewMemory(c)
		return nil
	})
	switch {
	case err != nil:
		return fmt.Errorf("Hooks.NewMemory: %w", err)
	case blank == nil:
		return fmt.Errorf("its memory, a %T, cannot be saved, since its type's Hooks have no NewMemory", memory)
	case reflect.TypeOf(blank) != reflect.TypeOf(memory):
		return fmt.Errorf("its memory is a %T, but Hooks.NewMemory gives a %T", memory, blank)
	}
	m, _ := openMemory(c, memory, blank)
	if m.Root.IsNil() {
		return errors.New("its memory is a nil pointer, and Hooks.NewMemory gives one that is not")
	}
	return m.Pack(w, agents)
}

// unpackMemory returns nil for a node that can no longer say what its memory is.
func unpackMemory(r *wire.Reader, memories *govalue.Unpacker, c Context) any {
	memory := backend.NewMemory(c)
	if memory == nil {
		return nil
	}
	m, result := openMemory(c, memory, memory)
	memories.Unpack(r, m, func() { *c.Memory() = result() })
	return result()
}

func rebindMemory(to Context, memory any) any {
	blank := backend.NewMemory(to)
	own, isStruct := memory.(structMemory)
	if reflect.TypeOf(blank) != reflect.TypeOf(memory) {
		if blank == nil && !isStruct {
			return memory // there is no telling what it holds
		}
		return nil // another Go type has taken the node type's name
	}
	m, result := openMemory(to, memory, blank)
	if m.Root.IsNil() {
		return memory
	}
	if m.Rebind(to); isStruct {
		_, context := own.parts()
		*context = to
	}
	return result()
}
