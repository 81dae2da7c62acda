package crowd_test

import (
	"net/http"
	"net/http/httptest"
	"runtime"
	"testing"
	"time"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/studio"
)

// BenchmarkStudio runs the large town twice, by turns: alone, and with a page that
// watches one agent and asks as often as the real one. "host-%" is the extra processor time on
// the game's goroutine, whose goal is under 10. "process-%" also has the making of the
// replies, which a second core would do. Run it with -cpu 1.
func BenchmarkStudio(b *testing.B) {
	const pollsPerSecond = 10
	scene, s := large.load(b), studio.New(studio.Options{})
	plain, watched := start(b, scene, btlua.Options{}), start(b, scene, s.HostOptions(btlua.Options{}))
	var alone, inHost, inProcess time.Duration
	advance := func(elapsed time.Duration) {
		before := processorTime()
		for range s.Frames(watched, elapsed) {
			watched.Step()
		}
		inHost += processorTime() - before
	}
	ask := func(route string) {
		r := httptest.NewRequest(http.MethodGet, "http://localhost/api/"+route, nil)
		r.RemoteAddr = "127.0.0.1:1"
		reply, done := httptest.NewRecorder(), make(chan struct{}, 1)
		go func() { s.ServeHTTP(reply, r); done <- struct{}{} }()
		for runtime.Gosched(); len(done) == 0; runtime.Gosched() {
			advance(0)
		}
		if reply.Code != http.StatusOK {
			b.Fatal(reply.Body)
		}
	}
	for range hz { // past the frames in which everyone looks for a path
		plain.Step()
		advance(time.Second / hz)
	}
	inHost = 0
	for b.Loop() {
		for poll := range pollsPerSecond {
			before := processorTime()
			for range hz / pollsPerSecond {
				plain.Step()
			}
			between := processorTime()
			advance(time.Second / pollsPerSecond)
			if ask("state?agent=5000"); poll%5 == 0 {
				ask("agents")
				ask("timeline?agent=5000")
				ask("why?agent=5000&node=walk")
			}
			alone, inProcess = alone+between-before, inProcess+processorTime()-between
		}
	}
	if plain.Frame() != watched.Frame() {
		b.Fatalf("the hosts are in the frames %d and %d", plain.Frame(), watched.Frame())
	}
	b.ReportMetric(100*(inHost.Seconds()/alone.Seconds()-1), "host-%")
	b.ReportMetric(100*(inProcess.Seconds()/alone.Seconds()-1), "process-%")
	b.ReportMetric(alone.Seconds()*1000/float64(b.N*hz), "ms/frame-alone")
}
