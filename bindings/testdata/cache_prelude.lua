-- What the conditions and changes of cache_generator_test.go refer to.

local function above(x, limit) return x > limit end
local function counter() local n = 0 return function() n = n + 1 return n end end
local count = counter()
local limit, config, list = 1, { limit = 1, deep = { limit = 1 } }, { 1, 2, 0 }
local heir = setmetatable({}, { __index = config })
local computed = setmetatable({}, { __index = function(_, name) return config[name] end })
local bare, selves, agents, boards, byActor = {}, {}, {}, {}, {}
local boss, bossBoard, bossPawn
local Base = { bias = 1 }
function Base:Over(x) return x > self.level end
function string.long(s) return #s > 1 end
Threshold = 1

local function newCondition(name)
  local class = bt.decorator(name, { level = 1, live = bt.int(), which = bt.key("int") })
  class.rank = 1
  return setmetatable(class, { __index = Base })
end

-- The first agent makes itself known before any condition has run.
local function enrol(agent)
  agents[agent.id], boards[agent.id] = agent, agent.bb
  if not boss then boss, bossBoard, bossPawn = agent, agent.bb, agent.pawn end
end
local Enrol = bt.task("Enrol")
function Enrol:ReceiveExecute(agent)
  enrol(agent)
  return true
end
