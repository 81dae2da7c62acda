local stage = require("tests.stage")

describe("a villager", function()
  local sim, anna

  before_each(function()
    sim, anna = stage.hamlet("Anna", "Rex")
  end)

  it("works for two loaves", function()
    sim:wait_until(function() return anna.bb.food == 6 end)
    assert.ran_in_order(anna, { "go_to_job", "toil", "carry", "stock_up" })
  end)

  it("leaves work only for a hunger that clearly outscores it", function()
    sim:stub("grow_hungry")
    stage.wait_for(sim, anna, "toil")
    anna.bb.hunger = 44
    sim:wait(1)
    assert.running(anna, "toil")
    anna.bb.hunger = 46
    stage.wait_for(sim, anna, "eat", 1)
    sim:wait_until(function() return anna.bb.hunger == 0 end)
    assert.are.equal(3, anna.bb.food)
  end)

  it("delivers after a meal what she gathered before it", function()
    stage.wait_for(sim, anna, "carry")
    anna.bb.hunger = 90
    sim:wait_until(function() return anna.bb.food == 5 end)
    assert.aborted(anna, "carry")
    assert.are.equal(1, #sim:events({ event = "task_start", name = "toil" }))
  end)

  it("naps when she is worn out", function()
    anna.bb.fatigue = 60
    sim:wait_until(function() return anna.bb.fatigue == 0 end)
    assert.ran(anna, "doze", "succeeded")
  end)

  it("gets up again after being knocked down", function()
    sim:step()
    anna.bb.health = 0
    stage.wait_for(sim, anna, "lie_hurt", 0.5)
    sim:wait_until(function() return anna.bb.health == 3 end, 7)
  end)

  it("runs from one raider, and calls the dog against two", function()
    sim.world:Spawn({ at = anna.pawn, tags = { "Raider" } })
    stage.wait_for(sim, anna, "cower")
    assert.are.same({}, sim:events("message"))
    sim.world:Spawn({ at = anna.pawn, tags = { "Raider" } })
    stage.wait_for(sim, sim:agent("Rex"), "defend", 5)
  end)
end)

describe("four villagers", function()
  local sim, all

  before_each(function()
    all = { stage.hamlet("Anna", "Ivo", "Cora", "Dirk") }
    sim = table.remove(all, 1)
    sim:stub("grow_hungry")
  end)

  it("share three jobs", function()
    sim:wait(1)
    assert.are.equal(3, #stage.at(sim, "work", all))
    assert.are.equal(1, #stage.at(sim, "loaf", all))
  end)

  it("share three beds, and the fourth takes the one that a hungry sleeper leaves", function()
    all[1].bb.night = true
    sim:wait(8)
    local sleepers, watcher = stage.at(sim, "snore", all), stage.at(sim, "mind_fire", all)[1]
    assert.are.equal(3, #sleepers)
    local bed = sleepers[1].bb.bed
    sleepers[1].bb.hunger = 70
    stage.wait_for(sim, watcher, "go_to_bed", 1)
    assert.are.equal(bed, watcher.bb.bed)
  end)

  it("wake rested at dawn", function()
    all[1].bb.night, all[1].bb.fatigue = true, 30
    sim:wait(7.5)
    all[1].bb.night = false
    sim:wait(0.5)
    assert.are.same({}, stage.at(sim, "bedtime", all))
    assert.is_true(all[1].bb.fatigue < 30)
  end)
end)
