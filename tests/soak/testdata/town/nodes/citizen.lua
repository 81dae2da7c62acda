local edition = EDITION

-- Logs are never thinned, so the game can count the errors by them.
local function trip(agent)
  print("trip")
  error("agent " .. agent.id .. " has tripped")
end

local Post = bt.service("Post")

function Post:ReceiveMessage(agent, name, payload)
  if name == "trip" then
    trip(agent)
  elseif name == "gossip" then
    self.heard = payload
  elseif name == "hoard" then -- only sent to plant a leak
    bt.shared.hoard = { older = bt.shared.hoard, text = agent.id .. string.rep("x", 200) .. bt.time() }
  elseif name == "letter" and payload.edition == edition then -- so that stale code loses letters
    self.read = (self.read or 0) + 1
    agent.bb.mail, agent.bb.letter = self.read, payload
    bt.shared.last = { reader = agent, letter = payload }
  end
end

local Alarmed = bt.decorator("Alarmed")

function Alarmed:PerformConditionCheck(agent)
  return agent.bb.alarm
end

local Hide = bt.task("Hide")

function Hide:ReceiveExecute(agent)
  bt.wait(1)
  agent.bb.alarm = false
  return true
end

local Rest = bt.task("Rest", { seconds = 1 })

function Rest:ReceiveExecute(agent)
  agent.bb.busy = bt.time()
  local dream = { agent.id, "edition " .. edition }
  bt.wait(self.seconds * (0.5 + math.random()))
  if math.random(50) == 1 then trip(agent) end
  self.dream = dream
  return true
end

function Rest:ReceiveAbort()
  bt.wait(0.2)
  return true
end

local Stroll = bt.task("Stroll")

function Stroll:ReceiveExecute(agent)
  return agent:MoveTo(agent.bb.home + bt.vec(math.random(-4, 4), math.random(-4, 4)))
end

local Gossip = bt.task("Gossip")

function Gossip:ReceiveExecuteAI(agent, pawn)
  world:MakeNoise(pawn)
  for _, other in ipairs(world:Near(pawn, 2)) do
    if other ~= pawn and other.agent then
      agent.bb.friend, self.friend = other, other.agent
      other.agent:Send("gossip", { from = pawn, at = pawn.position })
      break
    end
  end
  return true
end

local Pack = bt.task("Pack")

function Pack:ReceiveExecuteAI(agent, pawn)
  self.crate = self.crate or world:Spawn({ at = pawn, tags = { "Crate" }, props = { owner = agent.id } })
  agent.bb.crate = self.crate
  bt.wait(3)
  return true
end

function Pack:ReceiveFinished()
  if self.crate then self.crate:Destroy() end
  self.crate = nil
end
