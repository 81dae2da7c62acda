-- These take minutes, so that they can be interrupted.
for i = 1, 5000 do
  it("slow " .. i, function()
    local sum = 0
    for n = 1, 2000000 do sum = sum + n end
    assert.is_true(sum > 0)
  end)
end
