package persist_test

import (
	"bytes"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/wire"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func loadHeist() *btlua.Mods { return must(btlua.LoadDirs([]string{"../../scripts/heist"})) }

func startScene(mods *btlua.Mods, name string, options btlua.Options) *btlua.Host {
	return must(must(mods.Scene(name)).Start(btlua.SceneOptions{Options: options}))
}

func saved(t testing.TB, h *btlua.Host) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := h.Save(&file); err != nil {
		t.Fatalf("frame %d: %v", h.Frame(), err)
	}
	return file.Bytes()
}

func bodyOf(file []byte) []byte {
	body, _, err := wire.Save.Read(bytes.NewReader(file))
	return must(body, err)
}

// heistIsUnchanged plays the heist to its end, and interrupts it every so many frames.
func heistIsUnchanged(t *testing.T, every int64, interrupt interruption) {
	mods := loadHeist()
	for seed := range uint64(4) {
		play := func(r *recorder, interrupt interruption) (work int64) {
			options := btlua.Options{Seed: seed + 1, Hz: 30, Trace: r.observe}
			h := startScene(mods, "main", options)
			for ; h.Running() > 0 && h.Time() < 60; h.Step() {
				if interrupt != nil && h.Frame()%every == int64(seed) {
					h = must(interrupt(h, options))
				}
			}
			return h.World().(world.Meter).Work()
		}
		var unbroken, broken recorder
		want, got := play(&unbroken, nil), play(&broken, interrupt)
		if err := broken.mustEqual(&unbroken); err != nil || len(unbroken.lines) < 200 {
			t.Fatalf("seed %d, %d events: %v", seed+1, len(unbroken.lines), err)
		}
		if got != want {
			t.Errorf("seed %d: the arena has done %d work, and in the unbroken run %d", seed+1, got, want)
		}
	}
}

func TestARestoredHeistIsTheUnbrokenOne(t *testing.T) {
	fresh := loadHeist()
	heistIsUnchanged(t, 7, func(h *btlua.Host, options btlua.Options) (*btlua.Host, error) {
		return saveAndRestore(h, fresh, options)
	})
}

func TestReloadingTheHeistChangesNothing(t *testing.T) {
	both, turn := [...]*btlua.Mods{loadHeist(), loadHeist()}, 0
	heistIsUnchanged(t, 7, func(h *btlua.Host, _ btlua.Options) (*btlua.Host, error) {
		turn++
		_, err := h.Reload(both[turn%2], nil)
		return h, err
	})
}
