describe("the walker", function()
  local sim, walker

  before_each(function()
    sim = bt.sim()
    walker = sim:spawn("main", {}, { once = true })
  end)

  it("walks and whistles at once", function()
    sim:wait(1)
    assert.running(walker, "walk")
    assert.running(walker, "tune")
  end)

  it("breaks off the second tune at the door", function()
    sim:wait(5)
    assert.ran(walker, "walk", "succeeded")
    assert.are.equal(2, #sim:logs())
    assert.aborted(walker, "tune")
  end)
end)
