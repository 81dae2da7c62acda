package semantics

import (
	"strings"
	"testing"

	"github.com/btlua/btlua"
)

func TestNodesAreNumberedDepthFirst(t *testing.T) {
	gate := decorators(node("D first"), node("Or", of(node("D left"), node("Not", of(node("D right"))))))
	task := node("Busy task", services(node("Quiet ofTask")), decorators(node("D onTask")))
	inner := node("Sequence inner", children(task), services(node("Quiet ofInner")), gate)
	root := node("Selector root", children(inner, node("Busy last")), services(node("Quiet ofRoot")))
	var labels []string
	for _, n := range (scenario{root: root}).start(t, btlua.Options{}).Tree("main").Nodes {
		labels = append(labels, n.Label())
	}
	const want = "root ofRoot first left right inner ofInner onTask ofTask task last"
	if got := strings.Join(labels, " "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestTheEarlierClaimWins(t *testing.T) {
	flat := selector(node("Busy fight", when("alarm", "both")), node("Busy look", when("noise", "both")), node("Busy rest"))
	check(t, []scenario{{
		name: "when it comes first", frames: 3, root: flat, show: "start",
		inputs: inputs{2: {raise("alarm"), raise("noise")}},
		want:   "1 start rest\n2 start fight",
	}, {
		name: "when it comes last", frames: 3, root: flat, show: "start",
		inputs: inputs{2: {raise("noise"), raise("alarm")}},
		want:   "1 start rest\n2 start fight",
	}, {
		name: "a late node of the outer tree is earlier than the first of a subtree", frames: 4, show: "start",
		root:   selector(fail("x", when("count", "none")), node("Busy fight", when("alarm", "both")), subtree("sub")),
		trees:  trees{"sub": tree(selector(node("Busy look", when("noise", "both")), node("Busy rest")))},
		inputs: inputs{3: {raise("alarm"), raise("noise")}},
		want:   "1 start sub\n2 start rest\n3 start fight",
	}})
}
