package govalue

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/fault"
)

// Into stores a value in a Go variable. Unset fits only what can be nil, and an
// ActorID. The error reads "X expected, got Y".
func Into(h *host.Host, v blackboard.Value, to reflect.Value) error {
	t, kind, has := to.Type(), to.Kind(), v.Type()
	const text = blackboard.String | blackboard.Enum | blackboard.Class
	switch {
	case t == valueType:
		to.Set(reflect.ValueOf(v))
	case has == 0 && (t == actorType || slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map}, kind)):
		to.SetZero()
	case t == vecType && has == blackboard.Vector:
		*to.Addr().Interface().(*blackboard.Vec) = v.Vec()
	case has == blackboard.Vector && (isVector(t) || kind == reflect.Array && reflect.Zero(t.Elem()).CanFloat()):
		return intoAxes(v, to)
	case (t == vecType || isVector(t)) && has == blackboard.Table:
		point, err := (&host.Param{Type: blackboard.Vector}).Convert(v)
		if err != nil {
			return mismatch(t, v)
		}
		return Into(h, point, to)
	case t == actorType && has == blackboard.Actor:
		to.SetUint(uint64(v.Actor()))
	case t == vecType || t == actorType:
		return mismatch(t, v)
	case kind == reflect.Pointer || kind == reflect.Interface || t.Implements(handleType):
		return intoReference(h, v, to)
	case kind == reflect.Bool && has == blackboard.Bool:
		to.SetBool(v.Bool())
	case (to.CanInt() || to.CanUint() || to.CanFloat()) && has&blackboard.Number != 0:
		return intoNumber(v, to)
	case kind == reflect.String && has&text != 0:
		to.SetString(v.Text())
	case has == blackboard.Tags && kind == reflect.Slice && t.Elem().Kind() == reflect.String:
		to.Set(reflect.MakeSlice(t, len(v.Tags()), len(v.Tags())))
		for i, tag := range v.Tags() {
			to.Index(i).SetString(tag)
		}
	case has == blackboard.Table && TypeOf(t)&blackboard.Table != 0:
		return intoCollection(h, v.Data(), to)
	default:
		return mismatch(t, v)
	}
	return nil
}

// intoAxes fills a game's own vector, or an array of two or three floats.
func intoAxes(v blackboard.Value, to reflect.Value) error {
	axes, count, axis := [...]float64{v.Vec().X, v.Vec().Y, v.Vec().Z}, to.Len, to.Index
	if to.Kind() == reflect.Struct {
		count, axis = to.NumField, to.Field
	}
	switch {
	case count() == 2 && axes[2] != 0:
		return fault.New("wrong-type", "vector with a z of 0 expected, got %s", v)
	case count() < 2 || count() > 3:
		return mismatch(to.Type(), v)
	}
	for i := range count() {
		if axis(i).OverflowFloat(axes[i]) {
			return fault.New("out-of-range", "vector within the range of %s expected, got %s", axis(i).Kind(), v)
		}
	}
	for i := range count() {
		axis(i).SetFloat(axes[i])
	}
	return nil
}

func mismatch(t reflect.Type, got blackboard.Value) error {
	return fault.New("wrong-type", "%s expected, got %s", Name(t), got.Describe())
}

// wrongActor is mismatch for an actor whose Go value does not fit.
func wrongActor(h *host.Host, t reflect.Type, id blackboard.ActorID) error {
	why := WhyNoPointer(h, id)
	if why == "" {
		why = fmt.Sprintf("whose Go value is a %T", ObjectOf(h, id))
	}
	return fault.New("wrong-type", "%s expected, got an actor %s", Name(t), why)
}

// Name is what errors for a script's author call a Go type.
func Name(t reflect.Type) string {
	wanted := TypeOf(t).String()
	switch {
	case t.Kind() == reflect.Interface || t.Name() != "" && t.Implements(handleType):
		wanted = t.String()
	case t.Kind() == reflect.Pointer:
		wanted = t.Elem().Name()
	case TypeOf(t) == blackboard.Float:
		wanted = "number"
	case TypeOf(t) == blackboard.Int:
		wanted = "whole number"
	case TypeOf(t)&blackboard.Table != 0:
		wanted = "table"
	}
	return wanted
}

func intoNumber(v blackboard.Value, to reflect.Value) error {
	switch n := v.Number(); {
	case math.IsNaN(n) || !to.CanFloat() && n != math.Trunc(n):
		return mismatch(to.Type(), v)
	case to.CanFloat() && !to.OverflowFloat(n):
		to.SetFloat(n)
	case !to.CanFloat() && math.Abs(n) >= maxWhole && math.Abs(n) < 1<<63 && to.Type().Bits() == 64:
		return fault.New("out-of-range", "whole number below 2^53 expected, got %s, which Lua may have rounded", v)
	case to.CanInt() && math.Abs(n) < maxWhole && !to.OverflowInt(int64(n)):
		to.SetInt(int64(n))
	case to.CanUint() && n >= 0 && n < maxWhole && !to.OverflowUint(uint64(n)):
		to.SetUint(uint64(n))
	default:
		return fault.New("out-of-range", "number within the range of %s expected, got %s", to.Kind(), v)
	}
	return nil
}

func intoReference(h *host.Host, v blackboard.Value, to reflect.Value) error {
	var value any
	switch v.Type() {
	case blackboard.Object:
		value = v.Object()
	case blackboard.Actor:
		if h.Gone(v.Actor()) && to.Kind() == reflect.Pointer {
			return fault.New("destroyed-actor", "%s expected, got an actor that no longer exists", to.Type().Elem().Name())
		}
		if value = ObjectOf(h, v.Actor()); value == nil {
			value = v.Actor()
		}
	case blackboard.Vector:
		value = v.Vec()
	case blackboard.Int, blackboard.Float:
		value = v.Number()
	case blackboard.Table:
		if to.Kind() == reflect.Interface && to.NumMethod() == 0 {
			return intoAnyCollection(h, v.Data(), to)
		}
	default:
		value = v.Plain(h.ActorName)
	}
	if value == nil || !reflect.TypeOf(value).AssignableTo(to.Type()) {
		if v.Type() == blackboard.Actor && !h.Gone(v.Actor()) {
			return wrongActor(h, to.Type(), v.Actor())
		}
		return mismatch(to.Type(), v)
	}
	to.Set(reflect.ValueOf(value))
	return nil
}

// intoAnyCollection gives an empty interface a []any or a map[string]any.
func intoAnyCollection(h *host.Host, data *blackboard.Data, to reflect.Value) error {
	collection := reflect.ValueOf(new([]any)).Elem()
	if len(data.Entries) > 0 {
		collection = reflect.ValueOf(new(map[string]any)).Elem()
	}
	err := intoCollection(h, data, collection)
	if err == nil {
		to.Set(collection)
	}
	return err
}

// intoCollection fills a new value, so that an error leaves the variable as it was.
func intoCollection(h *host.Host, data *blackboard.Data, to reflect.Value) error {
	t := to.Type()
	fresh := reflect.New(t).Elem()
	isList := t.Kind() == reflect.Slice || t.Kind() == reflect.Array
	switch {
	case isList && len(data.Entries) > 0:
		return fault.New("wrong-type", "list expected, got a table with the key %s", data.Entries[0].Key.Describe())
	case !isList && len(data.List) > 0:
		return fault.New("wrong-type", "table with named fields expected, got a list")
	case t.Kind() == reflect.Array && len(data.List) != t.Len():
		return fault.New("wrong-type", "list of %d expected, got one of %d", t.Len(), len(data.List))
	case t.Kind() == reflect.Slice:
		fresh.Set(reflect.MakeSlice(t, len(data.List), len(data.List)))
	case t.Kind() == reflect.Map:
		fresh.Set(reflect.MakeMap(t))
	}
	for i, item := range data.List {
		if err := Into(h, item, fresh.Index(i)); err != nil {
			return fmt.Errorf("%w as item %d", err, i+1)
		}
	}
	for _, e := range data.Entries {
		if err := intoEntry(h, e, fresh); err != nil {
			return fmt.Errorf("%w as the field %.40q", err, e.Key)
		}
	}
	to.Set(fresh)
	return nil
}

func intoEntry(h *host.Host, e blackboard.Entry, to reflect.Value) error {
	if to.Kind() == reflect.Map {
		key, value := reflect.New(to.Type().Key()).Elem(), reflect.New(to.Type().Elem()).Elem()
		if err := Into(h, e.Key, key); err != nil {
			return err
		}
		err := Into(h, e.Value, value)
		to.SetMapIndex(key, value)
		return err
	}
	for _, f := range Fields(to.Type()) {
		if part, missing := to.FieldByIndexErr(f.Index); f.Label == e.Key.Text() && missing == nil && part.CanSet() {
			return Into(h, e.Value, part)
		}
	}
	return fault.New("wrong-type", "nothing expected, got %s", e.Value.Describe())
}
