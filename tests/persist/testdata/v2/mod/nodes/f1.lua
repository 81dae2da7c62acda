local T = bt.task("T2", { stops = bt.table({ { name = "inn" }, { name = "mill" } }) })

bt.shared.town2_1 = { gold = 1, alarm = true } local town2_1 = bt.shared.town2_1

function T:ReceiveExecute(agent)
do self.near2_0 = self.near2_0 or {} for _, a in ipairs(world:Near(agent.pawn, 9)) do self.near2_0[a] = (self.near2_0[a] or 0) + 1 end print(self.near2_0[agent.pawn]) end
do town2_1.gold, town2_1.alarm = town2_1.gold + 1, print(town2_1.alarm) bt.wait(0.1) print(bt.shared.town2_1.gold) end
do local tags, kind, name, bb, w = {1}, 2, agent.pawn.name, agent.bb, world bt.wait(0.4) print(tags[1], type(kind), name, bb.mood, w) end
return true
end
local T = bt.task("T3", { stops = bt.table({ { name = "inn" }, { name = "mill" } }) })


Hooks3_2 = {}
function T:ReceiveExecute(agent)
do print(require("l3_0").next()) end
do print(require("l3_1").next()) end
do require("l3_2") print(#Hooks3_2, Hooks3_2[1]()) end
return true
end
