//go:build !unix

package crowd_test

import "time"

var launched = time.Now()

// processorTime falls back on the clock, which is as good on an idle machine.
func processorTime() time.Duration { return time.Since(launched) }
