local stage = require("tests.stage")

describe("the thief", function()
  local sim, wren, bruno

  before_each(function()
    sim, wren = stage.manor("Wren")
    bruno = sim.world:Find("Bruno")
    sim:stub("eyes") -- silenced, so the test says what she sees
    stage.wait_for(sim, wren, "sneak_to_door")
  end)

  describe("left in peace", function()
    it("breaks in, opens the vault, and leaves with the ruby", function()
      sim:wait_until(function() return wren.bb.winner == "thief" end)
      assert.ran_in_order(wren, { "sneak_to_door", "distract", "pick_lock", "take_loot", "run_for_it" })
      assert.is_nil(sim.world:Find("ruby"))
      assert.is_near(wren.bb.exit.position, wren.pawn.position, 1)
    end)

    it("gives herself away if the pebble falls short", function()
      sim:stub("toss_pebble", "failed")
      stage.wait_for(sim, wren, "sneak_to_vault")
      assert.ran_in_order(wren, { "toss_pebble", "wince", "pebble_clatters" })
    end)

    it("makes a noise if the lock takes long", function()
      sim:stub("MoveTo", "succeeded") -- a type's name stubs every node of the type
      sim:stub("pick_lock", { result = "succeeded", seconds = 3 })
      stage.wait_for(sim, wren, "take_loot")
      assert.ran_in_order(wren, { "pick_lock", "pick_slips", "swing_it_open" })
    end)
  end)

  describe("with the ruby in her pocket", function()
    local function chosen_exit()
      wren.bb.loot = nil
      wren:Restart()
      stage.wait_for(sim, wren, "run_for_it")
      return wren.bb.exit.name
    end

    it("takes the nearest way out", function()
      assert.are.equal("lane", chosen_exit())
    end)

    it("goes further to avoid a guard", function()
      bruno:Teleport(sim.world:Find("lane"))
      assert.are.equal("hedge_gap", chosen_exit())
    end)
  end)

  describe("who sees a guard", function()
    before_each(function()
      wren.bb.pursuer = bruno
      stage.wait_for(sim, wren, "keep_still")
    end)

    it("hides where he cannot see her", function()
      assert.aborted(wren, "steal", "guard_in_sight")
      assert.is_false(sim.world:CanSee(bruno, wren.bb.hiding_place))
      assert.is_not.ran(wren, "use_knife")
    end)

    it("goes on afterwards with the plan that she had", function()
      stage.wait_for(sim, wren, "sneak_to_door")
      assert.are.equal(1, stage.starts(sim, wren, "pick_door"))
    end)

    it("stops hiding once the alarm is up", function()
      wren.bb.pursuer = nil
      wren.bb.alarm = true
      sim:step()
      assert.aborted(wren, "hide", "unsuspected")
      assert.running(wren, "steal")
    end)

    it("throws her two knives, four seconds apart, if she is found out", function()
      sim:stub("throw_knife", "succeeded")
      wren.bb.alarm = true
      stage.wait_for(sim, wren, "throw_knife")
      assert.is_near(4, stage.wait_for(sim, wren, "throw_knife"), 0.25)
      sim:wait(10)
      assert.are.equal(2, stage.starts(sim, wren, "throw_knife"))
      assert.are.equal(0, wren.bb.knives)
    end)
  end)

  it("kicks back once for each swing at her", function()
    sim:stub("kick_back", "succeeded")
    wren:Send("cudgel", bruno)
    sim:wait(1)
    assert.aborted(wren, "steal", "swung_at")
    assert.are.equal(1, stage.starts(sim, wren, "kick_back"))
  end)

  it("carries on with 1 health, and yields with none", function()
    wren.bb.health = 1
    sim:step()
    assert.running(wren, "steal")

    wren.bb.health = 0
    sim:wait(0.5)
    assert.aborted(wren, "steal", "beaten")
    assert.are.equal("guards", wren.bb.winner)
  end)

  it("gives up at dawn, 48 seconds in", function()
    sim:stub("sneak_to_door", "running")
    sim:wait_until(function() return wren.bb.winner == "guards" end)
    assert.is_near(48, bt.time(), 0.25)
    assert.aborted(wren, "steal", "dawn")
  end)
end)
