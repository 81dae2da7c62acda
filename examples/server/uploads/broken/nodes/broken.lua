-- The function has no "end", so the upload is left out.
bt.on("delivered", function(delivery)
  delivery.pay = 0
)
