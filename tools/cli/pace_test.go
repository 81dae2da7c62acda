package cli

import (
	"testing"
	"time"
)

// simulate runs a pace on a made-up clock for ten seconds, with frames that take cost.
func simulate(frame, cost time.Duration) (frames, draws int) {
	p := pace{frame: frame}
	now := time.Unix(0, 0)
	for end := now.Add(10 * time.Second); now.Before(end); frames++ {
		now = now.Add(cost)
		p.stepped(now)
		for early := true; early; {
			if p.drawIsDue(now) && now.Before(end) {
				draws++
			}
			var rest time.Duration
			if rest, early = p.rest(now); early {
				now = now.Add(rest)
			}
		}
	}
	return frames, draws
}

func TestPace(t *testing.T) {
	for name, c := range map[string]struct {
		frame, cost   time.Duration
		frames, draws int
	}{
		"real time":              {20 * time.Millisecond, time.Millisecond, 500, 200},
		"slow frames still draw": {time.Second, 0, 10, 200},
		"too costly to keep up":  {time.Millisecond, 10 * time.Millisecond, 1000, 200},
	} {
		if frames, draws := simulate(c.frame, c.cost); frames != c.frames || draws != c.draws {
			t.Errorf("%s: %d frames and %d draws, want %d and %d", name, frames, draws, c.frames, c.draws)
		}
	}
}
