local Boast = bt.task("Boast")

function Boast:ReceiveExecuteAI(_, pawn)
  print(pawn.name .. " has " .. pawn.ore .. " ore")
  return true
end
