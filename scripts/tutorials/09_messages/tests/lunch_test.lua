describe("the waiter", function()
  local sim, waiter

  before_each(function()
    sim = bt.sim({ scene = "main" })
    waiter = sim:agent("waiter")
  end)

  it("passes the guest's order on", function()
    sim:wait(3)
    assert.are.same({ "soup" }, sim:logs(waiter))
  end)

  it("ignores other messages", function()
    sim:step()
    waiter:Send("complaint", "a fly")
    sim:wait(1)
    assert.running(waiter, "listen")
    assert.are.same({}, sim:logs(waiter))
  end)

  it("gives up when nobody orders", function()
    sim:agent("guest"):Remove()
    sim:wait(6)
    assert.ran(waiter, "listen", "failed")
  end)
end)
