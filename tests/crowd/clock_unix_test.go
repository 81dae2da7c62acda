//go:build unix

package crowd_test

import (
	"syscall"
	"time"
)

// processorTime counts all threads, the collector's too, and leaves out the time
// that a busy machine gives to other programs.
func processorTime() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		panic(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
