-- What follows from the events. Another mod can add handlers of its own.

local raid = bt.data("rules").raid

---Where hens were taken last night.
---@type bt.Vector[]
local empty_nests = {}

---@param hit colony.Hit
bt.on("colony.hit", function(hit)
  local victim = hit.victim
  if victim:IsA("Hen") then
    table.insert(empty_nests, victim.position)
  elseif victim:IsA("Raider") then
    victim.agent.bb.morale = victim.agent.bb.morale - 1 -- for the whole squad
  elseif victim:IsA("Villager") then
    local keys = victim.agent.bb
    keys.health = keys.health - 1
    if keys.health == 0 then
      keys.food = math.max(0, keys.food - raid.loot)
      hit.attacker.agent.bb.mark = nil
    end
  end
end)

bt.on("colony.dawn", function()
  for _, nest in ipairs(empty_nests) do
    world:Spawn({ at = nest, class = "Hen", tags = { "Hen" } })
    print("A chick has hatched.")
  end
  empty_nests = {}
end)
