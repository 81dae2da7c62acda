local n = 0
table.insert(Hooks3_2, function() n = n + 1 return n end)