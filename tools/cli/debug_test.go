package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-dap"

	"github.com/btlua/btlua"
)

const debuggedTree = `root = "r"
[blackboard]
n = "int"
route = { type = "table", default = [1, 2] }
[nodes.r]
type = "Selector"
children = [
  { type = "Wait", seconds = 0.1, decorators = [{ type = "High", aborts = "both" }] },
  { type = "Work", decorators = [
    { type = "If", test = "n < 100" }] },
]
`

const debuggedNodes = `local util = require("util")
local calls = 0
local Work = bt.task("Work", { pause = bt.float(0.5) })

function Work:ReceiveExecute(agent)
  -- no code here
  local list = { 10, 20, name = "x" }
  calls = calls + 1
  self.mark = agent.id
  local sum = util.add(list[1], list[2])
  bt.wait(self.pause)
  local a = sum
  local b = a
  agent.bb.n = agent.bb.n + 1
  print(b, math.random(100), list, #agent.bb.route)
  pcall(error, "caught")
  return true
end

local High = bt.decorator("High")
function High:PerformConditionCheck(agent)
  return agent.bb.n > 50
end
`

func debuggedMod(t *testing.T, more map[string]string) {
	files := map[string]string{
		"trees/main.toml": debuggedTree, "nodes/work.lua": debuggedNodes,
		"lib/util.lua": "local M = {}\nfunction M.add(x, y)\n  local z = x + y\n  return z\nend\nreturn M\n",
	}
	maps.Copy(files, more)
	writeDebugMod(t, files)
}

func runUndebugged(line string, options ...btlua.Option) int {
	a := &app{stdout: stream{Writer: io.Discard}, stderr: stream{Writer: io.Discard}, options: options}
	return a.execute(context.Background(), strings.Fields(line))
}

func TestDebugStepsStayInOneAgent(t *testing.T) {
	debuggedMod(t, nil)
	e := launchEditor(t, "run m --agents 3 --frames 40")
	if b := e.breakAt("nodes/work.lua", "agent.id >= 2", 6, 99); !b[0].Verified || b[0].Line != 7 || b[1].Verified {
		t.Errorf("got %+v", b)
	}
	e.expect("configurationDone", "breakpoint", 7)
	waiting := e.stack(1)[0]
	if path, _ := filepath.Abs("m/nodes/work.lua"); waiting.Line != 11 || waiting.Name != "Work:ReceiveExecute" || waiting.Source.Path != path {
		t.Errorf("agent 1 waits at %+v", waiting)
	}
	e.has(e.shown(1), `agent=agent 1 list={ 10, 20, name = "x" } sum=30 Upvalues: calls=1 util={ add = function } self: mark=1 pause=0.5 Blackboard: n=0 route={ 1, 2 }`)
	e.has(e.shown(3), "Blackboard: n=0")
	for _, line := range []int{8, 9, 10} {
		e.expect("next", "step", line)
	}
	e.expect("stepIn", "step", 3)
	e.expect("stepOut", "step", 11)
	for _, line := range []int{12, 13} {
		e.expect("next", "step", line)
	}
	e.has(e.evaluate("a .. ' ' .. agent.id .. ' ' .. tostring(b)").Result, `"30 2 nil"`)
	e.has(e.output.String(), "other agents passed breakpoints")
	e.breakAt("nodes/work.lua", "", 16)
	e.expect("continue", "breakpoint", 16)
	e.has(e.output.String(), "table: #2")
	e.breakAt("nodes/work.lua", "")
	e.expectExit("continue", 0)
}

func TestDebugStepEndsIfItsCallIsAborted(t *testing.T) {
	debuggedMod(t, nil)
	e := launchEditor(t, "run m --frames 60 --set n=70@5 --set n=0@8")
	e.breakAt("nodes/work.lua", "", 11)
	e.expect("configurationDone", "breakpoint", 11)
	e.expect("next", "step", 22)
	e.has(e.output.String(), "aborted")
}

func TestDebugStopsInEveryKindOfFile(t *testing.T) {
	debuggedMod(t, map[string]string{"tests/a_test.lua": `it("works", function()
  local sim = bt.sim()
  local one = sim:spawn("main")
  sim:step()
  sim:reload({ ["lib/other.lua"] = "return 1" })
  assert.has_error(function() error("wanted") end)
  assert.equal(1, one.bb.n)
end)
it("is put off", function() pending() end)`})
	e := newEditor(t)
	if early, stranger := e.breakAt("nodes/work.lua", "", 2), e.breakAt("nowhere.lua", "", 1); !early[0].Verified || stranger[0].Verified {
		t.Errorf("got %+v and %+v", early, stranger)
	}
	e.must("launch", object{"args": []string{"test", "m"}}, nil)
	e.breakAt("tests/a_test.lua", "", 3)
	e.breakAt("lib/util.lua", "", 4)
	e.breakAt("trees/main.toml", "", 10)
	e.expect("configurationDone", "breakpoint", 2)
	e.expect("continue", "breakpoint", 3)
	e.expect("continue", "breakpoint", 10)
	e.has(e.evaluate("n + 5").Result, "5")
	e.expect("continue", "breakpoint", 4)
	if stack := e.stack(1); len(stack) != 3 || stack[2].Line != 4 {
		t.Errorf("got %+v", stack)
	}
	e.expect("continue", "breakpoint", 2)
	e.expect("continue", "exception", 7)
	e.has(e.evaluate("one.bb.n").Result, "0")
	e.expectExit("continue", 1)
}

func TestDebugStopsInACachedCondition(t *testing.T) {
	debuggedMod(t, nil)
	e := launchEditor(t, "run m --agents 10000 --frames 1")
	e.breakAt("nodes/work.lua", "agent.id == 9000", 22)
	e.expect("configurationDone", "breakpoint", 22)
	var body dap.ThreadsResponseBody
	e.must("threads", nil, &body)
	if last := body.Threads[len(body.Threads)-1]; len(body.Threads) > 300 || last.Id != 9000 || e.stop.ThreadId != 9000 {
		t.Errorf("got %d threads, up to %v", len(body.Threads), last)
	}
}

func TestDebugStopsInAWrapOfACachedCondition(t *testing.T) {
	debuggedMod(t, map[string]string{"nodes/z.lua": "bt.wrap('High', 'PerformConditionCheck', function(inner, self, agent)\n return not inner(self, agent) end)"})
	e := launchEditor(t, "run m --agents 5 --frames 1")
	e.breakAt("nodes/z.lua", "agent.id == 5", 2)
	e.expect("configurationDone", "breakpoint", 2)
	e.has(e.evaluate("inner(self, agent)").Result, "error: ")
	e.expect("stepIn", "step", 22)
}

func TestDebugStopsInHandlersOfEvents(t *testing.T) {
	debuggedMod(t, map[string]string{"nodes/z.lua": `bt.on("start", function(event)
  print(event) end)
bt.on("agent_added", function(event)
  bt.shared.gone = event.agent event.agent:Remove() end)
bt.on("agent_removed", function(event)
  print(event) end)`})
	e := launchEditor(t, "run m --frames 3")
	e.breakAt("nodes/z.lua", "event", 2, 4, 6)
	e.expect("configurationDone", "breakpoint", 2)
	e.has(e.shown(e.stop.ThreadId), "event={}")
	for _, line := range []int{4, 6} {
		e.expect("continue", "breakpoint", line)
		e.has(e.shown(e.stop.ThreadId), "Blackboard: n=0")
		e.has(e.evaluate("event.agent.bb.n").Result, "0")
	}
	e.expectExit("next", 0)
}

func TestDebugStopsOnceInEachRoundOfALoop(t *testing.T) {
	debuggedMod(t, map[string]string{"nodes/a.lua": `local n = 0
for i = 1, 3 do n = n + 1 end
for _ in ipairs({ 1, 2 }) do n = n + 1 end
while n < 7 do
  n = n + 1
end
for i = 1, 2 do
  n = n + 1
end`})
	e := launchEditor(t, "run m --frames 0")
	e.breakAt("nodes/a.lua", "", 1)
	e.expect("configurationDone", "breakpoint", 1)
	for _, line := range []int{2, 2, 2, 3, 3, 4, 5, 4, 5, 4, 7, 8, 7, 8, 7} {
		e.expect("next", "step", line)
	}
}

func TestDebugStopsOnErrors(t *testing.T) {
	for name, c := range map[string]struct{ file, text string }{
		"callback": {"lib/util.lua", "return { add = function(x)\n local seen = 7\n return x.y end }"},
		"overrun":  {"lib/util.lua", "return { add = function(x)\n local seen = 7\n while true do end end }"},
		"load":     {"lib/util.lua", "pcall(require, 'bad')\nlocal seen = 7\nerror('no')"},
		"wrap":     {"nodes/z.lua", "bt.wrap('Work', 'ReceiveExecute', function(inner, self, agent)\n local seen = 7\n error('no') end)"},
	} {
		t.Run(name, func(t *testing.T) {
			debuggedMod(t, map[string]string{c.file: c.text, "lib/bad.lua": "error('caught')"})
			e := launchEditor(t, "run m --frames 1")
			e.expect("configurationDone", "exception", 3)
			e.has(e.shown(e.stop.ThreadId), "seen=7")
			var info dap.ExceptionInfoResponseBody
			e.must("exceptionInfo", object{"threadId": e.stop.ThreadId}, &info)
			e.has(e.stop.Text, ":3: "+info.Description)
			e.expectExit("continue", 1)
		})
	}
}

var refusedExpressions = []string{
	"calls = 5", "print(1)", "math.random()", "agent:Send('x')", "bt.wait(1)", "require('util')", "self:FinishExecute(true)",
	"(function() agent.bb.n = 9 end)()", "(function() self.x = 1 end)()", "rawset(bt.shared, 1, 1)", "table.insert(bt.shared, 1)",
	"pcall(print, 1)", "('a'):gsub('a', print)", "setmetatable({}, { __index = print }).x", "setmetatable({}, { __call = print })()",
	"(function() setmetatable({}, { __newindex = bt.shared }).x = 1 end)()", "(function() for _ in print do end end)()",
	"(function() while true do end end)()", "('x'):rep(1e9)", "agent.bb.missing", "1 +",
}

func TestDebugExpressions(t *testing.T) {
	debuggedMod(t, nil)
	e := launchEditor(t, "run m --frames 1")
	e.breakAt("nodes/work.lua", "", 11)
	e.expect("configurationDone", "breakpoint", 11)
	for _, expression := range append(refusedExpressions, "self:ReceiveExecute(agent)") {
		if got := e.evaluate(expression).Result; !strings.HasPrefix(got, "error: ") {
			t.Errorf("%s gave %s", expression, got)
		}
	}
	for expression, want := range map[string]string{
		"util.add(sum, calls)": "31", "self.pause": "0.5", "bt.frame()": "1", "agent.bb.route[2]": "2", "next(bt.shared)": "nil",
		"next(agent.bb)": `"n"`, "bt.inspect(agent.bb.route)": `"{ 1, 2 }"`, "#('' .. bt.vec(1, 2)) > 0": "true",
		"(bt.vec(3, 0) + bt.vec(0, 4)):Length()": "5", "list.name:upper()": `"X"`, "1 +": "error: the expression ends too soon", "nothing.x": "error: attempt to index global 'nothing' (a nil value)",
		"(function() local t = {} for _, v in ipairs(list) do table.insert(t, v) end return table.concat(t) end)()": `"1020"`,
	} {
		if got := e.evaluate(expression).Result; got != want {
			t.Errorf("%s gave %s, want %s", expression, got, want)
		}
	}
	long := e.evaluate("(function() local t = { k = 1 } for i = 1, 2500 do t[i] = i end return t end)()")
	page := e.variables(object{"variablesReference": long.VariablesReference, "filter": "indexed", "start": 2000, "count": 2})
	ranges := e.variables(object{"variablesReference": long.VariablesReference})
	if long.IndexedVariables != 2500 || len(page) != 2 || page[1].Value != "2002" || len(ranges) != 3 {
		t.Errorf("got %d items, the page %v and the ranges %v", long.IndexedVariables, page, ranges)
	}
}

// wander steps at random, and looks at all that it can.
func (e *editor) wander(random *rand.Rand, stops int) {
	expressions := slices.Concat(refusedExpressions[:17], []string{"tostring({})", "agent.bb.route", "agent.pawn.position", "world:Find('x')", "self", "bt.inspect(self)"})
	running := e.do("configurationDone")
	for ; running && stops > 0; stops-- {
		for _, frame := range e.stack(e.stop.ThreadId) {
			for _, scope := range e.scopes(frame.Id) {
				e.variables(object{"variablesReference": scope.VariablesReference})
			}
		}
		e.evaluate(expressions[random.IntN(len(expressions))])
		running = e.do([]string{"next", "stepIn", "stepIn", "stepOut", "continue"}[random.IntN(5)])
	}
	for e.must("setExceptionBreakpoints", object{"filters": []string{}}, nil); running; {
		running = e.do("continue")
	}
}

func TestDebuggingNeverChangesTheRun(t *testing.T) {
	heist, _ := filepath.Abs("../../scripts/heist")
	// Each agent counts until its budget ends, so the trace shows what it had spent before.
	debuggedMod(t, map[string]string{"lib/util.lua": `return { add = function(x, y)
  if math.random(4) > 1 then return (bt.vec(x, 0) + bt.vec(y, 0)).x end
  for i = 1, 1e9 do bt.shared.i = i end
end }`, "nodes/z.lua": `bt.wrap("High", "PerformConditionCheck", function(inner, self, agent)
  return inner(self, agent)
end)`})
	for seed := range uint64(6) {
		line, limits := fmt.Sprintf("run m --agents 6 --frames 100 --seed %d", seed), btlua.Limits{Instructions: 900, FrameInstructions: 2500 * int64(seed)}
		if seed > 3 {
			line, limits = fmt.Sprintf("run %s --frames 600 --seed %d", heist, seed), btlua.Limits{}
		}
		status := runUndebugged(line+" --trace a.jsonl --save a.sav --record a.rec", btlua.WithLimits(limits))
		for _, debugged := range []string{line + " --trace b.jsonl --save b.sav", "replay a.rec " + strings.Fields(line)[1] + " --trace b.jsonl"} {
			e := newEditor(t, btlua.WithLimits(limits))
			e.must("launch", object{"args": strings.Fields(debugged), "stopOnEntry": true}, nil)
			e.breakAt("nodes/work.lua", "tostring({}) and agent.bb.route", 7, 14, 22)
			scripts, _ := filepath.Glob(filepath.Join(heist, "nodes", "*.lua"))
			for _, script := range scripts {
				e.must("setBreakpoints", object{"source": object{"path": script}, "breakpoints": []object{{"line": 20}, {"line": 40, "condition": "bt.frame() % 20 == 0"}}}, nil)
			}
			e.wander(rand.New(rand.NewPCG(seed, 0)), 150)
			e.vanish()
			for _, kind := range []string{".jsonl", ".sav"} {
				a, _ := os.ReadFile("a" + kind)
				if b, _ := os.ReadFile("b" + kind); len(a) == 0 || !bytes.Equal(a, b) || e.exitCode != status {
					t.Errorf("%s: the %s differs, or the status %d is not %d", debugged, kind, e.exitCode, status)
				}
			}
		}
	}
}

func TestDebugReplayOfARenamedMod(t *testing.T) {
	debuggedMod(t, nil)
	if err := os.CopyFS("theirs", os.DirFS("m")); err != nil || runUndebugged("run theirs --frames 40 --record a.rec") != 0 {
		t.Fatal("no recording", err)
	}
	e := launchEditor(t, "replay a.rec m")
	e.breakAt("nodes/work.lua", "", 14)
	e.expect("configurationDone", "breakpoint", 14)
	e.expectExit("continue", 0)
}

func TestDebugPausesWithoutScripts(t *testing.T) {
	writeDebugMod(t, map[string]string{"trees/main.toml": "root = 'w'\n[blackboard]\nn = 'int'\n[nodes.w]\ntype = 'Wait'\n"})
	e := launchEditor(t, "run m --watch")
	e.must("configurationDone", nil, nil)
	if !e.do("pause") || e.stop.Reason != "pause" {
		t.Fatalf("got %+v", e.stop)
	}
	e.has(e.shown(e.stop.ThreadId), "Blackboard: n=0")
	e.expectExit("terminate", 0)
}

func TestDebugBadInput(t *testing.T) {
	debuggedMod(t, nil)
	e := newEditor(t)
	for _, message := range []string{
		`{`, `[]`, `{"seq":1,"type":"request","command":"dance"}`, `{"seq":1,"type":"request","command":"next","arguments":{"threadId":"x"}}`,
		`{"seq":1,"type":"request","command":"stackTrace"}`, `{"seq":1,"type":"request","command":"launch"}`,
		`{"seq":1,"type":"request","command":"launch","arguments":{"args":"run m"}}`,
		`{"seq":1,"type":"request","command":"launch","arguments":{"args":["studio"]}}`,
		`{"seq":1,"type":"request","command":"launch","arguments":{"args":["run","m"],"cwd":"nowhere"}}`,
	} {
		if m := e.raw([]byte(message)); m.Success || m.Message == "" {
			t.Errorf("%s gave %+v", message, m)
		}
	}
	_, _ = io.WriteString(e.to, "Nonsense\r\n\r\n")
	if <-e.served == nil {
		t.Error("a wrong header gave no error")
	}

	e = launchEditor(t, "run m --save left.sav")
	if b := e.breakAt("nodes/work.lua", "1 +", 7); b[0].Verified {
		t.Errorf("got %+v", b)
	}
	var counted struct{ Breakpoints []struct{ Verified bool } }
	e.must("setBreakpoints", object{"source": object{"path": "m/nodes/work.lua"}, "breakpoints": []object{{"line": 7, "hitCondition": "3"}, {"line": 11}}}, &counted)
	if b := counted.Breakpoints; b[0].Verified || !b[1].Verified {
		t.Errorf("with a hit count and without, got %+v", b)
	}
	e.breakAt("nodes/work.lua", "", 7)
	e.expect("configurationDone", "breakpoint", 7)
	for command, argument := range map[string]string{"stackTrace": "threadId", "next": "threadId", "scopes": "frameId", "variables": "variablesReference"} {
		if e.ask(command, object{argument: 77}).Success {
			t.Errorf("%s took a wrong %s", command, argument)
		}
	}
	e.vanish()
	if _, err := os.Stat("left.sav"); err != nil || <-e.served != nil {
		t.Errorf("the run did not end cleanly: %v", err)
	}
}

func TestDebugKeepsAGamesPrintingOutOfTheProtocol(t *testing.T) {
	writeDebugMod(t, map[string]string{"trees/main.toml": "root = 'w'\n[nodes.w]\ntype = 'Wait'\n"})
	e := launchEditor(t, "run m --scene town --frames 1", btlua.GameScene("town", func(*btlua.Stage) error {
		fmt.Println("from the game")
		return os.ErrClosed
	}))
	e.expectExit("configurationDone", 1)
	e.has(e.output.String(), "from the game")
}
