package semantics

import "testing"

func TestServices(t *testing.T) {
	twice := decorators(node("Loop", "count = 2"))
	check(t, []scenario{{
		name: "a composite's waits out its interval, a task's ticks at once", frames: 6, show: "log",
		root: sequence(node("Sequence", services(node("Pulse outer", "interval = 0.3")),
			children(node("Busy", services(node("Pulse own", "interval = 0.3")))))),
		want: "1 log own 0.1\n3 log outer 0.3\n4 log own 0.3\n6 log outer 0.3",
	}, {
		name: "a search start can open the gates behind it", frames: 1,
		root: sequence(node("Sequence", services(node("S", "tick_on_search_start = true")),
			children(node("Busy fight", when("alarm", "none"))))),
		lua: `function S:ReceiveSearchStart() print("search") end
			function S:ReceiveTick(agent, dt) print(dt) agent.bb.alarm = true end`,
		want: "1 log S search; log S 0; set alarm true; on S; start fight",
	}, {
		name: "a repeat keeps a composite's on, but not a task's", frames: 3, show: "on off",
		root: sequence(node("Sequence", twice, services(node("Quiet outer")), children(succeed("a", services(node("Quiet own")))))),
		want: "1 on outer; on own\n2 off own; on own\n3 off own; off outer",
	}, {
		name: "a countdown stands still while the service is off", frames: 8, loop: true, show: "log",
		root: sequence(node("Sequence", services(node("Pulse p", "interval = 0.5")), children(wait("a", 0.2))), wait("b", 0.2)),
		want: "7 log p 0.5",
	}, {
		name: "a looping root's stay on, with a search start for each pass", frames: 4, loop: true, show: "on off log end",
		root: node("Sequence", services(node("S")), children(succeed("a"))),
		lua:  `function S:ReceiveSearchStart() print("search") end`,
		want: "0 log S search; on S\n1 log S search\n2 end succeeded\n3 log S search\n4 end succeeded",
	}})
}
