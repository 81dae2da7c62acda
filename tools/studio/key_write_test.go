package studio

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	bb "github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

// startMarket has the agent anna, with a table key, and the actor bert.
func startMarket(t *testing.T) (g *testGame, anna, bert bb.Value) {
	t.Helper()
	mods := loadTown(t, map[string]string{
		"trees/trader.toml": "root = { type = 'Wait', seconds = 100 }\n[blackboard]\noffer = 'table'\nword = 'string'\nspot = 'vector'",
		"scenes/main.toml":  "rows = ['...']\n[[actors]]\nname = 'anna'\nat = [0, 0]\ntree = 'trader'\n[[actors]]\nname = 'bert'\nat = [1, 0]",
	})
	s := New(Options{})
	g = &testGame{t, s, s, checked(mods.Scenes()[0].Start(btlua.SceneOptions{Options: s.HostOptions(btlua.Options{})}))}
	directory := g.host.World().(world.Directory)
	return g, bb.ActorValue(directory.Find("anna")), bb.ActorValue(directory.Find("bert"))
}

// retyping writes a key as the game, and gives the request that edits its text as the page does.
func (g *testGame) retyping(key string, value bb.Value, from, to string) string {
	g.t.Helper()
	checked(0, checked(g.host.Agent(1).Key(key)).Set(value))
	was := g.state("agent=1").key(key).Text
	if !strings.Contains(was, from) {
		g.t.Fatalf("%s is shown as %s, without %s", key, was, from)
	}
	return string(checked(json.Marshal(keyWrite{1, key, strings.Replace(was, from, to, 1), &was})))
}

func listOf(items ...bb.Value) bb.Value { return bb.TableValue(items, nil) }

// keyed takes keys and values in turn.
func keyed(pairs ...bb.Value) bb.Value {
	var entries []bb.Entry
	for i := 0; i < len(pairs); i += 2 {
		entries = append(entries, bb.Entry{Key: pairs[i], Value: pairs[i+1]})
	}
	return bb.TableValue(nil, entries)
}

func TestAnEditKeepsWhatItDidNotChange(t *testing.T) {
	g, anna, bert := startMarket(t)
	text, number := bb.StringValue, bb.FloatValue
	vector := func(x float64) bb.Value { return bb.VectorValue(bb.Vec{X: x, Y: 1.0 / 3}) }
	x, y := text("x"), text("y")
	mixed := func(first bb.Value) bb.Value {
		return bb.TableValue([]bb.Value{first, anna}, []bb.Entry{{Key: bert, Value: x}, {Key: bb.BoolValue(true), Value: x}, {Key: number(9), Value: x}})
	}
	all := listOf(anna, text("anna"), bb.ActorValue(999), vector(1), bb.EnumValue("cross", 1), bb.TagsValue("A", "B"), bb.ObjectValue(new(int)),
		checked((&bb.Key{Type: bb.Class}).Convert(x)), bb.IntValue(3), number(0.1+1.0/3), number(1e300), number(1<<60), number(5e-324), number(math.Inf(1)),
		text("\a\v\x00\x7f\n\"\\ é\U0001F41F\u2028"), text("\xff"), bb.Value{}, listOf(), mixed(x), keyed(text("a b"), x))
	for _, c := range []struct {
		name, key string
		old       bb.Value
		from, to  string
		want      bb.Value
	}{
		{"a field beside every type", "offer", keyed(x, number(4), y, all), "x = 4", "x = 9", keyed(x, number(9), y, all)},
		{"an item beside every type", "offer", listOf(number(77), all), "77", "78", listOf(number(78), all)},
		{"an actor", "offer", keyed(x, anna), "anna", "bert", keyed(x, bert)},
		{"a string", "offer", keyed(x, anna, y, y), `"y"`, `"anna"`, keyed(x, anna, y, text("anna"))},
		{"a vector", "offer", keyed(x, vector(7)), "7", "8", keyed(x, vector(8))},
		{"tags", "offer", keyed(x, bb.TagsValue("A")), `"A"`, `"A", "B"`, keyed(x, bb.TagsValue("A", "B"))},
		{"an int", "offer", keyed(x, bb.IntValue(1)), "1", "2", keyed(x, bb.IntValue(2))},
		{"another type", "offer", keyed(x, anna), `"anna"`, "2", keyed(x, number(2))},
		{"a renamed field", "offer", keyed(x, anna), "x", "y", keyed(y, anna)},
		{"a removed item", "offer", listOf(x, anna, vector(1)), `"x", `, "", listOf(anna, vector(1))},
		{"swapped items", "offer", listOf(x, anna), `"x", "anna"`, `"anna", "x"`, listOf(anna, x)},
		{"an added item", "offer", listOf(anna), `"]`, `", "bert"]`, listOf(anna, bert)},
		{"keys that are not strings", "offer", mixed(y), `"y"`, "5", mixed(number(5))},
		{"an added actor as a key", "offer", keyed(anna, x), " }", ", bert = 1 }", keyed(anna, x, bert, number(1))},
		{"a long table", "offer", listOf(x, text(strings.Repeat("z", 3000)), anna), "x", "y", listOf(y, text(strings.Repeat("z", 3000)), anna)},
		{"a long string", "word", text("x" + strings.Repeat("z", 3000)), "x", "y", text("y" + strings.Repeat("z", 3000))},
		{"a string of two lines", "word", text("x\n\a"), `x\n`, `y\n`, text("y\n\a")},
		{"a string that looks quoted", "word", text(" 'x'"), "x", "y", text(" 'y'")},
		{"one axis", "spot", vector(7), "7", "8", vector(8)},
	} {
		g.post("set", g.retyping(c.key, c.old, c.from, c.to))
		if got := checked(g.host.Agent(1).Key(c.key)).Get(); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %.300s, want %.300s, with the same types", c.name, got, c.want)
		}
	}
}

func TestAnEditThatWouldLoseSomethingIsRefused(t *testing.T) {
	g, anna, _ := startMarket(t)
	text, x := bb.StringValue, bb.StringValue("x")
	for _, c := range []struct {
		old             bb.Value
		from, to, cause string
	}{
		{keyed(x, anna), "anna", "carl", `offer.x is an actor, and there is no actor "carl"`},
		{keyed(x, bb.VectorValue(bb.Vec{X: 7})), "7", "7, 8", "offer.x takes a vector"},
		{keyed(x, bb.EnumValue("calm", 0)), "calm", "cross", "offer.x is an enum"},
		{listOf(bb.ObjectValue(new(int))), "object", "other", "offer[1] is an object"},
		{listOf(anna, text("anna")), `"anna", `, "", "two different values"},
		{keyed(bb.IntValue(7), x, text("7"), x), `"x"`, "1", "two keys that are shown as 7"},
		{keyed(x, text("a\xff")), "a", "b", "not UTF-8"},
		{keyed(x, anna), "}", "", "is not a TOML value: "},
		{listOf(text(strings.Repeat("z", maxValueSize))), "about", "just", "is not a TOML value"},
	} {
		g.refuses("set", g.retyping("offer", c.old, c.from, c.to), 400, c.cause)
		if got := checked(g.host.Agent(1).Key("offer")).Get(); !reflect.DeepEqual(got, c.old) {
			t.Errorf("after %q the key holds %.300s", c.cause, got)
		}
	}
	late := g.retyping("offer", listOf(x, anna), "x", "y")
	checked(0, checked(g.host.Agent(1).Key("offer")).Set(listOf(x)))
	g.refuses("set", late, 400, "changed while you typed")
}
