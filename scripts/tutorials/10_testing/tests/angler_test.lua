describe("the angler", function()
  local sim, angler

  -- Each test gets a simulation of its own, in which time passes only when told to.
  before_each(function()
    sim = bt.sim()
    angler = sim:spawn("main", {}, { once = true })
    sim:stub("cast", "succeeded") -- a stub takes a node's place: this task now ends at once
  end)

  it("boasts of a bite", function()
    sim:stub("bite", true) -- a decorator's stub is its answer
    sim:wait(1)
    assert.are.same({ "A pike!" }, sim:logs())
  end)

  it("grumbles without one", function()
    sim:stub("bite", false)
    sim:wait(1)
    assert.are.same({ "Another boot." }, sim:logs())
  end)

  it("says nothing if the line snaps", function()
    sim:stub("cast", { result = "failed", seconds = 0.5 }) -- a failure that a Wait never has
    sim:wait(1)
    assert.ran(angler, "cast", "failed")
    assert.are.same({}, sim:logs())
  end)
end)
