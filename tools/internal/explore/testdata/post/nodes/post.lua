local Pick = bt.task("Pick")
function Pick:ReceiveExecute(agent)
  agent.bb.target = bt.vec(1, 1)
  return true
end

local Aim = bt.task("Aim", { at = bt.vector() })
function Aim:ReceiveExecute() return self.at.x >= 0 end

local Open = bt.task("Open")
function Open:ReceiveExecute(agent)
  assert(agent.bb.knocks ~= 7, "the door falls in")
  return true
end

local Order = bt.task("Order")
function Order:ReceiveExecuteAI(agent, pawn)
  if pawn.name == "bert" then
    world:Find("cleo").agent:Send("order", { from = pawn, to = bt.vec(1, 2), goods = { "tea", ["end"] = true } })
  end
  return true
end

local Serve = bt.task("Serve")
function Serve:ReceiveExecuteAI(agent, pawn)
  local _, order = bt.wait_message("order")
  assert(order.from:IsValid() and order.from ~= pawn and order.to.y == 2 and order.goods[1] == "tea", "the order is absurd")
  assert(pawn.name ~= "anna", "anna has no tea")
  bt.wait(1000)
end

local Pack = bt.task("Pack")
function Pack:ReceiveExecute(agent)
  agent.bb.bag = { coins = 0 }
  bt.wait(1)
  agent.bb.bag = { coins = 2 }
  bt.wait(1)
  assert(agent.bb.bag.coins > 0, "the bag is empty")
  return true
end

local Listen = bt.service("Listen")
function Listen:ReceiveMessage(agent, name, payload) self.price = payload.price end

local Read = bt.task("Read")
function Read:ReceiveExecute(agent) return agent.bb.letter.text ~= "" end
