local defaults = bt.data("rules").strike

---The event "colony.hit". What a hit does is up to its handlers: see rules.lua.
---@class colony.Hit
---@field attacker bt.Actor
---@field victim bt.Actor

---@class Strike: bt.Task
---@field target? bt.Actor
---@field reach number
---@field windup number
---@field accuracy number
local Strike = bt.task("Strike", {
  target = bt.actor(),
  reach = bt.float(defaults.reach, { min = 0, doc = "Metres." }),
  windup = bt.float(defaults.windup, { min = 0, doc = "Seconds before the blow lands." }),
  accuracy = bt.float(defaults.accuracy, { min = 0, max = 1, doc = "The chance of a hit." }),
}, { doc = "Faces a target and strikes. A hit raises colony.hit, and a miss fails." })

function Strike:ReceiveExecuteAI(agent, pawn)
  local target = self.target
  if not target then return false end
  agent:SetFocus(target)
  bt.wait(self.windup)
  local in_reach = target:IsValid() and pawn.position:Distance(target.position) <= self.reach
  if not in_reach or math.random() >= self.accuracy then return false end
  bt.raise("colony.hit", { attacker = pawn, victim = target })
  return true
end

function Strike:ReceiveFinished(agent, result)
  agent:ClearFocus()
end

---@class Snatch: Strike
local Snatch = bt.task("Snatch", {}, { extends = "Strike", doc = "A Strike that carries off what it hits." })

function Snatch:ReceiveExecuteAI(agent, pawn)
  local prey = self.target
  if not (Snatch.super.ReceiveExecuteAI(self, agent, pawn) and prey) then return false end
  print("A squawk, and a cloud of feathers.")
  prey:Destroy()
  return true
end

---@class PickMark: bt.Task
---@field query string
---@field into string
local PickMark = bt.task("PickMark", {
  query = bt.string(),
  into = bt.key("actor"),
}, { doc = "Writes the best villager of a query who is still standing to a key. Fails if there is none." })

function PickMark:ReceiveExecute(agent)
  for _, villager in ipairs(world:Query(self.query)) do
    if villager.agent and villager.agent.bb.health > 0 then
      print("Get " .. villager.name .. "!")
      agent.bb[self.into] = villager
      return true
    end
  end
  return false
end
