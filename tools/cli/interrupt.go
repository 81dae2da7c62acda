package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// echo is how long a further signal counts as the same one. Programs such as timeout
// send theirs to the process and then to its group.
const echo = 200 * time.Millisecond

var errInterrupted = errors.New("interrupted")

// catchSignals returns a context that ends on Ctrl-C, SIGTERM or SIGHUP. A second Ctrl-C
// ends the process at once. A second SIGHUP never does, since a terminal that is closed
// and its shell each send one.
func catchSignals() (_ context.Context, release func()) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() { time.AfterFunc(echo, stop) })

	stopHangup := func() {}
	if !signal.Ignored(syscall.SIGHUP) { // catching it would undo nohup
		ctx, stopHangup = signal.NotifyContext(ctx, syscall.SIGHUP)
	}

	// With the signal caught, a closed pipe is an ordinary failed write.
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	return ctx, func() {
		stop()
		stopHangup()
		signal.Stop(brokenPipe)
	}
}

// unlessInterrupted waits for a read that may be long or endless, such as that of a
// pipe. If ctx ends first, the read is left behind, so it must write nothing.
func unlessInterrupted[T any](ctx context.Context, read func() (T, error)) (none T, _ error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		// Ctrl-C also ends whoever feeds the pipe, and half an input gives a wrong answer.
		if ctx.Err() == nil {
			return value, err
		}
	case <-ctx.Done():
	}
	return none, errInterrupted
}
