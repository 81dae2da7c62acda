-- debug.test.js finds lines by the words in their comments.

local Deliver = bt.task("Deliver")

function Deliver:ReceiveExecute(agent)
  local parcel = { owner = agent.id, items = { "bread", "salt" } }
  -- The first agent waits longest, so the others pass the next line before it does.
  bt.wait(1 / agent.id) -- waits
  print("Delivered to " .. parcel.owner) -- delivers
  return true
end

local Unpack = bt.task("Unpack")

function Unpack:ReceiveExecute(agent)
  local box = { label = "empty" }
  if agent.id == 1 then
    print(box.content.name) -- fails
  end
  bt.wait(60)
end
