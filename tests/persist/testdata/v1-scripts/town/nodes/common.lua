local Near = bt.generator("Here", { reach = 2 })
function Near:ProvideItems(agent)  return { agent.pawn } end
local Calm, checks = bt.decorator("Calm"), 0
Calm.CheckOnlyOnBlackboardChange = true
function Calm:PerformConditionCheck() checks = checks + 1 print("check", checks) return checks % 7 == 0 end
local Pulse, beats = bt.service("Pulse"), 0
function Pulse:ReceiveActivation() while true do bt.wait(0.3) beats = beats + 1 print("beat", beats) end end