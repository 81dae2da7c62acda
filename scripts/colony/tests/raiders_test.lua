local stage = require("tests.stage")

describe("the raiders", function()
  local sim, morag, anna, thugs

  before_each(function()
    thugs = { stage.hamlet("Morag", "Anna", "Ivo", "Thug1", "Thug2", "Thug3", "Thug4") }
    sim, morag, anna = table.remove(thugs, 1), table.remove(thugs, 1), table.remove(thugs, 1)
    table.remove(thugs, 1)
    sim:stub("call_dog", true)
    sim:wait(1)
  end)

  it("stay in camp on odd days", function()
    sim:wait(10)
    assert.are.equal(4, #stage.at(sim, "play_dice", thugs))
  end)

  it("all go for the chief's mark, two at a time", function()
    morag.bb.mark = anna.pawn
    sim:wait(1)
    assert.are.equal(2, #stage.at(sim, "take_turn", thugs))
    assert.are.equal(2, #stage.at(sim, "circle", thugs))
    for _, thug in ipairs(thugs) do
      stage.wait_for(sim, thug, "take_turn", 15)
    end
  end)

  it("do not heed the chief of another band", function()
    thugs[1].bb.squad = "magpies"
    morag.bb.mark = anna.pawn
    sim:wait(1)
    assert.are.same({ thugs[1] }, stage.at(sim, "camp", thugs))
  end)

  it("rob whom they knock down, and turn to the next", function()
    sim:stub("stock_up", true)
    anna.bb.food, morag.bb.day = 10, 2
    stage.wait_for(sim, morag, "look_on")
    local first = morag.bb.mark
    sim:wait_until(function() return first.agent.bb.health == 0 end)
    assert.are.equal(7, anna.bb.food)
    sim:wait(1)
    assert.are_not.equal(first, morag.bb.mark)
    assert.is_not_nil(morag.bb.mark)
  end)

  it("go home when their morale is gone", function()
    morag.bb.day = 2
    stage.wait_for(sim, morag, "follow")
    thugs[1].bb.morale = 0
    sim:wait(1)
    assert.ran(morag, "sound_retreat")
    assert.are.equal(4, #stage.at(sim, "camp", thugs))
  end)
end)
