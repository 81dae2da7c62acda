-- A decorator: a question that decides whether its branch may run.

---@class Startled: bt.Decorator
---@field key string The name of the key that holds the loudness.
---@field above number
local Startled = bt.decorator("Startled", {
  key = bt.key("int", { doc = "The loudness to listen to." }),
  above = bt.float(5, { doc = "Anything louder than this passes." }),
})

-- The answer depends only on the key, so there is no need to ask every frame.
Startled.CheckOnlyOnBlackboardChange = true

function Startled:PerformConditionCheck(agent)
  return agent.bb[self.key] > self.above
end
