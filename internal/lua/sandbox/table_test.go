package sandbox

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/wire"
)

func TestOtherLuaStatesAreUnaffected(t *testing.T) {
	newFixture(t, Limits{}).run(`local t = {[1e6] = 1}`)
	L := lua.NewState()
	defer L.Close()
	if err := L.DoString(`local t = {} for i = 1, 200000 do t[i] = i end return #t`); err != nil || L.Get(-1) != lua.LNumber(200000) {
		t.Errorf("got %v, %v", L.Get(-1), err)
	}
}

func TestAFarKeyIsCheapByEveryRoute(t *testing.T) {
	for _, key := range []string{"5000", "2^17 - 1", "2^17", "2^26 - 1", "2^31 - 1"} {
		for _, store := range []string{
			`t[k] = 1`, `t = {[k] = 1}`, `rawset(t, k, 1)`, `table.insert(t, k, 1)`, `_G[k] = 1 t = _G`, `rawset(_G, k, 1) t = _G`,
			`setmetatable({}, {__newindex = t})[k] = 1`, `setmetatable({}, {__newindex = setmetatable({}, {__newindex = t})})[k] = 1`,
		} {
			f := newFixture(t, Limits{LoadInstructions: 1000, LoadBytes: 8000})
			table := f.run(`local t, k = {}, ` + key + ` ` + store + `
				print(t[k], rawget(t, k), setmetatable({}, {__index = t})[k], unpack(t, k, k)) return t`).(*lua.LTable)
			if got := f.output(); got != "1 1 1 1" {
				t.Errorf("%s with %s: printed %q", store, key, got)
			}
			if view := viewBehind(table); view != nil {
				table = view.backing
			}
			if room := cap(layoutOf(table).array); room > 4 {
				t.Errorf("%s with %s: room for %d items", store, key, room)
			}
		}
	}
}

func TestTablesCostByTheirEntries(t *testing.T) {
	const fill = `for i = 1, 20000 do t[i] = i end `
	for name, body := range map[string]string{
		"queue":            `t[1] = 1 for i = 1, 150000 do t[i + 1], t[i] = 1, nil end`,
		"queue, by next":   `for i = 1, 20000 do t[i] = i end for i = 20001, 40000 do t[i], t[next(t)] = i, nil end while next(t) do t[next(t)] = nil end`,
		"far queue":        `for i = 1e6, 1e6 + 20000 do t[i] = i end while next(t) do t[next(t)] = nil end`,
		"set, by next":     `for i = 1, 20000 do t[-i] = i end while next(t) do t[next(t)] = nil t[-1] = 1 t[-1] = nil end`,
		"popped":           fill + `while #t > 1 do table.remove(t) end`,
		"all but the last": fill + `for i = 1, 19999 do t[i] = nil end`,
		"all but the ends": fill + `for i = 19999, 2, -1 do t[i] = nil end`,
		"thinned":          fill + `for i in pairs(t) do if i % 5000 ~= 0 then t[i] = nil end end`,
		"names, in a loop": `for i = 1, 5000 do t["k" .. i] = i end for k in pairs(t) do t[k] = nil end`,
	} {
		f := newFixture(t, Limits{})
		result, err := f.vm.Call(f.callback(`local t = {} ` + body + ` return t`))
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		l := layoutOf(result.(*lua.LTable))
		room := cap(l.array) + cap(l.keys) + cap(l.sparse().blocks)
		for _, block := range l.sparse().blocks {
			room += cap(block)
		}
		if bytes := NewSizer().Weigh(result); bytes > 8000 || room > 100 {
			t.Errorf("%s: weighs %d bytes, with room for %d", name, bytes, room)
		}
	}
}

func TestOrderOfPairsAndLengthWithHoles(t *testing.T) {
	f := newFixture(t, Limits{})
	f.run(`local t = {}
		for _, k in ipairs{"b", 2e6, 9000, -1, 131071, 1e6, 2, 0.5, 70, "a"} do t[k] = true end
		t.b = nil t.b = true
		for k in pairs(t) do print(k) end
		print(#t) t[131071] = nil print(#t, #{1, 2, nil, 4}, #{1, 2, [1e6] = 3})`)
	f.wantOutput("2|70|9000|131071|b|2000000|-1|1000000|0.5|a|131071|9000 4 2")
}

func TestSparseAndShrinkingTablesAgreeWithReference(t *testing.T) {
	const digest = ` local n, sum = 0, 0 for k, v in pairs(t) do n, sum = n + 1, sum + k * v % 1009 end return n, sum, table.maxn(t)`
	var snippets []string
	for _, body := range []string{
		`for i = 1, 200000 do t[#t + 1] = i end table.insert(t, 1, 5) print(#t, table.remove(t, 2), table.remove(t), #t)`,
		`for i = 140000, 1, -1 do t[i] = i end local n = 0 for _ in ipairs(t) do n = n + 1 end print(#t, n, unpack(t, 131070, 131074))`,
		`for i = 1, 140000 do t[i] = i end for k in pairs(t) do if k % 1000 ~= 0 then t[k] = nil end end`,
		`for i = 1, 140000 do t[i] = i end for i = 1, 50 do t[i] = nil end t[140001] = 1 for i = 1, 50 do t[i] = 2 end print(#t)`,
		`for i = 300, -300, -1 do t[i] = i end print(#t, table.concat(t, ",", -3, 3)) table.sort(t, function(a, b) return a > b end)`,
		`for i = 1, 3000 do t[-i] = i end for k in pairs(t) do t[k] = nil end print(next(t)) t[-7] = 1`,
		`for i = 1, 3000 do t[i * 7919] = i end for k in pairs(t) do t[k], t[k + 7919] = nil, nil end`,
		`t = {[60] = 1, [3] = 9, [2] = 9, 1, nil, 3, unpack({[90] = 4}, 1, 100)}`,
		`t = {[1000] = 7} print((("a"):gsub("()", setmetatable({}, {__index = t}))), (((" "):rep(999)):gsub("()$", t)):sub(-2))`,
		`local p = setmetatable({}, {__index = t, __newindex = t}) p[500] = 1 p[500] = p[500] + 1 print(rawget(p, 500), p[501])`,
		`t[500] = 1 setmetatable(t, {__index = function(_, k) return -k end, __newindex = print}) t[500] = 2 t[600] = 3 print(t[500], t[600])`,
		`setmetatable(t, {__index = t}) print(pcall(function() return t[500] end))`,
		`setmetatable(t, {__newindex = t}) print(pcall(function() t[500] = 1 end))`,
	} {
		snippets = append(snippets, `local t = {} `+body+digest)
	}
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 1))
		var body strings.Builder
		for range 30 {
			from := []int{-100, 1, 1, 100, 5000, maxSparseIndex - 100, 1 << 26}[r.IntN(7)] + r.IntN(60)
			to, step := from+r.IntN(200), []int{1, 1, 2, 9, 40}[r.IntN(5)]
			if r.IntN(2) == 0 {
				from, to, step = to, from, -step
			}
			fmt.Fprintf(&body, "for i = %d, %d, %d do t[i] = %s end ", from, to, step, []string{"i", "nil"}[r.IntN(2)])
			body.WriteString("assert(t[#t + 1] == nil and (#t == 0 or t[#t])) ")
			if r.IntN(8) == 0 {
				fmt.Fprintf(&body, "for k in pairs(t) do if k %% 100 < %d then t[k] = nil end end ", r.IntN(100))
			}
		}
		snippets = append(snippets, `local t = {} `+body.String()+digest)
	}
	compareWithReference(t, snippets)
}

// savedAndRead returns the table that write saves, in a version of the format.
func savedAndRead(t *testing.T, version int, write func(*wire.Writer, func(v, key lua.LValue) error)) *lua.LTable {
	t.Helper()
	var values []lua.LValue
	var w wire.Writer
	write(&w, func(v, _ lua.LValue) error {
		w.Count(len(values))
		values = append(values, v)
		return nil
	})
	r, table := wire.NewReader(w.Data(), version), newTable(0, 0)
	readEntries(r, table, func() lua.LValue { return values[r.Uint()] })
	if r.Err() != nil || !r.Done() {
		t.Fatalf("reading: %v", r.Err())
	}
	return table
}

// Each step changes a table that is saved and read back all the time, one that is not, and a model
// that is a Go map. All must agree, and the two tables must cost the same.
func TestRandomChangesMatchAModelAndSurviveSaving(t *testing.T) {
	f := newFixture(t, Limits{})
	change := f.callback(`local t, op, from, to, step = ...
		if op == 0 then table.insert(t, from, to > from and to or nil)
		elseif op == 1 then table.remove(t, from)
		else for i = from, to, step do t[i] = op % 2 == 0 and i or nil end end
		local keys = {} for k in pairs(t) do keys[#keys + 1] = k end
		return #t .. " " .. table.concat(keys, " ")`)
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 2))
		unbroken, restored, model := newTable(0, 0), newTable(0, 0), map[int]int{}
		for range 100 {
			op, from := r.IntN(6), []int{1, 1, 1, 150, 3000, -300}[r.IntN(6)]+r.IntN(40)
			to, step := from+r.IntN(200)-20, []int{1, 1, 1, 7, 30}[r.IntN(5)]
			if op < 2 {
				from = max(from, 1)
			}
			model = changeModel(model, op, from, to, step)
			restored = savedAndRead(t, 2, func(w *wire.Writer, write func(v, key lua.LValue) error) { _ = writeEntries(w, restored, write) })
			var seen [2]string
			for i, table := range []*lua.LTable{unbroken, restored} {
				result, err := f.vm.Call(change, table, integer(op), integer(from), integer(to), integer(step))
				if err != nil {
					t.Fatal(err)
				}
				seen[i] = fmt.Sprint(result, f.vm.Spent(), NewSizer().Weigh(table))
			}
			if seen[0] != seen[1] {
				t.Fatalf("seed %d:\nunbroken %s\nrestored %s", seed, seen[0], seen[1])
			}
			var listed []int
			count := 0
			for key, value := range entries(unbroken) {
				index := int(key.(lua.LNumber))
				if want, has := model[index]; !has || value != lua.LNumber(want) || rawGet(unbroken, key) != value {
					t.Fatalf("seed %d: [%d] is %v, want %d", seed, index, value, want)
				}
				if count++; index > 0 {
					listed = append(listed, index)
				}
			}
			if count != len(model) || !slices.IsSorted(listed) || !strings.HasPrefix(seen[0], fmt.Sprint(highest(model), " ")) {
				t.Fatalf("seed %d: %d entries, want %d up to %d: %s", seed, count, len(model), highest(model), seen[0])
			}
		}
	}
}

func highest(model map[int]int) (key int) {
	for k := range model {
		key = max(key, k)
	}
	return key
}

func changeModel(model map[int]int, op, from, to, step int) map[int]int {
	if op >= 2 {
		for i := from; i <= to; i += step {
			if model[i] = i; op%2 == 1 {
				delete(model, i)
			}
		}
		return model
	}
	shifted := map[int]int{}
	for k, v := range model {
		switch {
		case k < from:
			shifted[k] = v
		case op == 0:
			shifted[k+1] = v
		case k > from:
			shifted[k-1] = v
		}
	}
	if op == 0 && to > from {
		shifted[from] = to
	}
	return shifted
}

func TestAVersion1ListWithHolesBecomesSparse(t *testing.T) {
	table := savedAndRead(t, 1, func(w *wire.Writer, write func(v, key lua.LValue) error) {
		w.Count(50000)
		for i := 1; i <= 50000; i++ {
			if i == 2 || i == 40000 {
				_ = write(lua.LTrue, nil)
			} else {
				_ = write(lua.LNil, nil)
			}
		}
		w.Count(2)
		for _, v := range []lua.LValue{lua.LString("gone"), lua.LNil, lua.LNumber(1e6), lua.LTrue} {
			_ = write(v, nil)
		}
	})
	f := newFixture(t, Limits{})
	f.env.Set("t", table)
	f.run(`t.gone = 1 for k in pairs(t) do print(k) end print(#t)`)
	f.wantOutput("2|40000|gone|1000000|40000")
	if bytes, room := NewSizer().Weigh(table), cap(layoutOf(table).array); bytes > 2000 || room > 16 {
		t.Errorf("weighs %d bytes, with room for %d", bytes, room)
	}
}
