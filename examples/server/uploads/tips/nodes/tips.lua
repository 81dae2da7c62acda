bt.on("delivered", function(delivery)
  delivery.pay = delivery.pay + 100
end)
