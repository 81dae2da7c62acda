bt.shared.bank0_2 = bt.shared.bank0_2 or { gold = 0 }
local bank = bt.shared.bank0_2
return { earn = function() bank.gold = bank.gold + 10 return bank.gold end }