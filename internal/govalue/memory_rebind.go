package govalue

import (
	"reflect"
	"sync"

	"github.com/btlua/btlua/host"
)

// Rebind points the parameters and Contexts within a memory at the node that has
// taken its own node's place in a reload.
func (m Memory) Rebind(to host.Context) {
	if !mayBeBound(m.Root.Type()) {
		return
	}
	b := rebinding{from: *m.Context, to: to, queue: []reflect.Value{m.Root}}
	for i := 0; i < len(b.queue); i++ {
		if v := b.queue[i]; v.Kind() == reflect.Pointer {
			b.walk(v.Elem(), 0)
			continue
		}
		for key, value := range b.queue[i].Seq2() {
			value = addressable(value)
			if b.walk(value, 0) {
				b.queue[i].SetMapIndex(key, value)
			}
		}
	}
}

type rebinding struct {
	// from equals to if the old node is not known.
	from, to host.Context
	queue    []reflect.Value
	seen     map[identity]bool
}

// walk tells whether it has changed the value itself.
func (b *rebinding) walk(v reflect.Value, depth int) (changed bool) {
	switch t, kind := v.Type(), v.Kind(); {
	case depth > maxNesting || !mayBeBound(t) || v.IsZero():
	case t == argType:
		arg := v.Interface().(*host.Arg)
		if now := argNamed(b.to, arg.Name); now != nil && (b.from == b.to || argNamed(b.from, arg.Name) == arg) {
			return put(v, now)
		}
	case t == contextType:
		c := v.Interface().(host.Context)
		return c.Agent() == b.to.Agent() && c.Node().Path() == b.to.Node().Path() && put(v, host.Backend{}.SameRun(b.to, c))
	case kind == reflect.Struct:
		for _, f := range keptFields(t) {
			changed = b.walk(f.of(v), depth+1) || changed
		}
	case kind == reflect.Array || kind == reflect.Slice:
		for i := range v.Len() {
			changed = b.walk(v.Index(i), depth+1) || changed
		}
	case b.seen[identityOf(v)]:
	case kind == reflect.Map || !isWorld(b.to.Host(), v) && actorBehind(b.to.Host(), v) == 0:
		if b.seen == nil {
			b.seen = map[identity]bool{}
		}
		b.seen[identityOf(v)], b.queue = true, append(b.queue, v)
	}
	return changed
}

var boundTypes sync.Map // from reflect.Type to bool

// mayBeBound tells whether a value of a type can lead to a parameter or a Context.
func mayBeBound(t reflect.Type) bool {
	known, ok := boundTypes.Load(t)
	if !ok {
		known = leadsToBinding(t, map[reflect.Type]bool{})
		boundTypes.Store(t, known)
	}
	return known.(bool)
}

func leadsToBinding(t reflect.Type, seen map[reflect.Type]bool) bool {
	if t == argType || t == contextType {
		return true
	}
	if seen[t] || ofEngine(t) {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return leadsToBinding(t.Elem(), seen)
	case reflect.Struct:
		for _, f := range keptFields(t) {
			if leadsToBinding(t.Field(f.index).Type, seen) {
				return true
			}
		}
	}
	return false
}
