package studio_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/studio"
)

const (
	tabHz = 10
	// tabPatience only turns a hang into a failure; no test depends on it.
	tabPatience = 30 * time.Second
)

// startChromium returns the context of a browser that lasts as long as the test.
func startChromium(t *testing.T) context.Context {
	t.Helper()
	var path string
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if found, err := exec.LookPath(name); err == nil {
			path = found
			break
		}
	}
	if path == "" {
		t.Skip("the browser tests need chromium, chromium-browser or google-chrome on the PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		// Nodes that glide into view cannot be clicked reliably.
		chromedp.Flag("force-prefers-reduced-motion", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // it does not start as root otherwise
	}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(release)
	browser, quit := chromedp.NewContext(allocator)
	t.Cleanup(quit)
	if err := chromedp.Do(browser); err != nil {
		t.Fatalf("starting %s: %v", path, err)
	}
	return browser
}

// tabGame is a host with a studio. No time passes in it unless a test says so.
type tabGame struct {
	dir    string
	studio *studio.Studio

	mu   sync.Mutex
	host *btlua.Host
}

// startTabGame writes a mod called "camp", and lets populate make a host of it.
func startTabGame(t *testing.T, files map[string]string, populate func(*btlua.Mods, btlua.Options) (*btlua.Host, error)) *tabGame {
	t.Helper()
	g := &tabGame{dir: filepath.Join(t.TempDir(), "camp"), studio: studio.New(studio.Options{Title: "camp", KeepPause: true})}
	for name, text := range files {
		path := filepath.Join(g.dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	mods, err := btlua.LoadDirs([]string{g.dir})
	if err != nil {
		t.Fatal(err)
	}
	if g.host, err = populate(mods, g.studio.HostOptions(btlua.Options{Hz: tabHz})); err != nil {
		t.Fatal(err)
	}

	// Like a game's loop, this lets the studio answer the page.
	var loop sync.WaitGroup
	stop := make(chan struct{})
	loop.Go(func() {
		turns := time.NewTicker(5 * time.Millisecond)
		defer turns.Stop()
		for {
			select {
			case <-turns.C:
				g.pass(0)
			case <-stop:
				return
			}
		}
	})
	t.Cleanup(func() { close(stop); loop.Wait() })
	return g
}

func (g *tabGame) pass(elapsed time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for range g.studio.Frames(g.host, elapsed) {
		g.host.Step()
	}
}

// play lets the time of some frames pass. A paused studio runs none of them.
func (g *tabGame) play(frames int) {
	for range frames {
		g.pass(time.Second / tabHz)
	}
}

// set writes a key of the first agent, as the game.
func (g *tabGame) set(t *testing.T, key string, value any) {
	t.Helper()
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.host.Set(g.host.Agent(1), key, value); err != nil {
		t.Fatal(err)
	}
}

func (g *tabGame) frame() int64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.host.Frame()
}

// tab is the studio's page in the browser. Its methods act as a user does.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// openTab shows a studio, mounted under a prefix as a game might. Any error
// or warning in the console fails the test, unless it matches one of expected.
func openTab(browser context.Context, t *testing.T, handler http.Handler, expected ...string) *tab {
	t.Helper()
	server := httptest.NewServer(http.StripPrefix("/debug/studio", handler))
	t.Cleanup(server.Close)
	ctx, closeTab := chromedp.NewContext(browser)
	if err := chromedp.Do(ctx); err != nil {
		closeTab()
		t.Fatal(err)
	}
	listening, stopListening := context.WithCancel(ctx)
	messages := chromedp.Console(listening)
	var listener sync.WaitGroup
	listener.Go(func() {
	next:
		for message, err := range messages {
			if err != nil {
				return
			}
			for _, pattern := range expected {
				if regexp.MustCompile(pattern).MatchString(message.URL + " " + message.Text) {
					continue next
				}
			}
			if message.IsException() || message.Type == chromedp.ConsoleError || message.Type == chromedp.ConsoleWarning {
				t.Errorf("in the console: %v (%s)", message, message.URL)
			}
		}
	})
	t.Cleanup(func() { stopListening(); listener.Wait(); closeTab() })

	p := &tab{t, ctx}
	p.do("opening the page", chromedp.EmulateViewport(1280, 720), chromedp.Navigate(server.URL+"/debug/studio/"))
	p.see(".agent-row.watched", "")
	return p
}

func (p *tab) do(what string, actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, tabPatience)
	defer cancel()
	if err := chromedp.Do(ctx, actions...); err != nil {
		ctx, cancel := context.WithTimeout(p.ctx, tabPatience)
		defer cancel()
		text, _ := chromedp.Run(ctx, chromedp.Evaluate[string]("document.body.innerText"))
		p.t.Fatalf("%s: %v\nThe page says: %.3000q", what, err, text)
	}
}

// until waits for JavaScript to be true. Each %s in it stands for a quoted argument.
func (p *tab) until(condition string, arguments ...string) {
	p.t.Helper()
	quoted := make([]any, len(arguments))
	for i, argument := range arguments {
		literal, _ := json.Marshal(argument)
		quoted[i] = string(literal)
	}
	condition = fmt.Sprintf(condition, quoted...)
	p.do("waiting for "+condition, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		turns := time.NewTicker(20 * time.Millisecond)
		defer turns.Stop()
		for ; ; <-turns.C {
			if met, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+condition+")")); met || err != nil {
				return err
			}
		}
	}))
}

// see waits for a visible element that matches the selector and holds the text.
func (p *tab) see(selector, text string) {
	p.t.Helper()
	p.until(`[...document.querySelectorAll(%s)].some((e) => e.checkVisibility() && e.textContent.includes(%s))`, selector, text)
}

func (p *tab) seeNo(selector string) {
	p.t.Helper()
	p.until(`!document.querySelector(%s)`, selector)
}

func (p *tab) seeValue(selector, value string) {
	p.t.Helper()
	p.until(`document.querySelector(%s)?.value === %s`, selector, value)
}

// point waits until nothing covers a spot of an element, given in fractions of its size, and returns where that is.
func (p *tab) point(selector string, across, down float64) (x, y float64) {
	p.t.Helper()
	p.until(fmt.Sprintf(`((e) => {
		if (!e || e.disabled) return false;
		const box = e.getBoundingClientRect();
		window.spot = [box.x + box.width * %v, box.y + box.height * %v];
		return e.contains(document.elementFromPoint(...spot));
	})(document.querySelector(%%s))`, across, down), selector)
	spot, err := chromedp.Run(p.ctx, chromedp.Evaluate[[2]float64]("spot"))
	if err != nil {
		p.t.Fatal(err)
	}
	return spot[0], spot[1]
}

func (p *tab) click(selector string) {
	p.t.Helper()
	p.do("clicking "+selector, chromedp.MouseClickXY(p.point(selector, 0.5, 0.5)))
}

func (p *tab) hover(selector string, across, down float64) {
	p.t.Helper()
	x, y := p.point(selector, across, down)
	p.do("pointing at "+selector, chromedp.MouseEvent(chromedp.MouseMoved, x, y))
}

func (p *tab) press(keys string) {
	p.t.Helper()
	p.do(fmt.Sprintf("typing %q", keys), chromedp.KeyEvent(keys))
}

// retype replaces the text of a field.
func (p *tab) retype(selector, keys string) {
	p.t.Helper()
	p.click(selector)
	p.do("selecting all", chromedp.Evaluate[chromedp.Void]("document.activeElement.select()"))
	p.press(kb.Backspace + keys)
}

// seeFrame waits until the page has caught up with the game.
func (p *tab) seeFrame(g *tabGame) {
	p.t.Helper()
	p.until(`document.querySelector(".timeline-position").textContent === %s`, fmt.Sprint("Frame ", g.frame()))
}
