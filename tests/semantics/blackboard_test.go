package semantics

import (
	"fmt"
	"strings"
	"testing"
)

func TestWrites(t *testing.T) {
	check(t, []scenario{{
		name: "an equal value is no change", frames: 1, root: node("A"), show: "set",
		keys: "spot = 'vector'\nmarks = 'tags'\nroute = 'table'",
		lua: `function A:ReceiveExecute(agent)
				local bb = agent.bb
				bb.count, bb.alarm = 0, false
				bb.spot = bt.vec(1, 2) bb.spot = bt.vec(1, 2, 0)
				bb.marks = { "b", "a" } bb.marks = { "a", "b", "a" }
				bb.route = { 1, { 2 } } bb.route = { 1, { 2 } } bb.route = { 1, { 3 } }
			end`,
		want: "1 set spot [1 2 0]; set marks [a b]; set route [1 [2]]; set route [1 [3]]",
	}, {
		name: "clearing gives the empty value, not the default", frames: 1, root: node("A"), show: "set",
		keys: "health = { type = 'float', default = 9 }\nmood = { type = 'enum', values = ['calm', 'cross'], default = 'cross' }\n" +
			"spot = { type = 'vector', default = [0, 0] }",
		lua:  `function A:ReceiveExecute(agent) agent.bb.health = nil agent.bb.mood = nil agent.bb.spot = nil end`,
		want: "1 set health 0; set mood calm; set spot <nil>",
	}, {
		name: "the wrong type is an error that changes nothing", frames: 2, show: "set log",
		root: selector(node("A"), node("B")),
		lua: `function A:ReceiveExecute(agent) agent.bb.count = 4 agent.bb.count = "five" end
			function B:ReceiveExecute(agent) print(agent.bb.count) end`,
		want: "1 set count 4; error A ...\"count\"...\n2 log B 4",
	}})
}

// watchers runs a task under decorators that check only when their keys change.
func watchers(task string, watching ...string) string {
	for i, w := range watching {
		head, key, _ := strings.Cut(w, ":")
		watching[i] = node(head, "aborts = 'self'", fmt.Sprintf("key = %q", key))
	}
	return sequence(node(task, decorators(watching...)))
}

const onChangeOnly = "D.CheckOnlyOnBlackboardChange, E.CheckOnlyOnBlackboardChange = true, true\n"

func TestNotifications(t *testing.T) {
	const tells = onChangeOnly + `function D:PerformConditionCheck() if bt.frame() > 1 then print("told") end return true end
		`
	check(t, []scenario{{
		name: "the latest watcher is told first, before the write returns", frames: 2, show: "set log",
		root: watchers("A", "D old:alarm", "D other:noise", "D new:alarm"),
		lua:  tells + `function A:ReceiveTick(agent) if bt.frame() == 2 then agent.bb.alarm = true print("written") end end`,
		want: "2 set alarm true; log new told; log old told; log A written",
	}, {
		name: "a watcher's own write is told in full first", frames: 2, show: "set log",
		root:   watchers("Busy", "D outer:alarm", "D inner:noise", "E:alarm"),
		lua:    tells + `function E:PerformConditionCheck(agent) agent.bb.noise = agent.bb.alarm return true end`,
		inputs: inputs{2: {raise("alarm")}},
		want:   "2 set alarm true; set noise true; log inner told; log outer told",
	}})
}

func TestWritesNestAtMost32Deep(t *testing.T) {
	var want strings.Builder
	for n := 1; n <= 32; n++ {
		fmt.Fprintf(&want, "2 set count %d\n", n)
	}
	scenario{
		frames: 3, root: watchers("Busy", "D:count"), inputs: inputs{2: {count(1)}, 3: {count(0)}},
		lua: onChangeOnly + `function D:PerformConditionCheck(agent)
				if agent.bb.count > 0 then agent.bb.count = agent.bb.count + 1 end
				return true
			end`,
	}.play(t).Expect(want.String()+"2 error D ...nested more than 32 deep...; end failed\n3 set count 0", "set", "end")
}
