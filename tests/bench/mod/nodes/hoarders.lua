-- Each agent keeps 15 small tables, and replaces one in every frame.

local Remember = bt.task("Remember")

function Remember:ReceiveTick(agent)
  self.memories = self.memories or {}
  local count = agent.bb.work + 1
  agent.bb.work = count
  self.memories[count % 15 + 1] = { when = count, who = agent.id }
end
