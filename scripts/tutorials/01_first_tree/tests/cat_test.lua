describe("the cat", function()
  local sim, cat

  before_each(function()
    sim = bt.sim()
    cat = sim:spawn("main")
    sim:wait(1)
  end)

  it("begs when the hunt fails, and then naps", function()
    assert.ran(cat, "hunt", "failed")
    assert.are.same({ "Mrrp.", "Meow?" }, sim:logs())
    assert.running(cat, "nap")
  end)

  it("starts again after the nap", function()
    sim:wait(3)
    assert.ran_in_order(cat, { "stretch", "nap", "stretch" })
  end)
end)
