-- fixed
local made, since, luck, door = bt.shared.made2_2, bt.time(), math.random(99), world:Find("door")
return function() made.n = made.n + 1 return made.n .. since .. luck .. door.name end