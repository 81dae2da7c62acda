package studio

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
)

// saveAndReload is another editor's save, and the game's own reload.
func (g *testGame) saveAndReload(name, text string) {
	g.t.Helper()
	putEditedFile(g.t, filepath.Join(g.host.Mods().List()[0].Dir, name), text)
	_, _ = g.host.Reload(g.host.Mods().Reread()) // the tests look at what the page is told
}

func (g *testGame) culprit(line logLine) string {
	g.t.Helper()
	source := fetch[sourceView](g, fmt.Sprintf("source?id=%d&file=%s&line=%d", line.ID, line.File, line.Line), "")
	return source.Lines[line.Line-source.First]
}

const tripTask = "local Trip = bt.task('Trip')\nfunction Trip:ReceiveExecute()\n  error('ouch')\nend\n"

func TestAFailedReloadIsToldOfUntilOneSucceeds(t *testing.T) {
	for _, name := range []string{"nodes/Trip.lua", "nodes/New.lua"} {
		g := startGame(t, loadTown(t, map[string]string{"nodes/Trip.lua": tripTask}), 1, Options{}, btlua.Options{})
		g.play(3)
		g.saveAndReload(name, "local a = 1\nlocal b = = 2\n")
		for range 2 * maxLines {
			g.host.Emit(trace.Event{Kind: trace.Warning, Text: "noise"})
		}
		g.play(3)
		stale := g.state("agent=1&frame=1").Stale
		if stale == nil || !strings.HasSuffix(stale.File, name) || g.culprit(*stale) != "local b = = 2" {
			t.Fatalf("after breaking %s: %+v", name, stale)
		}
		g.host = checked(g.host.Mods().NewHost(g.studio.HostOptions(btlua.Options{})))
		if g.state("").Stale == nil {
			t.Error("a new host with the old mods passes for a reload")
		}
		g.saveAndReload(name, "bt.task('Mended').ReceiveExecute = function() end")
		if stale := g.state("").Stale; stale != nil {
			t.Errorf("after mending %s: %+v", name, stale)
		}
	}
}

func TestAnErrorKeepsItsSourceAndAReloadBringsItsWarnings(t *testing.T) {
	g := startGame(t, loadTown(t, map[string]string{"nodes/Trip.lua": tripTask, "trees/watchman.toml": `root = { type = "Trip" }`}), 1, Options{}, btlua.Options{})
	g.play(1)
	g.saveAndReload("nodes/Trip.lua", "\n\n"+tripTask)
	if line := g.state("agent=1").Log[0]; g.culprit(line) != "  error('ouch')" {
		t.Errorf("%+v shows %q", line, g.culprit(line))
	}
	for range 2 {
		g.saveAndReload("trees/spare.toml", "root = 'a'\n[nodes.a]\ntype = 'Trip'\n[nodes.unused]\ntype = 'Trip'\n")
		warnings := slices.DeleteFunc(g.state("agent=1").Log, func(line logLine) bool { return line.Kind != trace.Warning })
		if len(warnings) != 1 || !strings.Contains(g.culprit(warnings[0]), "unused") {
			t.Fatalf("the warnings are %+v", warnings)
		}
	}
}
