package treeedit

import (
	"strings"
	"testing"
)

func parse(t *testing.T, text string) *File {
	t.Helper()
	f, err := Parse("f", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func labelled(f *File, label string) (found *Node) {
	f.Root.walk(func(n *Node) {
		if found == nil && n.Label() == label {
			found = n
		}
	})
	return found
}

const guard = `root = "top"

[nodes.top]
type = "Selector"
children = [
  # first
  "a", # beside a
  { type = "B", x = 1, y = 2 },
]

# about a
[nodes.a]
type = "Sequence"   # why
children = ["c"]

[nodes.c]
type = "Wait"
seconds   = 2 # long
`

type edit func(f *File, at func(string) *Node) (Change, error)

func (e edit) on(f *File) (Change, error) {
	return e(f, func(label string) *Node { return labelled(f, label) })
}

func (f *File) add(parent *Node, list List, index int, nodeType string, fields map[string]string) (Change, error) {
	text, _, err := newNode(list, nodeType, fields)
	if err != nil {
		return Change{}, err
	}
	return f.insert(parent, list, index, piece{text: "{ " + text + " }"})
}

func add(parent string, list List, index int, fields map[string]string) edit {
	return func(f *File, at func(string) *Node) (Change, error) {
		return f.add(at(parent), list, index, "N", fields)
	}
}

func move(n, parent string, list List, index int) edit {
	return func(f *File, at func(string) *Node) (Change, error) { return f.Move(at(n), at(parent), list, index) }
}

func remove(n string) edit {
	return func(f *File, at func(string) *Node) (Change, error) { return f.Delete(at(n)) }
}

func set(n, field, text string) edit {
	return func(f *File, at func(string) *Node) (Change, error) { return f.Set(at(n), field, text) }
}

func unset(n, field string) edit {
	return func(f *File, at func(string) *Node) (Change, error) { return f.Clear(at(n), field) }
}

func TestEditsTouchOnlyTheirOwnText(t *testing.T) {
	const headers = "[root]\ntype = 'S'\n\n# one\n[[root.children]]\ntype = 'A'\n\n[[root.children]]\ntype = 'B'\n"
	const parked = guard + "\n[nodes.parked]\nchildren = ['c']\n"
	_, tables, _ := strings.Cut(guard, "\n# about")
	wrap := func(f *File, _ func(string) *Node) (Change, error) {
		return f.WrapRoot("Sequence", map[string]string{"name": "'n'"})
	}
	for name, c := range map[string]struct {
		text    string
		edit    edit
		changes []string // pairs of old and new
	}{
		"set":           {guard, set("c", "seconds", " 3\n"), []string{"= 2 #", "= 3 #"}},
		"set new":       {guard, set("a", "z", "1"), []string{"# why\n", "# why\nz = 1\n"}},
		"set inline":    {guard, set("B", "a b", "1"), []string{"y = 2", `y = 2, "a b" = 1`}},
		"clear":         {guard, unset("c", "seconds"), []string{"seconds   = 2 # long\n", ""}},
		"clear middle":  {guard, unset("B", "x"), []string{"x = 1, ", ""}},
		"clear last":    {guard, unset("B", "y"), []string{", y = 2", ""}},
		"add first":     {guard, add("top", Children, 0, nil), []string{"  # first", "  { type = \"N\" },\n  # first"}},
		"add on a line": {guard, add("a", Children, 1, map[string]string{"b": "1", "name": "'n'"}), []string{`"c"]`, `"c", { type = "N", name = 'n', b = 1 }]`}},
		"add a list":    {guard, add("a", Services, 0, nil), []string{"# why\n", "# why\nservices = [{ type = \"N\" }]\n"}},
		"reorder":       {guard, move("a", "top", Children, 2), []string{"  # first\n  \"a\", # beside a\n", "", "2 },\n", "2 },\n  # first\n  \"a\", # beside a\n"}},
		"move in place": {guard, move("a", "top", Children, 1), nil},
		"delete tables": {guard, remove("a"), []string{"  # first\n  \"a\", # beside a\n", "", "\n# about" + tables, ""}},
		"keep parked":   {parked, remove("c"), []string{`["c"]`, "[]"}},
		"move header":   {headers, move("A", "S", Children, 2), []string{"# one\n[[root.children]]\ntype = 'A'\n\n", "", "'B'\n", "'B'\n\n# one\n[[root.children]]\ntype = 'A'\n"}},
		"add header":    {headers, add("S", Children, 2, nil), []string{"'B'\n", "'B'\n\n[[root.children]]\ntype = \"N\"\n"}},
		"mixed ends":    {"root.type = 'A'\r\nroot.x = 1\nroot.y = 1\r\n", set("A", "z", "2"), []string{"y = 1", "y = 1\r\nroot.z = 2"}},
		"no header":     {"root = 'a'\n[nodes.a.with]\n", set("a", "type", "'T'"), []string{"[nodes", "[nodes.a]\ntype = 'T'\n\n[nodes"}},
		"dead mention":  {"root = { type = 'S', children = ['gone'] }", remove(""), []string{"'gone'", ""}},
		"wrap":          {guard, wrap, []string{`"top"`, `{ type = "Sequence", name = 'n', children = ["top"] }`}},
	} {
		change, err := c.edit.on(parse(t, c.text))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if want := strings.NewReplacer(c.changes...).Replace(c.text); string(change.File.Data) != want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, change.File.Data, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	const faulty = "root = 'a'\n[nodes.a]\ntype = 'S'\nchildren = ['a']\nservices = { type = 'V' }\n"
	for _, c := range []struct {
		text  string
		edit  edit
		cause string
	}{
		{guard, set("c", "x", "1\ny = 2"), "one value"},
		{guard, set("B", "x", "1 # gone"), "one value"},
		{guard, set("c", "x", "1\n[nodes.z]"), "one value"},
		{guard, set("B", "x", "1, z = 2"), "comma"},
		{guard, set("c", "x", "word"), "needs quotes"},
		{guard, set("c", "x", ""), "expected a value"},
		{guard, set("c", "x", "'\xff'"), "UTF-8"},
		{guard, set("c", "x", strings.Repeat("[", 5000)), "nested"},
		{guard, set("c", "", "1"), "needs a name"},
		{guard, set("c", "type", "1"), "must be text"},
		{guard, set("a", "children", "[]"), "holds nodes"},
		{guard, unset("c", "type"), "needs its type"},
		{guard, add("top", Children, 3, nil), "from 0 to 2"},
		{guard, add("top", Operands, 0, nil), "cannot have"},
		{guard, add("top", Children, 0, map[string]string{"x": "1 }, { y = 1"}), `"x" cannot be used`},
		{guard, move("a", "c", Children, 0), "into itself"},
		{guard, move("B", "a", Services, 0), "cannot go among"},
		{guard, move("top", "a", Children, 0), "root cannot be moved"},
		{guard, remove("top"), "root cannot be deleted"},
		{faulty, set("", "x", "1"), "leads to no node"},
		{faulty, remove("V"), "not a list"},
	} {
		if _, err := c.edit.on(parse(t, c.text)); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("got %v, want an error with %q", err, c.cause)
		}
	}
}

func TestTextThatMeansSomethingElseIsRefused(t *testing.T) {
	r := parse(t, guard).rewrite()
	r.put(address{"nodes", "c"}, "seconds", "3")
	if _, err := r.finish(nil); err == nil {
		t.Error("a change of the text that was not wanted got through")
	}
}
