package persist_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/arena"
	"github.com/btlua/btlua/internal/wire"
	"github.com/btlua/btlua/tests/internal/rig"
)

// sealed puts a right header round any body.
func sealed(body []byte) []byte {
	var file bytes.Buffer
	_ = wire.Save.Write(&file, body) // a buffer takes all
	return file.Bytes()
}

func mustRefuse(t *testing.T, mods *btlua.Mods, file []byte, game any, cause string) {
	t.Helper()
	h, err := mods.Restore(bytes.NewReader(file), btlua.Options{World: game})
	if h != nil || err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("a file of %d bytes gives the error %v, not %q", len(file), err, cause)
	}
}

func TestFaultyFilesAreRefusedWithTheCause(t *testing.T) {
	mods := loadHeist()
	good := saved(t, startScene(mods, "main", btlua.Options{}))
	with := func(at int, n uint32) []byte {
		file := slices.Clone(good)
		binary.LittleEndian.PutUint32(file[at:], n)
		return file
	}
	for cause, file := range map[string][]byte{
		"the save is empty":               nil,
		"ends within its header":          good[:11],
		"the save is truncated: it has":   good[:len(good)-1],
		"goes on past its end":            append(slices.Clone(good), 0),
		"its checksum is wrong":           with(len(good)/2, 0xdeadbeef),
		"has version 1000":                with(8, 1000),
		"too large: it claims 4095 MiB":   with(12, 1<<32-1),
		"this is not a btlua save":        []byte("root = 'main'\n[nodes.main]\ntype = 'Wait'\n"),
		"and recordings for replay":       slices.Concat([]byte("btluaREC"), good[8:]),
		"cannot be restored: a number is": sealed(nil),
	} {
		mustRefuse(t, mods, file, nil, cause)
	}
}

func TestARefusedSaveLeavesTheWorldAsItWas(t *testing.T) {
	mods := rig.Load(t, keeping(""), btlua.Task[hoard]("Keep"))
	body := bodyOf(saved(t, startKeeping(t, mods, newCoop())))
	for size := 0; size < len(body); size += 13 {
		game := &coop{}
		if mustRefuse(t, mods, sealed(body[:size]), game, "cannot be restored"); game.hens != nil {
			t.Fatalf("the first %d of %d bytes have changed the world", size, len(body))
		}
	}
}

func TestASaveNeedsItsKindOfWorld(t *testing.T) {
	mods := rig.Load(t, keeping(""), btlua.Task[hoard]("Keep"))
	type field struct{}
	ofCoop := saved(t, startKeeping(t, mods, newCoop()))
	mustRefuse(t, mods, ofCoop, nil, "a game's own world, so Options.World must give one")
	mustRefuse(t, mods, ofCoop, field{}, "is no world.Saver: it has no method RestoreState")
	mustRefuse(t, mods, saved(t, startKeeping(t, mods, field{})), nil, "Options.World must give one")
	mustRefuse(t, mods, saved(t, startKeeping(t, mods, &coop{slices.Repeat([]*hen{{ID: 1}}, 10)})), &coop{}, "the world: too many hens")
	mustRefuse(t, mods, saved(t, startScene(loadHeist(), "main", btlua.Options{})), field{}, "made on the built-in arena")
}

func TestAnArenaNeedsNoSceneButSharesItsMap(t *testing.T) {
	mods := loadHeist()
	h := startScene(mods, "main", btlua.Options{})
	was := h.World().(*arena.Arena)
	if now := must(saveAndRestore(h, mods, btlua.Options{})).World().(*arena.Arena); now == was || now.Map() != was.Map() {
		t.Error("the restored arena is not a new one on the scene's map")
	}
	other := rig.Load(t, rig.Files{"trees/main.toml": `root = { type = "Wait", seconds = 1 }`})
	now := must(saveAndRestore(h, other, btlua.Options{})).World().(*arena.Arena)
	wren, _ := now.Actor(now.Find("Wren"))
	if wren.Position != (btlua.Vec{X: 8, Y: 13}) || !now.Derives(wren.Class, "Human") || now.Walkable(btlua.Vec{}) != was.Walkable(btlua.Vec{}) {
		t.Errorf("without the scene, Wren is %+v", wren)
	}
}

func TestAFailedSaveLeavesTheOlderFileWhole(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "game.save")
	h := must(rig.Load(t, keeping(""), remembering(giving(1), nil)).NewHost(btlua.Options{}))
	if err := h.SaveFile(path); err != nil {
		t.Fatal(err)
	}
	older := must(os.ReadFile(path))
	must(h.Spawn("main", nil, nil))
	h.Step()
	if err := h.SaveFile(path); err == nil {
		t.Error("the save has not failed")
	}
	if !bytes.Equal(must(os.ReadFile(path)), older) || len(must(os.ReadDir(folder))) != 1 {
		t.Errorf("the file has changed, or is not alone: %v", must(os.ReadDir(folder)))
	}
}

func TestAnAgentThatHasLostItsTreeCanBeSavedAgain(t *testing.T) {
	const script = `
		local Note = bt.task("Note")
		function Note:ReceiveExecute(agent) bt.shared.first = agent return true end
		local Tell = bt.task("Tell")
		function Tell:ReceiveExecute() print(bt.shared.first.id) return true end`
	h := must(rig.Load(t, rig.Files{"nodes/n.lua": script, "trees/old.toml": `root = { type = "Note" }`}).NewHost(btlua.Options{}))
	must(h.Spawn("old", nil, nil))
	h.Step()
	newer := rig.Load(t, rig.Files{"nodes/n.lua": script, "trees/new.toml": `root = { type = "Tell" }`})
	var events []trace.Event
	for range 2 {
		h = must(saveAndRestore(h, newer, btlua.Options{Trace: func(e *trace.Event) { events = append(events, *e) }}))
		h.Step()
	}
	must(h.Spawn("new", nil, nil))
	h.Step()
	rig.Compare(t, rig.Lines(events, "log"), "1 warning the tree \"old\" is gone, so agent 1 is removed\n4 @2 log Tell 1")
}
