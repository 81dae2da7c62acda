-- A service that stands in for a world: it plays the sounds of the night into the
-- blackboard, where the tree can react to them.

local SOUNDS = {
  { at = 5, loudness = 2, source = "an owl" }, -- too faint to startle anyone
  { at = 18, loudness = 7, source = "the cook's cat" },
  { at = 41, loudness = 8, source = "the same cat, now with a herring" },
}

---@class Night: bt.Service
---@field length number
---@field played integer How many of the sounds this agent has heard.
local Night = bt.service("Night", {
  length = bt.float(52, { min = 0, doc = "Seconds until dawn." }),
})

-- What is stored on self belongs to this node of this agent, and to no other.
function Night:InitializeMemory(agent)
  self.played = 0
end

function Night:ReceiveTick(agent, dt)
  local sound = SOUNDS[self.played + 1]
  if sound and bt.time() >= sound.at then
    self.played = self.played + 1
    agent.bb.source = sound.source
    agent.bb.noise = sound.loudness
  end
  if bt.time() >= self.length then
    agent.bb.dawn = true
  end
end
