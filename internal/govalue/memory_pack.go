package govalue

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/wire"
)

// Pack writes the memory as a series of objects: the root, and then each pointer's
// target and each map that it leads to. An error begins with the value's path.
func (m Memory) Pack(w *wire.Writer, saving *host.Saving) error {
	p := packer{Memory: m, saving: saving, w: w.Sibling(), numbers: map[identity]int{}}
	p.number(m.Root)
	for ; p.current < len(p.objects); p.current++ {
		p.w.Reset()
		// The game is asked which pointers stand for actors.
		if err := Try(func() error { return p.object(p.objects[p.current].value) }); err != nil {
			return fmt.Errorf("%s: %w", p.path(), err)
		}
		w.Bytes(p.w.Data())
	}
	return nil
}

type packer struct {
	Memory
	saving  *host.Saving
	w       *wire.Writer
	objects []packed
	numbers map[identity]int
	current int
	// steps lead from the current object to the value at hand.
	steps []step
}

// packed is an object, and where it was first met.
type packed struct {
	value  reflect.Value
	parent int
	steps  []step
}

// step is a field, a map's key or else an index.
type step struct {
	field string
	key   reflect.Value
	index int
}

func (s step) String() string {
	switch {
	case s.field != "":
		return "." + s.field
	case s.key.Kind() == reflect.String:
		return fmt.Sprintf("[%.40q]", s.key)
	case s.key.IsValid():
		return fmt.Sprintf("[%.40s]", fmt.Sprint(s.key))
	}
	return fmt.Sprintf("[%d]", s.index)
}

func (p *packer) path() string {
	const maxSteps = 16
	steps, at := p.steps, p.current
	for ; at > 0 && len(steps) <= maxSteps; at = p.objects[at].parent {
		steps = slices.Concat(p.objects[at].steps, steps)
	}
	var path strings.Builder
	path.WriteString(cmp.Or(p.Root.Type().Elem().Name(), "memory"))
	if len(steps) > maxSteps {
		path.WriteString("..")
		steps = steps[len(steps)-maxSteps:]
	}
	for _, s := range steps {
		path.WriteString(s.String())
	}
	return path.String()
}

func (p *packer) number(v reflect.Value) int {
	n, known := p.numbers[identityOf(v)]
	if !known {
		n, p.numbers[identityOf(v)] = len(p.objects), len(p.objects)
		p.objects = append(p.objects, packed{v, p.current, slices.Clone(p.steps)})
	}
	return n
}

func (p *packer) object(v reflect.Value) error {
	if v.Kind() == reflect.Pointer {
		return p.value(v.Elem())
	}
	var entries [][2]reflect.Value
	for key, value := range v.Seq2() {
		entries = append(entries, [2]reflect.Value{addressable(key), addressable(value)})
	}
	var err error
	slices.SortFunc(entries, func(a, b [2]reflect.Value) int { return compareKeys(a[0], b[0], &err) })
	p.w.Count(len(entries))
	for i := 0; i < 2*len(entries) && err == nil; i++ {
		err = p.within(step{key: entries[i/2][0]}, entries[i/2][i%2])
	}
	return err
}

// compareKeys sets *err for keys that have no order but that of their addresses.
func compareKeys(a, b reflect.Value, err *error) (order int) {
	switch kind := a.Kind(); {
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	case kind == reflect.String:
		return cmp.Compare(a.String(), b.String())
	case kind == reflect.Bool || a.Type() == valueType:
		return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
	case kind == reflect.Array:
		for i := 0; i < a.Len() && order == 0; i++ {
			order = compareKeys(a.Index(i), b.Index(i), err)
		}
		return order
	case kind == reflect.Struct:
		for _, f := range keptFields(a.Type()) {
			order = cmp.Or(order, compareKeys(f.of(a), f.of(b), err))
		}
		return order
	}
	return cmp.Compare(idOfKey(a, err), idOfKey(b, err))
}

func idOfKey(key reflect.Value, err *error) uint64 {
	if key.IsZero() {
		return 0
	}
	if agent, isAgent := key.Interface().(*host.Agent); isAgent && agent != nil {
		return uint64(agent.ID())
	}
	id := ActorOf(key.Interface())
	if id == 0 {
		*err = fmt.Errorf("a map's keys of the type %s have no order, so it cannot be saved", key.Type())
	}
	return uint64(id)
}

// within leaves its step in place after an error, for the path.
func (p *packer) within(s step, v reflect.Value) error {
	if p.steps = append(p.steps, s); len(p.steps) > maxNesting {
		return fmt.Errorf("it is nested more than %d deep", maxNesting)
	}
	err := p.value(v)
	if err == nil {
		p.steps = p.steps[:len(p.steps)-1]
	}
	return err
}

func cannotSave(t reflect.Type) error {
	return fmt.Errorf("a %s cannot be saved; tag its field `btlua:\"-\"` to leave it out", t)
}

// value takes an addressable value.
func (p *packer) value(v reflect.Value) error {
	w := p.w
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		w.Count(tagBool)
		w.Bool(v.Bool())
	case v.CanInt():
		w.Count(tagInt)
		w.Int(v.Int())
	case v.CanUint() && kind != reflect.Uintptr:
		w.Count(tagUint)
		w.Uint(v.Uint())
	case v.CanFloat():
		w.Count(tagFloat)
		w.Float(v.Float())
	case kind == reflect.String:
		w.Count(tagString)
		w.Text(v.String())
	case kind == reflect.Struct:
		return p.structure(v)
	case kind != reflect.Array && v.IsZero():
		w.Count(tagNil)
	case kind == reflect.Array || kind == reflect.Slice:
		return p.list(v)
	case kind == reflect.Map:
		w.Count(tagMap)
		w.Count(p.number(v))
	case kind == reflect.Pointer:
		return p.pointer(v)
	case kind == reflect.Interface && p.namesItsType(v.Elem()):
		return p.value(addressable(v.Elem()))
	case kind == reflect.Interface:
		return fmt.Errorf("within an interface, %w", cannotSave(v.Elem().Type()))
	default:
		return cannotSave(v.Type())
	}
	return nil
}

// namesItsType tells whether a value can be read back with only its tag to go by.
func (p *packer) namesItsType(v reflect.Value) bool {
	switch v.Interface().(type) {
	case bool, int, float64, string, blackboard.Value, *host.Agent:
		return true
	}
	h := p.Context.Host()
	return v.Kind() == reflect.Pointer && !v.IsNil() && (isWorld(h, v) || actorBehind(h, v) != 0)
}

func (p *packer) list(v reflect.Value) error {
	if v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8 {
		p.w.Count(tagBytes)
		p.w.Bytes(v.Bytes())
		return nil
	}
	p.w.Count(tagList)
	p.w.Count(v.Len())
	for i := range v.Len() {
		if err := p.within(step{index: i}, v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (p *packer) structure(v reflect.Value) error {
	switch t := v.Type(); {
	case t == valueType:
		p.w.Count(tagValue)
		return p.saving.Value(p.w, v.Interface().(blackboard.Value))
	case t == contextType && (host.Backend{}).Over(v.Interface().(host.Context)):
		p.w.Count(tagContextOver)
		return nil
	case t == contextType:
		return p.context(v.Interface().(host.Context))
	case ofEngine(t):
		return cannotSave(t)
	}
	fields := keptFields(v.Type())
	p.w.Count(tagStruct)
	p.w.Count(len(fields))
	for _, f := range fields {
		p.w.Text(f.name)
		if err := p.within(step{field: f.name}, f.of(v)); err != nil {
			return err
		}
	}
	return nil
}

func (p *packer) context(c host.Context) error {
	switch {
	case c == host.Context{}:
		p.w.Count(tagNil)
	case c.Agent() == p.Context.Agent() && c.Node() == p.Context.Node():
		p.w.Count(tagContext)
	default:
		return errors.New("the Context of another node or agent cannot be saved")
	}
	return nil
}

func (p *packer) pointer(v reflect.Value) error {
	w, h := p.w, p.Context.Host()
	switch to := v.Interface().(type) {
	case *host.Context:
		return p.context(*to)
	case *host.Call: // a restore interrupts it
		w.Count(tagNil)
	case *host.Host:
		w.Count(tagHost)
	case *host.Agent:
		w.Count(tagAgent)
		p.saving.Agent(w, to)
	case *host.Arg: // which is all that a Param or a Key holds
		if argNamed(*p.Context, to.Name) != to {
			return errors.New("a parameter of another node cannot be saved")
		}
		w.Count(tagArg)
		w.Text(to.Name)
	default:
		return p.gamePointer(h, v)
	}
	return nil
}

func (p *packer) gamePointer(h *host.Host, v reflect.Value) error {
	if isWorld(h, v) {
		p.w.Count(tagWorld)
		return nil
	}
	id := actorBehind(h, v)
	if id == 0 {
		p.w.Count(tagPointer)
		p.w.Count(p.number(v))
		return nil
	}
	if _, canAsk := worldsObject(h, id); !canAsk {
		return fmt.Errorf("a %s stands for an actor, which a restore can find again only if the world is a world.Objects", v.Type())
	}
	p.w.Count(tagActor)
	p.w.Uint(uint64(id))
	return nil
}
