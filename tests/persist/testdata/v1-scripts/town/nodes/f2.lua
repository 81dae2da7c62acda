local T = bt.task("T4", { stops = bt.table({ { name = "inn" }, { name = "mill" } }) })
Totals4_0 = { n = 0 }


function T:ReceiveExecute(agent)
do Totals4_0.n, T.seen4_0 = Totals4_0.n + 1, (T.seen4_0 or 0) + 2 print(Totals4_0.n, T.seen4_0) end
do agent:SetDynamicSubtree("job", "job" .. math.random(3)) end
do local g = bt.shared.generator bt.wait(0.1) print(g and g.reach) end
return true
end
local T = bt.task("T5", { stops = bt.table({ { name = "inn" }, { name = "mill" } }) })
local early5_0 = require("l5_0")

Totals5_2 = { n = 0 }
function T:ReceiveExecute(agent)
do print(early5_0.next()) end
do print(require("l5_1").tell()) end
do Totals5_2.n, T.seen5_2 = Totals5_2.n + 1, (T.seen5_2 or 0) + 2 print(Totals5_2.n, T.seen5_2) end
return true
end
