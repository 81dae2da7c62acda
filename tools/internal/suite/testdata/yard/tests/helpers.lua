return {
  resting = function()
    local sim = bt.sim({ hz = 10 })
    local guard = sim:spawn("guard")
    sim:step()
    return sim, guard
  end,
}
