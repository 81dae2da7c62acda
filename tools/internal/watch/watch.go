// Package watch tells when the files of mods have changed.
//
// Editors save in many ways: in two writes, or by renaming a temporary file. So an
// event of the file system only prompts a scan, once all has been quiet for a
// moment, and a change is reported if the files are then other than they were.
package watch

import (
	"crypto/sha256"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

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

	events *fsnotify.Watcher
	roots  []string
	seen   map[string][sha256.Size]byte
	done   chan struct{}
}

// Start begins to watch. Load the mods after it, so that no change falls in between.
func Start(dirs []string) (*Watcher, error) {
	return start(dirs, func() <-chan time.Time { return time.After(quiet) })
}

func start(dirs []string, rest func() <-chan time.Time) (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	changes := make(chan []string)
	w := &Watcher{Changes: changes, events: events, done: make(chan struct{})}
	for _, dir := range dirs {
		root, err := filepath.Abs(dir)
		if err == nil {
			root, err = filepath.EvalSymlinks(root)
		}
		if err == nil {
			err = events.Add(root)
		}
		if err != nil {
			_ = events.Close() // the first error is the one to report
			return nil, err
		}
		_ = events.Add(filepath.Dir(root)) // only to see the folder itself replaced
		w.roots = append(w.roots, root)
	}
	w.scan()
	go w.run(changes, rest)
	return w, nil
}

// Close ends the watching.
func (w *Watcher) Close() {
	_ = w.events.Close() // nothing is lost if that fails
	<-w.done
}

func (w *Watcher) run(changes chan<- []string, rest func() <-chan time.Time) {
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
				rested = rest()
			}
		case _, open := <-w.events.Errors:
			if !open {
				return
			}
			rested = rest() // events may have been lost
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

// scan watches any new folders, and returns the files that differ from the last scan.
func (w *Watcher) scan() (changed []string) {
	now := map[string][sha256.Size]byte{}
	for _, root := range w.roots {
		// What cannot be read counts as absent; loading will tell of it.
		_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
			switch stray := err == nil && name != root && modfiles.Stray(entry.Name()); {
			case err != nil:
			case entry.IsDir() && stray:
				return fs.SkipDir
			case entry.IsDir():
				_ = w.events.Add(name)
			case !stray && entry.Type().IsRegular() && ofMod(name) && couldBeRead(name):
				now[name] = digest(name)
			}
			return nil
		})
	}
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
