-- Strings, string keys and sorting.
local rumour = ("the wolf took a hen and the dog slept by the fire "):rep(12)

return function(round)
  local counts, words = {}, {}
  for word in rumour:gmatch("%a+") do counts[word .. round % 3] = (counts[word .. round % 3] or 0) + 1 end
  for word, count in pairs(counts) do words[#words + 1] = ("%s=%d"):format(word:upper(), count) end
  table.sort(words)
  return #table.concat(words, " ")
end
