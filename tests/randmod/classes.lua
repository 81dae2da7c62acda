-- The Lua nodes of every random mod. Each does one deed, to its own agent or to
-- another, at one moment of its life. Ticks log their dt, so that the trace shows
-- a tick that came early, late or not at all.

local function pick(list) return list[math.random(#list)] end
local function anyTree() return pick({ "main", "second", "third", "leaf" }) end

local deeds = {
  flip = function(agent)
    local key = pick({ "a", "b", "alarm" })
    agent.bb[key] = not agent.bb[key]
  end,
  count = function(agent) agent.bb[pick({ "n", "own" })] = math.random(0, 2) end,
  turn = function(agent) agent.bb[pick({ "spot", "beacon" })] = bt.vec(math.random(-1, 1), math.random(-1, 1)) end,
  hurry = function(agent) agent.bb[pick({ "delay", "pace" })] = pick({ 0.2, 0.9, 3 }) end,
  send = function(agent) agent:Send(pick({ "ping", "done" }), math.random(9)) end,
  fail = function() error("on purpose") end,
  swap = function(agent) agent:SetDynamicSubtree(pick({ "red", "blue" }), math.random() < 0.8 and anyTree() or nil) end,
  stop = function(agent) agent:Stop() end,
  restart = function(agent) agent:Restart() end,
  reboot = function(agent) agent:Stop() agent:Restart() end,
  run = function(agent) agent:Run(anyTree(), { once = math.random() < 0.3 }) end,
  pause = function(agent) agent:Pause() end,
  resume = function(agent) agent:Resume() end,
  remove = function(agent) agent:Remove() end,
  -- Reaches into any node of any agent.
  poke = function()
    local node = pick(bt.shared.nodes)
    if math.random() < 0.4 then
      node:SetNextTickTime(pick({ 0, 0.3, 2 }))
    elseif node.kind == "task" then
      node:FinishExecute(true)
      node:FinishAbort()
    elseif node.kind == "decorator" then
      node:RequestExecution()
    end
  end,
}

local function reach(self, agent, moment)
  if self.moment == moment and math.random() < 0.6 then
    deeds[self.deed](self.abroad and pick(bt.shared.agents) or agent)
  end
end

local function at(moment)
  return function(self, agent) reach(self, agent, moment) end
end

local function ticked(self, agent, dt)
  print("tick", dt)
  reach(self, agent, "later")
end

local function enlist(name, value)
  local list = bt.shared[name] or {}
  bt.shared[name] = list
  for _, known in ipairs(list) do
    if known == value then return end
  end
  list[#list + 1] = value
end

local function class(kind, name, params)
  params.seconds, params.moment, params.deed, params.abroad = 0.5, "", "", false
  local Class = bt[kind](name, params)
  function Class:InitializeMemory(agent)
    self.kind = kind
    enlist("agents", agent)
    enlist("nodes", self)
  end
  return Class
end

local function task(name)
  local Task = class("task", name, { succeeds = true })
  Task.ReceiveFinished, Task.ReceiveMessage = at("finished"), at("message")
  return Task
end

local function waitAndFinish(self, agent)
  reach(self, agent, "execute")
  bt.wait(self.seconds)
  reach(self, agent, "later")
  return self.succeeds
end

task("Waiter").ReceiveExecute = waitAndFinish

local SlowAborter = task("SlowAborter")
SlowAborter.ReceiveExecute = waitAndFinish
function SlowAborter:ReceiveAbort(agent)
  reach(self, agent, "abort")
  if math.random() < 0.8 then bt.wait(math.random() / 2) end
  self:FinishAbort()
end

local Napper = task("Napper")
Napper.ReceiveExecute = at("execute")
function Napper:ReceiveTick(agent, dt)
  ticked(self, agent, dt)
  if math.random() < 0.3 then return self.succeeds end
  self:SetNextTickTime(self.seconds)
end

local Listener = task("Listener")
Listener.ReceiveExecute = at("execute")
function Listener:ReceiveMessage(agent, name, payload)
  print(name, payload)
  reach(self, agent, "message")
  if name == "ping" then bt.wait(self.seconds) end
  self:FinishExecute(self.succeeds)
end

local Ticker = task("Ticker")
Ticker.ReceiveExecute, Ticker.ReceiveAbort = at("execute"), at("abort")
function Ticker:ReceiveTick(agent, dt)
  ticked(self, agent, dt)
  if math.random() < 0.25 then return self:IsTaskAborting() or self.succeeds end
end

local function decorator(name, polled)
  local Decorator = class("decorator", name, { key = bt.key("bool") })
  Decorator.CheckOnlyOnBlackboardChange = not polled
  Decorator.ReceiveExecutionStart, Decorator.ReceiveExecutionFinish = at("enter"), at("leave")
  Decorator.ReceiveObserverActivated, Decorator.ReceiveObserverDeactivated = at("on"), at("off")
  function Decorator:PerformConditionCheck(agent)
    -- Rarely, since a check that writes keys leads to further checks.
    if self.moment == "check" and math.random() < 0.3 then reach(self, agent, "check") end
    return agent.bb[self.key]
  end
  return Decorator
end

decorator("Watcher", false)
decorator("Poller", true)

local Reminder = decorator("Reminder", false)
function Reminder:ReceiveTick(agent, dt)
  self:SetNextTickTime(self.seconds)
  ticked(self, agent, dt)
  if math.random() < 0.2 then self:RequestExecution() end
end

local function service(name)
  local Service = class("service", name, {})
  Service.ReceiveDeactivation, Service.ReceiveSearchStart = at("off"), at("search")
  Service.ReceiveMessage = at("message")
  return Service
end

local Pulse = service("Pulse")
Pulse.ReceiveActivation, Pulse.ReceiveTick = at("on"), ticked

local Dawdler = service("Dawdler")
function Dawdler:ReceiveActivation(agent)
  bt.wait(self.seconds)
  print("awake")
  reach(self, agent, "on")
end
function Dawdler:ReceiveTick(agent, dt)
  if self:IsServiceActive() then bt.wait(self.seconds) end
  ticked(self, agent, dt)
end
