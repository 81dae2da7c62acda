describe("the patched gardener", function()
  local sim, gardener

  before_each(function()
    sim = bt.sim()
    gardener = sim:spawn("03_aborts:main")
  end)

  it("has one tea, and then digs in short spells", function()
    sim:wait(6)
    assert.ran_in_order(gardener, { "tea_break", "dig", "dig" })
    assert.are.equal(1, #sim:events({ event = "task_start", name = "tea_break" }))
  end)

  it("still runs from the rain", function()
    sim:wait(0.5)
    gardener.bb.raining = true
    sim:step()
    assert.aborted(gardener, "tea_break", "rain")
  end)
end)
