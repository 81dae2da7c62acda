package keys_test

import (
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/tests/internal/rig"
)

const tame = `blackboard = { trust = "int", name = "string" }
root = { type = "Sequence", children = [{ type = "Log", text = "$trust" }, { type = "Wait", seconds = 99 }] }`

func TestTheKeysOfAComingTreeCanBeWrittenFromLua(t *testing.T) {
	for _, command := range []string{`a:SetDynamicSubtree("t", "tame")`, `a:Run("tame")`} {
		for _, whom := range []string{"agent", "agent.bb.other"} {
			files := rig.Files{
				"trees/tame.toml": tame,
				"trees/pet.toml":  `root = { type = "RunBehaviorDynamic", tag = "t" }`,
				"trees/main.toml": `blackboard = { other = "object" }
					root = { type = "Sequence", children = [{ type = "Tame" }, { type = "RunBehaviorDynamic", tag = "t" }, { type = "Wait", seconds = 99 }] }`,
				"nodes/n.lua": `local Tame = bt.task("Tame")
					function Tame:ReceiveExecute(agent) bt.wait(0.1) local a = ` + whom + " " + command + ` a.bb.trust = 3 return true end`,
			}
			g := start(t, files, "main", "pet")
			check(g.Agent(1).Set("other", blackboard.ObjectValue(g.Agent(2))))
			g.said = nil // that ended the recording
			g.steps(8)
			expect(t, g.heard(), "3")
		}
	}
}

func TestTheKeysOfAComingTreeCanBeWrittenFromGo(t *testing.T) {
	files := rig.Files{
		"trees/tame.toml": tame,
		"trees/main.toml": `root = { type = "Sequence", children = [{ type = "Wait", seconds = 0.2 }, { type = "RunBehaviorDynamic", tag = "t" }] }`,
	}
	eachWay(t, func(t *testing.T, update func(*game, rig.Files)) {
		g := start(t, files, "main")
		if g.Set(g.Agent(1), "trust", 3) == nil {
			t.Error("the agent has a key of a tree that it was not given")
		}
		check(g.Agent(1).SetDynamicSubtree("t", must(g.Library().Tree("", "tame"))))
		expect(t, g.get("trust"), "0")
		g.set(1, "trust", 3)
		g.Step()
		g.mustReplay()
		update(g, files)
		g.steps(8)
		expect(t, g.heard(), "3")
	})
}

func TestMemoryHoldsWhileAHookGrowsItsAgent(t *testing.T) {
	var kept []any
	grow := &host.Type{Name: "Grow", Kind: host.Task, Build: func(*host.Args) host.Hooks {
		return host.Hooks{Remembers: true, Execute: func(c host.Context) host.Status {
			memory, a := c.Memory(), c.Agent()
			kept = append(kept, *memory)
			check(a.SetDynamicSubtree("t", must(a.Host().Library().Tree("", "tame"))))
			check(a.Set("trust", blackboard.FloatValue(3)))
			*memory = "kept"
			return host.Succeeded
		}}
	}}
	r := rig.New(t, rig.Load(t, rig.Files{"trees/tame.toml": tame, "trees/main.toml": `root = { type = "Grow" }`}, btlua.Types(grow)), btlua.Options{})
	r.Start("main", false)
	r.StepTo(4)
	if len(kept) < 2 || kept[1] != "kept" {
		t.Errorf("the node found %v in its memory", kept)
	}
}
