---@return bt.Agent[]
local function guards()
  local found = {}
  for _, agent in ipairs(bt.agents()) do
    if agent.pawn and agent.pawn:HasTag("Watch") then
      found[#found + 1] = agent
    end
  end
  return found
end

-- A wrap changes a class for every tree. Like the callback that it wraps, it may wait.
bt.wrap("heist:Pocket", "ReceiveExecute", function(inner, self, agent)
  local taken = inner(self, agent)
  if taken and not agent.bb.purse_spent then
    bt.wait(0.5)
    print("And a crown for your trouble.")
  end
  return taken
end)

---@param verdict heist.Verdict
bt.on("heist.verdict", function(verdict)
  for _, guard in ipairs(guards()) do
    if guard.bb.crowns > 0 then
      verdict.text = ("%s %s is %d crowns richer."):format(verdict.text, guard.pawn.name, guard.bb.crowns)
    end
  end
end)

-- Version 1.0 did not count a guard's crowns. The oldest saves hold no version, and give "".
---@param event { from: string?, to: string }
bt.on("migrate", function(event)
  if event.from == "1.0" or event.from == "" then
    for _, guard in ipairs(guards()) do
      if guard.bb.bribed then
        guard.bb.crowns = 50
      end
    end
  end
end)
