-- Objects with methods, and arithmetic.
local Bird = {}
Bird.__index = Bird

function Bird:steer(flock)
  local x, y, near = 0, 0, 0
  for _, other in ipairs(flock) do
    if other ~= self and math.abs(other.x - self.x) + math.abs(other.y - self.y) < 20 then
      x, y, near = x + other.x, y + other.y, near + 1
    end
  end
  if near > 0 then self.x, self.y = (self.x * 7 + x / near) / 8, (self.y * 7 + y / near) / 8 end
  return near
end

return function(round)
  local flock, total = {}, 0
  for i = 1, 40 do flock[i] = setmetatable({ x = (i * 17 + round) % 60, y = i * 29 % 60 }, Bird) end
  for _, bird in ipairs(flock) do total = total + bird:steer(flock) end
  return total
end
