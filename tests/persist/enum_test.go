package persist_test

import (
	"bytes"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/tests/internal/rig"
)

var backend host.Backend

// moody keeps an enum's value where no key can tell its index.
type moody struct{ mood btlua.Value }

func (m *moody) Init(*btlua.Context) {
	key := blackboard.Key{Type: blackboard.Enum, Values: []string{"calm", "wary", "angry"}}
	m.mood = must(key.Convert(blackboard.StringValue("angry")))
}

func (m *moody) Tick(c *btlua.Context, _ float64) btlua.Status {
	backend.SetExtension(c.Host(), ticked{}, m)
	return btlua.Running
}

func TestAnEnumOutsideAKeyKeepsItsIndex(t *testing.T) {
	mods := rig.Load(t, keeping(""), btlua.Task[moody]("Keep"))
	h := must(mods.Restore(bytes.NewReader(saved(t, startKeeping(t, mods, nil))), btlua.Options{}))
	h.Step()
	if got := backend.Extension(h.Host, ticked{}).(*moody).mood; got.Text() != "angry" || got.Number() != 2 || !got.IsSet() {
		t.Errorf("it is %q, with the index %v", got.Text(), got.Number())
	}
}
