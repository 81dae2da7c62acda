package studio_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/btlua/btlua"
)

func TestBrowserWatching(t *testing.T) {
	browser := startChromium(t)
	for _, test := range []struct {
		name string
		run  func(context.Context, *testing.T)
	}{
		{"aborts are stepped through, and the view outlasts a reload", stepThroughAborts},
		{"in a crowd, the page is about the agent and the frame that it names", watchInACrowd},
		{"old code has a banner, and a vector is edited exactly", oldCodeAndVectors},
		{"the view copes with a new host, and with a tree that is only a draft", restartAndDraft},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(browser, t) })
	}
}

func (p *tab) seePosition(text string) {
	p.t.Helper()
	p.until(`document.querySelector(".timeline-position").textContent.split(" (")[0] === %s`, text)
}

// visit loads the page anew, with a query and a fragment.
func (p *tab) visit(suffix string) {
	p.t.Helper()
	p.do("following a link", chromedp.Evaluate[chromedp.Void](fmt.Sprintf("void history.replaceState(null, '', %q)", suffix)), chromedp.Reload())
}

func stepThroughAborts(browser context.Context, t *testing.T) {
	game, page := openCamp(browser, t)
	game.set(t, "alarm", true)
	game.play(290)
	game.set(t, "alarm", false)
	game.play(300)
	page.seeFrame(game)
	page.press("<")
	page.seePosition("Frame 301")
	page.see(".timeline-hint", "run was aborted")
	page.click("#previous-abort")
	page.seePosition("Frame 11")
	x, y := page.point(chart, 0.5, 0.15)
	page.do("clicking beside a mark", chromedp.MouseClickXY(x+4, y))
	page.seePosition("Frame 301")

	page.click(`.agent-row[data-agent="2"]`)
	page.seeValue(moodField+":disabled", "sleepy")
	page.click(drawnNode("run"))
	const view = "#agent=2&frame=301&tree=camp:main&node=duty/flee/run"
	page.until(`location.hash === %s`, view)
	page.visit("?token=old" + view)
	page.see(".agent-row.watched", "Bo")
	page.seePosition("Frame 301")
	page.see("#inspector .node-heading", "run")
	page.see("#inspector .origin", "camp")
	page.until(`location.search === "" && location.hash === %s`, view)

	page.click(`.agent-row[data-agent="1"]`)
	page.see(".agent-row.watched", "Ada")
	page.press(">")
	page.seePosition("Frame 600")
	page.press(">")
	page.see(`#next-abort[aria-pressed="true"]`, "")
	game.play(5)
	game.set(t, "alarm", true)
	game.play(20)
	page.seePosition("Frame 606")
	page.see("#pause", "Resume")

	page.visit("#agent=1&tree=camp:main&node=duty/rest&mode=edit")
	page.see("#form", "seconds")
	page.visit("#agent=9&frame=99999&tree=camp:none&node=x")
	page.see("#notice", "There is no agent 9.")
	page.until(`location.hash === "#agent=9&tree=camp:main"`)
}

func watchInACrowd(browser context.Context, t *testing.T) {
	files := map[string]string{"trees/main.toml": campTree, "trees/idle.toml": `root = { type = "RunBehavior", tree = "main" }`}
	game := startTabGame(t, files, func(mods *btlua.Mods, options btlua.Options) (*btlua.Host, error) {
		h, err := mods.NewHost(options)
		for i := 0; i < 300 && err == nil; i++ {
			_, err = h.Spawn([]string{"idle", "main"}[i%2], nil, nil)
		}
		return h, err
	})
	page := openTab(browser, t, game.studio)
	game.play(20)
	page.seeFrame(game)
	page.visit("#agent=1&frame=5&tree=camp:main&node=duty/flee/run")
	page.see(drawnNode("rest")+".active", "")
	page.click("#toggle-breakpoint")
	page.see(drawnNode("run")+".breakpoint", "")

	page.retype(".agents-search", "234"+kb.Enter)
	page.see("#notice", "is not in the history of agent 234")
	page.seePosition("Frame 5")
	page.seeNo("#tree [data-path].active, .key-row")
	page.see("#active-path", "not known")
	page.retype(".agents-search", "")
	page.see(".agent-row.pinned.watched", "agent 234")
	page.click(".banner-missing button")
	page.click(drawnNode("rest") + ".active")
	page.see("#why", "not known")

	game.set(t, "alarm", true)
	game.play(5)
	page.see("#notice", "agent 1: run started")
	page.click(".banner-hit button")
	page.see(drawnNode("run")+".active", "")
	page.until(`location.hash === "#agent=1&tree=camp:main&node=duty/flee/run"`)
}

func oldCodeAndVectors(browser context.Context, t *testing.T) {
	const field = `[data-key="spot"] textarea`
	files := campFiles()
	tree := strings.Replace(campTree, "[blackboard]", "[blackboard]\nspot = { type = 'vector', default = [7, 12.3456789012, 0] }", 1)
	files["trees/main.toml"] = tree
	game := startTabGame(t, files, startCampScene)
	page := openTab(browser, t, game.studio)
	page.seeValue(field, "[7, 12.35, 0]")
	page.click(field)
	page.do("selecting the 7", chromedp.Evaluate[chromedp.Void]("document.activeElement.setSelectionRange(1, 2)"))
	page.press("8" + kb.Enter)
	page.seeValue(field+`[title="[8, 12.3456789012, 0]"]`, "[8, 12.35, 0]")

	reload := func(text string) {
		if err := os.WriteFile(filepath.Join(game.dir, "trees", "main.toml"), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		game.mu.Lock()
		defer game.mu.Unlock()
		_, _ = game.host.Reload(game.host.Mods().Reread()) // the page is to tell
	}
	reload(tree + "<b>oops</b> = 1\n")
	page.see(".banner-stale", "The game runs the old code")
	page.see(".banner-stale code", "<b>oops</b> = 1")
	reload(tree)
	page.seeNo(".banner-stale:not(:empty)")
}

func restartAndDraft(browser context.Context, t *testing.T) {
	game, page := openCamp(browser, t)
	page.press(",")
	page.seePosition("Frame 9")
	game.mu.Lock()
	h, err := startCampScene(game.host.Mods(), game.studio.HostOptions(btlua.Options{Hz: tabHz}))
	if err == nil {
		for game.host = h; h.Frame() < 20; {
			h.Step()
		}
	}
	game.mu.Unlock()
	if err != nil {
		t.Fatal(err)
	}
	page.seeFrame(game)

	page.do("making a tree", chromedp.Evaluate[chromedp.Void](`void import("./api.js")
		.then(({ post }) => post("draft", { tree: "camp:main", action: "edit", edit: { op: "new-tree", name: "fresh" } }))
		.then(() => (window.made = true))`))
	page.until("window.made")
	page.visit("#agent=1&tree=camp:fresh&mode=edit")
	page.see("#tree [data-path]", "")
	game.play(3)
	page.seeFrame(game)
	page.until(`location.hash.includes("tree=camp:fresh") && !document.querySelector(%s)`, drawnNode("rest"))
	page.click("#mode-watch")
	page.see(drawnNode("rest")+".active", "")
}
