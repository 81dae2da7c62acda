package studio_test

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/tools/studio"
)

func TestBrowserInAGame(t *testing.T) {
	browser := startChromium(t)
	t.Run("a stopped run pauses, an ended one says why, and both restart", func(t *testing.T) { pauseAndRestart(browser, t) })
	t.Run("a right, a wrong and a stale token", func(t *testing.T) { tryTokens(browser, t) })
	t.Run("the game's own world and its groups", func(t *testing.T) { watchOwnWorld(browser, t) })
}

// meadow is a world far from the origin, with a river at its west.
type meadow []world.Actor

func (m meadow) Actor(id world.ActorID) (world.Actor, bool) {
	if int(id) > len(m) {
		return world.Actor{}, false
	}
	return m[id-1], true
}

func (m meadow) Near(at world.Vec, radius float64, found []world.ActorID) []world.ActorID {
	for i, actor := range m {
		if actor.Position.Distance(at) <= radius {
			found = append(found, world.ActorID(i+1))
		}
	}
	return found
}

func (meadow) Walkable(at world.Vec) bool { return at.X > 4998 }

var meadowMod = fstest.MapFS{
	"mod.toml": {Data: []byte(`name = "meadow"`)},
	"trees/cow.toml": {Data: []byte(`
[blackboard]
squad = { type = "string", default = "<i>red</i>" }
mood = { type = "int", shared = "squad" }
well = { type = "vector", default = [1, 2] }

[root]
type = "Selector"
children = [
  { type = "Drink", name = "drink", decorators = [{ type = "Claim", target = "$well", aborts = "lower_priority" }] },
  { type = "Wait", seconds = 100 },
]`)},
	"nodes/drink.lua": {Data: []byte(`
local Drink = bt.task("Drink")
function Drink:ReceiveExecute()
  bt.wait(0.5)
  bt.raise("moo", { loud = true })
  game.draw_water()
  return true
end
bt.on("moo", function() end)`)},
}

func (g *tabGame) enterMeadow() (*btlua.Host, error) {
	mods, err := btlua.Load(meadowMod, btlua.Module("game", map[string]any{"draw_water": func(*btlua.Call) {}}))
	if err != nil {
		return nil, err
	}
	h, err := mods.NewHost(g.studio.HostOptions(btlua.Options{Hz: tabHz, World: meadow{
		{Name: "Daisy", Position: world.Vec{X: 5000, Y: -700}},
		{Name: "Bella", Position: world.Vec{X: 5020, Y: -700}},
	}}))
	for id := btlua.ActorID(1); id <= 2 && err == nil; id++ {
		_, err = h.Spawn("cow", id, nil)
	}
	return h, err
}

// startMeadow lets the options refer to the game.
func startMeadow(t *testing.T, options func(*tabGame) studio.Options) *tabGame {
	t.Helper()
	g := &tabGame{}
	g.studio = studio.New(options(g))
	var err error
	if g.host, err = g.enterMeadow(); err != nil {
		t.Fatal(err)
	}
	var loop sync.WaitGroup
	loop.Go(func() {
		for turns := time.Tick(5 * time.Millisecond); t.Context().Err() == nil; <-turns {
			g.pass(0)
		}
	})
	t.Cleanup(loop.Wait)
	return g
}

func pauseAndRestart(browser context.Context, t *testing.T) {
	var broken atomic.Bool
	game := startMeadow(t, func(g *tabGame) studio.Options {
		return studio.Options{
			PauseWhenStopped: true,
			Ended: func() string {
				if g.host.Frame() == 8 {
					return "Night has fallen."
				}
				return ""
			},
			Restart: func() (*btlua.Host, error) {
				h, err := g.enterMeadow()
				if broken.Load() {
					return nil, errors.New("the <b>gate</b> is shut")
				}
				g.host = h
				return h, err
			},
		}
	})
	page := openTab(browser, t, game.studio, `api/restart .*400`)
	game.play(2)
	game.mu.Lock()
	for agent := range game.host.Agents() {
		if err := agent.Stop(); err != nil {
			t.Error(err)
		}
	}
	game.mu.Unlock()
	game.play(4)
	page.see("#run-banner", "Every agent has stopped")
	page.see("#clock", "frame 3 ")

	broken.Store(true)
	page.click("#restart")
	page.see("#run-banner", "the <b>gate</b> is shut")
	page.click("#step-back")
	page.see("#clock", "frame 2 of 3")

	broken.Store(false)
	page.click("#run-banner .primary")
	page.see("#clock", "frame 0 ")
	page.until(`document.querySelector("#run-banner").hidden`)
	game.play(20)
	page.see("#run-banner", "Night has fallen.")
	page.click("#pause")
	page.see("#run-banner", "Cannot resume")
	page.see("#clock", "frame 8 ")
	page.click("#run-banner .primary")
	page.see("#clock", "frame 0 ")
}

func tryTokens(browser context.Context, t *testing.T) {
	var current atomic.Pointer[studio.Studio]
	start := func(token string) {
		current.Store(startMeadow(t, func(*tabGame) studio.Options { return studio.Options{Token: token} }).studio)
	}
	start("")
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { current.Load().ServeHTTP(w, r) })
	page := openTab(browser, t, handler, `status of 401`, `favicon`)
	address, err := chromedp.Run(page.ctx, chromedp.Evaluate[string]("location.origin + location.pathname"))
	if err != nil {
		t.Fatal(err)
	}
	open := func(query string) { page.do("opening "+query, chromedp.Navigate(address+query)) }

	start("first")
	open("")
	page.see("body", "needs its token")
	open("?token=wrong")
	page.see("body", "not this studio's token")
	open("?token=first")
	page.see(".agent-row.watched", "Daisy")
	page.until(`!location.href.includes("first")`)

	start("second")
	page.see("#notice", "started again with another token")
	open("?token=second")
	page.see(".agent-row.watched", "Daisy")
}

func watchOwnWorld(browser context.Context, t *testing.T) {
	game := startMeadow(t, func(*tabGame) studio.Options { return studio.Options{} })
	page := openTab(browser, t, game.studio, `willReadFrequently`)
	page.see("#groups", "squad = <i>red</i>: Daisy and Bella")
	page.until(`document.querySelector("#restart").hidden`)
	game.play(tabHz)
	page.see("#groups", "[1, 2] is held by Daisy")
	page.see("#groups", "Bella waits")
	page.see("#groups", "drink waits for game.draw_water")
	page.see("#groups", "Daisy in meadow → meadow")

	page.click(`[data-group="Events"] button`)
	page.see("#clock", " of 10")
	page.click("#step-back")
	page.see(`[data-group="Events"]`, "none")
	page.see(`[data-group="Calls in flight"]`, "none")
	page.click("#live")

	// The cows are 20 m apart in a piece of 26 m, of which the river has the first.
	page.until(`((canvas) => {
		const at = (across) => String(canvas.getContext("2d").getImageData(canvas.width * across, canvas.height * 0.3, 1, 1).data);
		return at(0.045) !== at(0.5) && at(0.045) !== at(0);
	})(document.querySelector(".arena-map"))`)
	page.do("clicking Bella", chromedp.MouseClickXY(page.point(".arena-map", 0.865, 0.5)))
	page.see(".agent-row.watched", "Bella")
}
