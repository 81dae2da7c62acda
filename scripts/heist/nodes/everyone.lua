-- Nodes that both sides use. A callback whose name ends in AI is also given the
-- pawn: the actor that the agent controls.

local tuning = bt.data("tuning")

---The event "heist.attack", raised before the dice are cast. A handler may change the numbers.
---@class heist.AttackEvent
---@field attacker bt.Agent
---@field victim bt.Agent
---@field weapon string
---@field accuracy number
---@field damage integer

---The event "heist.verdict", raised once as the story ends. A handler may change the text.
---@class heist.Verdict
---@field winner "nobody"|"thief"|"guards"
---@field text string

---@class Pace: bt.Service
---@field speed number
local Pace = bt.service("Pace", {
  speed = bt.float(nil, { min = 0, doc = "Metres a second." }),
}, { doc = "Sets the pawn's speed as its branch begins." })

function Pace:ReceiveActivationAI(agent, pawn)
  pawn.speed = self.speed
end

---@class Forget: bt.Decorator
---@field key string
local Forget = bt.decorator("Forget", {
  key = bt.key(),
}, { doc = "Clears a key when its branch is left. A SetKey at the end would miss a failure or an abort." })

function Forget:ReceiveExecutionFinish(agent, result)
  agent.bb[self.key] = nil
end

---@class Attack: bt.Task
---@field target? bt.Actor
---@field weapon string
---@field reach number
---@field windup number
---@field accuracy number
---@field damage integer
---@field on_hit string
---@field on_miss string
local Attack = bt.task("Attack", {
  target = bt.actor(),
  weapon = bt.string(nil, { doc = "The message that the target gets, hit or miss. It carries the attacker." }),
  reach = bt.float(tuning.attack.reach, { min = 0, doc = "Metres." }),
  windup = bt.float(tuning.attack.windup, { min = 0, doc = "Seconds before the blow lands." }),
  accuracy = bt.float(tuning.attack.accuracy, { min = 0, max = 1, doc = "The chance of a hit." }),
  damage = bt.int(tuning.attack.damage, { min = 0, doc = "What a hit takes from the target's key health." }),
  on_hit = "Take that!",
  on_miss = "Missed!",
}, { doc = "Strikes or throws. Fails if the target gets away or has no agent; a miss succeeds." })

function Attack:ReceiveExecuteAI(agent, pawn)
  bt.wait(self.windup)
  local target = self.target -- read after the wait, since the key may have changed
  if not target or pawn.position:Distance(target.position) > self.reach or not world:CanSee(pawn, target) then
    return false
  end
  local victim = target.agent
  if not victim then -- a landmark, say, which has no health to lose
    return false
  end
  ---@type heist.AttackEvent
  local attack = bt.raise("heist.attack", {
    attacker = agent,
    victim = victim,
    weapon = self.weapon,
    accuracy = self.accuracy,
    damage = self.damage,
  })
  if math.random() < attack.accuracy then
    print(self.on_hit)
    victim.bb.health = victim.bb.health - attack.damage
  else
    print(self.on_miss)
  end
  victim:Send(self.weapon, pawn)
  return true
end

---@class Curtain: bt.Task
---@field winner "nobody"|"thief"|"guards"
local Curtain = bt.task("Curtain", {
  winner = bt.enum({ "nobody", "thief", "guards" }),
}, { doc = "Stops the agent. The first to get here says who won." })

function Curtain:ReceiveExecute(agent)
  if not bt.shared.verdict_given then -- bt.shared is one table for all of the mod's agents
    bt.shared.verdict_given = true
    ---@type heist.Verdict
    local verdict = bt.raise("heist.verdict", { winner = self.winner, text = tuning.verdicts[self.winner] })
    print(verdict.text)
  end
  return true
end

function Curtain:ReceiveFinished(agent, result)
  agent:Stop()
end
