local LookFor = bt.service("LookFor", { class = bt.string(), within = 10, into = bt.key("actor") })

function LookFor:ReceiveTickAI(agent, pawn)
  for _, animal in ipairs(world:Near(pawn.position, self.within)) do
    if animal:IsA(self.class) then
      agent.bb[self.into] = animal
      return
    end
  end
end

local GoHome = bt.task("GoHome", { why = bt.string() })

function GoHome:ReceiveExecuteAI(agent, pawn)
  print(pawn.name .. " " .. self.why)
  if not agent:MoveTo(world.barn) then return false end
  print(pawn.name .. " is in the barn")
  world:Shelter(pawn)
  return true
end

local Bite = bt.task("Bite", { prey = bt.actor(), damage = 60 })

function Bite:ReceiveExecuteAI(_, pawn)
  local prey = self.prey
  if not (prey and prey:IsValid()) then return false end
  if prey:Wound(self.damage) then
    print(pawn.name .. " eats " .. prey.name)
    bt.wait(3)
  else
    print(pawn.name .. " bites " .. prey.name .. ", who has " .. prey.health .. " health left")
    prey.speed = prey.speed / 2
    bt.wait(0.5)
  end
  return true
end
