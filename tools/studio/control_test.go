package studio

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/btlua/btlua"
)

func TestPauseStepAndSpeed(t *testing.T) {
	g := startWatchmen(t, 1, Options{})
	g.play(60)
	g.wantFrame(60)
	g.post("control", `{"paused": true}`)
	g.play(60)
	g.wantFrame(60)
	g.post("control", `{"step": 3}`)
	g.play(60)
	g.wantFrame(63)
	g.post("control", `{"paused": false, "speed": 0.5}`)
	g.play(60)
	g.wantFrame(93)
	g.post("control", `{"speed": 4}`)
	g.advance(time.Minute) // a stall, of which a quarter of a second counts
	g.wantFrame(153)
}

func TestALoopThatDoesNotStepPauses(t *testing.T) {
	g, due := startWatchmen(t, 1, Options{}), 0
	for range g.studio.Frames(g.host, time.Second) {
		due++
	}
	if due != 1 || !g.state("").Clock.Paused {
		t.Errorf("%d frames were offered", due)
	}
}

func TestBreakpoints(t *testing.T) {
	at := func(path string) string { return fmt.Sprintf(`"place": {"tree": %q, "node": %q}`, watchmanID, path) }
	for _, c := range []struct {
		on, text string
		frame    int64
	}{
		{at("top/flee"), "flee started", 21},
		{at("top/flee/alarmed"), "rest was aborted: alarmed claimed flee when alarm changed", 21},
		{at("top/round"), "round was entered", 31},
		{`"key": "alarm"`, "alarm = true", 20},
	} {
		t.Run(c.text, func(t *testing.T) {
			const last = fewAgents + 5 // one that is traced only for its breakpoint
			g := startWatchmen(t, last, Options{})
			g.play(10)
			g.post("breakpoints", fmt.Sprintf(`[{"agent": %d, %s}]`, last, c.on))
			for _, alarm := range []bool{true, false} {
				g.play(10)
				for agent := range g.host.Agents() {
					checked(0, g.host.Set(agent, "alarm", alarm))
				}
			}
			g.advance(maxLag)
			g.wantFrame(c.frame)
			if hit := g.state("").Clock.Hit; hit == nil || hit.Text != c.text || hit.Agent != last {
				t.Errorf("the hit is %+v", hit)
			}
			if clock := fetch[clockView](g, "control", `{"paused": false}`); clock.Hit != nil || clock.Paused {
				t.Errorf("after going on, the clock is %+v", clock)
			}
		})
	}
}

func TestAClosedBrowserLetsTheGameGo(t *testing.T) {
	for _, keep := range []bool{false, true} {
		g := startWatchmen(t, 1, Options{Paused: true, KeepPause: keep})
		g.post("breakpoints", `[{"agent": 1, "key": "alarm"}]`)
		for range 3 { // a page that is still there
			g.play(100 * 60)
			g.state("")
		}
		g.wantFrame(0)
		g.play(121 * 60)
		if state := g.state(""); state.Clock.Paused != keep || (len(state.Breakpoints) == 1) != keep || (state.Frame == 0) != keep {
			t.Errorf("with KeepPause %v the state is %+v", keep, state)
		}
	}
}

// stuckBrowser never takes its answer.
type stuckBrowser struct{ reached, release chan struct{} }

func (stuckBrowser) Header() http.Header { return http.Header{} }
func (stuckBrowser) WriteHeader(int)     {}
func (b stuckBrowser) Write(data []byte) (int, error) {
	close(b.reached)
	<-b.release
	return len(data), nil
}

func TestASlowBrowserNeverStallsTheGame(t *testing.T) {
	g := startWatchmen(t, 1, Options{})
	browser := stuckBrowser{make(chan struct{}), make(chan struct{})}
	defer close(browser.release)
	go g.studio.ServeHTTP(browser, localRequest("api/state?agent=1", ""))
	for waiting := true; waiting; {
		select {
		case <-browser.reached:
			waiting = false
		default:
			g.advance(0)
		}
	}
	g.play(5)
	g.wantFrame(5)
}

func TestRequestsThatGaveUpAreNotServed(t *testing.T) {
	g := startWatchmen(t, 1, Options{})
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	touch := func(*btlua.Host) error { t.Error("the host was touched"); return nil }
	for range maxWaiting {
		if err := g.studio.live.between(gone, touch); !errors.Is(err, errNoAnswer) {
			t.Fatal(err)
		}
	}
	if err := g.studio.live.between(t.Context(), touch); !errors.Is(err, errBusy) {
		t.Fatal(err)
	}
	g.play(maxWaiting / maxServed)
	g.state("")
}

func TestAHostWithoutTheStudiosOptionsIsToldOf(t *testing.T) {
	g := startWatchmen(t, 1, Options{})
	g.host = checked(g.host.Mods().NewHost(btlua.Options{}))
	g.play(2)
	g.wantFrame(2)
	g.refuses("state?agent=1", "", 500, "HostOptions")
}
