package studio

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
)

func TestTheGameGetsOnlyTheOutlinesThatItWouldHaveHad(t *testing.T) {
	mods := loadTown(t, nil)
	edited := checked(mods.With(map[string]string{"trees/watchman.toml": strings.Replace(watchmanTree, `"call"`, `"cry"`, 1)}))
	for traced := range 5 { // 0 is none
		var got [2][]trace.Event
		for i, through := range []func(btlua.Options) btlua.Options{func(o btlua.Options) btlua.Options { return o }, New(Options{}).HostOptions} {
			options := btlua.Options{Trace: func(e *trace.Event) { got[i] = append(got[i], *e) }, Traced: func(agent int) bool { return agent == traced }}
			h := checked(mods.NewHost(through(options)))
			for _, next := range []*btlua.Mods{edited, mods, edited} {
				checked(h.Spawn("watchman", nil, nil))
				h.Step()
				checked(h.Reload(next, nil))
			}
			var save bytes.Buffer
			checked(0, h.Save(&save))
			h = checked(edited.Restore(&save, through(options)))
			checked(h.Reload(mods, nil))
			checked(h.Reload(edited, nil))
			checked(h.Spawn("watchman", nil, nil))
			h.Step()
		}
		if !reflect.DeepEqual(got[0], got[1]) {
			t.Errorf("tracing agent %d, the game got %d events, and %d without a studio", traced, len(got[1]), len(got[0]))
		}
	}
}
