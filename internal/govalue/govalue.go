// Package govalue converts between a game's Go values and blackboard values.
package govalue

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
)

var (
	valueType = reflect.TypeFor[blackboard.Value]()
	vecType   = reflect.TypeFor[blackboard.Vec]()
	actorType = reflect.TypeFor[blackboard.ActorID]()
	// A handle stands for an actor even if it is no pointer.
	handleType = reflect.TypeFor[handle]()
)

type handle interface{ ActorID() blackboard.ActorID }

// maxDepth stops a slice or a map that contains itself.
const maxDepth = 32

// maxWhole is the first whole number that a float64 cannot tell from the next.
const maxWhole = 1 << 53

// isVector tells a game's own vector: a struct of just the floats X, Y and perhaps Z, with no btlua tag.
func isVector(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || t.NumField() < 2 || t.NumField() > 3 {
		return false
	}
	for i := range t.NumField() {
		f := t.Field(i)
		if _, tagged := f.Tag.Lookup("btlua"); tagged || f.Name != "XYZ"[i:i+1] || !reflect.Zero(f.Type).CanFloat() {
			return false
		}
	}
	return true
}

// StandsForActor tells whether ActorOf can find an actor in values of a pointer type.
func StandsForActor(t reflect.Type) bool {
	if t.Elem().Kind() == reflect.Struct {
		if field, has := t.Elem().FieldByName("ID"); has && field.Type == actorType {
			return true
		}
	}
	return t.Implements(handleType)
}

// ActorOf returns the actor that a game's value stands for, or 0: the result of
// its method ActorID, or else its field ID if that is an ActorID.
func ActorOf(value any) blackboard.ActorID {
	v := reflect.ValueOf(value)
	if !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return 0
	}
	switch value := value.(type) {
	case blackboard.ActorID:
		return value
	case handle:
		return value.ActorID()
	}
	if v = reflect.Indirect(v); v.Kind() != reflect.Struct {
		return 0
	}
	if field, ok := v.Type().FieldByName("ID"); ok && field.Type == actorType {
		if id, err := v.FieldByIndexErr(field.Index); err == nil {
			return blackboard.ActorID(id.Uint())
		}
	}
	return 0
}

// ObjectOf is Host.Object, but gives nil for the nil pointer that a world finds in
// its map for an actor with no value.
func ObjectOf(h *host.Host, id blackboard.ActorID) any {
	object := h.Object(id)
	if v := reflect.ValueOf(object); v.Kind() == reflect.Pointer && v.IsNil() {
		return nil
	}
	return object
}

// WhyNoPointer says why the host has no pointer to the game's value for an
// actor, in words that follow "an actor"; or "" if it has one.
func WhyNoPointer(h *host.Host, id blackboard.ActorID) string {
	object := ObjectOf(h, id)
	_, asksWorld := h.World().(world.Objects)
	switch {
	case object == nil && asksWorld:
		return "for which the world's method Object gives no Go value"
	case object == nil:
		return "that has no Go value; the game must pass a pointer as its pawn, or implement world.Objects"
	case reflect.TypeOf(object).Kind() != reflect.Pointer:
		return fmt.Sprintf("whose %T was passed by value; the game must pass a pointer", object)
	}
	return ""
}

// Field is a struct's field that has a btlua tag.
type Field struct {
	reflect.StructField
	// Label is the first part of the tag, and Options are the rest.
	Label   string
	Options []string
}

// Fields lists the tagged fields of a struct type, with those of embedded structs.
func Fields(t reflect.Type) []Field {
	var fields []Field
	for _, f := range reflect.VisibleFields(t) {
		if tag, tagged := f.Tag.Lookup("btlua"); tagged && tag != "-" {
			parts := splitTag(tag)
			if parts[0] == "" {
				parts[0] = f.Name
			}
			fields = append(fields, Field{f, parts[0], parts[1:]})
		}
	}
	return fields
}

// splitTag splits at commas, but not inside the brackets of a vector.
func splitTag(tag string) []string {
	var parts []string
	for part := range strings.SplitSeq(tag, ",") {
		if last := len(parts) - 1; last >= 0 && strings.Count(parts[last], "[") > strings.Count(parts[last], "]") {
			parts[last] += "," + part
		} else {
			parts = append(parts, part)
		}
	}
	return parts
}

// TypeOf returns the types of value that a Go type can hold, or 0 if none.
func TypeOf(t reflect.Type) blackboard.Type { return typeOf(t, 0) }

func typeOf(t reflect.Type, depth int) blackboard.Type {
	zero := reflect.Zero(t)
	switch kind := t.Kind(); {
	case t == valueType || kind == reflect.Interface:
		return blackboard.Any
	case t == vecType || isVector(t):
		return blackboard.Vector
	case t == actorType || kind != reflect.Pointer && t.Implements(handleType):
		return blackboard.Actor
	case kind == reflect.Bool:
		return blackboard.Bool
	case zero.CanInt() || zero.CanUint():
		return blackboard.Int
	case zero.CanFloat():
		return blackboard.Float
	case kind == reflect.String:
		return blackboard.String
	case kind == reflect.Pointer:
		return blackboard.Actor | blackboard.Object
	case kind == reflect.Struct || depth > maxDepth:
		return blackboard.Table
	case kind == reflect.Slice && t.Elem().Kind() == reflect.String:
		return blackboard.Table | blackboard.Tags
	case kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map && t.Key().Kind() == reflect.String:
		if typeOf(t.Elem(), depth+1) != 0 {
			return blackboard.Table
		}
	}
	return 0
}

// From copies a Go value. A pointer is kept by identity: as an actor if it stands
// for one, and otherwise as an object. Of a struct, only tagged fields are copied.
func From(h *host.Host, v reflect.Value) (blackboard.Value, error) { return FromGame(h, v, nil) }

// FromGame is From, but keeps no pointer of the types that the game may move.
func FromGame(h *host.Host, v reflect.Value, moving []reflect.Type) (blackboard.Value, error) {
	return from(source{h, moving}, v, 0)
}

// Number is a quick From for most numbers. It returns false for any other value.
func Number(v reflect.Value) (n float64, ok bool) {
	switch {
	case v.CanFloat():
		n, ok = v.Float(), true
	case v.CanInt():
		n, ok = float64(v.Int()), v.Int() < maxWhole && v.Int() > -maxWhole
	}
	return n, ok && v.Type().NumMethod() == 0 // one with methods may be a handle
}

type source struct {
	*host.Host
	moving []reflect.Type
}

func from(h source, v reflect.Value, depth int) (blackboard.Value, error) {
	if !v.IsValid() {
		return blackboard.Value{}, nil
	}
	switch t, kind := v.Type(), v.Kind(); {
	case depth > maxDepth:
		return blackboard.Value{}, fault.New("limit", "a %s is nested more than %d deep", t, maxDepth)
	case t == valueType:
		return v.Interface().(blackboard.Value), nil
	case t == vecType:
		return blackboard.VectorValue(v.Interface().(blackboard.Vec)), nil
	case isVector(t):
		var axes [3]float64
		for i := range v.NumField() {
			axes[i] = v.Field(i).Float()
		}
		return blackboard.VectorValue(blackboard.Vec{X: axes[0], Y: axes[1], Z: axes[2]}), nil
	case t == actorType:
		return blackboard.ActorValue(blackboard.ActorID(v.Uint())), nil
	case kind == reflect.Interface:
		return from(h, v.Elem(), depth)
	case kind == reflect.Pointer && slices.Contains(h.moving, t) && !v.IsNil():
		if id := ActorOf(v.Interface()); id != 0 {
			return blackboard.ActorValue(id), nil
		}
		return blackboard.Value{}, fault.New("wrong-type", "a script cannot be given a %s, since a component may move; give it the actor, or a copy", t)
	case kind == reflect.Pointer || t.NumMethod() > 0 && t.Implements(handleType):
		return fromReference(h.Host, v), nil
	case kind == reflect.Bool:
		return blackboard.BoolValue(v.Bool()), nil
	case v.CanInt() && (v.Int() >= maxWhole || v.Int() <= -maxWhole), v.CanUint() && v.Uint() >= maxWhole:
		return blackboard.Value{}, fault.New("out-of-range", "the %s %d is too large for a number in Lua, which would change it; the game must give it as a string", t, v.Interface())
	case v.CanInt():
		return blackboard.FloatValue(float64(v.Int())), nil
	case v.CanUint():
		return blackboard.FloatValue(float64(v.Uint())), nil
	case v.CanFloat():
		return blackboard.FloatValue(v.Float()), nil
	case kind == reflect.String:
		return blackboard.StringValue(v.String()), nil
	case TypeOf(t)&blackboard.Table != 0:
		return fromCollection(h, v, depth+1)
	}
	return blackboard.Value{}, fault.New("wrong-type", "no key or script can hold a %s", v.Type())
}

func fromReference(h *host.Host, v reflect.Value) blackboard.Value {
	if id := ActorOf(v.Interface()); id != 0 {
		// A part or a handle that bears the actor's id must not take the place of its value.
		if known := h.Object(id); known == nil || reflect.TypeOf(known) == v.Type() {
			h.SetObject(id, v.Interface())
		}
		return blackboard.ActorValue(id)
	}
	if v.Kind() != reflect.Pointer || v.IsNil() {
		return blackboard.Value{}
	}
	return blackboard.ObjectValue(v.Interface())
}

func fromCollection(h source, v reflect.Value, depth int) (_ blackboard.Value, err error) {
	var list []blackboard.Value
	var entries []blackboard.Entry
	convert := func(part reflect.Value) (value blackboard.Value) {
		if err == nil {
			value, err = from(h, part, depth)
		}
		return value
	}
	add := func(name string, part reflect.Value) {
		if value := convert(part); value.Type() != 0 {
			entries = append(entries, blackboard.Entry{Key: blackboard.StringValue(name), Value: value})
		}
	}
	switch v.Kind() {
	case reflect.Map:
		for key, part := range v.Seq2() {
			add(key.String(), part)
		}
	case reflect.Struct:
		fields := Fields(v.Type())
		if len(fields) == 0 && v.NumField() > 0 {
			return blackboard.Value{}, fault.New("wrong-type", "a %s has no field with a btlua tag, so nothing of it would be copied", v.Type())
		}
		for _, f := range fields {
			if part, missing := v.FieldByIndexErr(f.Index); missing == nil && f.IsExported() {
				add(f.Label, part)
			}
		}
	default:
		for i := range v.Len() {
			list = append(list, convert(v.Index(i)))
		}
	}
	return blackboard.TableValue(list, entries), err
}
