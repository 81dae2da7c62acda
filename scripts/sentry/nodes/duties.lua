-- Tasks: the things that a sentry does. Each returns true to succeed or false to
-- fail, and may take its time with bt.wait.

local POSTS = { "the north tower", "the gatehouse", "the kitchen roof" }

---@class Patrol: bt.Task
---@field seconds number
---@field reached? integer How many posts this agent has got to.
local Patrol = bt.task("Patrol", { seconds = 10 })

function Patrol:ReceiveExecute(agent)
  local reached = self.reached or 0
  print("Off to " .. POSTS[reached % #POSTS + 1] .. ".")
  bt.wait(self.seconds)
  -- An abort never gets this far, so after a fright he makes for the same post.
  self.reached = reached + 1
  return true
end

local TUNES = { "Tum-ti-tum...", "Pom, pom, pom...", "Fa-la-la...", "Dum-di-dum..." }

---@class Hum: bt.Task
---@field seconds number
local Hum = bt.task("Hum", { seconds = 5 })

function Hum:ReceiveExecute(agent)
  -- Each agent has its own random stream; --seed changes the tunes.
  print(TUNES[math.random(#TUNES)])
  bt.wait(self.seconds)
  return true
end

---@class Search: bt.Task
---@field culprit string
local Search = bt.task("Search", {
  culprit = bt.string(nil, { doc = "What there is to find." }), -- no default: the tree must give it
})

function Search:ReceiveExecute(agent)
  bt.wait(3)
  if self.culprit == "" then
    print("Nobody. Must have been the wind.")
  else
    print("Oh. It's only " .. self.culprit .. ".")
  end
  return true
end

---@class ClockOff: bt.Task
local ClockOff = bt.task("ClockOff")

function ClockOff:ReceiveExecute(agent)
  print("Dawn, and the castle still stands. Bed.")
  return true
end

-- A tree starts again whenever it ends, unless its agent is stopped.
function ClockOff:ReceiveFinished(agent, result)
  agent:Stop()
end
