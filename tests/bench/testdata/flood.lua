-- A queue, and tables with number keys.
return function(round)
  local steps, queue, head = { [round % 900 + 1] = 0 }, { round % 900 + 1 }, 1
  local function reach(cell, from)
    if cell >= 1 and cell <= 900 and not steps[cell] and cell % 7 ~= 3 then
      steps[cell], queue[#queue + 1] = steps[from] + 1, cell
    end
  end
  while queue[head] do
    local cell = queue[head]
    head = head + 1
    reach(cell - 1, cell)
    reach(cell + 1, cell)
    reach(cell - 30, cell)
    reach(cell + 30, cell)
  end
  return steps[queue[#queue]]
end
