package treeedit

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/modfiles"
	"github.com/btlua/btlua/internal/textfile"
	"github.com/btlua/btlua/tests/randmod"
)

func corpus(t *testing.T) map[string][]byte {
	files := map[string][]byte{}
	for _, pattern := range []string{"testdata/*.toml", "../../../scripts/*/trees/*.toml", "../../../scripts/*/trees/*/*.toml"} {
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			t.Fatalf("no files match %s", pattern)
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if load(data) != nil { // a tree that extends has no nodes of its own to edit
				files[path] = data
			}
		}
	}
	for seed := range uint64(6) {
		for name, file := range randmod.New(seed).Files {
			if strings.HasPrefix(name, "trees/") {
				files[fmt.Sprint("random", seed, "/", name)] = file.Data
			}
		}
	}
	return files
}

// twin pairs a node with its definition as the loader reads it. The test edits
// the definitions by itself, to know what an edit of the text should come to.
type twin struct {
	*Node
	def, parent *ast.Node
}

func listOf(def *ast.Node, list List) *[]*ast.Node {
	return map[List]*[]*ast.Node{Children: &def.Children, Operands: &def.Children, Decorators: &def.Decorators, Services: &def.Services}[list]
}

func twins(n *Node, def, parent *ast.Node) []twin {
	all := []twin{{n, def, parent}}
	for _, list := range allLists {
		for i, below := range n.Lists[list] {
			all = append(all, twins(below, (*listOf(def, list))[i], def)...)
		}
	}
	return all
}

func load(data []byte) *ast.Node { return modfiles.ParseTree("", "", "f", data, new(fault.List)).Root }

func spell(def *ast.Node) string {
	if def == nil {
		return ""
	}
	text := fmt.Sprintf("(%s %q %q %v", def.Type, def.Name, def.Note, plain(def.Fields))
	for _, list := range []List{Decorators, Services, Children} {
		text += " " + string(list[0]) + ":"
		for _, below := range *listOf(def, list) {
			text += spell(below)
		}
	}
	return text + ")"
}

// loaded is a tree as the loader reads it, but with one definition for all the
// uses of a table.
func loaded(f *File) (root *ast.Node, all []twin) {
	root = load(f.Data)
	all = twins(f.Root, root, nil)
	first := map[diag.Pos]*ast.Node{}
	for i, n := range all {
		if first[n.Pos] == nil {
			first[n.Pos] = n.def
		}
		if all[i].def = first[n.Pos]; n.Parent != nil {
			all[i].parent = first[n.Parent.Pos]
			(*listOf(n.parent, n.In))[n.Index] = all[i].def
		}
	}
	return root, all
}

var sampleValues = []struct {
	text string
	data any
}{
	{"2.5", 2.5},
	{`"a # b ] }"`, "a # b ] }"},
	{"'é😀'", "é😀"},
	{"\"\"\"\n  x\n#y\"\"\"", "  x\n#y"},
	{"[1,\n 2]", []ast.Literal{{Data: 1.0}, {Data: 2.0}}},
	{"{ a.b = true }", []ast.Field{{Name: "a", Value: ast.Literal{Data: []ast.Field{{Name: "b", Value: ast.Literal{Data: true}}}}}}},
}

// trial is a random edit that was made.
type trial struct {
	what   string
	change Change
	err    error
	want   string
	// touched is what may lose its comments: a whole node, or one field of it.
	touched *Node
	field   string
}

func randomEdit(f *File, random *rand.Rand) (tr trial, ok bool) {
	root, all := loaded(f)
	n, parent := all[random.IntN(len(all))], all[random.IntN(len(all))]
	value := sampleValues[random.IntN(len(sampleValues))]
	names := slices.AppendSeq([]string{"fresh", "odd.key"}, maps.Keys(n.Fields))
	slices.Sort(names)
	field := names[random.IntN(len(names))]
	op := []string{"add", "add", "move", "move", "move", "delete", "set", "clear"}[random.IntN(8)]
	list := n.In
	if op == "add" {
		list = allLists[random.IntN(len(allLists))]
	} else if op == "move" && list == Decorators && parent.Takes(Operands) {
		list = Operands
	}
	target := listOf(parent.def, list)
	index := random.IntN(len(*target) + 1)
	tr.what = fmt.Sprintf("%s node %s field %q parent %s %s[%d]", op, n.Pos, field, parent.Pos, list, index)
	isGone := func(def *ast.Node) bool { return def == nil }

	switch op {
	case "add":
		if !parent.Takes(list) {
			return tr, false
		}
		tr.change, tr.err = f.add(parent.Node, list, index, "New", map[string]string{"p": value.text})
		*target = slices.Insert(*target, index, &ast.Node{Type: "New", Fields: []ast.Field{{Name: "p", Value: ast.Literal{Data: value.data}}}})
	case "move":
		if !parent.Takes(list) || n.Parent == nil || slices.ContainsFunc(twins(n.Node, n.def, nil), func(below twin) bool { return below.Pos == parent.Pos }) {
			return tr, false
		}
		tr.change, tr.err = f.Move(n.Node, parent.Node, list, index)
		source := listOf(n.parent, n.In)
		(*source)[n.Index] = nil
		*target = slices.Insert(*target, index, n.def)
		*source = slices.DeleteFunc(*source, isGone)
	case "delete":
		if n.Parent == nil {
			return tr, false
		}
		tr.change, tr.err = f.Delete(n.Node)
		source := listOf(n.parent, n.In)
		*source, tr.touched = slices.Delete(*source, n.Index, n.Index+1), n.Node
	default:
		if field == "type" || field == "name" || field == "note" {
			return tr, false
		}
		n.def.Fields = slices.DeleteFunc(n.def.Fields, func(f ast.Field) bool { return f.Name == field })
		if tr.touched, tr.field = n.Node, field; op == "clear" {
			tr.change, tr.err = f.Clear(n.Node, field)
			break
		}
		tr.change, tr.err = f.Set(n.Node, field, value.text)
		n.def.Fields = append(n.def.Fields, ast.Field{Name: field, Value: ast.Literal{Data: value.data}})
	}
	tr.want = spell(root)
	return tr, true
}

// In testdata a comment that belongs to a node says so: "# @name" or "# @name.field".
var commentOwner = regexp.MustCompile(`@([\w.]+)`)

func (tr trial) mayLose(comment string, tagged bool) bool {
	if tr.touched == nil || !tagged {
		return tr.touched != nil && tr.field == ""
	}
	owner, may := commentOwner.FindStringSubmatch(comment), false
	if owner == nil {
		return false
	}
	if tr.field != "" {
		return owner[1] == tr.touched.Name+"."+tr.field
	}
	name, _, _ := strings.Cut(owner[1], ".")
	tr.touched.walk(func(n *Node) { may = may || n.Name == name })
	return may
}

func comments(f *File) []string { return f.doc.commentsIn(0, len(f.doc.text), nil) }

func TestAnyEditDoesWhatItSaysAndKeepsTheRest(t *testing.T) {
	for name, data := range corpus(t) {
		tagged, rounds := strings.HasPrefix(name, "testdata"), 1
		if tagged {
			rounds = 40
		}
		for round := range rounds {
			seed := uint64(len(data) + round)
			text := string(data)
			if seed%3 == 1 {
				text = strings.TrimRight(strings.ReplaceAll(text, "\n", "\r\n"), "\r\n")
			}
			mark := []string{"", "\uFEFF", "", "\xFE\xFF", "\xFF\xFE"}[seed%5]
			editAtRandom(t, fmt.Sprintf("%s, seed %d", name, seed), textfile.EncodingOf([]byte(mark)).Encode([]byte(text)), rand.New(rand.NewPCG(seed, 1)), tagged)
		}
	}
}

func editAtRandom(t *testing.T, name string, original []byte, random *rand.Rand, tagged bool) {
	f := parse(t, string(original))
	for made := 0; made < 8; {
		tr, ok := randomEdit(f, random)
		if !ok {
			continue
		}
		next := tr.change.File
		if tr.err != nil {
			t.Fatalf("%s: %s: %v\n%s", name, tr.what, tr.err, f.doc.text)
		}
		fatal := func(problem string) {
			t.Fatalf("%s: %s: %s\n--- before\n%s\n--- after\n%s", name, tr.what, problem, f.doc.text, next.doc.text)
		}
		if got := spell(load(next.Data)); got != tr.want {
			fatal("got\n" + got + "\nwant\n" + tr.want)
		}
		text, _ := textfile.Decode("", next.Data, new(fault.List))
		for _, comment := range comments(f) {
			if !strings.Contains(string(text), comment) && !tr.mayLose(comment, tagged) {
				fatal("lost " + comment)
			}
		}
		if f.doc.isTOML10() && !next.doc.isTOML10() {
			fatal("the file now needs TOML 1.1")
		}
		if len(comments(next)) > len(comments(f)) {
			fatal("a comment was doubled")
		}
		if raw := next.doc.raw; strings.Contains(f.doc.raw, "\r") && strings.Count(raw, "\r\n") != strings.Count(raw, "\n") ||
			textfile.EncodingOf(next.Data) != textfile.EncodingOf(original) {
			fatal("the line ends or the encoding changed")
		}
		made, f = made+1, next
	}
}
