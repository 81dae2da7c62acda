-- This mod's own node types. Parameters read through self, which belongs to one node
-- of one agent. After you add or change one, or a key, tell your editor of it:
--
--   btlua types . --out types

-- A task does something, and may take its time.
local Eat = bt.task("Eat", {
  food = "bread", -- a parameter, with its default
  seconds = bt.float(2, { min = 0, doc = "How long the meal takes." }),
}, { doc = "Has a meal, which ends hunger." })

function Eat:ReceiveExecute(agent)
  print("Eating " .. self.food .. ".")
  bt.wait(self.seconds)
  agent.bb.hunger = 0
  return true -- false would fail
end

-- A decorator answers a question.
local Hungry = bt.decorator("Hungry", {
  key = bt.key("float", { doc = "The key that holds the hunger." }),
  above = 10,
}, { doc = "Passes while hunger is above a level." })

function Hungry:PerformConditionCheck(agent)
  return agent.bb[self.key] > self.above
end

-- A service keeps the blackboard up to date.
local Appetite = bt.service("Appetite", {
  key = bt.key("float", { doc = "The key that holds the hunger." }),
  rate = bt.float(0.5, { doc = "Hunger gained in a second." }),
}, { doc = "Makes hunger grow." })

function Appetite:ReceiveTick(agent, dt)
  agent.bb[self.key] = agent.bb[self.key] + self.rate * dt
end
