local LIMITS = { hunger = 2 }

local Hungry = bt.decorator("Hungry")
function Hungry:PerformConditionCheck(agent) return agent.bb.hunger > LIMITS.hunger end

local Raining = bt.decorator("Raining")
function Raining:PerformConditionCheck(agent) return agent.bb.rain and agent.bb.hunger == 1 end

local Called = bt.decorator("Called")
function Called:PerformConditionCheck() return bt.shared.call == 3 end

local Chosen = bt.decorator("Chosen")
function Chosen:PerformConditionCheck(agent) return (agent.id + bt.frame()) % 37 == 0 end

local Eat = bt.task("Eat")
function Eat:ReceiveExecute(agent) bt.wait(0.3) agent.bb.hunger = 0 return true end

local Work = bt.task("Work")
function Work:ReceiveExecute(agent)
  bt.wait(math.random(20) / 10)
  agent.bb.hunger, agent.bb.rain = agent.bb.hunger + 1, math.random(6) == 1
  if math.random(4) == 1 then bt.shared.call = math.random(5) end
  return true
end
