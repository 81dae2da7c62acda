package studio

// This file keeps the log of a host: its lines, the source that each is about, and
// whether the last reload failed.

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
)

// maxSourceBytes bounds what is read of a file that failed to load.
const maxSourceBytes = 4 << 20

// failedReload lasts as long as the host runs the library that it was to replace.
type failedReload struct {
	line    logLine
	library *host.Library
}

func (l *live) logEvent(e *trace.Event, past *history) {
	switch {
	case e.Kind == trace.Log && past != nil:
		l.lastLine++
		past.logs = appendLine(past.logs, lineOf(l.lastLine, e))
	case e.Kind == trace.Message && past != nil:
		l.lastLine++
		past.messages = appendLine(past.messages, lineOfMessage(l.lastLine, e))
	case e.Kind != trace.Log && isLine(e.Kind):
		l.addNotice(e)
	}
}

// addNotice keeps the text of the line's file with it, since the file may change.
func (l *live) addNotice(e *trace.Event) {
	l.lastLine++
	line, mods := lineOf(l.lastLine, e), l.mods.Load()
	if l.host != nil && l.host.Host == l.prepared {
		mods = l.host.Mods()
	}
	switch {
	case e.Kind == trace.Reload && line.Kind == trace.Error:
		line.source = readFromDisk(mods, line.File)
		l.failed = &failedReload{line, l.prepared.Library()}
	case e.Kind == trace.Reload:
		l.failed = nil
	case line.File != "":
		_, file, _ := findFile(mods, line.File)
		line.source = file.Data
	}
	l.notices = appendLine(l.notices, line)
}

// staleSince gives the line of the failed reload because of which the game runs old code, or nil.
func (l *live) staleSince() *logLine {
	if l.failed == nil || l.failed.library != l.host.Library() {
		return nil
	}
	return &l.failed.line
}

// logWarnings adds those that a reload has brought.
func (l *live) logWarnings(old, mods *btlua.Mods) {
	// Lines are not compared, since any edit moves the lines below it.
	known := map[[2]string]bool{}
	for _, f := range old.Warnings() {
		known[[2]string{f.File, f.Words()}] = true
	}
	added := 0
	for _, f := range mods.Warnings() {
		if f.OnlyInCheck || known[[2]string{f.File, f.Words()}] || added == maxLines/2 {
			continue
		}
		e := trace.Event{Frame: l.host.Frame(), Kind: trace.Warning, Text: f.Message, Hint: f.Hint}
		if added++; f.File != "" {
			e.Text = f.Pos.String() + ": " + f.Message
		}
		l.addNotice(&e)
	}
}

// readFromDisk reads a file in the folder of a loaded mod, even a new one. It returns nil if it cannot.
func readFromDisk(mods *btlua.Mods, shown string) []byte {
	if mods == nil {
		return nil
	}
	for _, mod := range mods.List() {
		if mod.Dir == "" || len(mod.Files) == 0 {
			continue
		}
		name, inMod := strings.CutPrefix(shown, strings.TrimSuffix(mod.Files[0].Shown, mod.Files[0].Path))
		if !inMod {
			continue
		}
		file, err := os.OpenInRoot(mod.Dir, filepath.FromSlash(name))
		if err != nil {
			continue
		}
		data, _ := io.ReadAll(io.LimitReader(file, maxSourceBytes)) // what was read may have the line
		_ = file.Close()
		return data
	}
	return nil
}

func (l *live) notice(ctx context.Context, id int) (line logLine, err error) {
	err = l.between(ctx, func(*btlua.Host) error {
		if stale := l.staleSince(); stale != nil && stale.ID == id {
			line = *stale
		} else if i := slices.IndexFunc(l.notices, func(n logLine) bool { return n.ID == id }); i >= 0 {
			line = l.notices[i]
		}
		return nil
	})
	return line, err
}
