package blackboard

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"testing"
)

var mood = Key{Type: Enum, Values: []string{"calm", "angry"}}

func list(items ...Value) Value { return TableValue(items, nil) }

func field(name string, v Value) Entry { return Entry{StringValue(name), v} }

func TestConvertAndStore(t *testing.T) {
	one, word := IntValue(1), StringValue
	angry, _ := mood.Convert(word("angry"))
	for _, c := range []struct {
		to    Type
		value Value
		want  string
		isSet bool
	}{
		{Bool, Value{}, "false", false},
		{Bool, BoolValue(true), "true", true},
		{Int, FloatValue(3), "3", true},
		{Float, FloatValue(math.Copysign(0, -1)), "0", false},
		{Float, FloatValue(math.Inf(-1)), "-inf", true},
		{String, Value{}, "", false},
		{String, angry, "angry", true},
		{Enum, Value{}, "calm", false},
		{Enum, word("angry"), "angry", true},
		{Class, word(""), "nil", false},
		{Class, word("Guard"), "Guard", true},
		{Vector, Value{}, "nil", false},
		{Vector, VectorValue(Vec{}), "(0, 0, 0)", true},
		{Vector, list(one, FloatValue(2.5)), "(1, 2.5, 0)", true},
		{Actor, ActorValue(0), "nil", false},
		{Actor, ActorValue(math.MaxUint64), "actor 18446744073709551615", true},
		{Object, ObjectValue(&mood), "object", true},
		{Tags, list(word("b"), word("a"), word("b")), "[a, b]", true},
		{Tags, list(), "nil", false},
		{Table, TableValue([]Value{one}, []Entry{field("z", one), field("a", list())}), "{1, a = {}, z = 1}", true},
	} {
		key, store := &Key{Type: c.to, Values: mood.Values}, Store{}
		words, refs := StoreSize(key)
		store.Words, store.Refs = make([]uint64, 1+words), make([]any, 1+refs)
		v, err := key.Convert(c.value)
		store.Put(key, 1, v)
		if got := store.Load(key, 1); err != nil || got.String() != c.want || got.IsSet() != c.isSet || !got.Equal(v) {
			t.Errorf("%v as %v: got %v, set %t, %v; want %s, set %t", c.value, c.to, got, got.IsSet(), err, c.want, c.isSet)
		}
	}
}

func TestConvertRefuses(t *testing.T) {
	for _, c := range []struct {
		to    Type
		value Value
		want  string
	}{
		{Bool, IntValue(1), "takes a bool, not 1"},
		{Int, FloatValue(1.5), "takes an int, not 1.5"},
		{Int, FloatValue(1e17), "takes an int, not 1e+17"},
		{Float, FloatValue(math.NaN()), "takes a float, not nan"},
		{Enum, StringValue("angyr"), `takes "calm" or "angry", not the string "angyr"; did you mean "angry"?`},
		{Vector, list(IntValue(1)), "takes a vector, which is two or three numbers"},
		{Vector, VectorValue(Vec{Y: math.Inf(1)}), "takes a vector of finite numbers, not (0, inf, 0)"},
		{Tags, list(IntValue(1)), `takes tags, which are names such as "Faction.Town", not 1`},
		{Object, ObjectValue([]int{}), "takes an object that can be compared, such as a pointer, not a []int"},
		{Actor, list(), "takes an actor, not a table"},
	} {
		if _, err := (&Key{Type: c.to, Values: mood.Values}).Convert(c.value); fmt.Sprint(err) != c.want {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestEqual(t *testing.T) {
	one, two := IntValue(1), IntValue(2)
	// Values are equal within a group, and differ between groups.
	groups := [][]Value{
		{{}, ActorValue(0), ObjectValue(nil), TagsValue()},
		{one, FloatValue(1)}, {FloatValue(1.00001)}, {BoolValue(true)}, {BoolValue(false)}, {StringValue("1")},
		{ActorValue(1)}, {ActorValue(math.MaxUint64)}, {ObjectValue(new(int))}, {ObjectValue(new(int))},
		{VectorValue(Vec{X: 1})}, {VectorValue(Vec{X: 1, Z: 1})},
		{TagsValue("a", "b"), TagsValue("b", "a", "a")}, {TagsValue("a")},
		{list(one, list(two)), list(one, list(two))}, {list(one, list(one))},
		{TableValue(nil, []Entry{field("a", one), field("b", two)}), TableValue(nil, []Entry{field("b", two), field("a", one)})},
	}
	for i, group := range groups {
		for j, others := range groups {
			for _, v := range group {
				if slices.ContainsFunc(others, func(w Value) bool { return v.Equal(w) != (i == j) }) {
					t.Errorf("%v against %v: want equal to be %t", v, others, i == j)
				}
			}
		}
	}
}

func TestATableIsMeasuredAndMadePlain(t *testing.T) {
	v := TableValue([]Value{ActorValue(3)}, []Entry{
		field("way", list(VectorValue(Vec{1, 2, 3}))), field("far", FloatValue(math.Inf(1))), field("is", TagsValue("b", "a")),
	})
	text, err := json.Marshal(v.Plain(func(id ActorID) string { return fmt.Sprint("guard", id) }))
	if want := `{"1":"guard3","far":"inf","is":["a","b"],"way":[[1,2,3]]}`; string(text) != want {
		t.Errorf("got %s, %v; want %s", text, err, want)
	}
	if v.Depth() != 2 || v.Size() != 11*valueBytes+10 || v.Data().Get("is").String() != "[a, b]" || v.Data().Get("no").IsSet() {
		t.Errorf("depth %d, size %d, is = %v", v.Depth(), v.Size(), v.Data().Get("is"))
	}
}

func TestHasTag(t *testing.T) {
	for tag, want := range map[string]bool{"foe": true, "foe.orc": true, "fo": false, "orc": false, "foe.orc.big": false, "": false} {
		if HasTag([]string{"armed", "foe.orc"}, tag) != want {
			t.Errorf("%q: want %t", tag, want)
		}
	}
}

func TestTypeNames(t *testing.T) {
	for i, name := range TypeNames() {
		if typ, _ := ParseType(name); typ != Any.Each()[i] || typ.String() != name {
			t.Errorf("%q parses as %v", name, typ)
		}
	}
	for typ, want := range map[Type]string{Int: "an int", Place: "a vector or actor", Tags: "tags", Any: "any value"} {
		if typ.Article() != want {
			t.Errorf("got %q, want %q", typ.Article(), want)
		}
	}
}

func TestVectors(t *testing.T) {
	for w, want := range map[Vec]float64{{2, 0, 9}: 0, {1, -1, 0}: 45, {-1, 0, 0}: 180, {0, 0, 1}: 90} {
		if got := (Vec{X: 1}).Angle(w); got != want {
			t.Errorf("the angle to %v is %v, want %v", w, got, want)
		}
	}
	v := Vec{3, 0, 4}
	if v.Normalized() != (Vec{0.6, 0, 0.8}) || (Vec{}).Normalized() != (Vec{}) || v.Add(v.Scale(2)).Distance(v) != 10 {
		t.Errorf("%v is normalized to %v, and %v from its triple", v, v.Normalized(), v.Add(v.Scale(2)).Distance(v))
	}
}
