local clock = bt.data("rules").clock

---@class Clock: bt.Service
local Clock = bt.service("Clock", {}, { doc = "Writes the keys day and night. Raises colony.dawn and colony.dusk." })

-- It goes by bt.time(), since a loop of waits would drift.
function Clock:ReceiveTick(agent)
  local length = clock.day + clock.night
  local day, night = math.floor(bt.time() / length) + 1, bt.time() % length >= clock.day
  if night ~= agent.bb.night then
    agent.bb.day, agent.bb.night = day, night
    print(night and "Night falls." or "Day " .. day .. " dawns.")
    bt.raise(night and "colony.dusk" or "colony.dawn", { day = day })
  end
end
