-- Tests run in simulated time: btlua test .

describe("a villager", function()
  it("leaves work to eat, and then goes back", function()
    local sim = bt.sim({ hz = 30, seed = 1 })
    local villager = sim:spawn("main")
    sim:step(3) -- frames
    assert.running(villager, "work")

    villager.bb.hunger = 50
    sim:step(3)
    assert.running(villager, "eat")

    sim:wait(3) -- seconds
    assert.running(villager, "work")
    assert.are.same({ "Off to the fields.", "Eating an apple.", "Off to the fields." }, sim:logs())
  end)
end)
