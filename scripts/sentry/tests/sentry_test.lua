-- What Odo does, and when. The place to start for tests of your own:
--
--   btlua test scripts/sentry -v

describe("a sentry", function()
  local sim, odo

  before_each(function()
    sim = bt.sim({ hz = 10 })
    odo = sim:spawn("main")
  end)

  -- The texts that one node has logged, so that the humming does not get in the way.
  local function said_by(name)
    local texts = {}
    for _, event in ipairs(sim:events({ event = "log", name = name })) do
      texts[#texts + 1] = event.text
    end
    return texts
  end

  describe("on a silent night", function()
    before_each(function()
      sim:stub("Night") -- silenced, so only the test makes noises
      sim:wait(1)
    end)

    it("hums as he walks", function()
      assert.running(odo, "patrol")
      assert.running(odo, "hum")
    end)

    it("visits his posts in turn, and begins again", function()
      sim:wait(45)
      assert.are.same({
        "Off to the north tower.",
        "Off to the gatehouse.",
        "Off to the kitchen roof.",
        "Off to the north tower.",
      }, said_by("patrol"))
    end)

    it("ignores a noise of 4", function()
      odo.bb.noise = 4
      sim:wait(1)
      assert.is_not.ran(odo, "investigate")
    end)

    it("drops his rounds for a noise of 5", function()
      odo.bb.noise = 5
      sim:step()
      assert.aborted(odo, "rounds", "noise")
      assert.are.same({ "Halt! Who goes there?" }, said_by("challenge"))
    end)

    it("names the culprit after three seconds, and calms down", function()
      odo.bb.source = "a goat"
      odo.bb.noise = 9
      local seconds = sim:wait_until(function() return odo.bb.noise == 0 end)
      assert.is_near(3, seconds, 0.3)
      assert.are.same({ "Oh. It's only a goat." }, said_by("search"))
    end)

    it("blames the wind if he finds nobody", function()
      odo.bb.noise = 9
      sim:wait(4)
      assert.are.same({ "Nobody. Must have been the wind." }, said_by("search"))
    end)

    it("makes for the same post after a fright", function()
      sim:stub("search", "succeeded")
      odo.bb.noise = 9
      sim:wait(1)
      assert.are.same({ "Off to the north tower.", "Off to the north tower." }, said_by("patrol"))
    end)

    it("goes to bed at dawn, even in the middle of a search", function()
      odo.bb.noise = 9
      sim:wait(1)
      odo.bb.dawn = true
      sim:wait(5)
      assert.aborted(odo, "search", "sunrise")
      assert.are.same({ "Dawn, and the castle still stands. Bed." }, said_by("go_home"))
    end)
  end)

  it("lets the owl be, finds the cat twice, and sees the sun rise", function()
    local seconds = sim:wait_until(function() return odo.bb.dawn end)
    assert.is_near(52, seconds, 0.1)
    assert.are.same({
      "Oh. It's only the cook's cat.",
      "Oh. It's only the same cat, now with a herring.",
    }, said_by("search"))
  end)
end)
