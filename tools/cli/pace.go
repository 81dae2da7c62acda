package cli

import "time"

const (
	redrawEvery = 50 * time.Millisecond
	// longestLag is how far behind a run may fall and still hurry to catch up.
	longestLag = 250 * time.Millisecond
)

// pace ties a run's frames and redraws to the clock. It is told the time, and
// never reads it.
type pace struct {
	// frame is the real time that one frame stands for.
	frame               time.Duration
	nextFrame, nextDraw time.Time
}

// stepped notes that a frame has run.
func (p *pace) stepped(now time.Time) {
	if p.nextFrame.IsZero() {
		p.nextFrame = now
	}
	if p.nextFrame = p.nextFrame.Add(p.frame); now.Sub(p.nextFrame) > longestLag {
		p.nextFrame = now.Add(-longestLag)
	}
}

// drawIsDue says yes once for each redraw.
func (p *pace) drawIsDue(now time.Time) bool {
	if now.Before(p.nextDraw) {
		return false
	}
	if p.nextDraw = p.nextDraw.Add(redrawEvery); p.nextDraw.Before(now) {
		p.nextDraw = now.Add(redrawEvery)
	}
	return true
}

// rest returns how long there is nothing to do, or false if the next frame is due.
func (p *pace) rest(now time.Time) (time.Duration, bool) {
	return min(p.nextFrame.Sub(now), p.nextDraw.Sub(now)), now.Before(p.nextFrame)
}
