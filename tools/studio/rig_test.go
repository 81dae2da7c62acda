package studio

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/btlua/btlua"
)

const watchmanTree = `root = "top"

[blackboard]
alarm = "bool"
count = "int"
word = "string"
spot = "vector"
mood = { type = "enum", values = ["calm", "cross"] }

[nodes.top]
type = "Selector"
children = ["flee", "round"]

[nodes.flee]
type = "Wait"
seconds = 1000
decorators = [{ type = "Blackboard", name = "alarmed", key = "alarm", aborts = "both" }]

[nodes.round]
type = "Sequence"
children = [{ type = "Log", name = "call", text = "all is well" }, { type = "Wait", name = "rest", seconds = 1 }]
`

const watchmanID = "town:watchman"

// testGame plays the game's part on the test's own goroutine, in simulated time.
type testGame struct {
	t       *testing.T
	handler http.Handler
	// studio and host are nil for a trace.
	studio *Studio
	host   *btlua.Host
}

func checked[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func loadTown(t *testing.T, files map[string]string) *btlua.Mods {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "town")
	putEditedFile(t, filepath.Join(dir, "trees", "watchman.toml"), watchmanTree)
	for name, text := range files {
		putEditedFile(t, filepath.Join(dir, name), text)
	}
	return checked(btlua.LoadDirs([]string{dir}))
}

func startGame(t *testing.T, mods *btlua.Mods, agents int, options Options, hostOptions btlua.Options) *testGame {
	t.Helper()
	s := New(options)
	g := &testGame{t, s, s, checked(mods.NewHost(s.HostOptions(hostOptions)))}
	for range agents {
		checked(g.host.Spawn("watchman", nil, nil))
	}
	return g
}

func startWatchmen(t *testing.T, agents int, options Options) *testGame {
	t.Helper()
	return startGame(t, loadTown(t, nil), agents, options, btlua.Options{})
}

func (g *testGame) advance(elapsed time.Duration) {
	for range g.studio.Frames(g.host, elapsed) {
		g.host.Step()
	}
}

// play lets the real time of some frames pass.
func (g *testGame) play(frames int) {
	for range frames {
		g.advance(time.Second / 60)
	}
}

func localRequest(route, body string) *http.Request {
	r := httptest.NewRequest(http.MethodGet, "http://localhost:7070/"+route, strings.NewReader(body))
	if r.RemoteAddr = "127.0.0.1:50000"; body != "" {
		r.Method = http.MethodPost
		r.Header.Set("Content-Type", "application/json")
	}
	return r
}

// serve answers a request without any time passing.
func (g *testGame) serve(r *http.Request) *httptest.ResponseRecorder {
	reply, done := httptest.NewRecorder(), make(chan struct{})
	go func() {
		defer close(done)
		g.handler.ServeHTTP(reply, r)
	}()
	for g.studio != nil {
		select {
		case <-done:
			return reply
		default:
			g.advance(0)
			runtime.Gosched()
		}
	}
	<-done
	return reply
}

func fetch[T any](g *testGame, route, body string) (view T) {
	g.t.Helper()
	reply := g.serve(localRequest("api/"+route, body))
	if err := json.Unmarshal(reply.Body.Bytes(), &view); err != nil || reply.Code != http.StatusOK {
		g.t.Fatalf("%s %s gave %d (%v): %s", route, body, reply.Code, err, reply.Body)
	}
	return view
}

func (g *testGame) post(route, body string) {
	g.t.Helper()
	fetch[any](g, route, body)
}

func (g *testGame) set(key, text string) {
	g.t.Helper()
	g.post("set", fmt.Sprintf(`{"agent": 1, "key": %q, "text": %q}`, key, text))
}

func (g *testGame) state(query string) stateView {
	g.t.Helper()
	return fetch[stateView](g, "state?"+query, "")
}

func (g *testGame) refuses(route, body string, status int, cause string) {
	g.t.Helper()
	reply := g.serve(localRequest("api/"+route, body))
	var failure struct{ Error string }
	if err := json.Unmarshal(reply.Body.Bytes(), &failure); err != nil || reply.Code != status || !strings.Contains(failure.Error, cause) {
		g.t.Errorf("%s %.80s gave %d %s; want %d and %q", route, body, reply.Code, reply.Body, status, cause)
	}
}

func (g *testGame) wantActive(query string, want ...string) {
	g.t.Helper()
	var paths []string
	for _, at := range g.state(query).Active {
		paths = append(paths, at.Node)
	}
	if !slices.Equal(paths, want) {
		g.t.Errorf("state?%s has %q active, want %q", query, paths, want)
	}
}

func (g *testGame) wantFrame(want int64) {
	g.t.Helper()
	if g.host.Frame() != want {
		g.t.Fatalf("the host is in frame %d, want %d", g.host.Frame(), want)
	}
}

func (s stateView) key(name string) keyRow {
	return s.Keys[slices.IndexFunc(s.Keys, func(k keyRow) bool { return k.Name == name })]
}
