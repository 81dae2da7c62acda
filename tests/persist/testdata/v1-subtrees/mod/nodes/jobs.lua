local JOBS = { "bake", "brew", "farm", "fish" }

local Pick = bt.task("Pick")
function Pick:ReceiveExecute(agent)
  agent:SetDynamicSubtree("job", JOBS[math.random(#JOBS)])
  return true
end

local Work = bt.task("Work", { job = "" })
function Work:ReceiveExecute(agent)
  self.times = (self.times or 0) + 1
  agent.bb[self.job] = agent.bb[self.job] + 10
  bt.wait(0.5)
  print(self.job .. " " .. self.times .. " " .. agent.bb[self.job])
  return true
end
