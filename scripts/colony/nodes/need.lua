---@class Need: bt.Service
---@field key string
---@field by integer
local Need = bt.service("Need", {
  key = bt.key("int"),
  by = bt.int(nil, { doc = "What each tick adds; negative eases the need." }),
}, { doc = "Changes a need at each interval, and keeps it from 0 to 100." })

function Need:ReceiveTick(agent)
  agent.bb[self.key] = math.max(0, math.min(100, agent.bb[self.key] + self.by))
end
