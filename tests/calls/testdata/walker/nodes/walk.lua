local Walk = bt.task("Walk")

function Walk:ReceiveExecute()
	local path, why = game.find_path(bt.vec(3, 0))
	if not path then
		print(why)
		return false
	end
	print(#path .. " steps, " .. game.damage(game.FIRE) .. " damage")
	return true
end
