package cli

import (
	"errors"
	"fmt"
)

// The exit statuses.
const (
	statusOK     = 0
	statusFailed = 1
	statusUsage  = 2
)

// failure is the error of a command that was used rightly. Any other error,
// cobra's included, is wrong usage.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// errShown is a failure that the user has been told of already.
var errShown error = failure{errors.New("shown already")}

// both makes one line of two errors, either of which may be nil.
func both(first, second error) error {
	switch {
	case first == nil:
		return second
	case second == nil || errors.Is(second, errShown):
		return first
	}
	return fmt.Errorf("%w; and %w", first, second)
}
