---@class Draught: bt.Service
---@field key string
local Draught = bt.service("Draught", { key = bt.key("int") }) -- the tree names the key

-- Called once in each interval.
function Draught:ReceiveTick(agent, dt)
  agent.bb[self.key] = agent.bb[self.key] - 2
end

---@class Chilly: bt.Decorator
---@field key string
---@field below number
local Chilly = bt.decorator("Chilly", { key = bt.key("int"), below = 10 })

-- It only answers. What the answer interrupts is up to aborts, in the tree.
function Chilly:PerformConditionCheck(agent)
  return agent.bb[self.key] < self.below
end
