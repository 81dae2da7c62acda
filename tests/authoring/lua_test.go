//go:build !race

// The language server is slow, and the race detector has nothing to find in it.

package authoring_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// misuses annotates only one class. Each line that ends in the code of a diagnostic must get it.
const misuses = `local Strike = bt.task("Strike", {
  damage = 10, cry = "Ha!", target = bt.actor(), style = bt.enum({ "cut", "stab" }, "cut"),
  private = bt.bool(false, { doc = "@class two\nlines" }), ["odd name"] = 1,
})
function Strike:rest() bt.wait(self.damage) end
function Strike:ReceiveExecute(agent)
  self.blows = (self.blows or 0) + 1
  self:rest()
  self:FinishExecute(self.private)
  bt.wait(self.cry) -- param-type-mismatch
  agent:Run(self.damage) -- param-type-mismatch
  bt.wait(self.style) -- param-type-mismatch
  bt.wait(self.target) -- param-type-mismatch
  agent:Flee() -- undefined-field
end

local Namesake = bt.decorator("Strike", { cry = 1 })
function Namesake:PerformConditionCheck(agent)
  agent:Run(self.cry) -- param-type-mismatch
  return assert(self.cry) > #world:Near(bt.vec(0, 0), self.cry)
end

local Other = bt.task("Other task", { cry = 1 })
function Other:ReceiveExecute(agent)
  bt.wait(self.cry)
  agent:Run(self.cry) -- param-type-mismatch
end

---@class Annotated: bt.Task
---@field cry string
local Annotated = bt.task("Annotated", { cry = "Ho!" })
function Annotated:ReceiveExecute()
  bt.wait(self.cry) -- param-type-mismatch
end

local Heir = bt.task("Heir", {}, { extends = "Other task" })
function Heir:ReceiveExecute(agent)
  agent:Run(self.cry) -- param-type-mismatch
  return Heir.super.ReceiveExecute(self, agent)
end
function Heir:MigrateMemory(_, from)
  bt.wait(from) -- param-type-mismatch
end
bt.wrap("Heir", "ReceiveTick", function(inner, self, agent, dt)
  agent:Flee() -- undefined-field
  return inner(self, agent, dt)
end)
bt.on("damage", function(hit)
  hit.amount = bt.raise("armour", { amount = bt.data("species").hen.speed }).amount
  bt.agents()[1]:Flee() -- undefined-field
  bt.wait(bt.mods.village) -- param-type-mismatch
end)

local Quest = bt.task("Quest")
function Quest:ReceiveExecuteAI(agent, pawn)
  bt.wait(nav.MAX_SLOPE + pawn.health.hp + world:Chest({ 1, 2 }, 3, 4).gold)
  local path, cause = nav.find(pawn.position)
  print(path, cause, pawn.title:upper())
  agent:Run(nav.MAX_SLOPE) -- param-type-mismatch
  bt.wait(nav.zone(pawn.position)) -- param-type-mismatch
  bt.wait(pawn.title) -- param-type-mismatch
  agent:Run(pawn.health.hp) -- param-type-mismatch
  world:Chest("here") -- param-type-mismatch
  print(world:Chest(pawn.position).silver) -- undefined-field
end

local Keys = bt.task("Keys", { key = bt.key() })
function Keys:ReceiveExecute(agent)
  bt.wait(agent.bb.hunger + agent.bb[self.key] + agent.bb["slot" .. 1] + agent.bb.of_another_mod)
  agent.bb.foe, agent.bb.mood, agent.bb[self.key] = world:Find("wolf"), "angry", "text"
  agent:Run(agent.bb.hunger) -- param-type-mismatch
  bt.wait(agent.bb.mood) -- param-type-mismatch
  agent.bb.mood = "cross" -- assign-type-mismatch
  for name, value in pairs(agent.bb) do print(name, value) end
  agent:Run(bt.vec(1, 2) .. "!")
end

bt.task('a "quoted"\nname')
`

// The new mod's own files, and the definitions, must get no diagnostic at all.
func TestTheLanguageServerChecksANewMod(t *testing.T) {
	if testing.Short() {
		t.Skip("the language server takes some seconds")
	}
	need(t, "lua-language-server")
	mod, scratch := filepath.Join(t.TempDir(), "village"), t.TempDir()
	btlua(t, "new", mod)
	write(t, mod, map[string]string{"nodes/misuses.lua": misuses, "trees/keys.toml": `
		root = { type = "Keys", key = "odd name" }
		[blackboard]
		foe = "actor"
		mood = { type = "enum", values = ["calm", "angry"], note = "@class two\nlines" }
		"odd name" = "int"`})
	run(t, "", "game", "types", mod, "--out", filepath.Join(mod, "types"))
	write(t, mod, map[string]string{"nodes/later.lua": `local Later = bt.task("Later", { pause = 1 })
function Later:ReceiveTick(agent) agent:Run(bt.inspect(self)) end
function Later:ReceiveExecute() bt.wait(self.pause) end -- a class that the definitions do not know yet`})

	report := filepath.Join(scratch, "report.json")
	output, _ := exec.Command("lua-language-server", "--check="+mod, "--checklevel=Warning", "--check_format=json", "--check_out_path="+report,
		"--logpath="+scratch, "--metapath="+filepath.Join(scratch, "meta")).CombinedOutput() // finding faults is status 1
	var byFile map[string][]struct {
		Code  string
		Range struct{ Start struct{ Line int } }
	}
	if data, err := os.ReadFile(report); err != nil || json.Unmarshal(data, &byFile) != nil {
		t.Fatalf("no report (%v): %s\n%s", err, data, output)
	}
	var got, want []string
	for file, diagnostics := range byFile {
		for _, d := range diagnostics {
			got = append(got, fmt.Sprintf("%s:%02d %s", path.Base(file), d.Range.Start.Line+1, d.Code))
		}
	}
	for i, line := range strings.Split(misuses, "\n") {
		if _, code, marked := strings.Cut(line, " -- "); marked {
			want = append(want, fmt.Sprintf("misuses.lua:%02d %s", i+1, code))
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
