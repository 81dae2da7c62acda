package btlua

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/govalue"
)

// Task adds a task type, written as a struct. Each node of each agent has a T of
// its own. Its [Param] and [Key] fields are the parameters; the other fields are
// its memory, zero at first, so its methods need pointer receivers. *T has any of
// these methods:
//
//	Execute(*Context) Status
//	Tick(c *Context, dt float64) Status
//	Abort(*Context) Status // the abort lasts while it returns Running
//	Finished(c *Context, result Status)
//	Message(c *Context, name string, payload Value) Status
//
// Any kind of node may also have these:
//
//	Init(*Context)    // before its first other method on an agent
//	Cleanup(*Context) // when that agent is removed
//	Describe(*Context) string // how it stands, for a debugger
//	Doc() string
func Task[T any](name string) Option { return goNode[T](host.Task, name) }

// Decorator adds a decorator type, as [Task] adds a task. While it observes, its
// condition is checked every frame, and when a key that a parameter names changes.
//
//	Condition(*Context) bool
//	CheckOnlyOnBlackboardChange() bool // true turns off the check every frame
//	Enter(*Context)
//	Leave(c *Context, result Status)
//	Activate(*Context)
//	Deactivate(*Context)
//	Tick(c *Context, dt float64)
//	Score(*Context) float64
func Decorator[T any](name string) Option { return goNode[T](host.Decorator, name) }

// Service adds a service type, as [Task] adds a task.
//
//	Activate(*Context)
//	Deactivate(*Context)
//	SearchStart(*Context)
//	Tick(c *Context, dt float64)
//	Message(c *Context, name string, payload Value)
func Service[T any](name string) Option { return goNode[T](host.Service, name) }

// Composite adds a composite type, as [Task] adds a task. modes are the abort modes
// that it allows its children's decorators; with none given, all.
//
//	Enter(*Context)
//	Next(c *Context, previous int, result Status) int // as host.Hooks.Next
func Composite[T any](name string, modes ...host.AbortMode) Option {
	return goNode[T](host.Composite, name, modes...)
}

// instance is the memory of one Go node of one agent.
type instance[T any] struct {
	value   T
	context Context
}

func goNode[T any](kind host.Kind, name string, modes ...host.AbortMode) Option {
	return func(s *settings) {
		t := &host.Type{Kind: kind, Name: name, Modes: modes}
		var fields [][]int
		var err error
		t.Params, fields, err = parametersOf(reflect.TypeFor[T]())
		if err = cmp.Or(err, checkMethods[T](kind)); err != nil {
			s.faults.Errorf("todo", diag.Pos{}, "the Go %s %s: %v", kind, name, err)
		}
		if slices.ContainsFunc(s.types, func(other *host.Type) bool { return other.Kind == kind && other.Name == name }) {
			s.faults.Errorf("todo", diag.Pos{}, "there is already a Go %s called %q", kind, name)
		}
		if documented, ok := any(new(T)).(interface{ Doc() string }); ok && err == nil {
			t.Doc = documented.Doc()
		}
		t.Build = func(args *host.Args) host.Hooks {
			var blank T
			for i, index := range fields {
				field := reflect.ValueOf(&blank).Elem().FieldByIndex(index)
				field.Addr().Interface().(parameter).bind(args.Node().Args[i])
			}
			return hooksOf(blank, args.Node())
		}
		s.types = append(s.types, t)
	}
}

// parametersOf returns a struct's parameters, and the index of each one's field.
func parametersOf(t reflect.Type) (params []host.Param, fields [][]int, err error) {
	if t.Kind() != reflect.Struct {
		return nil, nil, fmt.Errorf("it must be a struct, not a %s", t)
	}
	tagged := govalue.Fields(t)
	for _, f := range reflect.VisibleFields(t) {
		of, isParameter := reflect.New(f.Type).Interface().(parameter)
		at := slices.IndexFunc(tagged, func(other govalue.Field) bool { return other.Name == f.Name })
		switch {
		case !isParameter && at >= 0:
			return nil, nil, fmt.Errorf("its field %s has a btlua tag, so it must be a btlua.Param or a btlua.Key", f.Name)
		case !isParameter || f.Anonymous:
			continue
		case at < 0 || !f.IsExported():
			return nil, nil, fmt.Errorf("its field %s must be exported, and have a tag such as `btlua:\"rate\"`", f.Name)
		}
		if _, err := reflect.Zero(t).FieldByIndexErr(f.Index); err != nil {
			return nil, nil, fmt.Errorf("its field %s lies behind a pointer; embed the struct itself", f.Name)
		}
		p, err := declare(f, tagged[at], of)
		if err != nil {
			return nil, nil, err
		}
		if slices.ContainsFunc(params, func(other host.Param) bool { return other.Name == p.Name }) {
			return nil, nil, fmt.Errorf("two of its parameters are called %q", p.Name)
		}
		params, fields = append(params, p), append(fields, f.Index)
	}
	return params, fields, nil
}
