package host

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/trace"
)

// writeEvent gives an event to the trace and the logger. The default logger gets it only if there is neither.
func (h *Host) writeEvent(e *trace.Event) {
	if h.options.Logger != nil || h.options.Trace == nil {
		logEvent(h.options.Logger, e)
	}
	if h.options.Trace != nil {
		h.options.Trace(e)
	}
}

// logEvent logs an error, a warning or a quarantine, and drops other events. logger may be nil.
func logEvent(logger *slog.Logger, e *trace.Event) {
	level := slog.LevelError
	if e.Kind == trace.Warning || e.Kind == trace.Quarantine {
		level = slog.LevelWarn
	} else if e.Kind != trace.Error {
		return
	}
	locals := make([]string, len(e.Locals))
	for i, local := range e.Locals {
		locals[i] = local.String()
	}
	attrs := slices.DeleteFunc([]slog.Attr{
		slog.String("code", e.Code), slog.String("mod", e.Mod), slog.Int("agent", e.Agent),
		slog.String("tree", e.Tree), slog.String("node", e.Node), slog.String("locals", strings.Join(locals, ", ")),
	}, func(a slog.Attr) bool { return a.Value.Equal(slog.StringValue("")) || a.Value.Equal(slog.IntValue(0)) })
	cmp.Or(logger, slog.Default()).LogAttrs(context.Background(), level, e.Words(), append(attrs, slog.Int64("frame", e.Frame))...)
}
