package host

import (
	"cmp"

	"github.com/btlua/btlua/host/trace"
)

// Game does for a library's hosts what takes Go values, which this package cannot convert.
type Game interface {
	Set(h *Host, agent *Agent, key string, value any) error
	Send(h *Host, agent *Agent, name string, payload any) error
	Raise(h *Host, name string, payload any) (any, error)
	Spawning(h *Host, tree string, pawn any, keys map[string]any) (Spawning, error)
}

// SetGame must come before the library has a host.
func (Backend) SetGame(l *Library, g Game) { l.game = g }

// Game returns what SetGame was given.
func (Backend) Game(l *Library) Game { return l.game }

// PutOff counts the turns that WorkPerFrame put off in the last frame, and in all.
func (Backend) PutOff(h *Host) (last int, total int64) { return h.putOff, h.totalPutOff }

// ErrorsOf is one mod's share of Host.Errors.
func (Backend) ErrorsOf(h *Host, mod string) int { return h.errorsOf[mod] }

// SwitchScripts has the listener switch a mod's scripts on or off.
func (Backend) SwitchScripts(h *Host, mod string, on bool) error {
	if h.isInput() {
		h.inputHook(Input{Kind: InputScripts, Name: mod, On: on}, h.stepping)
	}
	defer h.endInternal(h.beginInternal())
	return h.listener.Switched(Context{agent: cmp.Or(h.active, &h.nobody)}, mod, on)
}

// TraceOf returns the options' Trace, or else what stands in for it, for a caller that sets a Trace
// of its own. The host itself writes to a Logger that is set.
func (Backend) TraceOf(o Options) func(*trace.Event) {
	switch {
	case o.Trace != nil:
		return o.Trace
	case o.Logger != nil:
		return func(*trace.Event) {}
	}
	return func(e *trace.Event) { logEvent(nil, e) }
}

// TellOfQuarantine writes the event for a quarantine of a mod's code that begins at a node.
func (Backend) TellOfQuarantine(c Context, mod, text string) {
	if h := c.agent.host; h.options.replays != 1 {
		e := c.agent.event(trace.Quarantine, c.site)
		if e.Text = clip(text); mod != e.Mod {
			e.Mod, e.TreeMod = mod, e.Mod
		}
		h.writeEvent(e)
	}
}
