// Package suite finds the scripted tests of mods and runs them.
package suite

import (
	"context"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/textfile"
	"github.com/btlua/btlua/tools/internal/display"
	"github.com/btlua/btlua/tools/internal/luatest"
)

var backend btlua.Backend

// Options sets up a run of tests.
type Options struct {
	// Filter keeps the tests whose full name contains it.
	Filter string
	// Update writes snapshots in place of comparing with them.
	Update bool
	// Attach, if set, may change the options of each simulation before its host is
	// made. What it returns, unless nil, is then given the host. Files run at once,
	// so it is called on several goroutines.
	Attach func(*btlua.Options) (made func(*btlua.Host))
}

// File is one file of tests.
type File struct {
	btlua.File
	mod  btlua.ModInfo
	mods *btlua.Mods
	// loadErr says why the mod does not load without the others.
	loadErr error
}

// Result is how one test went.
type Result struct {
	// File is as faults show it.
	File string
	luatest.Test
	luatest.Outcome
	Took time.Duration
}

// Title names the test, or the file for an error outside all tests.
func (r Result) Title() string {
	if r.Name == "" {
		return r.File
	}
	return r.Name
}

// Report gives the lines of a failure, fit for a terminal.
func (r Result) Report() []string {
	lines := append(strings.Split(r.Failure, "\n"), r.Details...)
	for i, line := range lines {
		lines[i] = display.Escape(line)
	}
	return lines
}

func isScript(f btlua.File) bool {
	name := strings.ToLower(f.Path)
	return strings.HasPrefix(name, "tests/") && strings.HasSuffix(name, ".lua")
}

func isTest(f btlua.File) bool {
	return isScript(f) && strings.HasSuffix(strings.ToLower(f.Path), "_test.lua")
}

func withoutExtension(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// Files lists the files of tests, by mod and path. Each runs with only its mod and
// that mod's dependencies, since another mod's patches are meant to change what it tests.
func Files(mods *btlua.Mods) (files []File) {
	for _, mod := range mods.List() {
		if !slices.ContainsFunc(mod.Files, isTest) {
			continue
		}
		own, err := backend.Only(mods, mod.Name)
		for _, f := range mod.Files {
			if isTest(f) {
				files = append(files, File{f, mod, own, err})
			}
		}
	}
	return files
}

// Run runs all files at once, and reports each one's results in the order of Files.
// Once ctx is done, no further test starts.
func Run(ctx context.Context, mods *btlua.Mods, options Options, report func([]Result)) {
	files := Files(mods)
	done := make([]chan []Result, len(files))
	for i := range done {
		done[i] = make(chan []Result, 1)
	}
	var taken atomic.Int64
	for range min(runtime.GOMAXPROCS(0), len(files)) {
		go func() {
			for i := int(taken.Add(1)) - 1; i < len(files); i = int(taken.Add(1)) - 1 {
				var results []Result
				files[i].Run(options, func(_ string, run func() Result) {
					if ctx.Err() == nil {
						results = append(results, run())
					}
				})
				done[i] <- results
			}
		}()
	}
	for _, results := range done {
		report(<-results)
	}
}

// Run calls each for the file's tests in turn, which skips one by not calling run.
// An error outside the tests counts as one more, and no filter hides it.
func (f File) Run(options Options, each func(title string, run func() Result)) {
	fault := func(err error) {
		r := Result{File: f.Shown, Test: luatest.Test{Line: 1, Fault: true}, Outcome: luatest.Outcome{Failure: err.Error()}}
		each(r.Title(), func() Result { return r })
	}
	if f.loadErr != nil {
		fault(f.loadErr)
		return
	}
	file, err := f.read()
	if err != nil {
		fault(err)
		return
	}
	snapshots := f.snapshots(options.Update)
	allPassed := true
	file.Snapshot = snapshots.check
	file.NewHost = func(mods *btlua.Mods, scene string, save []byte, o btlua.Options) (*btlua.Host, error) {
		return f.newHost(mods, scene, save, o, options)
	}
	file.Each = func(test luatest.Test, run func() luatest.Outcome) {
		r, passed := Result{File: f.Shown, Test: test}, false
		if test.Fault || strings.Contains(test.Name, options.Filter) {
			each(r.Title(), func() Result {
				began := time.Now()
				r.Outcome = run()
				r.Took, passed = time.Since(began), r.Failure == "" && !r.Pending
				return r
			})
		}
		allPassed = allPassed && passed
	}
	luatest.Run(file)
	if err := snapshots.save(allPassed); err != nil {
		fault(err)
	}
}

// read decodes the file, and the other scripts in tests/ that it may require.
func (f File) read() (luatest.File, error) {
	var faults fault.List
	source := func(f btlua.File) bindings.Source {
		text, _ := textfile.Decode(f.Shown, f.Data, &faults)
		return bindings.Source{File: f.Shown, Text: text}
	}
	file := luatest.File{Source: source(f.File), Prefix: strings.TrimSuffix(f.Shown, f.Path), Mods: f.mods, Mod: f.mod.Name, Helpers: map[string]bindings.Source{}}
	for _, other := range f.mod.Files {
		if isScript(other) && !isTest(other) {
			file.Helpers[strings.ReplaceAll(withoutExtension(other.Path), "/", ".")] = source(other)
		}
	}
	if faults.HasErrors() {
		return file, diag.List(faults)
	}
	return file, nil
}

// newHost makes the host of a simulation.
func (f File) newHost(mods *btlua.Mods, scene string, save []byte, o btlua.Options, options Options) (*btlua.Host, error) {
	var made func(*btlua.Host)
	if options.Attach != nil {
		made = options.Attach(&o)
	}
	var err error
	b := btlua.Beginning{SceneOptions: btlua.SceneOptions{Options: o}, Save: save}
	if scene != "" && save == nil {
		if b.Scene, err = f.findScene(mods, scene); err != nil {
			return nil, err
		}
	}
	h, err := backend.Begin(mods, b)
	if err != nil {
		return nil, err
	}
	if made != nil {
		made(h)
	}
	return h, nil
}

func (f File) findScene(mods *btlua.Mods, name string) (*btlua.Scene, error) {
	if scene, err := mods.Scene(f.mod.Name + ":" + name); err == nil {
		return scene, nil
	}
	return mods.Scene(name)
}
