-- What more than one node needs to know about the guards: require("watch").

local watch = {}

---The guards within some metres of a place, nearest first.
---@param place bt.Place
---@param radius number
---@return bt.Actor[]
function watch.near(place, radius)
  local guards = {}
  for _, actor in ipairs(world:Near(place, radius)) do
    if actor:HasTag("Watch") then
      guards[#guards + 1] = actor
    end
  end
  return guards
end

return watch
