-- Returns two closures over one variable.
return function(start)
  local n = start
  return function(by) n = n + by end, function() return n end
end
