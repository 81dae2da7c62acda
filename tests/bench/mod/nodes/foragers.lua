-- Ordinary scripted work: a task that ticks, vectors, conditions on values that keep changing, and waits.

local NEST = bt.vec(0, 0)

local Roam = bt.task("Roam", { speed = 4 })

function Roam:ReceiveExecute(agent)
  local angle = math.random() * 2 * math.pi
  agent.bb.aim = agent.bb.load > 2 and NEST or bt.vec(math.cos(angle), math.sin(angle)) * 12
end

function Roam:ReceiveTick(agent, dt)
  local bb = agent.bb
  local ahead = bb.aim - bb.spot
  local distance = ahead:Length()
  if distance < self.speed * dt then
    bb.spot = bb.aim
    return true
  end
  bb.spot = bb.spot + ahead * (self.speed * dt / distance)
end

local Gather = bt.task("Gather")

function Gather:ReceiveExecute(agent)
  bt.wait(0.5 + math.random())
  agent.bb.load = agent.bb.spot:Distance(NEST) < 1 and 0 or agent.bb.load + 1
  agent.bb.work = agent.bb.work + 1
  return true
end

local Tire = bt.service("Tire")

function Tire:ReceiveTick(agent, dt)
  agent.bb.energy = agent.bb.energy - dt * (1 + agent.bb.load)
end

local Weary = bt.decorator("Weary", { below = 10 })

function Weary:PerformConditionCheck(agent)
  return agent.bb.energy < self.below
end

local Nap = bt.task("Nap")

function Nap:ReceiveExecute(agent)
  bt.wait(1 + math.random())
  agent.bb.energy = 20 + math.random(20)
  return true
end
