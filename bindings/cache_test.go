package bindings_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
)

const guardedTree = `root = { type = "Selector", children = [
  { type = "Wait", name = "yes", seconds = 1e6, decorators = [{ type = "C", live = "$n", which = "n", aborts = "both" }] },
  { type = "Wait", name = "no", seconds = 1e6 },
] }
`

// watched is a host at 10 Hz whose agents wait in a branch called yes or no, as a condition says.
type watched struct {
	*btlua.Host
	t    *testing.T
	logs []string
}

func condition(body string) string {
	return cachePrelude + `local C = newCondition("C") function C:PerformConditionCheck(agent) local bb = agent.bb ` + body + " end\n"
}

func watch(t *testing.T, script, tree string, options btlua.Options, files ...string) *watched {
	t.Helper()
	mod := fstest.MapFS{"nodes/t.lua": {Data: []byte(script)}, "trees/main.toml": {Data: []byte(tree + cacheKeys)}}
	for i := 0; i < len(files); i += 2 {
		mod[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	w := &watched{t: t}
	mods, err := btlua.Load(mod)
	w.ok(err)
	options.Hz, options.Trace = 10, func(e *trace.Event) {
		if e.Text != "" {
			w.logs = append(w.logs, e.Words())
		}
	}
	w.Host, err = mods.NewHost(options)
	w.ok(err)
	return w
}

func (w *watched) ok(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *watched) spawn(keys ...btlua.Keys) {
	w.t.Helper()
	for _, first := range keys {
		_, err := w.Spawn("main", nil, first)
		w.ok(err)
	}
}

// expect runs some frames, and compares the names of the agents' tasks.
func (w *watched) expect(frames int, want string) {
	w.t.Helper()
	for range frames {
		w.Step()
	}
	var got []string
	for a := range w.Agents() {
		for _, task := range a.Tasks() {
			got = append(got, task.Node().Label())
		}
	}
	if strings.Join(got, " ") != want {
		w.t.Errorf("frame %d: the tasks are %q, want %q; logs: %q", w.Frame(), got, want, w.logs)
	}
}

func (w *watched) profileOf(typeName string) host.NodeProfile {
	for _, p := range w.Profile() {
		if p.Node.TypeName == typeName {
			return p
		}
	}
	return host.NodeProfile{}
}

func TestOrdinaryConditionsAreCached(t *testing.T) {
	for _, body := range []string{
		`return bb.n == 2`, `return bb.n > self.level`, `return self.live == 2`, `return bb[self.which] == 2`,
		`return above(bb.n, limit)`, `return self:Over(bb.n)`, `return bb.n > config.deep.limit`, `return bb.n > heir.limit`,
		`return bb.n > Threshold + self.rank - self.bias`, `return math.sqrt(bb.n) % 2 > 1`, `return bt.vec(bb.n, 0):Length() > 1`,
		`return ("x"):rep(bb.n):long()`, `return ({ [2] = true })[bb.n]`, `return "n" .. bb.n == "n2"`,
		`for _, v in ipairs(list) do if v > 1 and v == bb.n then return true end end`,
		`return bb.mood == "calm" and not bb.flag and not bb.target and bb.text == "" and bb.alarm < bb.n`,
	} {
		t.Run(body, func(t *testing.T) {
			w := watch(t, condition(body), guardedTree, btlua.Options{Profile: true})
			w.spawn(nil, nil, nil, nil)
			w.expect(50, "no no no no")
			// Two agents have to agree, and then the others take their word.
			if p := w.profileOf("C"); p.Calls != 2 || p.Polled != "" {
				t.Errorf("called %d times; polled because %q", p.Calls, p.Polled)
			}
			w.ok(w.Set(w.Agent(3), "n", 2))
			w.expect(1, "no no yes no")
		})
	}
}

// A ration of one turn a frame shows who is awake, since they have to queue.
func TestAgentsSleepOnCachedConditions(t *testing.T) {
	for body, want := range map[string]string{`return bb.n == 2`: "no no no no yes", `return bt.time() >= 0 and bb.n == 2`: "no no no no no"} {
		w := watch(t, condition(body), guardedTree, btlua.Options{WorkPerFrame: 1})
		w.spawn(nil, nil, nil, nil, nil)
		w.expect(20, "no no no no no")
		w.ok(w.Set(w.Agent(5), "n", 2))
		w.expect(1, want)
	}
}

func TestWhyConditionsArePolled(t *testing.T) {
	for body, want := range map[string]string{
		`return bt.time() > 99`:       "it calls time",
		`return math.random() > 1`:    "it calls random",
		`print("x")`:                  "it calls print",
		`return agent.id == 0`:        "it uses agent.id",
		`return world.Find == nil`:    "it uses world.Find",
		`bb.m = 1`:                    "it writes the field m",
		`self.x = 1`:                  "it writes the field x",
		`return count() < 0`:          "it reads the variable n, which changes",
		`return next(self) == "none"`: "it gives an object to a library function",
	} {
		w := watch(t, condition(body), guardedTree, btlua.Options{Profile: true})
		w.spawn(nil)
		w.expect(10, "no")
		if p := w.profileOf("C"); p.Calls < 10 || !strings.HasPrefix(p.Polled, "nodes/t.lua:") || !strings.Contains(p.Polled, want) {
			t.Errorf("%s: called %d times; polled because %q, want %q", body, p.Calls, p.Polled, want)
		}
	}
}

func TestTheProfileNamesAConditionThatRaises(t *testing.T) {
	w := watch(t, condition(`return bb.spot.x > 0`), guardedTree, btlua.Options{Profile: true})
	w.spawn(nil)
	w.expect(3, "no")
	if got := w.profileOf("C").Polled; got != "it raises an error" {
		t.Errorf("polled because %q", got)
	}
}

func TestAnAgentInAConstantIsNotEveryAgent(t *testing.T) {
	tree := strings.Replace(guardedTree, "root = {", `root = { type = "Sequence", children = [{ type = "Enrol" }, {`, 1) + "] }\n"
	w := watch(t, condition(`return boss.bb.n == 1`), tree, btlua.Options{})
	w.spawn(nil, nil)
	w.expect(3, "no no")
	w.ok(w.Set(w.Agent(1), "n", 1))
	w.expect(2, "yes yes")
}

func TestAStringMethodCanBeReplaced(t *testing.T) {
	w := watch(t, condition(`return bb.text:long()`)+`
		local T = bt.task("T") function T:ReceiveExecute() string.long = function() return true end end`,
		guardedTree, btlua.Options{}, "trees/other.toml", `root = { type = "T" }`)
	w.spawn(nil)
	w.expect(3, "no")
	_, err := w.Spawn("other", nil, nil)
	w.ok(err)
	w.expect(2, "yes T")
}

func TestTheMemoTellsTheZerosOfAVectorApart(t *testing.T) {
	w := watch(t, condition(`return 1 / bb.spot.x > 0`), guardedTree, btlua.Options{})
	w.spawn(btlua.Keys{"spot": btlua.Vec{}}, btlua.Keys{"spot": btlua.Vec{}}, btlua.Keys{"spot": btlua.Vec{X: math.Copysign(0, -1)}})
	w.expect(1, "yes yes no")
}

func TestAgentsBorrowNodesUntilTheyWait(t *testing.T) {
	for body, owns := range map[string]bool{
		`agent.bb.m = self.live`:                  false,
		`bt.wait(9)`:                              true,
		`self.x = 1`:                              true,
		`bt.shared.last = self`:                   true,
		`return (function() return self.x end)()`: true,
	} {
		w := watch(t, `local T = bt.task("T", { live = 0 }) function T:ReceiveExecute(agent) `+body+` end`,
			`root = { type = "T", live = "$f" }`, btlua.Options{})
		w.spawn(nil, nil)
		w.expect(1, "T T")
		for a := range w.Agents() {
			if got := bindings.OwnsNode(a.Tasks()[0]); got != owns {
				t.Errorf("%s: agent %d owns its node: %v", body, a.ID(), got)
			}
		}
	}
}

func TestBorrowedNodesKeepAgentsApart(t *testing.T) {
	w := watch(t, `local T = bt.task("T", { live = 0 })
		function T:ReceiveExecute(agent)
			print(agent.id .. " has " .. self.live)
			if agent.id % 2 == 1 then bt.wait(0.3) end
			print(agent.id .. " still " .. self.live)
		end`, `root = { type = "T", live = "$f" }`, btlua.Options{})
	w.spawn(btlua.Keys{"f": 10}, btlua.Keys{"f": 20}, btlua.Keys{"f": 30})
	w.expect(5, "T T T")
	if got, want := fmt.Sprint(w.logs), "[1 has 10 2 has 20 2 still 20 3 has 30 1 still 10 3 still 30]"; got != want {
		t.Errorf("got %s", got)
	}
}
