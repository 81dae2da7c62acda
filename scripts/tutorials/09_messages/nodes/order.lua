---@class Order: bt.Task
---@field from bt.Actor
---@field dish string
local Order = bt.task("Order", { from = bt.actor(), dish = "bread" })

function Order:ReceiveExecute(agent)
  -- A message has a name and a payload, and arrives in the next frame.
  self.from.agent:Send("order", self.dish)
  return true
end
