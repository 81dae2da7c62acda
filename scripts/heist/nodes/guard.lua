local watch = require("watch")
local tuning = bt.data("tuning")

---@class NextPost: bt.Task
---@field route string[]
---@field into string
---@field index? integer Where on the route this guard is.
local NextPost = bt.task("NextPost", {
  route = bt.table(nil, { doc = "The names of landmarks, in order." }),
  into = bt.key("actor"),
}, { doc = "Picks the next landmark of a round. The first is picked by chance." })

function NextPost:ReceiveExecute(agent)
  local posts = #self.route
  if posts == 0 then
    return false
  end
  self.index = self.index and self.index % posts + 1 or math.random(posts)
  agent.bb[self.into] = world:Find(self.route[self.index])
  return true
end

---@class CallGuards: bt.Task
---@field range number
local CallGuards = bt.task("CallGuards", {
  range = bt.float(tuning.call.range, { min = 0, doc = "How many metres the call carries." }),
}, { doc = 'Sends the message "help", with the caller, to the other guards in earshot.' })

function CallGuards:ReceiveExecuteAI(agent, pawn)
  for _, guard in ipairs(watch.near(pawn, self.range)) do
    if guard ~= pawn and guard.agent then
      print(guard.name .. "! To me!")
      guard.agent:Send("help", pawn)
    end
  end
  return true
end
