package sandbox

import (
	"slices"
	"testing"

	lua "github.com/yuin/gopher-lua"
)

func TestTheShortCutForArithmeticChangesNothing(t *testing.T) {
	type outcome struct {
		printed []string
		cost    Cost
		taken   int
	}
	run := func(body string, shortCut bool) (o outcome) {
		f := newFixture(t, Limits{Instructions: 5000})
		meta := f.vm.Table(0, 2)
		box := func(n float64) lua.LValue {
			data := &lua.LUserData{Value: n, Metatable: meta}
			f.vm.Made(data)
			return data
		}
		unbox := func(v lua.LValue) (float64, bool) {
			if data, isData := v.(*lua.LUserData); isData {
				return data.Value.(float64), true
			}
			n, isNumber := v.(lua.LNumber)
			return float64(n), isNumber
		}
		subtract := func(_ *lua.LState, op int, left, right lua.LValue) lua.LValue {
			a, leftFits := unbox(left)
			b, rightFits := unbox(right)
			if op != lua.OP_SUB || !leftFits || !rightFits {
				return nil
			}
			return box(a - b)
		}
		FillField(meta, "__sub", f.vm.Function(func(L *lua.LState) int {
			L.Push(orNil(subtract(L, lua.OP_SUB, L.Get(1), L.Get(2))))
			return 1
		}))

		f.env.Set("box", f.vm.Function(func(L *lua.LState) int { L.Push(box(checkNumber(L, 1))); return 1 }))
		f.env.Set("open", f.vm.Function(func(L *lua.LState) int { n, _ := unbox(L.Get(1)); L.Push(lua.LNumber(n)); return 1 }))
		if shortCut {
			f.vm.Arithmetic = func(L *lua.LState, op int, left, right lua.LValue) lua.LValue {
				o.taken++
				return subtract(L, op, left, right)
			}
		}
		if _, _, err := f.vm.Start(f.callback("local a, b = box(5), box(2) " + body)); err != nil {
			f.printed = append(f.printed, err.Error())
		}
		o.printed, o.cost = f.printed, f.vm.Spent()
		return o
	}
	for _, body := range []string{
		`local c = a - b print(open(a), open(b), open(c))`,
		`a = a - b b = a - b print(open(a), open(b))`,
		`a = a - a print(open(a), open(10 - b - 1 - b))`,
		`local function peek() return open(a) end local c = a - b print(peek(), open(c))`,
		`local t = {} t.x = a - b print(open(t.x), a - "x", pcall(function() return a + b end))`,
		`while true do a = a - b end`,
	} {
		want, got := run(body, false), run(body, true)
		if !slices.Equal(got.printed, want.printed) || got.cost != want.cost || got.taken == 0 {
			t.Errorf("%s\n got %v\nwant %v", body, got, want)
		}
	}
}
