package studio_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/btlua/btlua"
)

const campTree = `# Stand watch until the alarm.
root = "duty"

[blackboard]
alarm = "bool"
noise = "int"
mood = "string"

[nodes.duty]
type = "Selector"
children = ["flee", "rest"]

[nodes.flee]
type = "Sequence"
decorators = [{ type = "Blackboard", name = "alarmed", key = "alarm", aborts = "both" }]
children = [
  { type = "Log", name = "shout", text = "Run!" }, # loudly
  { type = "Wait", name = "run", seconds = 100 },
]

[nodes.rest]
type = "Wait"
seconds = 100
`

const campScene = `map = "camp.map"

[[actors]]
name = "Ada"
at = [1, 1]
tree = "main"

[[actors]]
name = "Bo"
at = [4, 2]
tree = "main"
blackboard = { mood = "sleepy" }
`

// Bo stands in the middle of the map.
const campMap = `type octile
height 5
width 9
map
@@@@@@@@@
@.......@
@.......@
@.......@
@@@@@@@@@
`

const (
	alarmBox   = `[data-key="alarm"] input`
	noiseField = `[data-key="noise"] textarea`
	moodField  = `[data-key="mood"] textarea`
	chart      = ".timeline-chart"
)

func drawnNode(name string) string { return fmt.Sprintf(`#tree [data-path$=%q]`, name) }

func campFiles() map[string]string {
	return map[string]string{"trees/main.toml": campTree, "scenes/main.toml": campScene, "scenes/camp.map": campMap}
}

func startCampScene(mods *btlua.Mods, options btlua.Options) (*btlua.Host, error) {
	scene, err := mods.Scene("main")
	if err != nil {
		return nil, err
	}
	return scene.Start(btlua.SceneOptions{Options: options})
}

// openCamp shows Ada, who has been resting for a second.
func openCamp(browser context.Context, t *testing.T, expected ...string) (*tabGame, *tab) {
	t.Helper()
	game := startTabGame(t, campFiles(), startCampScene)
	page := openTab(browser, t, game.studio, expected...)
	game.play(tabHz)
	page.seeFrame(game)
	page.see(drawnNode("rest")+".active", "")
	return game, page
}

// setAlarm returns when the host has the write, which marks the key as changed.
func setAlarm(page *tab) {
	page.t.Helper()
	page.click(alarmBox)
	page.see(`[data-key="alarm"].changed`, "")
}
