package govalue

import (
	"reflect"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/wire"
)

// One byte of a file can ask for a struct of any size, so allocations have a budget.
const (
	firstRoom    = 256 << 20 // bytes
	roomPerValue = 64
	// roomPerMemory is for the fields that a save leaves out.
	roomPerMemory = 64 << 10
)

// Unpacker reads the memories of one save. Faults go to the Reader. What has no
// field of its name, or no longer fits its field, is skipped.
type Unpacker struct {
	restoring *host.Restoring
	room      int64
	// withActors reads again the memories that point to actors.
	withActors []func()
	worldReady bool
}

// NewUnpacker returns an Unpacker for a host whose world is yet to be restored.
func NewUnpacker(restoring *host.Restoring) *Unpacker {
	return &Unpacker{restoring: restoring, room: firstRoom}
}

// Unpack fills a blank memory. If that points to actors, FindActors will fill it
// again, and then call refilled.
func (u *Unpacker) Unpack(r *wire.Reader, m Memory, refilled func()) {
	again := *r // a pointer can be a map's key, so it cannot simply be set later
	if u.read(r, m) {
		u.withActors = append(u.withActors, func() { u.read(&again, m); refilled() })
	}
}

// FindActors sets the pointers that stand for actors, once the world is restored.
// Those of which the world knows nothing are nil.
func (u *Unpacker) FindActors() {
	u.worldReady, u.room = true, firstRoom
	for _, read := range u.withActors {
		read()
	}
}

func (u *Unpacker) read(r *wire.Reader, m Memory) (hasActors bool) {
	u.room += roomPerMemory
	o := unpacking{Unpacker: u, Memory: m, made: map[int]reflect.Value{0: m.Root}, queue: []int{0}}
	for !r.Done() {
		o.parts = append(o.parts, *r.Part())
	}
	for i := 0; i < len(o.queue) && i < len(o.parts) && r.Err() == nil; i++ {
		o.object(&o.parts[o.queue[i]], o.made[o.queue[i]])
	}
	return o.hasActors
}

// unpacking is the reading of one memory. An object takes the type of the first
// field that refers to it.
type unpacking struct {
	*Unpacker
	Memory
	parts     []wire.Reader
	made      map[int]reflect.Value
	queue     []int
	hasActors bool
}

// nowhere is the place of a value that is skipped.
var nowhere reflect.Value

func (o *unpacking) afford(r *wire.Reader, count int, t reflect.Type) bool {
	if o.room -= int64(count) * int64(t.Size()); o.room < 0 {
		r.Failf("the memory of Go nodes is far larger than the file")
	}
	return r.Err() == nil
}

func (o *unpacking) object(r *wire.Reader, v reflect.Value) {
	if v.Kind() == reflect.Pointer {
		o.value(r, v.Elem(), 0)
		return
	}
	keyType, valueType := v.Type().Key(), v.Type().Elem()
	for n := r.Count(); n > 0 && o.afford(r, 1, keyType) && o.afford(r, 1, valueType); n-- {
		key, value := reflect.New(keyType).Elem(), reflect.New(valueType).Elem()
		keyFits, valueFits := o.value(r, key, 1), o.value(r, value, 1)
		if keyFits && valueFits && key.Comparable() {
			v.SetMapIndex(key, value)
		}
	}
}

// put sets a place to a value, if that is of its type.
func put(to reflect.Value, value any) bool {
	v := reflect.ValueOf(value)
	fits := to.IsValid() && v.IsValid() && v.Type().AssignableTo(to.Type())
	if fits {
		to.Set(v)
	}
	return fits
}

// value reads one value into a place, which may be nowhere, and tells whether it fits.
func (o *unpacking) value(r *wire.Reader, to reflect.Value, depth int) bool {
	if o.room += roomPerValue; depth > maxNesting {
		r.Failf("a node's memory is nested more than %d deep", maxNesting)
	}
	switch tag, _ := r.Below(tagCount); tag {
	case tagNil:
		fits := isReference(to) || to.Kind() == reflect.Slice || to.Kind() == reflect.Map
		if fits && to.Type() != argType {
			to.SetZero() // a blank need not be zero
		}
		return fits || to.IsValid() && to.IsZero()
	case tagList:
		return o.list(r, to, depth+1)
	case tagStruct:
		return o.structure(r, to, depth+1)
	case tagPointer:
		return o.reference(r, to, reflect.Pointer)
	case tagMap:
		return o.reference(r, to, reflect.Map)
	case tagValue:
		return put(to, o.restoring.Value(r))
	case tagAgent:
		return put(to, o.restoring.Agent(r))
	case tagActor:
		id := blackboard.ActorID(r.Uint())
		if o.hasActors = true; !o.worldReady || id == 0 {
			return false
		}
		object, _ := worldsObject(o.Context.Host(), id)
		return put(to, object)
	case tagArg: // the struct's own parameters are bound already, by their present names
		arg := argNamed(*o.Context, r.Text())
		return to.IsValid() && to.Type() == argType && (!to.IsNil() || put(to, arg))
	case tagContext:
		return put(to, o.Context) || put(to, *o.Context)
	case tagContextOver:
		return put(to, host.Backend{}.NoRun(*o.Context))
	case tagHost:
		return put(to, o.Context.Host())
	case tagWorld:
		return put(to, o.Context.Host().World())
	default:
		return readPlain(r, tag, to)
	}
}

func readPlain(r *wire.Reader, tag int, to reflect.Value) (fits bool) {
	var loose any // what an interface takes
	switch kind := to.Kind(); tag {
	case tagBool:
		b := r.Bool()
		if loose, fits = b, kind == reflect.Bool; fits {
			to.SetBool(b)
		}
	case tagInt:
		n := r.Int()
		if loose, fits = int(n), to.CanInt() && !to.OverflowInt(n); fits {
			to.SetInt(n)
		}
	case tagUint:
		n := r.Uint()
		if fits = to.CanUint() && kind != reflect.Uintptr && !to.OverflowUint(n); fits {
			to.SetUint(n)
		}
	case tagFloat:
		f := r.Float()
		if loose, fits = f, to.CanFloat(); fits {
			to.SetFloat(f)
		}
	case tagString:
		text := r.Text()
		if loose, fits = text, kind == reflect.String; fits {
			to.SetString(text)
		}
	case tagBytes:
		data := r.Bytes()
		if fits = kind == reflect.Slice && to.Type().Elem().Kind() == reflect.Uint8; fits {
			to.SetBytes(slices.Clone(data))
		}
	}
	return fits || put(to, loose)
}

func (o *unpacking) list(r *wire.Reader, to reflect.Value, depth int) bool {
	count, room, items := r.Count(), 0, to
	switch {
	case to.Kind() == reflect.Array:
		room = to.Len()
	case to.Kind() == reflect.Slice && o.afford(r, count, to.Type().Elem()):
		room, items = count, reflect.MakeSlice(to.Type(), count, count)
	default:
		items = nowhere
	}
	someFit := count == 0
	for i := 0; i < count && r.Err() == nil; i++ {
		item := nowhere
		if i < room {
			item = items.Index(i)
		}
		someFit = o.value(r, item, depth) || someFit || isReference(item)
	}
	return someFit && items.IsValid() && put(to, items.Interface())
}

// isReference tells whether a place can stand for an actor that is gone.
func isReference(v reflect.Value) bool {
	return v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface
}

func (o *unpacking) structure(r *wire.Reader, to reflect.Value, depth int) bool {
	var fields []keptField
	// The engine's own structs are never filled field by field, whatever a file says.
	fits := to.Kind() == reflect.Struct && to.Type() != valueType && !ofEngine(to.Type())
	if fits {
		fields = keptFields(to.Type())
	}
	for n := r.Count(); n > 0 && r.Err() == nil; n-- {
		name, field := r.Text(), nowhere
		if i := slices.IndexFunc(fields, func(f keptField) bool { return f.name == name }); i >= 0 {
			field = fields[i].of(to)
		}
		o.value(r, field, depth)
	}
	return fits
}

func (o *unpacking) reference(r *wire.Reader, to reflect.Value, kind reflect.Kind) bool {
	n, ok := r.Below(len(o.parts))
	if !ok || to.Kind() != kind || kind == reflect.Pointer && ofEngine(to.Type().Elem()) {
		return false
	}
	if _, met := o.made[n]; !met {
		switch {
		case kind == reflect.Map:
			o.made[n] = reflect.MakeMap(to.Type())
		case o.afford(r, 1, to.Type().Elem()):
			o.made[n] = reflect.New(to.Type().Elem())
		default:
			return false
		}
		o.queue = append(o.queue, n)
	}
	return put(to, o.made[n].Interface())
}
