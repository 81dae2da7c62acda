package host

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/btlua/btlua/host/trace"
)

// writeEvent gives an event to the trace or, if there is none, to the log.
func (h *Host) writeEvent(e *trace.Event) {
	if h.options.Trace != nil {
		h.options.Trace(e)
	} else {
		logEvent(h.options.Logger, e)
	}
}

// logEvent logs an error or a warning, and drops other events. logger may be nil.
func logEvent(logger *slog.Logger, e *trace.Event) {
	level := slog.LevelError
	if e.Kind == trace.Warning {
		level = slog.LevelWarn
	} else if e.Kind != trace.Error {
		return
	}
	cmp.Or(logger, slog.Default()).LogAttrs(context.Background(), level, e.Words(),
		slog.String("code", e.Code), slog.String("mod", e.Mod), slog.Int("agent", e.Agent),
		slog.String("tree", e.Tree), slog.String("node", e.Node), slog.Int64("frame", e.Frame))
}
