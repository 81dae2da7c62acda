local Deliver = bt.task("Deliver", { seconds_per_step = 0.2 })

function Deliver:ReceiveExecuteAI(_, pawn)
  local courier = pawn.courier -- still this pawn's after a wait, wherever the game has moved it
  local path = game.find_path(courier.at, game.DEPOT)
  if not path then return false end
  for _, step in ipairs(path) do
    bt.wait(self.seconds_per_step)
    courier.at = step
  end
  local delivery = bt.raise("delivered", { pay = #path })
  courier.coins = courier.coins + delivery.pay
  game.clock_off(pawn)
  return true
end
