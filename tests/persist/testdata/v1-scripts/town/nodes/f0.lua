local T = bt.task("T0", { stops = bt.table({ { name = "inn" }, { name = "mill" } }) })

local stock0_1 = { bread = 9, name = "shop" }

function T:ReceiveExecute(agent)
do for word in ("a b"):gmatch("%a") do for _, v in ipairs({ 1 }) do for k in pairs({ x = 1 }) do bt.wait(0.4) print(word, v, k) end end end end
do stock0_1.bread = stock0_1.bread - 1  print(stock0_1.bread, stock0_1.name) end
do bt.shared.made0_2 = bt.shared.made0_2 or { n = 0 } print(require("l0_2")(), bt.shared.made0_2.n) end
return true
end
local T = bt.task("T1", { stops = bt.table({ { name = "inn" }, { name = "mill" } }) })

local set1_1 = { a = 1, b = 2, c = 3 }

function T:ReceiveExecute(agent)
do print(require("l1_0").earn(), bt.shared.bank1_0.gold) end
do local k = ({ "a", "b", "c", "d" })[math.random(4)]
		set1_1[k] = not set1_1[k] or nil for name in pairs(set1_1) do print(name) end end
do print(require("l1_2").earn(), bt.shared.bank1_2.gold) end
return true
end
-- edited
