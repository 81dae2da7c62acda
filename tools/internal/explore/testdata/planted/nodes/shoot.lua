local Shoot = bt.task("Shoot")
function Shoot:ReceiveExecute(agent)
  if agent.bb.ammo > 0 then return true end
end
