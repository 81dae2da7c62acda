local resting = require("tests.helpers").resting

local function frames(events)
  local list = {}
  for i, event in ipairs(events) do list[i] = event.frame end
  return list
end

describe("a sim", function()
  it("counts frames and seconds", function()
    local sim = resting()
    sim:step(4)
    sim:wait(0.3)
    assert.are.equal(8, bt.frame())
    assert.are.equal(0.7, sim:wait_until(function() return bt.time() >= 1.5 end, 0.7))
  end)

  it("shares vectors with nodes and libraries", function()
    local sim, guard = resting()
    sim:wait(1)
    assert.are.equal(bt.vec(1, 2), guard.bb.post)
    assert.are.equal(require("places").gate, guard.bb.post)
    assert.are.same({ 1, 2, 0 }, sim:events({ key = "post", agent = guard })[1].value)
  end)

  it("draws by its own seed, beside another", function()
    local function roll(seed)
      local sim = bt.sim({ seed = seed })
      sim:spawn("guard", { alarm = true })
      math.random()
      sim:step(3)
      assert.are.equal(1, sim.shared.strikes)
      return sim.shared.roll
    end
    assert.are.equal(roll(4), roll(4))
    assert.are_not.equal(roll(4), roll(5))
  end)

  it("runs a scene", function()
    local sim = bt.sim({ scene = "yard" })
    assert.are.equal(sim.world:Find("anna"), sim:agent("anna").pawn)
    local cart = sim:spawn("run", nil, { pawn = "cart", once = true })
    local bob = sim.world:Spawn({ name = "bob", at = bt.vec(0, 0), tree = "guard" })
    bob.agent:Run("run")
    sim:wait(6)
    assert.running(sim:agent("bob"), "hide")
    assert.are.equal(1, #sim:events({ event = "tree_end", agent = cart, result = "succeeded" }))
    assert.is_not.running(cart, "hide")
  end)

  it("filters events", function()
    local sim, guard = resting()
    local other = sim:spawn("guard", { alarm = true })
    sim:step()
    assert.are.same({}, sim:logs(guard))
    assert.are.same({ "to arms" }, sim:logs(other))
    assert.are.same({ 1, 2 }, frames(sim:events("task_start")))
    assert.are.same({ 1 }, frames(sim:events({ node = "rest" })))
    assert.are.same({ 2 }, frames(sim:events(function(e) return e.text end)))
  end)

  it("lasts ten minutes with a check in each frame", function()
    local sim = bt.sim()
    local guard = sim:spawn("guard", { alarm = true })
    for _ = 1, 36000 do
      sim:step()
      assert.is_not.running(guard, "rest")
    end
    assert.is_near(1200, guard.bb.looks, 1)
  end)

  it("lets a test expect an error", function()
    local sim, guard = resting()
    guard.bb.broken = true
    assert.has_error(function() sim:wait(1) end, "the lamp is out")
    sim:expect_error("lamp")
    sim:wait(10)
  end)
end)

describe("a stub", function()
  it("ends a task after its seconds, under the node's own type", function()
    local sim = bt.sim({ hz = 10 })
    sim:stub("Strike", { result = "failed", seconds = 0.5 })
    sim:spawn("guard", { alarm = true })
    sim:step(7)
    local ends = sim:events({ event = "task_finish", type = "Strike", result = "failed" })
    assert.are.same({ 6 }, frames(ends))
    assert.is_nil(sim.shared.strikes)
  end)

  it("takes over a running task, and can be changed", function()
    local sim, guard = resting()
    guard.bb.alarm = true
    sim:step(3)
    sim:stub("hit", "running")
    sim:wait(5)
    assert.running(guard, "hit")
    assert.are.same({ "to arms" }, sim:logs())
    sim:stub("hit", false)
    sim:step()
    assert.ran(guard, "hit", "failed")
    assert.running(guard, "rest")
  end)

  it("gives an instant built-in task a length", function()
    local sim, guard = resting()
    sim:stub("Log", { seconds = 1 })
    guard.bb.alarm = true
    assert.are.equal(1.1, sim:wait_until(function() return sim.shared.strikes end))
  end)

  it("gives a function the agent and the parameters", function()
    local sim, guard = resting()
    sim:stub("Strike", function(agent, params)
      agent.bb.health = agent.bb.health - params.damage
      return "running"
    end)
    guard.bb.alarm = true
    sim:wait(3)
    assert.are.equal(88, guard.bb.health)
  end)

  it("replaces a subtree", function()
    local sim, guard = resting()
    sim:stub("flee", { seconds = 0.2 })
    guard.bb.health = 1
    sim:wait(0.5)
    assert.ran(guard, "flee", "succeeded")
    assert.is_not.ran(guard, "hide")
  end)

  it("decides for an observing decorator", function()
    local sim, guard = resting()
    local hurt = false
    sim:stub("alarmed", true)
    sim:stub("Wounded", function() return hurt end)
    sim:step()
    assert.running(guard, "fight") -- between its two tasks
    assert.is_not.running(guard, "Log")
    hurt = true
    sim:step(2)
    assert.running(guard, "hide")
    sim:stub("Wounded", { result = false })
    sim:stub("Blackboard", false)
    guard.bb.alarm = true
    sim:step(2)
    assert.running(guard, "rest")
  end)

  it("silences a service of a scene, or ticks in its place", function()
    local sim = bt.sim({ scene = "yard", hz = 10 })
    local anna, ticks = sim:agent("anna"), 0
    sim:stub("Lookout")
    sim:wait(2)
    sim:stub("Lookout", function() ticks = ticks + 1 end)
    sim:wait(2)
    assert.are.same({ 0, 4 }, { anna.bb.looks, ticks })
  end)
end)

describe("hooks", function()
  local calls = {}
  local function note(word) return function() calls[#calls + 1] = word end end

  describe("outer", function()
    setup(note("setup"))
    teardown(note("teardown"))
    after_each(note("after"))
    describe("inner", function()
      it("one", function()
        finally(note("finally"))
        _G.leak = true
      end)
      before_each(note("before inner"))
      after_each(note("after inner"))
    end)
    before_each(note("before"))
    it("two", function() assert.is_nil(_G.leak) end)
  end)

  it("have run in busted's order", function()
    assert.are.same(
      { "setup", "before", "before inner", "finally", "after inner", "after", "before", "after", "teardown" }, calls)
  end)
end)
