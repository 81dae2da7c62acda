package persist_test

import (
	"fmt"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tests/internal/rig"
)

// jobFiles has agents go from job to job at random, by dynamic subtrees under two tags,
// one within the other, and by Run. Each picks among a few jobs of its own.
func jobFiles(jobs, each int) rig.Files {
	files := rig.Files{
		"nodes/jobs.lua": fmt.Sprintf(`
			local function pick(agent) return (agent.id * 7 + math.random(%d)) %% %d end
			local Pick = bt.task("Pick")
			function Pick:ReceiveExecute(agent)
			  agent:SetDynamicSubtree("job", "job" .. pick(agent))
			  agent:SetDynamicSubtree("chore", "chore" .. math.random(2))
			  if math.random(8) == 1 then agent:Run("job" .. pick(agent)) end
			  return true
			end
			local Work = bt.task("Work", { key = "" })
			function Work:ReceiveExecute(agent)
			  self.times = (self.times or 0) + 1
			  agent.bb[self.key] = agent.bb[self.key] + 1
			  agent.bb.tired = math.random(3) == 1
			  bt.wait(0.2)
			  print(self.times, agent.bb[self.key], agent.bb.own)
			  agent.bb.own = agent.bb.own + 1
			  if math.random(3) == 1 then agent:Run("main") end
			  return true
			end`, each, jobs),
		"trees/main.toml": `root = { type = "Sequence", children = [{ type = "Pick" }, { type = "RunBehaviorDynamic", tag = "job" }] }`,
	}
	const tree = `
		blackboard = { %[1]s = { type = "int", default = %[2]d }, tired = "bool", own = { type = "int", private = true } }
		root = { type = "Selector", children = [
		  { type = "SetKey", key = "tired", value = false, decorators = [{ type = "Blackboard", key = "tired", aborts = "lower_priority" }, { type = "Cooldown", seconds = 3 }] },
		  { type = "Sequence", children = [{ type = "Work", key = "%[1]s" }, %[3]s] },
		] }`
	for i := range jobs {
		files[fmt.Sprintf("trees/job%d.toml", i)] = fmt.Sprintf(tree, fmt.Sprint("made", i/2), i, `{ type = "RunBehaviorDynamic", tag = "chore" }`)
	}
	for i := 1; i <= 2; i++ {
		files[fmt.Sprintf("trees/chore%d.toml", i)] = fmt.Sprintf(tree, "chores", i, `{ type = "Wait", seconds = 0.1 }`)
	}
	return files
}

func startJobs(mods *btlua.Mods, agents int, options btlua.Options) *btlua.Host {
	options.Hz = 10
	h := must(mods.NewHost(options))
	for range agents {
		must(h.Spawn("main", nil, nil))
	}
	return h
}

func stepBy(h *btlua.Host, frames int) {
	for range frames {
		h.Step()
	}
}

func TestTreesRunInAnyOrderSurviveSavesAndReloads(t *testing.T) {
	mods := rig.Load(t, jobFiles(12, 12))
	var unbroken, broken recorder
	stepBy(startJobs(mods, 40, btlua.Options{Trace: unbroken.observe}), 240)
	options := btlua.Options{Trace: broken.observe}
	h := startJobs(mods, 40, options)
	for range 4 {
		stepBy(h, 29)
		h = must(saveAndRestore(h, mods, options))
		stepBy(h, 31)
		must(h.Reload(mods.Reread()))
	}
	if err := broken.mustEqual(&unbroken); err != nil || h.Errors() > 0 {
		t.Errorf("%d errors; %v", h.Errors(), err)
	}
}

func TestAnAgentCostsByTheTreesThatItHasRun(t *testing.T) {
	const agents = 400
	// cost gives the bytes for each agent, once all have run about every job that they will.
	cost := func(jobs int) (memory, file int64) {
		mods := rig.Load(t, jobFiles(jobs, 4))
		before := liveHeap()
		h := startJobs(mods, agents, btlua.Options{})
		stepBy(h, 500)
		memory, file = (liveHeap()-before)/agents, int64(len(saved(t, h)))/agents
		for range 3 {
			must(h.Reload(mods, nil))
			stepBy(h, 20)
		}
		if later := (liveHeap() - before) / agents; later > memory*3/2 {
			t.Errorf("with %d jobs, reloads take an agent from %d to %d bytes", jobs, memory, later)
		}
		if restored := must(saveAndRestore(h, mods, btlua.Options{})); restored.Running() != agents {
			t.Errorf("with %d jobs, %d agents are restored", jobs, restored.Running())
		}
		return memory, file
	}
	fewMemory, fewFile := cost(4)
	memory, file := cost(100)
	t.Logf("with 4 jobs: %d bytes, and %d in a save; with 100: %d and %d", fewMemory, fewFile, memory, file)
	if fewMemory > 32<<10 || memory > 2*fewMemory || file > 2*fewFile {
		t.Error("that is too much")
	}
}
