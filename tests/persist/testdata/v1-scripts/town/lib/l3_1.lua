bt.shared.bank3_1 = bt.shared.bank3_1 or { gold = 0 }
local bank = bt.shared.bank3_1
return { earn = function() bank.gold = bank.gold + 10 return bank.gold end }