local T = bt.task("T0", { stops = bt.table({ { name = "inn" }, { name = "mill" } }) })



function T:ReceiveExecute(agent)
do bt.shared.taken0_0 = bt.shared.taken0_0 or {} print(bt.shared.taken0_0[agent.bb.route[1]]) bt.shared.taken0_0[agent.bb.route[1]] = agent.id end
do for word in ("a b"):gmatch("%a") do for _, v in ipairs({ 1 }) do for k in pairs({ x = 1 }) do  print(word, v, k) end end end end
do print(require("l0_2").earn(), bt.shared.bank0_2.gold) end
return true
end
local T = bt.task("T1", { stops = bt.table({ { name = "inn" }, { name = "mill" } }) })

local stock1_1 = { bread = 9, name = "shop" }

function T:ReceiveExecute(agent)
do print(require("l1_0").next()) end
do stock1_1.bread = stock1_1.bread - 1 bt.wait(0.4) print(stock1_1.bread, stock1_1.name) end
do print(require("l1_2").tell()) end
return true
end
-- edited
