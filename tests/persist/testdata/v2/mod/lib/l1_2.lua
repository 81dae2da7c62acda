-- fixed
local since, luck = bt.frame(), math.random(99)
return { tell = function() return since .. luck end }