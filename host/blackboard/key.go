package blackboard

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/btlua/btlua/internal/fault"
)

// maxInt is the last whole number before Lua's numbers have gaps.
const maxInt = 1 << 53

// Key declares a key.
type Key struct {
	Name string
	Type Type
	// Values are the names of an enum's values, in order.
	Values []string
	// Default is what the key holds at first.
	Default Value
	// Shared gives the key one value for all agents of a host.
	Shared bool
	// Mod is the mod that a shared key belongs to: the one that declares it here, or a
	// dependency of that which declares it too. Shared keys of one Name and Mod are one key.
	Mod string
	// Squad names another key. All agents for whom that is equal, and not empty, have one value of this.
	Squad string
	// Private gives the key a value of its own at each place where its tree runs.
	Private bool
	Note    string
}

// Empty returns what the key holds once it is cleared.
func (k *Key) Empty() Value {
	switch k.Type {
	case Bool, Int, Float:
		return Value{typ: k.Type}
	case String:
		return StringValue("")
	case Enum:
		return k.enumValue(0)
	}
	return Value{}
}

func (k *Key) enumValue(index int) Value {
	return Value{typ: Enum, x: float64(index), ref: &k.Values[index]}
}

// Describe gives the key's type for use in a sentence: "a shared int".
func (k *Key) Describe() string {
	text := k.Type.Article()
	if k.Shared {
		text = "a shared " + k.Type.String()
	}
	if k.Type == Enum {
		text += " of " + quoteAll(k.Values)
	}
	if k.Squad != "" {
		text += fmt.Sprintf(" shared by %q", k.Squad)
	}
	return text
}

// Convert returns v as the key would hold it. Unset gives the empty value. The
// error completes a sentence that begins with what v was given to: "takes an
// int, not 1.5".
func (k *Key) Convert(v Value) (Value, error) {
	const text = String | Enum | Class
	switch {
	case v.typ == 0:
		return k.Empty(), nil
	case k.Type&Number != 0 && v.typ&Number != 0:
		if v.x != v.x || k.Type == Int && (v.x != math.Trunc(v.x) || math.Abs(v.x) > maxInt) {
			break
		}
		return Value{typ: k.Type, x: v.x + 0}, nil // adding 0 turns -0 into 0
	case k.Type == Enum && v.typ&text != 0:
		if i := slices.Index(k.Values, v.Text()); i >= 0 {
			return k.enumValue(i), nil
		}
		return Value{}, fault.New("wrong-type", "takes %s, not %s%s", quoteAll(k.Values), v.Describe(), fault.Suggest(v.Text(), k.Values))
	case k.Type == Class && v.typ&text != 0 && v.Text() == "":
		return Value{}, nil
	case k.Type&text != 0 && v.typ == Enum:
		return Value{typ: k.Type, ref: v.Text()}, nil
	case k.Type&text != 0 && v.typ&text != 0:
		return Value{typ: k.Type, ref: v.ref}, nil
	case k.Type == Tags && v.typ&(String|Table) != 0:
		return asTags(v)
	case k.Type == Vector && v.typ&(Vector|Table) != 0:
		return asVector(v)
	case k.Type == Object && v.typ == Object && !reflect.ValueOf(v.ref).Comparable():
		return Value{}, fault.New("wrong-type", "takes an object that can be compared, such as a pointer, not a %T", v.ref)
	case k.Type == v.typ:
		return v, nil
	}
	return Value{}, fault.New("wrong-type", "takes %s, not %s", k.Type.Article(), v.Describe())
}

func asTags(v Value) (Value, error) {
	if v.typ == String {
		v = TableValue([]Value{v}, nil)
	}
	data := v.Data()
	if len(data.Entries) > 0 {
		return Value{}, fault.New("wrong-type", "takes a list of tags, not a table with named fields")
	}
	tags := make([]string, len(data.List))
	for i, tag := range data.List {
		if tags[i] = tag.Text(); tags[i] == "" {
			return Value{}, fault.New("wrong-type", "takes tags, which are names such as \"Faction.Town\", not %s", tag.Describe())
		}
	}
	return TagsValue(tags...), nil
}

func asVector(v Value) (Value, error) {
	if data := v.Data(); data != nil {
		parts := data.List
		notNumber := func(part Value) bool { return part.typ&Number == 0 }
		if len(data.Entries) > 0 || len(parts) < 2 || len(parts) > 3 || slices.ContainsFunc(parts, notNumber) {
			return Value{}, fault.New("wrong-type", "takes a vector, which is two or three numbers")
		}
		v = Value{typ: Vector, x: parts[0].x, y: parts[1].x}
		if len(parts) == 3 {
			v.z = parts[2].x
		}
	}
	if infinite := v.x*0 + v.y*0 + v.z*0; infinite != 0 {
		return Value{}, fault.New("wrong-type", "takes a vector of finite numbers, not %s", v)
	}
	return v, nil
}

// quoteAll gives `"a", "b" or "c"`.
func quoteAll(names []string) string {
	const maxNames = 12
	quoted := make([]string, 0, maxNames+1)
	for _, name := range names[:min(len(names), maxNames)] {
		quoted = append(quoted, fmt.Sprintf("%q", name))
	}
	if len(names) > maxNames {
		quoted = append(quoted, fmt.Sprintf("%d more", len(names)-maxNames))
	}
	if last := len(quoted) - 1; last > 0 {
		return strings.Join(quoted[:last], ", ") + " or " + quoted[last]
	}
	return strings.Join(quoted, "")
}
