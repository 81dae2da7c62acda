package recording

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/wire"
)

const deepestTable = 1100

var (
	errObject   = errors.New("an object of the game's cannot be recorded; give an id or an actor in its place")
	errTooLarge = errors.New("the value is too large or too deep to be recorded")
)

func writeKeys(w *wire.Writer, keys []host.KeyValue) error {
	w.Count(len(keys))
	size := 0
	for _, k := range keys {
		if size += k.Value.Size(); size > maxValueSize {
			return errTooLarge
		}
		writeText(w, k.Key)
		if err := writeValue(w, k.Value); err != nil {
			return fmt.Errorf("the key %q: %w", k.Key, err)
		}
	}
	return nil
}

func readKeys(r *wire.Reader, allowance *int) []host.KeyValue {
	return readWithin(r, allowance, func() host.KeyValue {
		return host.KeyValue{Key: readText(r), Value: readValue(r, allowance, 0)}
	})
}

func writeAnswer(w *wire.Writer, a host.Answer) error {
	w.Bool(a.Failed)
	writeText(w, a.Text)
	writeText(w, a.Code)
	w.Count(len(a.Values))
	for _, v := range a.Values {
		if err := writeValue(w, v); err != nil {
			return fmt.Errorf("the answer to a call: %w", err)
		}
	}
	return nil
}

func readAnswer(r *wire.Reader) host.Answer {
	a, allowance := host.Answer{Failed: r.Bool(), Text: readText(r), Code: readText(r)}, new(maxItems)
	a.Values = readWithin(r, allowance, func() blackboard.Value { return readValue(r, allowance, 0) })
	return a
}

// maxValueSize is as blackboard.Value.Size counts, and so is fewer than maxItems values.
const maxValueSize = 32 << 20

func writeValue(w *wire.Writer, v blackboard.Value) (err error) {
	w.Count(int(v.Type()))
	switch v.Type() {
	case blackboard.Bool:
		w.Bool(v.Bool())
	case blackboard.Int, blackboard.Float:
		w.Float(v.Number())
	case blackboard.Enum:
		writeText(w, v.Text())
		w.Count(int(v.Number()))
	case blackboard.String, blackboard.Class:
		writeText(w, v.Text())
	case blackboard.Vector:
		w.Float(v.Vec().X)
		w.Float(v.Vec().Y)
		w.Float(v.Vec().Z)
	case blackboard.Actor:
		w.Uint(uint64(v.Actor()))
	case blackboard.Tags:
		wire.WriteList(w, v.Tags(), func(tag string) { writeText(w, tag) })
	case blackboard.Table:
		if v.Size() > maxValueSize || v.Depth() > deepestTable {
			return errTooLarge
		}
		wire.WriteList(w, v.Data().List, func(item blackboard.Value) { err = cmp.Or(err, writeValue(w, item)) })
		wire.WriteList(w, v.Data().Entries, func(e blackboard.Entry) { err = cmp.Or(err, writeValue(w, e.Key), writeValue(w, e.Value)) })
	case blackboard.Object:
		return errObject
	}
	return err
}

func readValue(r *wire.Reader, allowance *int, depth int) (v blackboard.Value) {
	switch t := blackboard.Type(r.Uint()); t {
	case 0:
	case blackboard.Bool:
		v = blackboard.BoolValue(r.Bool())
	case blackboard.Int:
		v, _ = (&blackboard.Key{Type: t}).Convert(blackboard.FloatValue(r.Float()))
	case blackboard.Float:
		v = blackboard.FloatValue(r.Float())
	case blackboard.Enum:
		name := readText(r)
		index, _ := r.Below(math.MaxInt32)
		v = blackboard.EnumValue(name, index)
	case blackboard.String, blackboard.Class:
		v, _ = (&blackboard.Key{Type: t}).Convert(blackboard.StringValue(readText(r)))
	case blackboard.Vector:
		v = blackboard.VectorValue(blackboard.Vec{X: r.Float(), Y: r.Float(), Z: r.Float()})
	case blackboard.Actor:
		v = blackboard.ActorValue(blackboard.ActorID(r.Uint()))
	case blackboard.Tags:
		v = blackboard.TagsValue(readWithin(r, allowance, func() string { return readText(r) })...)
	case blackboard.Table:
		v = readTable(r, allowance, depth+1)
	default:
		r.Failf("a value has the unknown type %d", t)
	}
	return v
}

func readTable(r *wire.Reader, allowance *int, depth int) blackboard.Value {
	if depth > deepestTable {
		r.Failf("a table is too deep")
	}
	item := func() blackboard.Value { return readValue(r, allowance, depth) }
	list := readWithin(r, allowance, item)
	return blackboard.TableValue(list, readWithin(r, allowance, func() blackboard.Entry {
		const keyTypes = blackboard.Bool | blackboard.Number | blackboard.String | blackboard.Actor
		e := blackboard.Entry{Key: item(), Value: item()}
		if e.Key.Type()&keyTypes == 0 || math.IsNaN(e.Key.Number()) {
			r.Failf("a table has %s as a key", e.Key.Describe())
		}
		return e
	}))
}
