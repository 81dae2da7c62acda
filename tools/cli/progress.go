package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/btlua/btlua/tools/internal/display"
)

const (
	// patience is how long a run goes before it shows progress.
	patience  = time.Second
	eraseLine = "\r\x1b[K"
)

// progress is a line at the foot of a terminal that tells how far a run has got.
type progress struct {
	to stream
	// first is the frame after which the run began, and frames its last.
	first, frames int64
	began         time.Time
	shown         bool
}

func (p *progress) draw(frame int64, now time.Time) {
	spent := now.Sub(p.began)
	if !p.to.terminal || spent < patience || frame == p.first {
		return
	}
	left := spent.Seconds() * float64(p.frames-frame) / float64(frame-p.first)
	fmt.Fprintf(p.to, "%s%d%%  frame %s of %s, about %s left", eraseLine,
		100*(frame-p.first)/(p.frames-p.first), display.Number(frame), display.Number(p.frames), roughly(left))
	p.shown = true
}

func roughly(seconds float64) string {
	switch {
	case seconds < 100:
		return fmt.Sprintf("%.0f s", max(1, seconds))
	case seconds < 100*60:
		return fmt.Sprintf("%.0f min", seconds/60)
	}
	return fmt.Sprintf("%.0f h", seconds/3600)
}

func (p *progress) erase() {
	if p.shown {
		fmt.Fprint(p.to, eraseLine)
		p.shown = false
	}
}

// above returns a writer that takes the line away before it writes to w, which
// may be the same terminal.
func (p *progress) above(w io.Writer) io.Writer { return erasingWriter{w, p} }

type erasingWriter struct {
	to       io.Writer
	progress *progress
}

func (w erasingWriter) Write(data []byte) (int, error) {
	w.progress.erase()
	return w.to.Write(data)
}
