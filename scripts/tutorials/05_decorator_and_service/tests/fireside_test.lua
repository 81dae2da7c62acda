describe("the reader", function()
  local sim, reader

  before_each(function()
    sim = bt.sim()
    reader = sim:spawn("main")
    sim:step()
  end)

  it("loses two degrees a second", function()
    sim:wait(2.5)
    assert.are.equal(16, reader.bb.warmth)
  end)

  it("reads on at 15 degrees", function()
    reader.bb.warmth = 15
    sim:step()
    assert.is_not.ran(reader, "stoke")
  end)

  it("stokes the fire at 14", function()
    reader.bb.warmth = 14
    sim:step()
    assert.aborted(reader, "read", "Chilly")
    assert.are.equal(20, reader.bb.warmth)
  end)
end)
