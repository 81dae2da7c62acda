local function listed(t)
  local parts = {}
  for key, value in pairs(t) do
    parts[#parts + 1] = tostring(key) .. "=" .. tostring(value)
  end
  return table.concat(parts, " ")
end

local Earn = bt.service("Earn")

function Earn:ReceiveTick(agent)
  agent.bb.coins = agent.bb.coins + math.random(3) + 10
end

local Count = bt.task("Count")

function Count:InitializeMemory()
  self.ledger = { "salt", "rope", [900] = "silk", [40] = "tar", [-2] = "debt", [0] = "none", [2.5] = "half", owner = "me" }
  self.queue, self.first, self.last = {}, 1, 0
end

function Count:ReceiveExecute(agent)
  self.ledger[math.random(5000)] = agent.bb.coins
  for _ = 1, 2 do
    self.last = self.last + 1
    self.queue[self.last] = "job" .. self.last
  end
  self.queue[self.first], self.first = nil, self.first + 1
  bt.shared.visits = bt.shared.visits or {}
  bt.shared.visits[agent.id * 1000] = self.last
  agent.bb.stock = { [agent.id * 70] = "fish", [3] = self.first }
  bt.wait(0.3)
  print(listed(self.ledger))
  print(listed(self.queue), listed(bt.shared.visits), listed(agent.bb.stock))
  return true
end

local blunders = {
  function() local purse; return purse.coins end,
  function() return {} + 1 end,
  function() error("the scales are broken") end,
  function(agent) agent.bb.coins = "many" end,
  function(agent) return agent.bb.cions end,
  function() return ("x"):rep() end,
  function() return 1 < "2" end,
  function(agent) agent:Run("nowhere") end,
}

local Blunder = bt.task("Blunder")

function Blunder:ReceiveExecute(agent)
  self.made = (self.made or (agent.id - 1) * 4) + 1
  blunders[(self.made - 1) % #blunders + 1](agent)
  return true
end

local Mumble = bt.task("Mumble")

function Mumble:ReceiveExecute(agent)
  return "done"
end
