local work = require("work")

bt.task("Reap").ReceiveExecute = function()
  local sheaves = work.reap("rye")
  bt.shared.sheaves = (bt.shared.sheaves or 0) + sheaves
  return true
end

bt.decorator("Ripe").PerformConditionCheck = function() return work.is_ripe() end
