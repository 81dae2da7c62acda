local T = bt.task("T2", { stops = bt.table({ { name = "inn" }, { name = "mill" } }) })
local count2_0 = 0


function T:ReceiveExecute(agent)
do count2_0 = count2_0 + 1 bt.wait(0.4) print(count2_0) end
do local g = bt.shared.generator bt.wait(0.4) print(g and g.reach) end
do bt.shared.made2_2 = bt.shared.made2_2 or { n = 0 } print(require("l2_2")(), bt.shared.made2_2.n) end
return true
end
local T = bt.task("T3", { stops = bt.table({ { name = "inn" }, { name = "mill" } }) })


local HOME3_2, plain3_2 = bt.vec(1, 2), {}
function T:ReceiveExecute(agent)
do for word in ("a b"):gmatch("%a") do for _, v in ipairs({ 1 }) do for k in pairs({ x = 1 }) do bt.wait(0.1) print(word, v, k) end end end end
do print(require("l3_1").earn(), bt.shared.bank3_1.gold) end
do self.at3_2 = self.at3_2 or { [HOME3_2] = 0 } self.at3_2[HOME3_2] = self.at3_2[HOME3_2] + 1
		print(self.at3_2[HOME3_2], plain3_2, getmetatable(plain3_2) ~= nil) setmetatable(plain3_2, {}) end
return true
end
