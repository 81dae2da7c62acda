package cli

import "errors"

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
