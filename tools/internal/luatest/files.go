package luatest

import (
	"errors"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
)

// What loading the mods again counts for, in instructions.
const (
	reloadCost  = 200_000
	overrunCost = 20_000_000 // for each file that was stopped as it loaded
)

// fileEdits is what a test changes in the mods' files, by the names that faults show.
type fileEdits struct {
	texts   map[string]string
	deleted []string
}

// readEdits reads a table of paths, each with a text or with false.
func (t *tester) readEdits(L *lua.LState, function string, files lua.LValue) fileEdits {
	const wanted = `%s takes a table of paths and their new texts, as in { ["trees/guard.toml"] = text }, or false to delete a file`
	if files != lua.LNil && bindings.ContentOf(files) == nil {
		t.VM.Fail(L, "bad-argument", wanted, function)
	}
	edits, mods, given := fileEdits{texts: map[string]string{}}, t.Mods.List(), map[string]bool{}
	for key, value := range bindings.Entries(bindings.ContentOf(files)) {
		path, isPath := key.(lua.LString)
		text, isText := value.(lua.LString)
		if !isPath || !isText && value != lua.LFalse {
			t.VM.Fail(L, "bad-argument", wanted, function)
		}
		t.VM.Charge(L, missCost, int64(len(text)))
		t.spent += savedByteCost * float64(len(text))
		name, err := t.fullPath(mods, string(path))
		t.check(L, err)
		if given[name] {
			t.VM.Fail(L, "duplicate", "%s names the file %.200q twice", function, name)
		}
		if given[name] = true; isText {
			edits.texts[name] = string(text)
		} else {
			edits.deleted = append(edits.deleted, name)
		}
	}
	return edits
}

// fullPath takes a path for one in the test's own mod, unless it begins with "mod:" or with a mod's folder.
func (t *tester) fullPath(mods []btlua.ModInfo, path string) (string, error) {
	name, inside, qualified := strings.Cut(path, ":")
	var names []string
	for _, mod := range mods {
		if len(mod.Files) == 0 {
			continue
		}
		names = append(names, mod.Name)
		switch prefix := strings.TrimSuffix(mod.Files[0].Shown, mod.Files[0].Path); {
		case qualified && name == mod.Name:
			return prefix + inside, nil
		case prefix != "" && strings.HasPrefix(path, prefix):
			return path, nil
		}
	}
	if qualified {
		return "", unknownMod(name, names)
	}
	return t.Prefix + path, nil
}

func unknownMod(name string, loaded []string) error {
	return fault.New("unknown-mod", "the mod %.80q is neither the test's own nor one that it depends on%s", name, fault.Suggest(name, loaded))
}

// edit loads mods again with the edits, and counts the work against the test.
func (t *tester) edit(from *btlua.Mods, edits fileEdits) (mods *btlua.Mods, err error) {
	mods, err = btlua.Backend{}.Edit(from, edits.texts, edits.deleted)
	t.spent += reloadCost
	faults, _ := errors.AsType[diag.List](err)
	for _, f := range faults {
		if f.Code == "overrun" {
			t.spent += overrunCost
		}
	}
	if err == nil && !slices.ContainsFunc(mods.List(), func(m btlua.ModInfo) bool { return m.Name == t.Mod }) {
		return nil, fault.New("bad-argument", "the test's own mod must keep its name, %q", t.Mod)
	}
	return mods, err
}

// modsWith returns the mods for bt.sim's option files.
func (t *tester) modsWith(L *lua.LState, files lua.LValue) *btlua.Mods {
	edits := t.readEdits(L, "bt.sim: files", files)
	if len(edits.texts)+len(edits.deleted) == 0 {
		return t.Mods
	}
	mods, err := t.edit(t.Mods, edits)
	if t.overBudget() {
		t.haltOverBudget(L, "in loading files")
	}
	if faults, hasFaults := errors.AsType[diag.List](err); hasFaults {
		t.VM.Fail(L, "bad-argument", "bt.sim: the mod does not load with these files:\n%s", faults.Error())
	}
	t.check(L, err)
	return mods
}

// reload is sim:reload(files). It returns true, or false and the faults.
func (s *sim) reload(L *lua.LState, function string) lua.LValue {
	t := s.tester
	s.needBetweenFrames(L, function)
	edits := t.readEdits(L, function, L.Get(2))
	t.VM.Charge(L, simCost, simBytes)
	var err error
	t.withoutSpies(func() {
		var mods *btlua.Mods
		if mods, err = t.edit(s.host.Mods(), edits); err == nil {
			s.stubAgain(s.Host(), mods.Library())
		}
		t.VM.Apart(func() { _, err = s.host.Reload(mods, err) })
	})
	t.spent += float64(s.LoadWork())
	t.checkBudget(L, s)
	s.raiseScriptError(L) // from a node that the reload aborted
	if _, hasFaults := errors.AsType[diag.List](err); hasFaults {
		L.Push(lua.LFalse)
		return lua.LString(err.Error())
	}
	t.check(L, err)
	return lua.LTrue
}
