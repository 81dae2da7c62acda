local T = bt.task("T4", { stops = bt.table({ { name = "inn" }, { name = "mill" } }) })

do local n = 0
function next4_1() n = n + 1 return n end end
do local n = 9
function back4_1() n = n - 1 return n end end

function T:ReceiveExecute(agent)
do bt.shared.selves4_0 = bt.shared.selves4_0 or {} bt.shared.selves4_0[self] = true bt.wait(0.1) print(bt.shared.selves4_0[self]) end
do print(next4_1(), back4_1()) end
do self.near4_2 = self.near4_2 or {} for _, a in ipairs(world:Near(agent.pawn, 9)) do self.near4_2[a] = (self.near4_2[a] or 0) + 1 end print(self.near4_2[agent.pawn]) end
return true
end
local T = bt.task("T5", { stops = bt.table({ { name = "inn" }, { name = "mill" } }) })
local stock5_0 = { bread = 9, name = "shop" }


function T:ReceiveExecute(agent)
do stock5_0.bread = stock5_0.bread - 1  print(stock5_0.bread, stock5_0.name) end
do local g = bt.shared.generator bt.wait(0.1) print(g and g.reach) end
do print(require("l5_2").earn(), bt.shared.bank5_2.gold) end
return true
end
