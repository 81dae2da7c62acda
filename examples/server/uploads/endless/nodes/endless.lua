-- This overruns its budget and is quarantined.
bt.on("start", function()
  while true do end
end)

-- This would go on running, if the server did not switch the mod off.
bt.on("delivered", function(delivery)
  delivery.pay = 0
end)
