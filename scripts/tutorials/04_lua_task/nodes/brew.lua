-- The lines with three dashes are for editors; btlua does not need them.

---@class Brew: bt.Task
---@field tea string
---@field seconds number
local Brew = bt.task("Brew", { tea = "black", seconds = 4 }) -- parameters, with their defaults

function Brew:ReceiveExecute(agent)
  print("In go the leaves.")
  bt.wait(self.seconds) -- only this task waits; the game goes on
  print("The " .. self.tea .. " tea is ready.")
  return true -- false would fail the task
end
