local counter = require("counter")

local Whistle = bt.service("Whistle")

function Whistle:InitializeMemory()
  self.add, self.get = counter(100)
  self.words = string.gmatch("one two three four five six seven eight nine ten", "%a+")
  self.ring = { name = "first" }
  self.ring.next = { name = "second", next = self.ring }
  bt.shared.ring, bt.shared.total = self.ring, self.get
end

function Whistle:ReceiveTickAI(agent, pawn)
  self.add(math.random(9))
  self.ring = self.ring.next
  bt.shared.porter, bt.shared.seen = agent, pawn.position
  world:Find("crate").label = { word = self.words() or "none", by = pawn }
  world:MakeNoise(pawn, 0.5)
end

local Tally = bt.task("Tally")

function Tally:ReceiveExecuteAI(agent, pawn)
  local ring, label = bt.shared.ring, world:Find("crate").label
  print("trips", agent.bb.trips, "total", bt.shared.total(), "cycle", ring.next.next == ring, "own", bt.shared.porter == agent)
  print("label", label.word, label.by == pawn, pawn:HasTag("crew"), pawn:IsA("Person"))
  return true
end

local Ledger = bt.task("Ledger")

function Ledger:ReceiveExecute(agent)
  bt.wait(0.5)
  agent.bb.bell = true
  bt.wait(60)
  return true
end

function Ledger:ReceiveAbort()
  local add, get = counter(0)
  for page = 1, 4 do
    add(page)
    bt.wait_message({ "hurry", "stop" }, 0.5)
  end
  print("pages", get(), "dice", math.random(1000))
  self:FinishAbort()
end

local Errand = bt.task("Errand")

local function walk(agent, ...)
  local steps = 0
  local function step() steps = steps + 1 end
  for _, place in ipairs({ ... }) do
    agent:MoveTo(place)
    step()
  end
  error({ steps = steps })
end

function Errand:ReceiveExecuteAI(agent, pawn)
  local ok, thrown = pcall(walk, agent, bt.vec(7, 3), bt.vec(9, 0))
  print("errand", ok, thrown.steps, pawn.position.x > 8)
  return true
end
