local work = { yield = 1 }

function work.reap(crop)
  bt.wait(1)
  return work.yield, crop
end

function work.is_ripe() return true end

return work
