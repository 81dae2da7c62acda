-- What the tests share: require("tests.stage").

local stage = {}

-- The manor, where only those named have an agent. The others stand still, as props.
-- Returns the simulation, and then the agents in the order given.
function stage.manor(...)
  local sim = bt.sim({ hz = 20, scene = "main" })
  local cast, has_part = {}, {}
  for i, name in ipairs({ ... }) do
    cast[i], has_part[name] = sim:agent(name), true
  end
  for _, name in ipairs({ "Wren", "Bruno", "Greta" }) do
    if not has_part[name] then
      sim:agent(name):Remove()
    end
  end
  return sim, unpack(cast)
end

-- How often an agent has started the task with that name.
function stage.starts(sim, agent, name)
  return #sim:events({ event = "task_start", agent = agent, name = name })
end

-- Runs until the agent next starts that task, and returns how many seconds that took.
function stage.wait_for(sim, agent, name)
  local before = stage.starts(sim, agent, name)
  return sim:wait_until(function() return stage.starts(sim, agent, name) > before end)
end

return stage
