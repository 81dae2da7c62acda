package persist_test

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/tests/internal/rig"
)

func mustNotSave(t *testing.T, h *btlua.Host, cause string) {
	t.Helper()
	if err := h.Save(io.Discard); err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("the error is %v, not %q", err, cause)
	}
}

type shakyWorld struct{ shakes bool }

func (w shakyWorld) SaveState() ([]byte, error) { return nil, w.RestoreState(nil) }

func (w shakyWorld) RestoreState([]byte) error {
	if w.shakes {
		panic("an earthquake")
	}
	return nil
}

func TestAWorldThatPanicsFailsTheSaveOrTheRestore(t *testing.T) {
	const cause = "the world: the game's code panicked: an earthquake"
	mods := rig.Load(t, rig.Files{"trees/main.toml": `root = { type = "Wait" }`})
	mustNotSave(t, must(mods.NewHost(btlua.Options{World: shakyWorld{true}})), cause)
	mustRefuse(t, mods, saved(t, must(mods.NewHost(btlua.Options{World: shakyWorld{}}))), shakyWorld{true}, cause)
}

type nameless struct{}

func (*nameless) ActorID() btlua.ActorID { panic("no id") }

func TestAMemoryThatPanicsFailsTheSaveWithItsPath(t *testing.T) {
	type diary struct{ Friends []*nameless }
	for cause, blank := range map[string]func(btlua.Context) any{
		`agent 1, the node "keep": diary.Friends[0]: the game's code panicked: no id`:   giving(&diary{}),
		`agent 1, the node "keep": Hooks.NewMemory: the game's code panicked: no paper`: func(btlua.Context) any { panic("no paper") },
	} {
		mods := rig.Load(t, keeping(""), remembering(giving(&diary{[]*nameless{{}}}), blank))
		h := must(mods.NewHost(btlua.Options{}))
		must(h.Spawn("main", nil, nil))
		h.Step()
		mustNotSave(t, h, cause)
	}
}

func TestNoTableIsWrittenThatCannotBeRead(t *testing.T) {
	list := func(items ...btlua.Value) btlua.Value { return blackboard.TableValue(items, nil) }
	deep, wide := list(), list()
	for range 1099 {
		deep = list(deep)
	}
	for range 30 {
		wide = list(wide, wide)
	}
	mods := rig.Load(t, rig.Files{"trees/main.toml": "blackboard = { bag = \"table\" }\nroot = { type = \"Wait\" }"})
	holding := func(bag btlua.Value) *btlua.Host {
		h := must(mods.NewHost(btlua.Options{}))
		must(0, must(h.Spawn("main", nil, nil)).Set("bag", bag))
		return h
	}
	must(mods.Restore(bytes.NewReader(saved(t, holding(deep))), btlua.Options{}))
	mustNotSave(t, holding(list(deep)), "nested 1100 deep")
	mustNotSave(t, holding(wide), `the key "bag": a table in a save can have at most 64 MiB`)
	mustNotSave(t, holding(list(blackboard.ObjectValue(&hen{}))), `the key "bag": [1]: a *persist_test.hen within a table`)
	mustNotSave(t, holding(blackboard.TableValue(nil, []blackboard.Entry{{Key: list(), Value: list()}})), "as a key cannot be saved")
}
