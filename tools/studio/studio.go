// Package studio shows a running host in a browser, where its trees can be watched,
// questioned and edited. A game mounts a [Studio] as an http.Handler, and lets it
// say when frames are due:
//
//	s := studio.New(studio.Options{Title: "My game"})
//	h, err := mods.NewHost(s.HostOptions(btlua.Options{World: game}))
//	go http.ListenAndServe("127.0.0.1:7070", s)
//	...
//	for range s.Frames(h, elapsed) { // in place of h.Advance(elapsed)
//		h.Step()
//	}
//
// The host is touched only inside [Studio.Frames], on the game's own goroutine.
package studio

import (
	"cmp"
	"iter"
	"net/http"
	"time"

	"github.com/btlua/btlua"
)

const (
	defaultHistory = 3600
	maxHistory     = 100_000
)

// Options sets up a studio. The zero value is fine.
type Options struct {
	// Title names the run on the page.
	Title string
	// Token, if set, is asked of every request, from wherever it comes. Without
	// one, only this machine is served.
	Token string
	// History is how many frames can be scrubbed back to: 3,600 if 0, at most 100,000.
	History int
	// NoEditing keeps the studio from writing tree files.
	NoEditing bool
	// Paused holds the host until the page lets it go.
	Paused bool
	// KeepPause keeps a pause, the speed and the breakpoints when no browser has been
	// heard from for two minutes. Otherwise the game then runs on as normal.
	KeepPause bool
	// PauseWhenStopped pauses after a frame in which the last running agent has stopped.
	PauseWhenStopped bool
	// Restart, if set, gives the page a Restart button. It is called inside [Studio.Frames],
	// and returns a host made with [Studio.HostOptions], which the game gives to Frames from
	// then on. If it fails, the page shows the error and the old host goes on.
	Restart func() (*btlua.Host, error)
	// Ended, if set, is asked inside [Studio.Frames] why the run cannot go on. While it
	// returns a text, no frame is due, and the page shows the text.
	Ended func() string
}

// Studio serves the page and its data for one host.
type Studio struct {
	http.Handler
	live *live
}

// New returns a studio, which waits for its host to be given to [Studio.Frames].
func New(options Options) *Studio {
	options.History = min(cmp.Or(max(options.History, 0), defaultHistory), maxHistory)
	l := newLive(options)
	routes := readingRoutes(l)
	l.addRoutes(routes)
	return &Studio{Handler: guard(options.Token, routes), live: l}
}

// HostOptions returns the options with which the studio's host must be made. A
// Trace among them is given the same events as without the studio.
func (s *Studio) HostOptions(options btlua.Options) btlua.Options {
	return s.live.listen(options)
}

// SetTitle replaces Options.Title for the next host. Call it from Options.Restart.
func (s *Studio) SetTitle(title string) { s.live.options.Title = title }

// Frames answers the browser's waiting requests, and yields the number of each frame
// that is due after some real time has passed. The loop's body must step the host
// once; if it does not, the studio pauses. Frames never waits. Call it regularly,
// also during a pause, and from the goroutine that owns the host.
//
// Of a longer time than a quarter of a second, the rest is dropped.
func (s *Studio) Frames(h *btlua.Host, elapsed time.Duration) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		l := s.live
		l.attach(h)
		l.pass(elapsed)
		passUnwatched(h.Host, elapsed)
		for more := true; more; {
			l.checkRun()
			if l.serve(); l.host != h || !l.clock.takeFrame() {
				return
			}
			before := h.Frame()
			if more = yield(before + 1); h.Frame() != before {
				l.remember()
				l.pauseIfStopped()
			} else if more {
				l.clock.pause()
			}
		}
	}
}
