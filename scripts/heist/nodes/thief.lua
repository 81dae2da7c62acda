local watch = require("watch")
local tuning = bt.data("tuning")

---@class TossPebble: bt.Task
---@field at? bt.Actor
---@field accuracy number
---@field loudness number
local TossPebble = bt.task("TossPebble", {
  at = bt.actor(),
  accuracy = bt.float(tuning.pebble.accuracy, { min = 0, max = 1, doc = "The chance that it lands there." }),
  loudness = bt.float(1, { min = 0, doc = "The part of a listener's range over which it carries." }),
}, { doc = "Makes a noise somewhere else, or fails without one." })

function TossPebble:ReceiveExecute(agent)
  if not self.at or math.random() >= self.accuracy then -- each agent has its own seeded stream
    return false
  end
  print("A pebble in the " .. self.at.name .. " should keep them busy.")
  world:MakeNoise(self.at, self.loudness)
  return true
end

---@class Pocket: bt.Task
---@field loot? bt.Actor
local Pocket = bt.task("Pocket", {
  loot = bt.actor(),
}, { doc = "Walks up to an actor and takes it out of the world." })

function Pocket:ReceiveExecute(agent)
  local loot = self.loot
  if not loot or not agent:MoveTo(loot) then -- waits until the walk is over
    return false
  end
  print("Hello, " .. loot.name .. ". You're coming with me.")
  loot:Destroy() -- which also clears every key that holds it
  return true
end

-- Not a node but a test for queries; queries/way_out.toml uses it.
---@class Guarded: bt.QueryTest
---@field within number
local Guarded = bt.query_test("Guarded", {
  within = bt.float(10, { min = 0, doc = "Metres." }),
}, { doc = "Counts the guards near an item." })

function Guarded:TestItem(agent, item)
  return #watch.near(item, self.within)
end
