package luatest

import (
	"io"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// A spy is a callable table with the fields that it has in busted: callback, calls and returnvals.

// What a spy keeps counts against the test's simulations, in instructions, and not against the node that calls it.
const (
	spiedCallCost  = 200
	spiedTableCost = 50
	spiedValueCost = 10
)

// callers is in Lua because a function that Go calls cannot wait.
var callers, _ = sandbox.Compile("[built-in]", []byte(`return function(called, returned)
	return function(spy, ...) return returned(spy, called(spy, ...)(...)) end,
		function(callable) return function(...) return callable(...) end end
end`))

// placedSpy is a spy that spy.on has put in a table.
type placedSpy struct {
	spy, table *lua.LTable
	key        lua.LValue
	// was is what the table itself held, which is nil for a function that it inherits.
	was lua.LValue
	// number counts the file's spies from 0.
	number int
}

// defineSpies sets the global spy.
func (t *tester) defineSpies() {
	t.spyMeta = t.Functions(nil)
	sandbox.FillField(t.spyMeta, "__index", t.Functions(map[string]lua.LGFunction{"revert": t.revertSpy, "clear": t.clearSpy}))
	take := t.VM.Function(func(L *lua.LState) int {
		L.Push(t.env.Function(callers))
		L.Call(0, 1)
		L.Push(t.VM.Function(t.spyCalled))
		L.Push(t.VM.Function(t.spyReturned))
		L.Call(2, 2)
		t.callSpy, t.asFunction = L.ToFunction(-2), L.Get(-1)
		sandbox.FillField(t.spyMeta, "__call", t.callSpy)
		return 0
	})
	_, _ = t.VM.Call(take) // it only makes functions
	t.env.Set("spy", t.Functions(map[string]lua.LGFunction{
		"new":    t.newSpy,
		"on":     t.spyOn,
		"is_spy": func(L *lua.LState) int { return give(L, lua.LBool(t.spyOf(L.Get(1)) != nil)) },
	}))
}

func isCallable(v lua.LValue) bool {
	if table, isTable := v.(*lua.LTable); isTable {
		meta, _ := table.Metatable.(*lua.LTable)
		return meta != nil && meta.RawGetString("__call") != lua.LNil
	}
	return v.Type() == lua.LTFunction
}

// functionFor returns a function in place of a callable table, and any other value as it is.
func (t *tester) functionFor(L *lua.LState, v lua.LValue) lua.LValue {
	if v.Type() != lua.LTTable || !isCallable(v) {
		return v
	}
	L.Push(t.asFunction)
	L.Push(v)
	L.Call(1, 1)
	defer L.Pop(1)
	return L.Get(-1)
}

// spyOf returns nil for what is no spy.
func (t *tester) spyOf(v lua.LValue) *lua.LTable {
	if table, isTable := v.(*lua.LTable); isTable && table.Metatable == t.spyMeta {
		return table
	}
	return nil
}

func (t *tester) spyArgument(L *lua.LState, function string) *lua.LTable {
	spy := t.spyOf(L.Get(1))
	if spy == nil {
		t.VM.Fail(L, "bad-argument", "%s needs a spy, not %s; spy.new and spy.on make one", function, bindings.Show(L.Get(1)))
	}
	return spy
}

// newSpy is spy.new(fn).
func (t *tester) newSpy(L *lua.LState) int {
	callback := L.Get(1)
	if callback == lua.LNil {
		callback = t.VM.Function(func(*lua.LState) int { return 0 })
	} else if !isCallable(callback) {
		t.Args(L, "spy.new").Wrong(1, "function")
	}
	return give(L, t.makeSpy(L, callback))
}

func (t *tester) makeSpy(L *lua.LState, callback lua.LValue) *lua.LTable {
	t.VM.Charge(L, commandCost, 1000)
	spy := t.VM.Table(0, 3)
	spy.Metatable = t.spyMeta
	sandbox.FillField(spy, "callback", callback)
	t.forgetCalls(spy)
	return spy
}

func (t *tester) forgetCalls(spy *lua.LTable) {
	sandbox.FillField(spy, "calls", t.VM.Table(0, 0))
	sandbox.FillField(spy, "returnvals", t.VM.Table(0, 0))
}

// clearSpy is spy:clear().
func (t *tester) clearSpy(L *lua.LState) int {
	spy := t.spyArgument(L, "spy:clear")
	t.VM.Charge(L, commandCost, 200)
	t.forgetCalls(spy)
	return give(L, spy)
}

// spyOn is spy.on(table, key).
func (t *tester) spyOn(L *lua.LState) int {
	table, key := bindings.ContentOf(L.Get(1)), L.Get(2)
	if table == nil {
		t.Args(L, "spy.on").Wrong(1, "table")
	}
	if table != L.Get(1) && L.Get(1) != t.env.Get("_G") {
		t.VM.Fail(L, "read-only", "spy.on cannot change a table that is read-only")
	}
	callback := sandbox.Index(L, table, key)
	if key == lua.LNil || !isCallable(callback) {
		t.VM.Fail(L, "bad-argument", "spy.on: the table has no function %s, but %s", bindings.Show(key), bindings.Show(callback))
	}
	p := placedSpy{t.makeSpy(L, callback), table, key, sandbox.RawGet(table, key), t.spiesMade}
	t.spies, t.spiesMade = append(t.spies, p), t.spiesMade+1
	// Fill is not noted as a script's write, which would make the field state for saves and reloads.
	sandbox.Fill(table, key, p.spy)
	t.VM.Changed()
	return give(L, p.spy)
}

// revertSpy is spy:revert(). It returns the function that was spied on.
func (t *tester) revertSpy(L *lua.LState) int {
	spy := t.spyArgument(L, "spy:revert")
	t.VM.Charge(L, commandCost*int64(1+len(t.spies)), 0)
	t.removeSpies(func(p placedSpy) bool { return p.spy == spy })
	return give(L, spy.RawGetString("callback"))
}

func (t *tester) removeSpies(which func(placedSpy) bool) {
	if slices.ContainsFunc(t.spies, which) {
		t.withoutSpies(func() { t.spies = slices.DeleteFunc(t.spies, which) })
	}
}

// withoutSpies takes the spies out of their tables while f runs. Each then goes around what
// is in its place, which after a reload is the new function.
func (t *tester) withoutSpies(f func()) {
	if len(t.spies) == 0 {
		f()
		return
	}
	var lifted []placedSpy
	for _, p := range slices.Backward(t.spies) {
		if sandbox.RawGet(p.table, p.key) == p.spy { // or a script has written over it
			sandbox.Fill(p.table, p.key, p.was)
			lifted = append(lifted, p)
		}
	}
	slices.Reverse(lifted)
	t.spies = lifted
	f()
	lifted, t.spies = t.spies, nil
	for _, p := range lifted {
		switch now := sandbox.RawGet(p.table, p.key); {
		case isCallable(now):
			p.was = now
			sandbox.FillField(p.spy, "callback", now)
		case now != lua.LNil || p.was != lua.LNil:
			continue
		}
		sandbox.Fill(p.table, p.key, p.spy)
		t.spies = append(t.spies, p)
	}
	t.VM.Changed()
}

// saveWithoutSpies saves the host as it would be without spies, also where a node waits within one.
func (s *sim) saveWithoutSpies(w io.Writer) (err error) {
	t := s.tester
	for call := range s.Waiting {
		defer call.Bypass(t.callSpy, t.behindSpies)()
	}
	t.withoutSpies(func() { err = s.host.Save(w) })
	return err
}

// behindSpies returns a spy's function, and any other value as it is.
func (t *tester) behindSpies(v lua.LValue) lua.LValue {
	const maxDepth = 100 // a test can make a spy its own callback
	for i := 0; i < maxDepth && t.spyOf(v) != nil; i++ {
		v = t.spyOf(v).RawGetString("callback")
	}
	return v
}

// spyCalled notes a call's arguments, and returns the function to call.
func (t *tester) spyCalled(L *lua.LState) int {
	return give(L, t.noteValues(L, "calls").RawGetString("callback"))
}

// spyReturned notes a call's results, and returns them.
func (t *tester) spyReturned(L *lua.LState) int {
	t.noteValues(L, "returnvals")
	return L.GetTop() - 1
}

// noteValues adds the arguments after the first, a spy, to one of its lists: as they are
// in refs, and in vals with copies of their tables, which may yet change.
func (t *tester) noteValues(L *lua.LState, list string) *lua.LTable {
	spy, refs := t.spyArgument(L, "a spy's __call"), t.VM.Table(L.GetTop()-1, 1)
	for i := 2; i <= L.GetTop(); i++ {
		sandbox.Fill(refs, lua.LNumber(i-1), L.Get(i))
	}
	sandbox.FillField(refs, "n", lua.LNumber(L.GetTop()-1))
	entry := t.VM.Table(0, 2)
	sandbox.FillField(entry, "vals", t.copyOf(refs))
	sandbox.FillField(entry, "refs", refs)
	if t.spent += spiedCallCost; t.overBudget() {
		t.haltOverBudget(L, "in keeping a spy's calls")
	}
	if entries, isTable := spy.RawGetString(list).(*lua.LTable); isTable {
		sandbox.Fill(entries, lua.LNumber(L.ObjLen(entries)+1), entry)
	}
	return spy
}

// copyOf copies a table and those within it, but for spies and read-only ones.
func (t *tester) copyOf(root *lua.LTable) *lua.LTable {
	copies := map[*lua.LTable]*lua.LTable{root: t.VM.Table(0, 0)}
	for waiting := []*lua.LTable{root}; len(waiting) > 0; waiting = waiting[1:] {
		for key, value := range bindings.Entries(waiting[0]) {
			if inner := bindings.ContentOf(value); inner != nil && inner == value && t.spyOf(inner) == nil {
				if copies[inner] == nil {
					copies[inner], waiting = t.VM.Table(0, 0), append(waiting, inner)
					t.spent += spiedTableCost
				}
				value = copies[inner]
			}
			sandbox.Fill(copies[waiting[0]], key, value)
			t.spent += spiedValueCost
		}
	}
	return copies[root]
}
