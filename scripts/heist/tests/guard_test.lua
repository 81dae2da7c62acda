local stage = require("tests.stage")

describe("a guard", function()
  local sim, bruno, wren

  before_each(function()
    sim, bruno = stage.manor("Bruno")
    wren = sim.world:Find("Wren")
    sim:stub("eyes") -- silenced, so the test says what he sees
    sim:step(5)
  end)

  describe("on patrol", function()
    it("walks his route in order, round and round", function()
      sim:stub("walk_to_post", "succeeded") -- a stub saves the walk
      bruno.bb.route = { "fountain", "gallery", "pantry" }
      local after = { fountain = "gallery", gallery = "pantry", pantry = "fountain" }
      stage.wait_for(sim, bruno, "pick_post")
      for _ = 1, 4 do
        local post = bruno.bb.post.name
        stage.wait_for(sim, bruno, "pick_post")
        assert.are.equal(after[post], bruno.bb.post.name)
      end
    end)

    it("strolls to his post, and stands watch there", function()
      stage.wait_for(sim, bruno, "stand_watch")
      assert.is_near(bruno.bb.post.position, bruno.pawn.position, 1)
      assert.are.equal(2, bruno.pawn.speed)
    end)

    it("picks no post without a route", function()
      bruno.bb.route = {}
      stage.wait_for(sim, bruno, "pick_post")
      assert.ran(bruno, "pick_post", "failed")
    end)
  end)

  describe("who hears a noise", function()
    local gallery

    before_each(function()
      gallery = sim.world:Find("gallery")
      sim.world:MakeNoise(gallery)
      stage.wait_for(sim, bruno, "go_to_noise")
    end)

    it("leaves his round to look, and then goes back to it", function()
      assert.aborted(bruno, "patrol", "heard_something")
      stage.wait_for(sim, bruno, "look_around")
      assert.is_near(gallery.position, bruno.pawn.position, 1.5)
      stage.wait_for(sim, bruno, "walk_to_post")
      assert.are.same({ "What was that?", "Rats, I suppose." }, sim:logs())
      assert.is_nil(bruno.bb.noise)
    end)

    it("answers a call for help first, and comes back to the noise", function()
      local greta = sim.world:Find("Greta")
      bruno:Send("help", greta)
      stage.wait_for(sim, bruno, "go_to_noise")
      assert.aborted(bruno, "investigate", "called")
      assert.ran_in_order(bruno, { "go_to_noise", "run_to_caller", "go_to_noise" })
      assert.is_near(greta.position, bruno.pawn.position, 3)
      assert.is_nil(bruno.bb.caller)
    end)
  end)

  describe("who sees an intruder", function()
    before_each(function()
      bruno.bb.intruder = wren
      stage.wait_for(sim, bruno, "chase")
    end)

    it("raises the alarm and gives chase", function()
      assert.aborted(bruno, "patrol", "sees_intruder")
      assert.ran_in_order(bruno, { "challenge", "sound_alarm", "call_for_help", "chase" })
      assert.is_true(bruno.bb.alarm)
    end)

    it("does not call a guard who has no agent", function()
      assert.are.same({ "Stop, thief!" }, sim:logs())
    end)

    it("gives up as soon as he loses her", function()
      bruno.bb.intruder = nil
      sim:step()
      assert.aborted(bruno, "chase", "intruder")
      assert.running(bruno, "patrol")
    end)

    it("has no breath to shout again if she is back at once", function()
      bruno.bb.intruder = nil
      sim:wait(1)
      bruno.bb.intruder = wren
      stage.wait_for(sim, bruno, "chase")
      assert.are.equal(1, stage.starts(sim, bruno, "challenge"))
    end)

    it("swings about once a second", function()
      sim:stub("chase", "succeeded")
      sim:stub("swing_cudgel", { result = "succeeded", seconds = 0.3 })
      stage.wait_for(sim, bruno, "swing_cudgel")
      assert.is_near(1, stage.wait_for(sim, bruno, "swing_cudgel"), 0.1)
    end)

    it("ducks out of her sight when a knife flies, and then fights on", function()
      wren:Teleport({ 20, 12 })
      bruno:Send("knife", wren)
      stage.wait_for(sim, bruno, "keep_head_down")
      assert.aborted(bruno, "fight", "under_fire")
      assert.is_false(sim.world:CanSee(wren, bruno.bb.cover))
      stage.wait_for(sim, bruno, "chase")
      assert.is_nil(bruno.bb.thrower)
    end)

    it("fights on with 2 health", function()
      bruno.bb.health = 2
      sim:step()
      assert.running(bruno, "fight")
    end)

    it("flees with 1 health, and binds his wounds in the guardroom", function()
      bruno.bb.health = 1
      stage.wait_for(sim, bruno, "bind_wounds")
      assert.aborted(bruno, "fight", "badly_hurt")
      assert.is_near(sim.world:Find("guardroom").position, bruno.pawn.position, 1)
      local seconds = sim:wait_until(function() return bruno.bb.health == 2 end)
      assert.is_near(6, seconds, 0.1)
    end)
  end)

  it("cannot hurt what has no agent", function()
    bruno.bb.intruder = sim.world:Find("gallery")
    stage.wait_for(sim, bruno, "swing_cudgel")
    sim:wait(0.5)
    assert.ran(bruno, "swing_cudgel", "failed")
  end)
end)

describe("two guards", function()
  it("come together when one of them sees the thief", function()
    local sim, bruno, greta = stage.manor("Bruno", "Greta")
    sim:stub("walk_to_post", "running") -- they stay where the scene puts them
    sim.world:Find("Wren"):Teleport({ 24, 8 })
    stage.wait_for(sim, greta, "run_to_caller")
    assert.are.equal(bruno.pawn, greta.bb.caller)
    assert.are.same({ "Stop, thief!", "Greta! To me!", "Coming!" }, sim:logs())
  end)
end)
