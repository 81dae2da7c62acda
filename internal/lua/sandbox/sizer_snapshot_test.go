package sandbox

import (
	"fmt"
	"runtime"
	"testing"

	lua "github.com/yuin/gopher-lua"
)

// shuffler returns three roots and a function that changes what they hold, in every way that a
// script can. A call of the fourth root waits with variables that closures share.
const shuffler = `
local roots = { {}, {}, {} }
local function draw(n) seed = seed * 16807 % 2147483647 return seed % n + 1 end
local function box(v) return { swap = function(new) local old = v v = new return old end } end
local function any()
  local t = roots[draw(3)]
  for _ = 1, draw(4) do
    local inner = t[draw(4)] or t.next
    if type(inner) == "table" then t = inner end
  end
  return t
end
local changes = {
  function(a) a[#a + 1] = { ("x"):rep(draw(200)), n = draw(9) } end,
  function(a, b) a.next, b.next = b.next, a.next end,
  function(a, b) table.insert(b, 1, table.remove(a) or {}) end,
  function(a, b) rawset(b, "next", a[1]) rawset(a, 1, {}) end,
  function(a) a[#a + 1] = box({ {}, {} }) end,
  function(a, b) if a.swap then b[#b + 1] = a.swap(b.next) or {} end end,
  function(a, b) setmetatable(a, { b.next }) b.next = nil end,
  function(a, b) a[5000 + draw(9)], a[b] = b.next, draw(2) == 1 or nil end,
}
local function change() changes[draw(#changes)](any(), any()) end
for _ = 1, 400 do change() end
return { roots[1], roots[2], roots[3], change, function()
  local held = {}
  roots[1].peek = function() return held end
  while true do wait() held = { any().next, {} } end
end }`

func TestASnapshotGivesTheTotalsOfItsMoment(t *testing.T) {
	for round := int64(1); round <= 30; round++ {
		f := newFixture(t, Limits{})
		made := layoutOf(f.run(fmt.Sprint("local seed = ", round, shuffler)).(*lua.LTable)).array
		roots, change := made[:3], made[3].(*lua.LFunction)
		_, waiting, err := f.vm.Start(made[4].(*lua.LFunction))
		var want, got [4]int64
		sizer, snapshot := NewSizer(), f.vm.NewSnapshot()
		for i, root := range roots {
			snapshot.Into(&got[i])
			want[i], got[i] = sizer.Weigh(root), snapshot.Weigh(root)
		}
		snapshot.Into(&got[3])
		want[3], got[3] = sizer.WeighSuspended(waiting), snapshot.WeighSuspended(waiting)
		steps := 0
		for ; err == nil && (steps == 0 || !snapshot.Advance(round*20)); steps++ {
			if _, err = f.vm.Call(change); err == nil {
				_, waiting, err = f.vm.Resume(waiting)
			}
			if steps == 10 {
				runtime.GC() // so that new tables take the addresses of old ones
			}
		}
		if err != nil || got != want || steps < 10 {
			t.Fatalf("round %d: got %v and %v in %d steps, want %v", round, got, err, steps, want)
		}
	}
}
