package studio_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/studio"
)

func TestBrowserLosesNoEdit(t *testing.T) {
	browser := startChromium(t)
	for _, test := range []struct {
		name string
		run  func(context.Context, *testing.T)
	}{
		{"two tabs", editInTwoTabs},
		{"a restart with a draft", restartWithADraft},
		{"typing outlasts a restart", typeThroughRestart},
		{"two tabs type in one field", typeInOneField},
		{"a slow server", editOnASlowServer},
		{"a failed write", failAWrite},
		{"a change on disk", changeTheDisk},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(browser, t) })
	}
}

const (
	secondsField = `#form [name="seconds"]`
	refusedDraft = `api/draft .*409`
)

func waitsOf(seconds ...int) string {
	text := "[root]\ntype = 'Sequence'\nchildren = [\n"
	for _, s := range seconds {
		text += fmt.Sprintf("  { type = 'Wait', seconds = %d },\n", s)
	}
	return text + "]\n"
}

func startWaits(t *testing.T) *tabGame {
	files := campFiles()
	files["trees/main.toml"] = waitsOf(1, 2, 3)
	files["scenes/main.toml"] = strings.Replace(campScene, `blackboard = { mood = "sleepy" }`, "", 1)
	return startTabGame(t, files, startCampScene)
}

// editWait opens the editor on the Wait that has some seconds.
func (p *tab) editWait(path, seconds string) *tab {
	p.t.Helper()
	p.click("#mode-edit")
	p.click(drawnNode(path) + `[draggable="true"]`)
	p.seeValue(secondsField, seconds)
	return p
}

func (g *tabGame) mainFile() string { return filepath.Join(g.dir, "trees", "main.toml") }

func (g *tabGame) wantMain(t *testing.T, want string) {
	t.Helper()
	if data, err := os.ReadFile(g.mainFile()); string(data) != want {
		t.Fatalf("the file is (%v):\n%s\nwant:\n%s", err, data, want)
	}
}

func (p *tab) toFront() {
	p.do("showing the tab", chromedp.Evaluate[chromedp.Void](`Object.defineProperty(document, "hidden", {value: false})`))
}

func editInTwoTabs(browser context.Context, t *testing.T) {
	game := startWaits(t)
	first := openTab(browser, t, game.studio).editWait("Wait#2", "2")
	first.toFront()
	second := openTab(browser, t, game.studio).editWait("/Wait", "1")
	x, y := second.point("#delete", 0.5, 0.5)
	second.do("a first click", chromedp.MouseClickXY(x, y))
	second.seeNo(drawnNode("Wait#3"))
	second.click(drawnNode("/Wait"))
	second.do("the rest of a double click", chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))

	first.seeNo(drawnNode("Wait#3"))
	first.seeValue(secondsField, "2")
	first.retype(secondsField, "20")
	first.click("#save")
	first.see(".toast", "Saved")
	game.wantMain(t, waitsOf(20, 3))
	second.see("#draft-status", "No unsaved changes")
	second.seeValue(secondsField, "20")
}

// restart gives the game a new host and a new studio, as a new process would have.
func (g *tabGame) restart(t *testing.T) *studio.Studio {
	t.Helper()
	mods, err := btlua.LoadDirs([]string{g.dir})
	if err != nil {
		t.Fatal(err)
	}
	again := studio.New(studio.Options{KeepPause: true})
	host, err := startCampScene(mods, again.HostOptions(btlua.Options{Hz: tabHz}))
	if err != nil {
		t.Fatal(err)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.studio, g.host = again, host
	return again
}

func typeThroughRestart(browser context.Context, t *testing.T) {
	game := startWaits(t)
	var running atomic.Pointer[studio.Studio]
	running.Store(game.studio)
	page := openTab(browser, t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s := running.Load()
		if s == nil {
			panic(http.ErrAbortHandler)
		}
		s.ServeHTTP(w, r)
	}), refusedDraft, "net::ERR_").editWait("Wait#2", "2")
	stop := func() {
		running.Store(nil)
		page.see(".banner-trouble", "lost")
	}

	page.retype(secondsField, "20")
	running.Store(game.restart(t))
	page.press(kb.Enter)
	page.see(drawnNode("Wait#2"), "20")

	page.retype(secondsField, "21")
	stop()
	page.press(kb.Enter)
	page.see("#form .field-fault", "did not answer")
	running.Store(game.restart(t))
	page.see(drawnNode("Wait#2"), "21")
	page.click("#save")
	page.see(".toast", "Saved")
	game.wantMain(t, waitsOf(1, 21, 3))

	page.retype(secondsField, "22")
	stop()
	if err := os.WriteFile(game.mainFile(), []byte(waitsOf(1, 3)), 0o644); err != nil {
		t.Fatal(err)
	}
	running.Store(game.restart(t))
	page.see("#form .field-fault", "may be another node. It is now 3.")
	page.seeValue(secondsField, "22")
	page.see("#draft-status", "No unsaved changes")
}

func typeInOneField(browser context.Context, t *testing.T) {
	game := startWaits(t)
	first := openTab(browser, t, game.studio).editWait("Wait#2", "2")
	first.toFront()
	first.retype(secondsField, "11")
	second := openTab(browser, t, game.studio).editWait("Wait#2", "2")
	second.retype(secondsField, "22"+kb.Enter)
	first.see(drawnNode("Wait#2"), "22")

	first.press(kb.Enter)
	first.see("#form .field-fault", "It is now 22.")
	first.click("#save")
	first.see(".toast.error", "Not saved")
	first.seeValue(secondsField, "11")
	first.press(kb.Enter)
	first.see(drawnNode("Wait#2"), "11")
	first.click("#save")
	first.see(".toast", "Saved")
	game.wantMain(t, waitsOf(1, 11, 3))
}

func restartWithADraft(browser context.Context, t *testing.T) {
	game := startWaits(t)
	page := openTab(browser, t, game.studio).editWait("Wait#2", "2")
	page.retype(secondsField, "20"+kb.Enter)
	page.see("#draft-status", "Unsaved changes")

	page.do("leaving the page", chromedp.Navigate("about:blank"))
	page = openTab(browser, t, game.restart(t))
	page.see(".draft-message.unsaved", "trees/main.toml")
	page.editWait("Wait#2", "20").click("#save")
	page.see(".toast", "Saved")
	game.wantMain(t, waitsOf(1, 20, 3))
}

func editOnASlowServer(browser context.Context, t *testing.T) {
	game, gate := startWaits(t), make(chan struct{})
	release := sync.OnceFunc(func() { close(gate) })
	defer release()
	page := openTab(browser, t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			<-gate
		}
		game.studio.ServeHTTP(w, r)
	})).editWait("/Wait", "1")
	page.click("#delete")
	page.click(drawnNode("Wait#2"))
	page.retype(secondsField, "20"+kb.Enter)
	page.click(drawnNode("Wait#3"))
	page.retype(secondsField, "30")
	page.click("#save")
	release()
	page.see(".toast", "Saved")
	game.wantMain(t, waitsOf(20, 30))
	page.seeValue(secondsField, "30")
}

func failAWrite(browser context.Context, t *testing.T) {
	game := startWaits(t)
	page := openTab(browser, t, game.studio, refusedDraft).editWait("Wait#2", "2")
	page.retype(secondsField, "20"+kb.Enter)
	page.do("adding a blackboard", chromedp.Evaluate[chromedp.Void](
		`void import("./editor-draft.js").then((m) => m.sendEdit({op: "new-blackboard", name: "common"}))`))
	page.see("#draft-status", "2 files")
	obstacle := filepath.Join(game.dir, "blackboards")
	if err := os.Symlink("nowhere", obstacle); err != nil {
		t.Skip(err)
	}
	page.click("#save")
	page.see(".draft-message.problem", "blackboards/common.toml cannot be written")
	game.wantMain(t, waitsOf(1, 2, 3))
	if err := os.Remove(obstacle); err != nil {
		t.Fatal(err)
	}
	page.click("#save")
	page.seeNo(".draft-message")
	game.wantMain(t, waitsOf(1, 20, 3))
}

func changeTheDisk(browser context.Context, t *testing.T) {
	game := startWaits(t)
	page := openTab(browser, t, game.studio).editWait("Wait#2", "2")
	page.retype(secondsField, "20"+kb.Enter)
	page.see("#draft-status", "Unsaved changes")
	if err := os.WriteFile(game.mainFile(), []byte(waitsOf(1, 7, 30)+"# <b>text</b>\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	page.click(".draft-message.conflict button")
	page.see("#conflict pre:nth-of-type(1) mark", "seconds = 20")
	page.see("#conflict pre:nth-of-type(2) mark", "seconds = 7")
	page.see("#conflict pre", "<b>text</b>")
	page.click("#keep-draft")
	page.seeNo(".draft-message")
	page.click("#save")
	page.see(".toast", "Saved")
	game.wantMain(t, waitsOf(1, 20, 30)+"# <b>text</b>\n")
}
