package luatest

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// savedSim is what sim:save gives.
type savedSim struct {
	data  []byte
	scene string
	stubbing
}

// LuaType names it in errors.
func (*savedSim) LuaType() string { return "save" }

// What saving and reloading count for, in instructions.
const (
	savedByteCost = 10
	reloadCost    = 200_000
)

func (s *sim) needBetweenFrames(L *lua.LState, function string) {
	if s.tester.inStub > 0 || s.InCallback() {
		s.tester.VM.Raise(L, "%s cannot be called from inside a frame", function)
	}
}

// save is sim:save().
func (s *sim) save(L *lua.LState, function string) lua.LValue {
	t := s.tester
	s.needBetweenFrames(L, function)
	var data bytes.Buffer
	var err error
	t.VM.Apart(func() { err = s.host.Save(&data) })
	t.VM.Charge(L, simCost, int64(data.Len()))
	t.check(L, err)
	t.spent += savedByteCost * float64(data.Len())
	t.checkBudget(L, s)
	return t.VM.UserData(&savedSim{data.Bytes(), s.scene, s.clone()}, t.Functions(nil))
}

// takeRestore returns bt.sim's option restore, and leaves the others as argument 1.
func (t *tester) takeRestore(L *lua.LState) *savedSim {
	options := bindings.ContentOf(L.Get(1))
	if options == nil || options.RawGetString("restore") == lua.LNil {
		return nil
	}
	saved, isSave := userValue[*savedSim](options.RawGetString("restore"))
	if !isSave {
		t.VM.Raise(L, "bt.sim: restore takes what sim:save() returns, not %s", bindings.Show(options.RawGetString("restore")))
	}
	others := t.Functions(nil)
	for key, value := range bindings.Entries(options) {
		if bindings.ShowKey(key) != "restore" {
			sandbox.Fill(others, key, value)
		}
	}
	L.Replace(1, others)
	t.spent += savedByteCost * float64(len(saved.data))
	t.VM.Charge(L, 0, int64(len(saved.data)))
	return saved
}

// reload is sim:reload(files). It returns true, or false and the faults.
func (s *sim) reload(L *lua.LState, function string) lua.LValue {
	t := s.tester
	s.needBetweenFrames(L, function)
	files := map[string]string{}
	for key, value := range bindings.Entries(s.tester.Args(L, function).Table(2)) {
		path, isPath := key.(lua.LString)
		content, isText := value.(lua.LString)
		if !isPath || !isText {
			t.VM.Raise(L, `%s takes a table of paths and their new texts, as in { ["trees/guard.toml"] = text }`, function)
		}
		files[string(path)] = string(content)
		t.spent += savedByteCost * float64(len(content))
	}
	t.VM.Charge(L, simCost, simBytes)
	var err error
	t.VM.Apart(func() {
		err = s.host.Reload(files, func(library *host.Library) { s.stubAgain(s.Host(), library) })
	})
	t.spent += reloadCost
	t.spent += float64(s.LoadWork())
	t.checkBudget(L, s)
	if s.unexpected != nil { // from a node that the reload aborted
		t.VM.Raise(L, "%s", t.takeScriptError())
	}
	if _, hasFaults := errors.AsType[diag.List](err); hasFaults {
		L.Push(lua.LFalse)
		return lua.LString(err.Error())
	}
	t.check(L, err)
	return lua.LTrue
}

// stubbing is what a simulation remembers of its stubs, for a reload or a restore.
type stubbing struct {
	stubs []givenStub
	// results has how each stubbed task that takes time is going to end.
	results map[stubbedTask]host.Status
}

type givenStub struct {
	name string
	how  lua.LValue
}

type stubbedTask struct {
	agent           int
	mod, tree, path string
}

func taskAt(c host.Context) stubbedTask {
	n := c.Node()
	return stubbedTask{c.Agent().ID(), n.Tree.Mod, n.Tree.Name, n.Path()}
}

func (s stubbing) clone() stubbing { return stubbing{slices.Clone(s.stubs), maps.Clone(s.results)} }

// stubAgain stubs the nodes of a library that no agent runs yet, so that stubbed tasks
// go on where they were. A name that no longer fits is passed over.
func (s *sim) stubAgain(h *host.Host, library *host.Library) {
	for _, stub := range s.stubs {
		for _, n := range nodesIn(library, stub.name) {
			if hooks, err := s.stubHooks(n, stub.how); err == nil {
				_ = backend.Stub(h, n, hooks) // it fails only for a node in use
			}
		}
	}
}
