package modfiles

import (
	"fmt"
	"strings"
	"testing"

	"github.com/btlua/btlua/internal/ast"
)

// chain writes composites that each name the next one several times, down to last.
func chain(composites, times int, last string) string {
	var text strings.Builder
	text.WriteString("root = 'n0'\n")
	for i := range composites {
		next := strings.Repeat(fmt.Sprintf("'n%d',", i+1), times)
		fmt.Fprintf(&text, "nodes.n%d = { type = 'S', children = [%s] }\n", i, next)
	}
	fmt.Fprintf(&text, "nodes.n%d = %s\n", composites, last)
	return text.String()
}

func nested(depth int, opening, innermost string) string {
	return strings.Repeat(opening, depth) + innermost + strings.Repeat("] }", depth)
}

func TestLimits(t *testing.T) {
	const task, composite, not = "{ type = 'T' }", "{ type = 'S', children = [", "{ type = 'Not', of = ["
	decorated := func(depth int) string { return "{ type = 'T', decorators = [" + nested(depth, not, task) + "] }" }
	const tooMany = "f:1:8: error: the tree has more than 65000 nodes, counting each use of a named node anew"
	for name, test := range map[string]struct {
		text, fault string
		rootless    bool
	}{
		"deepest inline": {text: "root = " + nested(ast.MaxDepth, composite, decorated(ast.MaxDepth))},
		"most nodes":     {text: chain(1, ast.MaxNodes-1, task)},
		"too deep": {
			text:  chain(ast.MaxDepth+1, 1, task),
			fault: "f:202:7: error: composites are nested more than 200 deep here",
		},
		"condition too deep": {
			text:  "root = " + decorated(ast.MaxDepth+1),
			fault: "f:1:4436: error: And, Or and Not are nested more than 200 deep here",
		},
		"one node too many":    {text: chain(1, ast.MaxNodes, task), fault: tooMany, rootless: true},
		"doubling":             {text: chain(40, 2, task), fault: tooMany, rootless: true},
		"doubling past an int": {text: chain(150, 2, task), fault: tooMany, rootless: true},
		"a large parameter used often": {
			text:     chain(1, 1000, "{ type = 'T', route = ["+strings.Repeat("1,", 1000)+"] }"),
			fault:    "f:1:8: error: the tree's parameters have more than 1000000 values, counting each use of a named node anew",
			rootless: true,
		},
		"long loop": {
			text: chain(19, 1, composite+"'n0'] }"),
			fault: `f:21:39: error: node "n0" contains itself: "n0" -> "n1" -> "n2" -> "n3" -> "n4" -> (10 more) -> ` +
				`"n15" -> "n16" -> "n17" -> "n18" -> "n19" -> "n0"`,
		},
	} {
		tree, faults := parseTree(test.text)
		if faults.String() != test.fault || (tree.Root == nil) != test.rootless {
			t.Errorf("%s: rootless is %v, and\n got %s\nwant %s", name, tree.Root == nil, faults, test.fault)
		}
	}
}

// wideTree writes a tree of about the given number of nodes, in branches of five.
func wideTree(nodes int) string {
	var names, tables strings.Builder
	for i := range nodes / 5 {
		fmt.Fprintf(&names, "  \"branch%d\",\n", i)
		fmt.Fprintf(&tables, `
[nodes.branch%[1]d]
type = "Sequence"
decorators = [{ type = "Blackboard", key = "alert", op = "==", value = %[1]d, aborts = "both" }]
children = [{ type = "MoveTo", target = "$enemy", radius = 1.5 }, "rest%[1]d", { type = "Strike", damage = 12 }]

[nodes.rest%[1]d]
type = "Wait"
seconds = 2
`, i)
	}
	return "root = \"top\"\n[nodes.top]\ntype = \"Selector\"\nchildren = [\n" + names.String() + "]\n" + tables.String()
}

func BenchmarkParse(b *testing.B) {
	for _, nodes := range []int{1000, 10000, 60000} {
		b.Run(fmt.Sprintf("%d nodes", nodes), func(b *testing.B) {
			text := wideTree(nodes)
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				if _, faults := parseTree(text); len(faults) > 0 {
					b.Fatal(faults)
				}
			}
		})
	}
}
