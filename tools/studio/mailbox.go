package studio

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	// maxWaiting bounds the requests that wait for a frame boundary.
	maxWaiting = 64
	// maxServed bounds those that are served at one boundary.
	maxServed = 8
	// maxWait is how long a request waits for the game.
	maxWait = 10 * time.Second
)

var (
	errBusy     = httpError{errors.New("too many requests are waiting for the game"), http.StatusServiceUnavailable}
	errNoAnswer = httpError{errors.New("the game does not answer; it must keep calling Studio.Frames"), http.StatusServiceUnavailable}
)

// mailbox carries work from the server's goroutines to the game's, which never
// waits for them.
type mailbox chan *job

type job struct {
	work func() error
	done chan error
	// taken is set by whichever comes first: the game to do it, or the sender to give up.
	taken atomic.Bool
}

// ask has work done by serve. Once it returns, work is not running and never will.
func (m mailbox) ask(ctx context.Context, work func() error) error {
	e := &job{work: work, done: make(chan error, 1)}
	select {
	case m <- e:
	default:
		return errBusy
	}
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	select {
	case err := <-e.done:
		return err
	case <-ctx.Done():
		if e.taken.CompareAndSwap(false, true) {
			return errNoAnswer
		}
		return <-e.done
	}
}

// serve tells whether anyone had asked.
func (m mailbox) serve() (asked bool) {
	for range min(len(m), maxServed) {
		if e := <-m; e.taken.CompareAndSwap(false, true) {
			e.done <- e.work()
			asked = true
		}
	}
	return asked
}
