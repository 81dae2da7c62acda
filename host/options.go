package host

import (
	"github.com/btlua/btlua/host/trace"
)

// Options sets up a host. The zero value is fine.
type Options struct {
	// Hz is the number of frames in a simulated second; 0 means 60.
	Hz int
	// Seed and an agent's id make that agent's random stream.
	Seed uint64
	// World is the game, as some of the interfaces of package world. It may be nil.
	World any
	// Trace is given every event as it happens. It must not keep the pointer or
	// call the host.
	Trace func(*trace.Event)
	// Traced, if set, chooses the agents to trace as they are spawned. Of the
	// others, Trace gets only logs, warnings and errors.
	Traced func(agent int) bool
	// WorkPerFrame, if not 0, puts off the remaining agents' turns to the next frame
	// once a frame has done that much work. An instruction of a script counts 1 and a
	// turn 10, so a million is some tens of milliseconds. A turn is never cut short.
	WorkPerFrame int64
	// Profile times every hook, for Host.Profile. That is slow, and changes nothing else.
	Profile bool

	// These are for btlua's tools, which set them through Internals.
	stubs   bool
	prepare func(*Host)
	monitor Monitor
	replays int // the version of the recording that the host replays, or 0
}
