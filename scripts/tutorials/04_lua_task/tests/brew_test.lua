describe("a pot of tea", function()
  local sim, cook

  before_each(function()
    sim = bt.sim()
    cook = sim:spawn("main", {}, { once = true })
  end)

  it("takes four seconds, unless the tree says otherwise", function()
    local function ready(text)
      return function() return #sim:events({ event = "log", text = text }) > 0 end
    end
    assert.is_near(4, sim:wait_until(ready("The black tea is ready.")), 0.05)
    assert.is_near(2, sim:wait_until(ready("The mint tea is ready.")), 0.05)
  end)

  it("is never ready if its task is aborted", function()
    sim:wait(1)
    cook:Stop()
    sim:wait(10)
    assert.are.same({ "In go the leaves." }, sim:logs())
  end)
end)
