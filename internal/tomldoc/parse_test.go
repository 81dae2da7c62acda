package tomldoc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/textfile"
)

func mustParse(t *testing.T, text string) []ast.Field {
	t.Helper()
	var faults fault.List
	doc, ok := Parse("f", []byte(text), &faults)
	if !ok || len(faults) > 0 {
		t.Fatalf("%.200q was refused: %v", text, faults)
	}
	return doc
}

// listing gives a line for each name and value, with its line and column.
func listing(path string, data any) (lines []string) {
	add := func(path, namePos string, value ast.Literal) {
		line := fmt.Sprintf("%s%s %d:%d", path, namePos, value.Pos.Line, value.Pos.Column)
		switch value.Data.(type) {
		case bool, float64, string:
			line += fmt.Sprintf(" %#v", value.Data)
		}
		lines = append(append(lines, line), listing(path, value.Data)...)
	}
	switch data := data.(type) {
	case []ast.Field:
		for _, f := range data {
			add(path+"/"+f.Name, fmt.Sprintf(" %d:%d =", f.Pos.Line, f.Pos.Column), f.Value)
		}
	case []ast.Literal:
		for i, item := range data {
			add(fmt.Sprintf("%s[%d]", path, i), "", item)
		}
	}
	return lines
}

const sample = `z = 1 # [ { "
"é😀" = [true, [2.5], { k = 'v', d.e = -3 }]
a . "b.c" = """
x"""
[[actors]]
	name = "anna"
[t.u]
[[actors]]
name = "bo"
[actors.props]
hp = {
  max = 0x10, # TOML 1.1
}
[t]
`

func TestOrderValuesAndPositions(t *testing.T) {
	want := []string{
		`/z 1:1 = 1:5 1`,
		`/é😀 2:1 = 2:8`,
		`/é😀[0] 2:9 true`,
		`/é😀[1] 2:15`,
		`/é😀[1][0] 2:16 2.5`,
		`/é😀[2] 2:22`,
		`/é😀[2]/k 2:24 = 2:28 "v"`,
		`/é😀[2]/d 2:33 = 2:33`,
		`/é😀[2]/d/e 2:35 = 2:39 -3`,
		`/a 3:1 = 3:1`,
		`/a/b.c 3:5 = 3:13 "x"`,
		`/actors 5:3 = 5:1`,
		`/actors[0] 5:1`,
		`/actors[0]/name 6:2 = 6:9 "anna"`,
		`/actors[1] 8:1`,
		`/actors[1]/name 9:1 = 9:8 "bo"`,
		`/actors[1]/props 10:9 = 10:1`,
		`/actors[1]/props/hp 11:1 = 11:6`,
		`/actors[1]/props/hp/max 12:3 = 12:9 16`,
		`/t 14:2 = 14:1`,
		`/t/u 7:4 = 7:1`,
	}
	for _, text := range []string{sample, "\uFEFF" + strings.ReplaceAll(sample, "\n", "\r\n")} {
		if diff := cmp.Diff(want, listing("", mustParse(t, text))); diff != "" {
			t.Error(diff)
		}
	}
}

func TestSpansCoverKeysAndValues(t *testing.T) {
	root, ok := Scan("f", sample, new(fault.List))
	if !ok {
		t.Fatal("the sample was refused")
	}
	list, actors := root.Child("é😀"), root.Child("actors")
	for want, span := range map[string]Span{
		`"é😀"`:                          list.Key,
		`[2.5]`:                         list.Children[1].Value,
		`{ k = 'v', d.e = -3 }`:         list.Children[2].Value,
		`-3`:                            list.Children[2].Child("d").Child("e").Value,
		`"b.c"`:                         root.Child("a").Child("b.c").Key,
		"\"\"\"\nx\"\"\"":               root.Child("a").Child("b.c").Value,
		"[[actors]]\n\tname = \"anna\"": actors.Children[0].Value,
		`[t.u]`:                         root.Child("t").Child("u").Value,
	} {
		if got := sample[span.Start:span.End]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestScalars(t *testing.T) {
	for text, want := range map[string]any{
		`1_000`: 1000.0, `0b101`: 5.0, `0o17`: 15.0, `+1e3`: 1000.0, `-9007199254740992`: -9007199254740992.0,
		`false`: false, `""`: "", `'C:\dir'`: `C:\dir`, `"\u00E9\x41\t\"\\"`: "éA\t\"\\",
		`""""a"""""`: `"a""`, "\"\"\"a \\ \n  b\"\"\"": "a b", "'''\na\r\nb'''": "a\nb", `"“a”"`: "“a”",
	} {
		if got := mustParse(t, "v = "+text)[0].Value.Data; got != want {
			t.Errorf("%s: got %#v, want %#v", text, got, want)
		}
	}
}

func TestDottedKeysSurviveAnEarlierArrayOfTheirName(t *testing.T) {
	got := listing("", mustParse(t, "[[t]]\na = [1]\n[[t]]\na.b = 2\na.c = 3\n"))
	if diff := cmp.Diff([]string{"/t[1]/a/b 4:3 = 4:7 2", "/t[1]/a/c 5:3 = 5:7 3"}, got[len(got)-2:]); diff != "" {
		t.Error(diff)
	}
}

func TestListsSurviveAnEmptyKey(t *testing.T) {
	got := listing("", mustParse(t, `y = [[1], { "" = "x" }, { "" = "z" }, "a"]`))
	want := []string{
		`/y 1:1 = 1:5`, `/y[0] 1:6`, `/y[0][0] 1:7 1`, `/y[1] 1:11`, `/y[1]/ 1:13 = 1:18 "x"`,
		`/y[2] 1:25`, `/y[2]/ 1:27 = 1:32 "z"`, `/y[3] 1:39 "a"`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func nestedLists(depth int) string {
	return "a = " + strings.Repeat("[", depth) + strings.Repeat("]", depth)
}

func TestLimits(t *testing.T) {
	mustParse(t, nestedLists(MaxDepth))

	var longName strings.Builder
	fmt.Fprintf(&longName, "[%s]\n", strings.Repeat("n", 1<<20))
	for i := range 100 {
		fmt.Fprintf(&longName, "k%d = 1\n", i)
	}
	for _, test := range []struct{ text, want string }{
		{nestedLists(MaxDepth + 1), "f:1:1005: error: tables and lists are nested more than 1000 deep"},
		{"a = " + strings.Repeat("{a=", 1e6), "nested more than 1000 deep"},
		{strings.Repeat("a.", 1e6) + "a = 1", "f:1:2001: error: tables and lists are nested more than 1000 deep"},
		{"[" + strings.Repeat("a.", 600) + "a]\n" + strings.Repeat("b.", 600) + "b = 1", "nested more than 1000 deep"},
		{"a = [" + strings.Repeat("[],", MaxValues) + "]", "more than 1000000 values"},
		{longName.String(), "too many values under deep nesting or long names"},
	} {
		var faults fault.List
		if _, ok := Parse("f", []byte(test.text), &faults); ok || !strings.Contains(faults.String(), test.want) {
			t.Errorf("%.30q: got %q, want %q", test.text, faults.String(), test.want)
		}
	}
}

// checkValues compares each value with what its own text means when it stands
// alone, which shows a wrong span as well as a value joined to the wrong key.
func checkValues(t *testing.T, text string, n *Node, data any) {
	switch data := data.(type) {
	case []ast.Field:
		for i, field := range data {
			key := n.Children[i].Key
			if named, err := decode(text[key.Start:key.End] + "=1"); err != nil || named[field.Name] == nil {
				t.Fatalf("the span of key %q is %q", field.Name, text[key.Start:key.End])
			}
			checkValues(t, text, n.Children[i], field.Value.Data)
		}
	case []ast.Literal:
		for i, item := range data {
			checkValues(t, text, n.Children[i], item.Data)
		}
	default:
		want, err := decodeAlone(text[n.Value.Start:n.Value.End])
		if whole, ok := want.(int64); ok {
			want = float64(whole)
		}
		if err != nil || data != want {
			t.Fatalf("got %#v, want %#v (%v)", data, want, err)
		}
		lines := strings.Split(text[:n.Value.Start], "\n")
		if n.Value.Line != len(lines) || n.Value.Column != len([]rune(lines[len(lines)-1]))+1 {
			t.Fatalf("%#v is not at %+v", data, n.Value)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add("[[t]]\na = [{b=1}]\n[[t]]\na.b = '''2'''\na.c = {d=[], \"\\u0041\"=1e3}\n")
	for _, test := range mistakes {
		f.Add(test.text)
	}
	f.Fuzz(func(t *testing.T, data string) {
		var faults fault.List
		doc, ok := Parse("f", []byte(data), &faults)
		if ok == faults.HasErrors() || !ok && (faults[0].Line == 0 || faults[0].Column == 0) {
			t.Fatalf("ok is %v with faults %v", ok, faults)
		}
		if !ok {
			return
		}
		text, _ := textfile.Decode("f", []byte(data), &faults)
		outline, _ := Scan("f", string(text), &faults)
		checkValues(t, string(text), outline, doc)
	})
}
