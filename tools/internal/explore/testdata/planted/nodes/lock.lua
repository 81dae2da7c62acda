local Lock = bt.service("Lock")
local CODE = { dial = 4711, word = "open \"sesame\"\n\27[2J" }

function Lock:ReceiveTick(agent)
  local bb, stage = agent.bb, self.stage or 0
  if bb.heat > 80 or bb.mood == "cross" then
    stage = 0
  elseif stage == 0 and bb.dial == CODE.dial and bb.word == "" and not bb["end"] then
    stage = 1
  elseif stage == 1 and bb.word == CODE.word and not bb["end"] then
    stage = 2
  elseif stage == 2 and bb["end"] then
    error("the vault is empty")
  end
  self.stage = stage
end
