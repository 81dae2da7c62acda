-- Tests see the trees as patched, so the mod that this one changes must be loaded too:
--
--   btlua test scripts/heist scripts/bribery --filter bribe

describe("with a bribe", function()
  local sim, wren, bruno, greta

  before_each(function()
    sim = bt.sim({ hz = 20, scene = "main" })
    wren, bruno, greta = sim:agent("Wren"), sim:agent("Bruno"), sim:agent("Greta")
    sim:stub("eyes") -- silenced, so the test says who sees whom
    sim:wait(1)
  end)

  local function count(name)
    return #sim:events({ event = "task_start", name = name })
  end

  local function said(text)
    for _, event in ipairs(sim:events({ event = "log" })) do
      if event.text == text then
        return true
      end
    end
    return false
  end

  it("a guard who was bought in version 1.0 has his crowns", function()
    sim:reload({ ["mod.toml"] = 'version = "1.0"\ndepends = ["heist"]' })
    bruno.bb.bribed = true
    sim:reload({ ["mod.toml"] = 'version = "1.1"\ndepends = ["heist"]' })
    assert.are.equal(50, bruno.bb.crowns)
    assert.are.equal(0, greta.bb.crowns)
  end)

  describe("the thief", function()
    it("keeps her purse shut until she is found out", function()
      assert.is_not.ran(wren, "offer_bribe")
      wren.bb.alarm = true
      sim:wait(0.5)
      assert.aborted(wren, "steal", "caught_out")
      assert.is_true(wren.bb.bribe_on_offer)
    end)

    it("opens the vault with a key", function()
      sim:stub("MoveTo", "succeeded")
      sim:wait_until(function() return wren.bb.vault_open end, 1)
      assert.ran_in_order(wren, { "sneak_to_vault", "turn_the_key", "swing_it_open" })
    end)

    it("leaves a tip if she has bribed nobody", function()
      sim:stub("MoveTo", "succeeded")
      sim:wait_until(function() return said("And a crown for your trouble.") end, 30)
      assert.is_nil(wren.bb.loot)
    end)

    it("has until 55 seconds in", function()
      sim:stub("sneak_to_door", "running")
      sim:wait_until(function() return wren.bb.winner == "guards" end)
      assert.is_near(55, bt.time(), 0.25)
    end)
  end)

  describe("the guard who sees her first", function()
    before_each(function()
      sim:stub("MoveTo", "running") -- nobody gets near enough for blows
      bruno.bb.intruder = wren.pawn
      sim:wait_until(function() return bruno.bb.bribed end, 2)
    end)

    it("raises the alarm, and then drops the chase for her gold", function()
      assert.ran_in_order(bruno, { "sound_alarm", "pocket_gold" })
      assert.aborted(bruno, "fight", "gold_in_view")
    end)

    it("looks away from then on", function()
      sim:wait(20)
      assert.running(bruno, "look_away")
      assert.are.equal(2, count("whistle"))
    end)

    it("leaves nothing for the other", function()
      greta.bb.intruder = wren.pawn
      sim:wait(2)
      assert.running(greta, "fight")
      assert.are.equal(1, count("name_a_price"))
    end)

    it("is named in the verdict", function()
      sim:wait(1)
      wren.bb.winner = "guards"
      sim:wait(0.5)
      assert.is_true(said("The guards win: gold could not buy the ruby. Bruno is 50 crowns richer."))
    end)

    it("still stops when a side has won", function()
      sim:wait(1)
      wren.bb.winner = "thief"
      sim:wait(0.5)
      assert.aborted(bruno, "look_away", "someone_has_won")
    end)
  end)
end)
