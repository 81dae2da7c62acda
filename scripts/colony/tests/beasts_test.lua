local stage = require("tests.stage")

local function hens(sim)
  local count = 0
  for _, actor in ipairs(sim.world:Near(sim.world:Find("yard"), 10)) do
    count = count + (actor:IsA("Hen") and 1 or 0)
  end
  return count
end

describe("a wolf", function()
  it("takes a hen by night, and a chick hatches at dawn", function()
    local sim, grey = stage.hamlet("Grey")
    grey.bb.night = true
    sim:wait_until(function() return hens(sim) == 2 end)
    stage.wait_for(sim, grey, "curl_up", 6)
    sim:raise("colony.dawn", { day = 2 })
    assert.are.equal(3, hens(sim))
  end)

  it("goes home after three misses", function()
    local sim, grey = stage.hamlet("Grey")
    sim:stub("snatch", "failed")
    grey.bb.night = true
    stage.wait_for(sim, grey, "hunt")
    stage.wait_for(sim, grey, "go_home", 10)
    assert.are.equal(3, #sim:events({ event = "task_start", name = "snatch" }))
  end)
end)

describe("the dog", function()
  it("barks a wolf back to its den", function()
    local sim, rex, grey = stage.hamlet("Rex", "Grey")
    sim:stub("snatch", "running")
    rex.bb.night = true
    stage.wait_for(sim, grey, "flee")
    assert.are.equal(rex.pawn, grey.bb.barker)
    stage.wait_for(sim, grey, "curl_up")
    assert.ran_in_order(rex, { "prowl", "bark", "bristle" })
  end)

  it("lies on a spare bed by day, or by the fire if there is none", function()
    local sim, rex = stage.hamlet("Rex")
    stage.wait_for(sim, rex, "sprawl")
    for i = 1, 3 do
      sim.world:Find("bed" .. i):Destroy()
    end
    stage.wait_for(sim, rex, "curl_up")
  end)

  it("bites whom it is set on, and the whole band loses heart", function()
    local sim, rex, morag, thug = stage.hamlet("Rex", "Morag", "Thug1")
    morag.bb.morale = 10
    sim:step()
    for _ = 1, 3 do
      rex:Send("help", thug.pawn)
      stage.wait_for(sim, rex, "bite")
      sim:wait_until(function() return rex.bb.intruder == nil end)
      sim:wait(1)
    end
    assert.are.equal(10 - #sim:events({ event = "task_finish", name = "bite", result = "succeeded" }), morag.bb.morale)
    assert.is_true(morag.bb.morale < 10)
  end)
end)
