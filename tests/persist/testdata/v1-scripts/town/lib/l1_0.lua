bt.shared.bank1_0 = bt.shared.bank1_0 or { gold = 0 }
local bank = bt.shared.bank1_0
return { earn = function() bank.gold = bank.gold + 10 return bank.gold end }