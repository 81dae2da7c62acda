local Tally = bt.task("Tally")

function Tally:ReceiveExecute(agent)
  bt.wait(0.2)
  agent.bb.count = agent.bb.count + math.random(9)
  return true
end
