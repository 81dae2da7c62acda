-- What the tests share: require("tests.stage").

local stage = {}

-- The hamlet, where only those named have an agent. Without "Bell", time stands still
-- and a test sets the key night itself. Returns the simulation, and then the agents.
function stage.hamlet(...)
  local sim = bt.sim({ hz = 10, scene = "main" })
  local cast, has_part = {}, {}
  for i, name in ipairs({ ... }) do
    cast[i], has_part[name] = sim:agent(name), true
  end
  for id = 1, 13 do
    local agent = sim:agent(id)
    if not has_part[agent.pawn.name] then
      agent.pawn:Destroy()
    end
  end
  return sim, unpack(cast)
end

-- Runs until the agent is at that node.
function stage.wait_for(sim, agent, node, seconds)
  return sim:wait_until(function() return sim:running(agent, node) end, seconds)
end

-- Those of the agents that are at that node.
function stage.at(sim, node, agents)
  local found = {}
  for _, agent in ipairs(agents) do
    if sim:running(agent, node) then
      table.insert(found, agent)
    end
  end
  return found
end

return stage
