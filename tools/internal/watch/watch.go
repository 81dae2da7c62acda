// Package watch tells when the files of mods have changed.
//
// Editors save in many ways: in two writes, or by renaming a temporary file. So an
// event of the file system only prompts a scan, once all has been quiet for a
// moment, and a change is reported if the files are then other than they were.
package watch

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/btlua/btlua/internal/disk"
	"github.com/btlua/btlua/internal/modfiles"
	"github.com/btlua/btlua/internal/textfile"
)

// quiet is how long files must rest before they are looked at.
const quiet = 100 * time.Millisecond

// extensions are those of the files that a mod can have, or be.
var extensions = []string{".lua", ".toml", ".map", ".txt", ".snap", ".zip"}

// Watcher watches zips, and folders with all below them.
type Watcher struct {
	// Changes gets the paths that were changed, added or removed, in order. Changes
	// that come while nobody receives are merged into one.
	Changes <-chan []string

	system
	events *fsnotify.Watcher
	roots  []string
	seen   map[string][sha256.Size]byte
	// unwatched has the folders that the last scan could not watch.
	unwatched map[string]error
	done      chan struct{}
}

// Start begins to watch. Load the mods after it, so that no change falls in between.
// warn is told once of folders that cannot be watched; it may be called on another goroutine.
func Start(dirs []string, warn func(error)) (*Watcher, error) {
	return start(dirs, system{
		rest: func() <-chan time.Time { return time.After(quiet) },
		open: os.DirFS, add: (*fsnotify.Watcher).Add, warn: warn,
	})
}

// system is what a test replaces.
type system struct {
	rest func() <-chan time.Time
	open func(folder string) fs.FS
	add  func(events *fsnotify.Watcher, name string) error
	warn func(error)
}

func start(dirs []string, on system) (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	changes := make(chan []string)
	w := &Watcher{Changes: changes, system: on, events: events, done: make(chan struct{})}
	for _, dir := range dirs {
		root, err := filepath.Abs(dir)
		if err == nil {
			root = disk.Resolve(root)
			err = w.add(events, root)
		}
		if err != nil {
			_ = events.Close() // the first error is the one to report
			return nil, fmt.Errorf("%s: %w", dir, err)
		}
		w.roots = append(w.roots, root)
	}
	w.scan()
	go w.run(changes)
	return w, nil
}

// Close ends the watching.
func (w *Watcher) Close() {
	_ = w.events.Close() // nothing is lost if that fails
	<-w.done
}

func (w *Watcher) run(changes chan<- []string) {
	defer close(w.done)
	var rested <-chan time.Time
	var changed []string
	for {
		var out chan<- []string
		if changed != nil && rested == nil {
			out = changes
		}
		select {
		case event, open := <-w.events.Events:
			if !open {
				return
			}
			if w.matters(event) {
				rested = w.rest()
			}
		case _, open := <-w.events.Errors:
			if !open {
				return
			}
			rested = w.rest() // events may have been lost
		case <-rested:
			rested, changed = nil, append(changed, w.scan()...)
			slices.Sort(changed)
			changed = slices.Compact(changed)
		case out <- changed:
			changed = nil
		}
	}
}

func ofMod(name string) bool { return slices.Contains(extensions, strings.ToLower(filepath.Ext(name))) }

// matters ignores files that are no part of a mod. A log that is written all the time
// would otherwise delay the scan for ever.
func (w *Watcher) matters(event fsnotify.Event) bool {
	if slices.Contains(w.roots, event.Name) {
		return true
	}
	const separator = string(filepath.Separator)
	inside := slices.ContainsFunc(w.roots, func(root string) bool { return strings.HasPrefix(event.Name, root+separator) })
	mayBeFolder := event.Has(fsnotify.Create | fsnotify.Remove | fsnotify.Rename)
	return inside && !modfiles.Stray(filepath.Base(event.Name)) && (mayBeFolder || ofMod(event.Name) && couldBeRead(event.Name))
}

// couldBeRead leaves out text files that are not maps, such as redirected output.
func couldBeRead(name string) bool {
	name = strings.ToLower(filepath.ToSlash(name))
	return !strings.HasSuffix(name, ".txt") || strings.Contains(name, "/scenes/") || strings.Contains(name, "/maps/")
}

// findings are those of one scan.
type findings struct {
	files     map[string][sha256.Size]byte
	unwatched map[string]error
}

func (w *Watcher) watch(folder string, found findings) {
	// Loading tells of a folder that cannot be read, if it is part of a mod.
	err := w.add(w.events, folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fsnotify.ErrClosed) {
		found.unwatched[folder] = err
	}
}

// walk follows a junction where loading does: to a mod, from outside any. So it cannot loop.
func (w *Watcher) walk(folder string, inMod bool, found findings) {
	w.watch(folder, found)
	fsys := w.open(folder)
	inMod = inMod || modfiles.IsMod(fsys)
	entries, _ := disk.ReadDir(fsys, ".") // what cannot be read counts as absent
	for _, entry := range entries {
		switch name := filepath.Join(folder, entry.Name()); {
		case modfiles.Stray(entry.Name()):
		case disk.IsJunction(entry):
			if !inMod && modfiles.IsMod(w.open(name)) {
				w.walk(name, true, found)
			}
		case entry.IsDir():
			w.walk(name, inMod, found)
		case entry.Type().IsRegular() && ofMod(name) && couldBeRead(name):
			found.files[name] = digest(name)
		}
	}
}

// warnOf tells of the folders that have newly failed, all at once: when the system's
// limit on watches is reached, there may be hundreds.
func (w *Watcher) warnOf(unwatched map[string]error) {
	fresh := slices.DeleteFunc(slices.Sorted(maps.Keys(unwatched)), func(name string) bool { return w.unwatched[name] != nil })
	w.unwatched = unwatched
	switch {
	case len(fresh) == 1:
		w.warn(fmt.Errorf("cannot watch %s: %w", fresh[0], unwatched[fresh[0]]))
	case len(fresh) > 1:
		w.warn(fmt.Errorf("cannot watch %d folders, such as %s: %w", len(fresh), fresh[0], unwatched[fresh[0]]))
	}
}

// scan watches any new folders, and returns the files that differ from the last scan.
func (w *Watcher) scan() (changed []string) {
	now := map[string][sha256.Size]byte{}
	found := findings{now, map[string]error{}}
	for _, root := range w.roots {
		w.watch(filepath.Dir(root), found) // to see the root itself replaced
		switch info, err := os.Stat(root); {
		case err != nil:
		case info.IsDir():
			w.walk(root, false, found)
		case disk.IsRegular(info.Mode()):
			now[root] = digest(root)
		}
	}
	w.warnOf(found.unwatched)
	for name, sum := range now {
		if old, had := w.seen[name]; !had || old != sum {
			changed = append(changed, name)
		}
		delete(w.seen, name)
	}
	changed = slices.AppendSeq(changed, maps.Keys(w.seen))
	w.seen = now
	return changed
}

func digest(name string) (sum [sha256.Size]byte) {
	file, err := os.Open(name)
	if err != nil {
		return sum
	}
	defer file.Close() //nolint:errcheck // it was only read
	most := textfile.MaxSizeOf(name)
	if modfiles.IsZip(name) {
		most = modfiles.MaxZipSize
	}
	hash := sha256.New()
	_, _ = io.Copy(hash, io.LimitReader(file, int64(most)+1)) // loading will tell of a failure
	return [sha256.Size]byte(hash.Sum(nil))
}
