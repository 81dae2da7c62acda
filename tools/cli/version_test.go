package cli

import (
	"runtime/debug"
	"testing"
)

func TestVersion(t *testing.T) {
	inGame := func(btlua debug.Module) *debug.BuildInfo {
		return &debug.BuildInfo{Main: debug.Module{Path: "example.com/game", Version: "v9.0.0"}, Deps: []*debug.Module{&btlua}}
	}
	for name, c := range map[string]struct {
		build *debug.BuildInfo
		want  string
	}{
		"installed":     {&debug.BuildInfo{Main: debug.Module{Path: modulePath, Version: "v1.2.3"}}, "v1.2.3"},
		"in a game":     {inGame(debug.Module{Path: modulePath, Version: "v1.1.0"}), "v1.1.0"},
		"replaced":      {inGame(debug.Module{Path: modulePath, Version: "v1.1.0", Replace: &debug.Module{Path: "../btlua"}}), "(development build)"},
		"unstamped":     {&debug.BuildInfo{Main: debug.Module{Path: modulePath, Version: "(devel)"}}, "(development build)"},
		"no build info": {nil, "(development build)"},
	} {
		if got := versionOf(c.build); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
