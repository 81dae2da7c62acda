describe("the dog", function()
  local sim, dog, bone

  before_each(function()
    sim = bt.sim({ scene = "main" })
    dog, bone = sim:agent("dog"), sim.world:Find("bone")
  end)

  it("cannot see through the wall", function()
    sim:wait(0.5)
    assert.is_nil(dog.bb.snack)
    assert.running(dog, "trot")
  end)

  it("turns aside for the bone", function()
    sim:wait_until(function() return sim:logs()[1] == "Crunch." end)
    assert.aborted(dog, "trot", "sees_food")
    assert.is_near(bone.position, dog.pawn.position, 1)
  end)

  it("passes what is not food", function()
    bone:RemoveTag("Food")
    sim:wait(5)
    assert.is_near(bt.vec(8, 0), dog.pawn.position, 0.5)
    assert.is_not.ran(dog, "fetch")
  end)
end)
