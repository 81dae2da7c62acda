local Greet = bt.task("Greet")

function Greet:ReceiveExecute(agent)
  local guest = agent.bb.guest
  if guest and not guest.agent then
    error("statues do not answer")
  end
  return true
end
