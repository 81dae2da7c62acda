//go:build !unix

package main

import "time"

var started = time.Now()

// cpuTime has to make do with the clock here, which leaves out the work that the
// garbage collector does on other cores.
func cpuTime() time.Duration { return time.Since(started) }
