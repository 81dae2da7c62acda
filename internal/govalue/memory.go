package govalue

import (
	"reflect"
	"sync"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
)

// Memory is what a Go node keeps for one agent, as saves and reloads see it.
type Memory struct {
	// Root is a pointer to the value.
	Root reflect.Value
	// Context is the node's own, and is what a *Context within the value points to.
	Context *host.Context
}

// Each value in a save begins with one of these numbers, so that a reader can skip
// what it has no place for.
const (
	tagNil = iota
	tagBool
	tagInt
	tagUint
	tagFloat
	tagString
	tagBytes
	tagList
	tagStruct
	tagPointer // the number of an object
	tagMap     // the same
	tagValue
	tagAgent
	tagActor
	tagArg
	tagContext
	tagHost
	tagWorld
	tagContextOver // of a run that has ended
	tagCount
)

// maxNesting bounds the structs and slices within each other. Pointers and maps
// begin anew, so a linked list may have any length.
const maxNesting = 200

var (
	contextType = reflect.TypeFor[host.Context]()
	argType     = reflect.TypeFor[*host.Arg]()
)

// ofEngine tells whether a type is one of the host's own structs, which lead to all of it.
func ofEngine(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.PkgPath() == contextType.PkgPath()
}

// Try calls a game's code, and turns a panic into an error.
func Try(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.New("go-panic", "the game's code panicked: %v", cause)
		}
	}()
	return call()
}

type keptField struct {
	name  string
	index int
}

var keptFieldsOf sync.Map // from reflect.Type to []keptField

// keptFields lists the fields of a struct that are part of a save.
func keptFields(t reflect.Type) []keptField {
	if known, ok := keptFieldsOf.Load(t); ok {
		return known.([]keptField)
	}
	var fields []keptField
	for f := range t.Fields() {
		if f.Name != "_" && f.Tag.Get("btlua") != "-" {
			fields = append(fields, keptField{f.Name, f.Index[0]})
		}
	}
	keptFieldsOf.Store(t, fields)
	return fields
}

// of returns the field of an addressable struct, and lets it be set even if it is
// not exported.
func (f keptField) of(v reflect.Value) reflect.Value {
	field := v.Field(f.index)
	if field.CanSet() {
		return field
	}
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}

// addressable copies what a map or an interface holds.
func addressable(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

// identity tells apart pointers and maps. A struct and its first field share an address.
type identity struct {
	address uintptr
	of      reflect.Type
}

func identityOf(v reflect.Value) identity { return identity{v.Pointer(), v.Type()} }

func isWorld(h *host.Host, pointer reflect.Value) bool {
	return pointer.Type() == reflect.TypeOf(h.World()) && pointer.Interface() == h.World()
}

// worldsObject asks the world itself, which may still know an actor that is gone.
func worldsObject(h *host.Host, id blackboard.ActorID) (object any, canAsk bool) {
	if objects, ok := h.World().(world.Objects); ok {
		return objects.Object(id), true
	}
	return nil, false
}

// actorBehind returns the actor whose value a pointer is, or 0 for any other
// pointer, such as one to a note that only bears an actor's id.
func actorBehind(h *host.Host, pointer reflect.Value) blackboard.ActorID {
	id := ActorOf(pointer.Interface())
	if id == 0 {
		return 0
	}
	object, canAsk := worldsObject(h, id)
	if !canAsk {
		object = h.Object(id)
	}
	if reflect.TypeOf(object) == pointer.Type() || object == nil && canAsk && h.Gone(id) {
		return id
	}
	return 0
}

func argNamed(c host.Context, name string) *host.Arg {
	for _, arg := range c.Node().Args {
		if arg.Name == name {
			return arg
		}
	}
	return nil
}
