package semantics

import (
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/tests/internal/rig"
)

var backend host.Backend

// probes comes before a scenario's own Lua. The one-letter classes are blank,
// for the scenario to give callbacks.
const probes = `
local A, B = bt.task("A", {}), bt.task("B", {})
local D, E = bt.decorator("D", { key = bt.key(nil, { optional = true }) }), bt.decorator("E", { key = bt.key(nil, { optional = true }) })
local S = bt.service("S", {})

local Busy = bt.task("Busy", {})
function Busy:ReceiveExecute() end

local Ticker = bt.task("Ticker", {})
function Ticker:ReceiveTick() print("tick") end

-- Slow's abort ends in the frame after it began.
local Slow = bt.task("Slow", {})
function Slow:ReceiveExecute() end
function Slow:ReceiveAbort() bt.wait(0.2) return true end

local Pulse = bt.service("Pulse", {})
function Pulse:ReceiveTick(agent, dt) print(dt) end

bt.service("Quiet", {})

local Monitor = bt.decorator("Monitor", {})
function Monitor:ReceiveExecutionStart() print("entered") end
function Monitor:ReceiveExecutionFinish(agent, result) print(result) end
`

// A scenario is one agent on the tree "main" at 10 Hz, and what it must do.
type scenario struct {
	name string
	// root is the root of "main", and trees has the files of further trees.
	root  string
	trees trees
	// keys declares keys of "main" beyond the usual ones.
	keys string
	lua  string
	loop bool
	// inputs are given ahead of the agent's turn in their frame.
	inputs inputs
	frames int
	// show lists the kinds of event to compare, if not all.
	show string
	want string
}

type (
	trees  map[string]string
	input  func(*rig.Rig, *host.Agent) error
	inputs map[int][]input
)

func (s scenario) start(t *testing.T, options btlua.Options, types ...*host.Type) *rig.Rig {
	t.Helper()
	files := rig.Files{"nodes/probes.lua": probes + s.lua, "trees/main.toml": tree(s.root, s.keys)}
	for name, text := range s.trees {
		files["trees/"+name+".toml"] = text
	}
	return rig.New(t, rig.Load(t, files, btlua.Types(types...)), options)
}

func (s scenario) play(t *testing.T) *rig.Rig {
	t.Helper()
	r := s.start(t, btlua.Options{})
	agent := r.Start("main", !s.loop)
	for frame := 1; frame <= s.frames; frame++ {
		backend.StepWith(r.Host.Host, func() {
			for _, give := range s.inputs[frame] {
				r.Must(give(r, agent))
			}
		})
	}
	return r
}

func check(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) { s.play(t).Expect(s.want, strings.Fields(s.show)...) })
	}
}

func stop(_ *rig.Rig, a *host.Agent) error    { return a.Stop() }
func restart(_ *rig.Rig, a *host.Agent) error { return a.Restart() }
func remove(_ *rig.Rig, a *host.Agent) error  { return a.Remove() }
func pause(_ *rig.Rig, a *host.Agent) error   { return a.Pause() }
func resume(_ *rig.Rig, a *host.Agent) error  { return a.Resume() }

func write(key string, v blackboard.Value) input {
	return func(_ *rig.Rig, a *host.Agent) error { return a.Set(key, v) }
}
func raise(key string) input { return write(key, blackboard.BoolValue(true)) }
func lower(key string) input { return write(key, blackboard.BoolValue(false)) }
func count(n int) input      { return write("count", blackboard.IntValue(n)) }

func send(name string) input {
	return func(_ *rig.Rig, a *host.Agent) error { return a.Send(name, blackboard.Value{}) }
}

func runOnce(tree string) input {
	return func(r *rig.Rig, a *host.Agent) error { return a.Run(r.Tree(tree), true) }
}

// assign sets a dynamic subtree, or with no name goes back to the default.
func assign(tag, tree string) input {
	return func(r *rig.Rig, a *host.Agent) error {
		if tree == "" {
			return a.SetDynamicSubtree(tag, nil)
		}
		return a.SetDynamicSubtree(tag, r.Tree(tree))
	}
}
