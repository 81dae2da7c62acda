package nodes

import "github.com/btlua/btlua/host"

// A sense goes off and on again as its branch loops or restarts. If it is back within
// briefSeconds, or within briefTurns of its agent, it goes on as though it had not been away.
const (
	briefSeconds = 0.25
	briefTurns   = 2
)

// A departure is 1 + the frame in which a sense last went off, or 0 if it never has.
type departure int64

func departNow(c host.Context) departure { return departure(c.Host().Frame() + 1) }

func (d departure) isRecent(c host.Context) bool {
	frames := int(departNow(c) - d)
	return d != 0 && (frames <= briefTurns*backend.FramesPerTurn(c.Agent()) || float64(frames) <= briefSeconds*float64(c.Host().Hz()))
}
