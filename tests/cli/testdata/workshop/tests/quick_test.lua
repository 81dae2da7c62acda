it("quick", function() end)
