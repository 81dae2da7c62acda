package semantics

import (
	"testing"

	"github.com/btlua/btlua/host/blackboard"
)

func TestSubtrees(t *testing.T) {
	check(t, []scenario{{
		name: "one runs once and gives its task its result", frames: 4,
		root:  selector(subtree("sub"), node("Busy next")),
		trees: trees{"sub": tree(node("Sequence", services(node("Quiet q")), children(fail("inner"))))},
		want: `
			1 start sub; on q
			2 start inner; finish inner failed
			3 finish sub failed; off q; start next`,
	}, {
		name: "a claim aborts only the deepest task", frames: 4, show: "start abort finish",
		root:   guard(subtree("outer")),
		trees:  trees{"outer": tree(subtree("inner")), "inner": tree(node("Busy deep"))},
		inputs: inputs{4: {raise("alarm")}},
		want: `
			1 start outer
			2 start inner
			3 start deep
			4 abort deep; finish deep aborted; finish inner aborted; finish outer aborted; start fight`,
	}, {
		name: "one may be left before its first task", frames: 3, show: "start abort finish",
		root:   guard(subtree("sub")),
		trees:  trees{"sub": tree(node("Busy never"))},
		inputs: inputs{2: {raise("alarm")}},
		want:   "1 start sub\n2 finish sub aborted; start fight",
	}, {
		name: "each place keeps its own state from visit to visit", frames: 7, loop: true, show: "log",
		root:  sequence(subtree("sub"), subtree("sub")),
		trees: trees{"sub": tree(node("A"))},
		lua:   `function A:ReceiveExecute() self.runs = (self.runs or 0) + 1 print(self.runs) return true end`,
		want:  "2 log A 1\n4 log A 1\n7 log A 2",
	}})
}

func TestSubtreeArguments(t *testing.T) {
	add := node("Increment add", "key = 'n'")
	check(t, []scenario{{
		name: "a key stands for the caller's, in built-in and Lua nodes", frames: 4, show: "set log",
		root:  subtree("sub", "with = { n = '$count' }"),
		trees: trees{"sub": tree(sequence(add, node("A"), node("C", "into = 'n'", "value = '$n'")), "n = 'int'")},
		lua: `function A:ReceiveExecute(agent) agent.bb.n = agent.bb.n + 10 return true end
			local C = bt.task("C", { into = bt.key("int"), value = bt.int(0) })
			function C:ReceiveExecute(agent) agent.bb[self.into] = self.value * 2 end`,
		want: "2 set count 1\n3 set count 11\n4 set count 22",
	}, {
		name: "two keys may change places", frames: 3, show: "set",
		root:  subtree("sub", "with = { alarm = '$noise', noise = '$alarm' }"),
		trees: trees{"sub": tree(sequence(node("SetKey", "key = 'alarm'", "value = true"), node("A")))},
		lua:   `function A:ReceiveExecute(agent) agent.bb.noise = agent.bb.alarm end`,
		want:  "2 set noise true\n3 set alarm true",
	}, {
		name: "an observer watches the caller's key through two levels", frames: 6, show: "start",
		root: subtree("outer", "with = { danger = '$noise' }"),
		trees: trees{
			"outer": tree(subtree("inner", "with = { alarm = '$danger' }"), "danger = 'bool'"),
			"inner": tree(guard(node("Busy rest"))),
		},
		inputs: inputs{4: {raise("alarm")}, 6: {raise("noise")}},
		want:   "1 start outer\n2 start inner\n3 start rest\n6 start fight",
	}, {
		name: "the root's decorators observe in the caller, on the subtree's keys", frames: 5, show: "start abort",
		root:   selector(subtree("sub", "with = { alarm = '$noise' }"), node("Busy rest")),
		trees:  trees{"sub": tree(node("Sequence", when("alarm", "both"), children(node("Busy fight"))))},
		inputs: inputs{2: {raise("alarm")}, 3: {raise("noise")}, 5: {lower("noise")}},
		want:   "1 start rest\n3 abort rest; start sub\n4 start fight\n5 abort fight; start rest",
	}, {
		name: "a literal starts a key of the place, which is kept between visits", frames: 7, loop: true, show: "set",
		keys:   "n = 'int'",
		root:   sequence(subtree("sub", "with = { n = 10 }"), subtree("sub", "with = { n = 20 }")),
		trees:  trees{"sub": tree(add, "n = 'int'")},
		inputs: inputs{3: {write("n", blackboard.IntValue(5))}},
		want:   "2 set n 11\n3 set n 5\n4 set n 21\n7 set n 12",
	}, {
		name: "without an argument, keys of one name are one key", frames: 4, show: "set",
		root:  sequence(subtree("sub"), subtree("sub")),
		trees: trees{"sub": tree(add, "n = 'int'")},
		want:  "2 set n 1\n4 set n 2",
	}, {
		name: "a private key belongs to its place, whatever the caller has of that name", frames: 5, show: "set log",
		keys:  "n = { type = 'string', default = 'outer' }",
		root:  sequence(subtree("sub"), subtree("sub"), node("Log", "text = '$n'")),
		trees: trees{"sub": tree(add, "n = { type = 'int', default = 7, private = true }")},
		want:  "2 set n 8\n4 set n 8\n5 log Log outer",
	}, {
		name: "the caller cannot reach a private key", frames: 3, show: "set",
		root:  sequence(subtree("sub"), node("A")),
		trees: trees{"sub": tree(add, "n = { type = 'int', private = true }")},
		lua:   `function A:ReceiveExecute(agent) return agent.bb.n end`,
		want:  "2 set n 1\n3 error A ...undeclared key \"n\"...",
	}})
}

func TestDynamicSubtrees(t *testing.T) {
	jobs := trees{
		"dig": tree(node("Busy dig")), "haul": tree(node("Slow haul")),
		"clash": tree(node("Busy never"), "load = 'string'"),
		"gated": tree(node("Sequence root", when("alarm", "none"), children(node("Busy inside")))),
		"again": tree(node("RunBehaviorDynamic nested", "tag = 'job'")),
	}
	job := node("RunBehaviorDynamic job", "tag = 'job'")
	digs := node("RunBehaviorDynamic job", "tag = 'job'", "tree = 'dig'")
	const digging = "1 start job\n2 start dig\n"
	check(t, []scenario{{
		name: "with no tree the task fails at once", frames: 2, root: job, trees: jobs,
		want: "1 start job; finish job failed\n2 end failed",
	}, {
		name: "another tree restarts the task, and nil goes back to the default", frames: 9, root: digs, trees: jobs,
		inputs: inputs{3: {assign("job", "haul")}, 5: {assign("job", "")}},
		want: digging + `
			3 abort dig; finish dig aborted; finish job aborted; start job
			4 start haul
			5 abort haul
			6 finish haul aborted
			7 finish job aborted; start job
			8 start dig`,
	}, {
		name: "the same tree, or another tag, changes nothing", frames: 5, root: digs, trees: jobs,
		inputs: inputs{3: {assign("job", "dig"), assign("job.night", "haul"), assign("jo", "haul")}},
		want:   digging,
	}, {
		name: "the choice outlives a stop", frames: 4, root: job, trees: jobs, show: "start",
		inputs: inputs{1: {assign("job", "dig")}, 3: {stop, restart}},
		want:   digging + "3 start job\n4 start dig",
	}, {
		name: "a task of the subtree may replace it as it starts", frames: 5, show: "start abort",
		root:  node("RunBehaviorDynamic job", "tag = 'job'", "tree = 'think'"),
		trees: trees{"think": tree(node("A")), "dig": jobs["dig"]},
		lua:   `function A:ReceiveExecute(agent) agent:SetDynamicSubtree("job", "dig") end`,
		want:  "1 start job\n2 start A\n3 abort A; start job\n4 start dig",
	}, {
		name: "a tree that is running already is an error", frames: 3, root: job, trees: jobs,
		inputs: inputs{1: {assign("job", "again")}},
		want: `
			1 start job
			2 start nested; error nested ..."again" is running already...; finish nested failed
			3 finish job failed; end failed`,
	}, {
		name: "so is the agent's own", frames: 1, root: job, trees: jobs,
		inputs: inputs{1: {assign("job", "main")}},
		want:   `1 start job; error job ..."main" is running already...; finish job failed`,
	}, {
		name: "keys that clash are an error that does no lasting harm", frames: 4, root: job, trees: jobs, loop: true,
		keys:   "load = 'int'",
		inputs: inputs{1: {assign("job", "clash")}, 3: {assign("job", "dig"), write("load", blackboard.IntValue(3))}},
		want: `
			1 start job; error job ...the key "load"...; finish job failed
			2 end failed
			3 set load 3; start job
			4 start dig`,
	}, {
		name: "the root's decorators are ignored, with a warning", frames: 2, root: job, trees: jobs,
		inputs: inputs{1: {assign("job", "gated")}},
		want:   "1 start job; warning root ...ignored...\n2 start inside",
	}, {
		name: "an unknown name is the script's error", frames: 1, root: node("A"), trees: jobs,
		lua:  `function A:ReceiveExecute(agent) agent:SetDynamicSubtree("job", "digg") end`,
		want: `1 start A; error A ..."digg"...; finish A failed`,
	}})
}
