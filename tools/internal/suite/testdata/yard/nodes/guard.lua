local Strike = bt.task("Strike", { damage = 10 })

function Strike:ReceiveExecute(agent)
  bt.shared.strikes = (bt.shared.strikes or 0) + 1
  bt.shared.roll = math.random(1000000)
  bt.wait(1)
  print("hit for " .. self.damage)
  return true
end

local Wounded = bt.decorator("Wounded")

function Wounded:PerformConditionCheck(agent)
  return agent.bb.health < 30
end

local Lookout = bt.service("Lookout")

function Lookout:ReceiveTick(agent)
  if agent.bb.broken then error("the lamp is out") end
  agent.bb.looks = agent.bb.looks + 1
  agent.bb.post = require("places").gate
end
