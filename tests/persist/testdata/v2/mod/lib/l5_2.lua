bt.shared.bank5_2 = bt.shared.bank5_2 or { gold = 0 }
local bank = bt.shared.bank5_2
return { earn = function() bank.gold = bank.gold + 10 return bank.gold end }