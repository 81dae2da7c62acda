-- Both sides together.

local stage = require("tests.stage")

describe("a cudgel", function()
  local sim, bruno, wren

  before_each(function()
    sim, bruno, wren = stage.manor("Bruno", "Wren")
    sim:stub("eyes")
    for _, branch in ipairs({ "steal", "kick_back" }) do
      sim:stub(branch, "running") -- she stands and takes it
    end
    wren.pawn:Teleport({ 21, 8 })
    bruno.bb.intruder = wren.pawn
    stage.wait_for(sim, bruno, "swing_cudgel")
  end)

  it("takes one health with each hit, and none with a miss", function()
    wren.bb.health = 100
    sim:wait(20)
    local hits = #sim:events({ event = "log", text = "Take that!" })
    local misses = #sim:events({ event = "log", text = "Missed!" })
    assert.are.equal(100 - hits, wren.bb.health)
    assert.is_near(0.7, hits / (hits + misses), 0.15)
  end)

  it("tells her who swung it", function()
    stage.wait_for(sim, wren, "kick_back")
    assert.are.equal(bruno.pawn, wren.bb.assailant)
  end)

  it("fails if she gets out of reach before it lands", function()
    wren.pawn:Teleport({ 24, 8 })
    sim:wait(0.5)
    assert.ran(bruno, "swing_cudgel", "failed")
    assert.are.equal(4, wren.bb.health)
  end)
end)

describe("the heist", function()
  it("stops everyone when a side has won, with one verdict", function()
    local sim, wren = stage.manor("Wren", "Bruno", "Greta")
    sim:wait(1)
    wren.bb.winner = "guards" -- a shared key, so the guards notice too
    sim:wait(1)
    assert.are.same({
      "Two guards, one ruby. I like those odds.",
      "The guards win: the ruby stays.",
    }, sim:logs())
    assert.are.equal(3, #sim:events("tree_end"))
  end)

  -- Any change to the mod may change the story. Run with --update, and read the difference.
  it("tells the story of seed 1", function()
    local sim = bt.sim({ scene = "main", seed = 1 })
    sim:wait_until(function() return sim.shared.verdict_given end)
    assert.snapshot(sim, "log")
  end)
end)
