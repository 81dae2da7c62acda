package worlds

import (
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tests/internal/rig"
)

func TestSceneFaultsHavePositions(t *testing.T) {
	for fields, want := range map[string][2]string{
		`tree = "wach"`: {"4:8", `did you mean "watch"`},
		"tree = 'watch'\nblackboard = { word = 'anna' }":   {"5:16", `did you mean "ward"`},
		"tree = 'watch'\nblackboard = { ward = 'nobody' }": {"5:23", `"nobody"`},
		"tree = 'watch'\nblackboard = { ward = 3 }":        {"5:23", "actor"},
	} {
		_, err := btlua.Load(rig.Files{
			"trees/watch.toml": watchTree,
			"scenes/s.toml":    "rows = ['..']\n[[actors]]\nat = [0, 0]\n" + fields,
		}.FS())
		if err == nil || !strings.HasPrefix(err.Error(), "scenes/s.toml:"+want[0]+": ") || !strings.Contains(err.Error(), want[1]) {
			t.Errorf("%s\ngot  %v\nwant %q", fields, err, want)
		}
	}
}

func TestEachStartOfASceneHasItsOwnWorld(t *testing.T) {
	first := start(t, task(`hen:Destroy()`)).stepTo(1)
	second, err := first.Mods().Scenes()[0].Start(btlua.SceneOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if !first.Gone(2) || second.Gone(2) {
		t.Errorf("the hen is gone from the first: %v; from the second: %v", first.Gone(2), second.Gone(2))
	}
}
