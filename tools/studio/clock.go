package studio

import (
	"fmt"
	"time"
)

const (
	minSpeed, maxSpeed = 0.01, 100
	maxSteps           = 10_000
	// maxLag is the most real time that is made up for at once.
	maxLag = 250 * time.Millisecond
)

// clock decides when frames are due. It is told the time, and never reads it.
type clock struct {
	paused bool
	speed  float64
	// owed is in frames.
	owed float64
	// steps are the frames to run in spite of a pause.
	steps int
	hit   *hitView
	// ended says why no frame can run, if so.
	ended string
	// allStopped is set during a pause that began because every agent had stopped.
	allStopped bool
	// pausedBefore tells whether the run would be paused without that, as after a step.
	pausedBefore bool
	// wereStopped tells whether every agent had stopped as the last frame ended.
	wereStopped bool
}

// control is a request to change the clock.
type control struct {
	Paused *bool    `json:"paused"`
	Step   int      `json:"step"`
	Speed  *float64 `json:"speed"`
}

func (c *clock) pass(elapsed time.Duration, hz int) {
	if !c.paused {
		c.owed += min(max(elapsed, 0), maxLag).Seconds() * c.speed * float64(hz)
	}
}

func (c *clock) takeFrame() bool {
	const grace = 1e-3 // so that time.Second/60 is a frame at 60 Hz
	switch {
	case c.steps > 0:
		c.steps--
	case !c.paused && c.owed >= 1-grace:
		c.owed = max(c.owed-1, 0)
	default:
		return false
	}
	return true
}

func (c *clock) pause() { c.paused, c.owed, c.steps = true, 0, 0 }

func (c *clock) apply(order control) error {
	if order.Step < 0 || order.Step > maxSteps {
		return fmt.Errorf("a step is from 1 to %d frames", maxSteps)
	}
	if order.Speed != nil {
		if *order.Speed < minSpeed || *order.Speed > maxSpeed {
			return fmt.Errorf("the speed is from %v to %v", minSpeed, maxSpeed)
		}
		c.speed, c.owed = *order.Speed, min(c.owed, 1)
	}
	switch {
	case c.ended != "":
	case order.Step > 0:
		c.paused, c.owed, c.steps, c.hit = true, 0, min(c.steps+order.Step, maxSteps), nil
		c.pausedBefore = true
	case order.Paused == nil:
	case *order.Paused:
		c.pause()
	default:
		c.paused, c.steps, c.hit, c.allStopped = false, 0, nil, false
	}
	return nil
}
