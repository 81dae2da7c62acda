local function working(options)
  local sim = bt.sim(options)
  local hand = sim:spawn("hand")
  return sim, hand, sim:require("field:work")
end

local function sheaves(sim, seconds)
  sim:wait(seconds)
  return sim:shared_of("field").sheaves
end

local function yielding(n)
  return "return { reap = function() bt.wait(1) return " .. n .. " end, is_ripe = function() return true end }"
end

describe("files", function()
  it("replace a dependency's, in one simulation", function()
    assert.equal(5, sheaves(working({ files = { ["field:lib/work.lua"] = yielding(5) } }), 1.5))
    assert.equal(1, sheaves(working(), 1.5))
  end)

  it("add a scene, which a restore keeps", function()
    local scene = 'rows = [".."]\nactors = [{ name = "ann", at = [0, 0], tree = "hand" }]'
    local sim = bt.sim({ scene = "plot", files = { ["scenes/plot.toml"] = scene, ["field:lib/work.lua"] = yielding(5) } })
    sim:wait(0.5)
    local twin = bt.sim({ restore = sim:save() })
    assert.is_true(twin:running(twin:agent("ann"), "Reap"))
    assert.equal(10, sheaves(twin, 2))
  end)

  it("give way to those of a restore", function()
    local save = working({ files = { ["field:lib/work.lua"] = yielding(5) } }):save()
    assert.equal(1, sheaves(bt.sim({ restore = save, files = {} }), 1.5))
  end)

  it("last through a reload, which can delete them", function()
    local sim = bt.sim({ files = { ["trees/idle.toml"] = 'root = { type = "Wait" }' } })
    assert.is_true(sim:reload())
    sim:spawn("idle")
    assert.is_false((sim:reload({ ["field:nodes/reap.lua"] = false })))
    assert.is_true(sim:reload({ ["field:nodes/reap.lua"] = false, ["field:trees/hand.toml"] = false }))
    assert.has_error(function() sim:spawn("hand") end, "hand")
  end)
end)

it("reaches the library that nodes use", function()
  local sim, hand, work = working()
  work.yield = 3
  assert.is_false(sim:running(hand, "Reap"))
  assert.equal(3, sheaves(sim, 1.5))
  assert.equal(1, require("field:work").yield)
  assert.equal(sim.shared, sim:shared_of("barn"))
end)

it("raises events as the game would", function()
  local sim, hand = working({ files = { ["nodes/hail.lua"] = [[
    bt.on("hail", function(storm)
      storm.size, storm.hit = (storm.size or 2) / 2, storm.who
      if storm.size > 9 then error("the roof is gone") end
    end)]] } })
  local storm = { size = 8, who = hand, at = { bt.vec(1, 2) } }
  assert.same({ size = 4, who = hand, hit = hand, at = { bt.vec(1, 2) } }, sim:raise("hail", storm))
  assert.equal(8, storm.size)
  assert.same({ size = 1 }, sim:raise("hail"))
  assert.same({ size = 8 }, sim:raise("unheard", { size = 8 }))
  assert.has_error(function() sim:raise("hail", { size = 20 }) end, "the roof is gone")
end)

it("tunes data", function()
  local sim = bt.sim({ files = { ["data/barn.toml"] = "size = 3", ["lib/size.lua"] = 'return bt.data("barn").size' } })
  assert.equal(3, sim:require("size"))
end)

it("migrates a save of older files", function()
  local function files(version)
    return {
      ["mod.toml"] = 'depends = ["field"]\nversion = "' .. version .. '"',
      ["nodes/barn.lua"] = 'bt.on("migrate", function(change) bt.shared.from = change.from end)',
    }
  end
  local sim = bt.sim({ restore = bt.sim({ files = files("1.0.0") }):save(), files = files("2.0.0") })
  sim:step()
  assert.equal("1.0.0", sim.shared.from)
end)

it("takes a callable table for a function", function()
  assert.has_error(setmetatable({}, { __call = function() error("no") end }), "no")
  local sim = working()
  local filter = spy.new()
  sim:step()
  assert.same({}, sim:events(filter))
  assert.spy(filter).was.called()
end)

describe("a spy", function()
  it("counts calls and passes results on", function()
    local s = spy.new(function(a) return a, nil, 3 end)
    assert.spy(s).was.not_called()
    assert.same({ 1, nil, 3 }, { s(1) })
    s(2, nil, "x")
    assert.spy(s).was.called(2)
    assert.spy(s).was_not.called(1)
    assert.spy(s).was.called_at_least(2)
    assert.spy(s).was_not.called_more_than(2)
    assert.spy(s).was_called_with(2, nil, "x")
    assert.spy(s).was_not_called_with(2)
    assert.spy(s).returned_with(1, nil, 3)
    assert.same({ 2, nil, "x", n = 3 }, s.calls[2].vals)
    assert.spy(s:clear()).was.called(0)
  end)

  it("keeps tables as they were, and takes matchers", function()
    local s, list = spy.new(), { 1 }
    list.own = list
    s(list, "abc", 1.05)
    list[1] = 2
    assert.spy(s).was.called_with({ 1, own = match._ }, match.is_string(), match.is_near(1, 0.1))
    assert.spy(s).was.called_with(match.is_ref(list), match.matches("^a"), match.is_not.Nil())
    assert.spy(s).was_not.called_with(list, match._, match._)
    assert.spy(s).was_not.called_with(match._, match.is_not_string(), match._)
    assert.equal(match, require("luassert.match"))
  end)

  it("sees a node's call of a function that waits", function()
    local sim, _, work = working()
    spy.on(work, "reap")
    assert.is_nil(sheaves(sim, 0.5))
    assert.spy(work.reap).was.called_with("rye")
    assert.equal(1, sheaves(sim, 1))
    assert.spy(work.reap).was.returned_with(1, "rye")
  end)

  it("sees a condition whose answer was kept", function()
    local sim, _, work = working()
    sim:step(5)
    local s = spy.on(work, "is_ripe")
    sim:step(5)
    assert.spy(s).was.called(5)
  end)

  it("stays out of a save and of other simulations", function()
    local sim, _, work = working()
    local s = spy.on(work, "reap")
    local twin = bt.sim({ restore = sim:save() })
    assert.equal(1, sheaves(twin, 1.5))
    assert.equal(1, sheaves(working(), 1.5))
    assert.spy(s).was_not.called()
    assert.same({}, sim:events("warning"))
    sim:step()
    assert.spy(s).was.called(1)
  end)

  for _, body in ipairs({
    "local n = 1 local function add() n = n + 1 end bt.wait(1) add() return n + select('#', ...)",
    "return bt.wait(1)",
    "return work.inner(...)",
    "local ok, n = pcall(work.inner, ...) return n + 1",
  }) do
    it("stays out of a save while a node waits within it: " .. body, function()
      local files = { ["field:lib/work.lua"] = [[
        local work = { is_ripe = function() return true end }
        function work.inner(crop) bt.wait(1) return #crop end
        function work.reap(...) ]] .. body .. [[ end
        return work]],
        ["field:nodes/reap.lua"] = [[
        local work = require("work")
        bt.decorator("Ripe")
        bt.task("Reap").ReceiveExecute = function()
          local first, second = work.reap("rye")
          bt.shared.sheaves = { first, second, "done" }
        end]] }
      local sim, _, work = working({ files = files })
      local inner, outer = spy.on(work, "reap"), spy.on(work, "reap")
      spy.on(work, "inner")
      sim:wait(0.5)
      local twin, want = bt.sim({ restore = sim:save() }), sheaves(working({ files = files }), 1.5)
      assert.equal("done", want[3])
      assert.same(want, sheaves(twin, 1))
      assert.same({}, twin:events(function(e) return e.code == "code-changed" end))
      assert.equal(0, #inner.returnvals)
      assert.same(want, sheaves(sim, 1))
      assert.equal(1, #outer.returnvals)
    end)
  end

  it("goes around the new function after a reload", function()
    local sim, _, work = working()
    local s = spy.on(work, "reap")
    assert.is_true(sim:reload({ ["field:lib/work.lua"] = yielding(7) }))
    assert.equal(7, sheaves(sim, 1.5))
    assert.spy(s).was.returned_with(7)
  end)

  it("can be a stub", function()
    local sim, hand = working()
    local s = spy.new(function() return "running" end)
    sim:stub("Reap", s)
    sim:step(3)
    assert.spy(s).was.called_with(hand, {})
  end)

  local function original() end
  local shelf = { f = original }

  it("is reverted in any order", function()
    local inner, outer = spy.on(shelf, "f"), spy.on(shelf, "f")
    assert.equal(original, inner:revert())
    shelf.f()
    assert.spy(outer).was.called(1)
    assert.spy(inner).was.called(0)
  end)

  it("has ended with its test", function() assert.equal(original, shelf.f) end)
end)
