package studio

// This file carries an edit of a table's text over to the table. TOML spells an actor
// like a string and a vector like a list, so the types come from the old value.

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/tools/internal/describe"
)

// revision knows the parts of an old value by their text, to find those that moved.
type revision struct {
	host  *host.Host
	parts map[string][]blackboard.Value
	keys  map[string][]blackboard.Value
}

func newRevision(h *host.Host, old blackboard.Value) revision {
	r := revision{h, map[string][]blackboard.Value{}, map[string][]blackboard.Value{}}
	r.learn(old)
	return r
}

func (r revision) learn(table blackboard.Value) {
	note := func(known map[string][]blackboard.Value, text string, v blackboard.Value) {
		if !slices.ContainsFunc(known[text], func(w blackboard.Value) bool { return alike(v, w) }) {
			known[text] = append(known[text], v)
		}
	}
	for _, e := range entriesOf(table) {
		note(r.parts, r.spell(e.Value), e.Value)
		if len(table.Data().Entries) > 0 { // a list shows no keys
			note(r.keys, r.name(e.Key), e.Key)
		}
		r.learn(e.Value)
	}
}

func (r revision) spell(v blackboard.Value) string {
	return describe.TOML.Spell(v.Plain(r.host.ActorName))
}

// name gives a table's key as it comes back from the page.
func (r revision) name(key blackboard.Value) string {
	return strings.ToValidUTF8(fmt.Sprint(key.Plain(r.host.ActorName)), "\uFFFD")
}

// revise gives what typed stands for. If inPlace, old is the part that it replaces;
// otherwise typed may have moved here, and old only suggests a type.
func (r revision) revise(path string, old, typed blackboard.Value, inPlace bool) (blackboard.Value, error) {
	text := r.spell(typed)
	switch known := r.parts[text]; {
	case inPlace && text == r.spell(old):
		return old, nil
	case inPlace:
	case len(known) == 1:
		return known[0], nil
	case len(known) > 1:
		return typed, fmt.Errorf("%s could be either of two different values that are shown as %.80s, so nothing was written", path, text)
	}
	data := typed.Data()
	switch {
	case data == nil:
		return r.reviseScalar(path, old, typed)
	case len(data.Entries) > 0:
		return r.reviseFields(path, old, data.Entries, inPlace)
	case old.Type()&(blackboard.Vector|blackboard.Tags) != 0:
		return convertLike(path, old, typed)
	}
	return r.reviseList(path, old, data.List, inPlace)
}

func (r revision) reviseScalar(path string, old, typed blackboard.Value) (blackboard.Value, error) {
	if n := typed.Number(); old.Type() == blackboard.Int && typed.Type() == blackboard.Float && n == math.Trunc(n) {
		return convertLike(path, old, typed)
	}
	if typed.Type() != blackboard.String {
		return typed, nil
	}
	switch old.Type() {
	case blackboard.Actor:
		actor, err := actorNamed(r.host, typed.Text())
		if err != nil {
			err = fmt.Errorf("%s is an actor, and %w", path, err)
		}
		return actor, err
	case blackboard.Class, blackboard.Tags:
		return convertLike(path, old, typed)
	case blackboard.Enum, blackboard.Object:
		return typed, fmt.Errorf("%s is %s, which cannot be made from text inside a table; leave it or remove it", path, old.Type().Article())
	}
	return typed, checkBytes(path, old, typed)
}

func convertLike(path string, old, typed blackboard.Value) (blackboard.Value, error) {
	value, err := (&blackboard.Key{Type: old.Type()}).Convert(typed)
	if err != nil {
		err = fmt.Errorf("%s %w", path, err)
	}
	return value, err
}

func (r revision) reviseList(path string, old blackboard.Value, typed []blackboard.Value, inPlace bool) (_ blackboard.Value, err error) {
	var before []blackboard.Value
	if data := old.Data(); data != nil {
		before = data.List
	}
	sameLength := len(before) == len(typed)
	unchanged, changes := make([]bool, len(typed)), 0
	for i := range typed {
		if unchanged[i] = sameLength && r.spell(before[i]) == r.spell(typed[i]); !unchanged[i] {
			changes++
		}
	}
	uniform := len(before) > 0 && !slices.ContainsFunc(before, func(v blackboard.Value) bool { return v.Type() != before[0].Type() })
	list := make([]blackboard.Value, len(typed))
	for i, item := range typed {
		var model blackboard.Value
		if sameLength || uniform {
			model = before[min(i, len(before)-1)]
		}
		stayed := inPlace && sameLength && (unchanged[i] || changes == 1) // a move changes two places
		if list[i], err = r.revise(fmt.Sprintf("%s[%d]", path, i+1), model, item, stayed); err != nil {
			return old, err
		}
	}
	return blackboard.TableValue(list, nil), nil
}

func (r revision) reviseFields(path string, old blackboard.Value, typed []blackboard.Entry, inPlace bool) (_ blackboard.Value, err error) {
	before, keyTypes := map[string]blackboard.Entry{}, blackboard.Type(0)
	for _, e := range entriesOf(old) {
		name := r.name(e.Key)
		if _, twice := before[name]; twice {
			return old, fmt.Errorf("%s has two keys that are shown as %.80s, so it cannot be edited as text", path, describe.TOML.FieldName(name))
		}
		before[name], keyTypes = e, keyTypes|e.Key.Type()
	}
	entries := make([]blackboard.Entry, len(typed))
	for i, field := range typed {
		name := field.Key.Text()
		at := path + "." + describe.TOML.FieldName(name)
		e, had := before[name]
		if !had {
			if e.Key, err = r.newKey(name, keyTypes); err != nil {
				return old, fmt.Errorf("%s: %w", at, err)
			}
		}
		if e.Value, err = r.revise(at, e.Value, field.Value, inPlace && had); err != nil {
			return old, err
		}
		entries[i] = e
	}
	return tableOf(entries), nil
}

// newKey follows the types of a table's other keys, or else a key of that name elsewhere.
func (r revision) newKey(name string, others blackboard.Type) (blackboard.Value, error) {
	number, err := strconv.ParseFloat(name, 64)
	switch known := r.keys[name]; {
	case others&blackboard.Number != 0 && err == nil && r.name(blackboard.FloatValue(number)) == name && !math.IsNaN(number):
		return blackboard.FloatValue(number), nil
	case others == blackboard.String:
	case len(known) == 1:
		return known[0], nil
	case len(known) > 1:
		return blackboard.Value{}, errors.New("two different keys are shown with this name, so nothing was written")
	case others == blackboard.Actor:
		return actorNamed(r.host, name)
	}
	return blackboard.StringValue(name), nil
}

// entriesOf numbers a table's list from 1, as its text does beside other entries.
func entriesOf(table blackboard.Value) (entries []blackboard.Entry) {
	data := table.Data()
	if data == nil {
		return nil
	}
	for i, item := range data.List {
		entries = append(entries, blackboard.Entry{Key: blackboard.IntValue(i + 1), Value: item})
	}
	return append(entries, data.Entries...)
}

// tableOf undoes entriesOf.
func tableOf(entries []blackboard.Entry) blackboard.Value {
	var list []blackboard.Value
	for {
		next := blackboard.IntValue(len(list) + 1)
		i := slices.IndexFunc(entries, func(e blackboard.Entry) bool { return e.Key.Equal(next) })
		if i < 0 {
			return blackboard.TableValue(list, entries)
		}
		list = append(list, entries[i].Value)
		entries = slices.Delete(entries, i, i+1)
	}
}

// alike tells whether two values that have one text can stand for each other.
func alike(a, b blackboard.Value) bool {
	switch both := a.Type() | b.Type(); {
	case both&^blackboard.Number == 0:
		return true
	case a.Type() != b.Type():
		return false
	case both == blackboard.Object:
		return reflect.ValueOf(a.Object()).Comparable() && a.Equal(b)
	case both == blackboard.Table:
		return slices.EqualFunc(entriesOf(a), entriesOf(b), func(e, f blackboard.Entry) bool {
			return alike(e.Key, f.Key) && alike(e.Value, f.Value)
		})
	}
	return a.Equal(b)
}
