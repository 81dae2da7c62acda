package modfiles

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/tomldoc"
)

func parseTree(text string) (*ast.Tree, fault.List) {
	var faults fault.List
	tree := ParseTree("m", "guard", "f", []byte(text), &faults)
	return tree, faults.Sorted()
}

// sketch draws a node as Type:name,field d(decorators) s(services) c(children).
func sketch(def *ast.Node) string {
	if def == nil {
		return "nil"
	}
	text := def.Type
	if text == "" {
		text = "?"
	}
	if def.Name != "" {
		text += ":" + def.Name
	}
	for _, field := range def.Fields {
		text += "," + field.Name
	}
	for i, list := range [][]*ast.Node{def.Decorators, def.Services, def.Children} {
		var parts []string
		for _, below := range list {
			parts = append(parts, sketch(below))
		}
		if len(parts) > 0 {
			text += fmt.Sprintf(" %c(%s)", "dsc"[i], strings.Join(parts, " "))
		}
	}
	return text
}

func TestEveryPartOfADefinition(t *testing.T) {
	got, faults := parseTree(`root = "top"
strict = false
note = "A test."
[blackboard]
hp = "int"
[nodes.top]
type = "Sequence"
note = "Why."
children = [{ type = "Wait", seconds = 2 }]`)
	at := func(line, column int) diag.Pos { return diag.Pos{File: "f", Line: line, Column: column} }
	want := &ast.Tree{
		Mod: "m", Name: "guard", Pos: at(1, 1), Lenient: true,
		Keys: []ast.Field{{Name: "hp", Pos: at(5, 1), Value: ast.Literal{Pos: at(5, 6), Data: "int"}}},
		Root: &ast.Node{
			Mod: "m", Pos: at(6, 8), Type: "Sequence", TypePos: at(7, 8), Name: "top", Note: "Why.",
			Children: []*ast.Node{{
				Mod: "m", Pos: at(9, 13), Type: "Wait", TypePos: at(9, 22),
				Fields: []ast.Field{{Name: "seconds", Pos: at(9, 30), Value: ast.Literal{Pos: at(9, 40), Data: 2.0}}},
			}},
		},
	}
	if diff := cmp.Diff(want, got); diff != "" || len(faults) > 0 {
		t.Error(diff, faults)
	}
}

var structures = []struct {
	name, text, tree string
	faults           []string
}{
	{
		name: "names and named attachments",
		text: `root = { type = "S", decorators = ["both"], services = ["look"], children = ["a", "b"] }
nodes.a = { type = "T" }
nodes.b = { type = "T", name = "other" }
nodes.both = { type = "And", of = ["seen", { type = "Not", of = ["seen"] }] }
nodes.seen = { type = "D", key = "k" }
nodes.look = { type = "V" }`,
		tree: "S d(And:both c(D:seen,key Not c(D:seen,key))) s(V:look) c(T:a T:other)",
	},
	{
		name: "structure depends on the role",
		text: `[root]
type = "And"
of = [1]
decorators = [{ type = "D", children = 1, of = 2, services = 3 }]
[[root.services]]
type = "Or"
of = 1
decorators = 2`,
		tree: "And,of d(D,children,of,services) s(Or,of,decorators)",
	},
	{
		name: "faulty nodes keep their places",
		text: `root = "top"
[nodes.top]
type = "S"
decorators = { type = "D" }
services = 1
children = ["rset", "Wait", 3, { Type = "T" }, { type = 1, name = 2, note = 3 }, "rest", "rest"]
[nodes.rest]
children = [{ type = "" }]`,
		tree: "S:top d(D) c(? ? ? ?,Type ? ?:rest c(?) ?:rest c(?))",
		faults: []string{
			`4:14: error: "decorators" must be a list in square brackets, even of one node, not a table`,
			`5:12: error: "services" must be a list in square brackets, even of one node, not the number 1`,
			`6:13: error: there is no node named "rset" in this file; did you mean "rest"?`,
			`6:21: error: there is no node named "Wait" in this file; add a [nodes.NAME] table for it or, ` +
				`if it is a type, write { type = "Wait" }`,
			`6:29: error: expected the name of a node in quotes, or an inline node { type = "..." }, but found the number 3`,
			`6:34: error: this node has no type, but it has "Type"; did you mean "type"? Letter case matters`,
			`6:57: error: "type" must be text in quotes, not the number 1`,
			`6:67: error: "name" must be text in quotes, not the number 2`,
			`6:77: error: "note" must be text in quotes, not the number 3`,
			`7:8: error: this node has no type; say what it is with type = "..."`,
			`8:22: error: this node has no type; say what it is with type = "..."`,
		},
	},
	{
		name: "top level",
		text: "root = 'a'\nstrict = 0\nblackboard = 1\nnode = 2\n[[nodes.a]]",
		tree: "nil",
		faults: []string{
			`2:10: error: "strict" must be true or false, not the number 0`,
			`3:14: error: "blackboard" must be a table, not the number 1`,
			`4:1: error: a tree file has no setting "node"; did you mean "nodes"?`,
			`5:9: error: node "a" must be a table, not a list; its header takes single brackets: [nodes.NAME]`,
		},
	},
	{
		name:   "root below a header",
		text:   "[nodes.a]\ntype = 'T'\nroot = 'a'",
		tree:   "nil",
		faults: []string{`3:1: error: the tree has no root, since this line belongs to the table above it; move it above the file's first [table]`},
	},
	{
		name:   "syntax",
		text:   "root = a",
		tree:   "nil",
		faults: []string{`1:8: error: text needs quotes around it: write "a"`},
	},
	{
		name: "cycles",
		text: `root = "a"
nodes.a = { type = "S", children = ["b"] }
nodes.b = { type = "S", decorators = ["n"], children = [{ type = "S", children = ["a"] }] }
nodes.n = { type = "Not", of = ["n"] }`,
		tree: "S:a c(S:b d(Not:n c(?)) c(S c(?)))",
		faults: []string{
			`3:83: error: node "a" contains itself: "a" -> "b" -> "a"`,
			`4:33: error: node "n" contains itself: "n" -> "n"`,
		},
	},
	{
		name: "only the top of an unused branch is named",
		text: `root = { type = "T" }
nodes.leaf = { type = "T" }
nodes.draft = { children = ["leaf", "unwritten"] }
nodes.x = { type = "Not", of = ["y"] }
nodes.y = { type = "Not", of = ["x"] }`,
		tree:   "T",
		faults: []string{`3:7: warning: node "draft" is never used`, `4:7: warning: node "x" is never used`},
	},
	{
		name:   "long name",
		text:   fmt.Sprintf("root = { type = 'S', name = '%s' }", strings.Repeat("é", 101)),
		tree:   "S",
		faults: []string{`1:29: error: this name is 202 bytes long; the limit is 200`},
	},
}

func TestStructure(t *testing.T) {
	for _, test := range structures {
		t.Run(test.name, func(t *testing.T) {
			tree, faults := parseTree(test.text)
			if got := sketch(tree.Root); got != test.tree {
				t.Errorf("got  %s\nwant %s", got, test.tree)
			}
			var got []string
			for _, fault := range faults {
				got = append(got, strings.TrimPrefix(fault.String(), "f:"))
			}
			if diff := cmp.Diff(test.faults, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestUsesOfOneTableAreIndependent(t *testing.T) {
	var faults fault.List
	tables, _ := tomldoc.Parse("patch", []byte(`rest = { type = "Wait", seconds = 1 }`), &faults)
	nodes := newNodeReader("other", tables, &faults)
	first, second := nodes.Expand(ast.Literal{Data: "rest"}, Branch), nodes.Expand(ast.Literal{Data: "rest"}, Branch)
	nodes.warnUnused("")
	first.Fields[0].Value.Data = 5.0
	if second.Fields[0].Value.Data != 1.0 || second.Mod != "other" || len(faults) > 0 {
		t.Errorf("the second use is %+v, with faults %v", second, faults)
	}
}

func FuzzParse(f *testing.F) {
	for _, test := range structures {
		f.Add(test.text)
	}
	f.Add(chain(6, 2, `{ type = "T" }`))
	f.Fuzz(func(t *testing.T, text string) {
		tree, faults := parseTree(text)
		seen := map[*ast.Node]bool{}
		var visit func(defs ...*ast.Node)
		visit = func(defs ...*ast.Node) {
			for _, def := range defs {
				if seen[def] || len(seen) == ast.MaxNodes || def.Pos.Line == 0 || def.Type == "" && !faults.HasErrors() {
					t.Fatalf("node %d is %+v, with faults %v", len(seen), def, faults)
				}
				seen[def] = true
				visit(def.Decorators...)
				visit(def.Services...)
				visit(def.Children...)
			}
		}
		if tree.Root != nil {
			visit(tree.Root)
		} else if !faults.HasErrors() {
			t.Fatal("there is no root, and no error")
		}
	})
}
