// Package rig runs a mod that is given as strings, and turns its trace into
// short lines that a test can compare.
package rig

import (
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
)

// Files maps the paths of a mod, such as "trees/main.toml", to their text.
type Files map[string]string

// FS returns the files as a file system.
func (files Files) FS() fstest.MapFS {
	fsys := fstest.MapFS{}
	for path, text := range files {
		fsys[path] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

// Load loads a mod, and ends the test if it has errors.
func Load(t testing.TB, files Files, options ...btlua.Option) *btlua.Mods {
	t.Helper()
	mods, err := btlua.Load(files.FS(), options...)
	if err != nil {
		t.Fatalf("the mod does not load:\n%v", err)
	}
	return mods
}

// Rig is a host that records its trace.
type Rig struct {
	*btlua.Host
	// Events is the trace so far.
	Events []trace.Event
	t      testing.TB
}

// New returns a host with no agents. Without a frame rate it runs at 10 Hz, so
// that a tenth of a second is a frame.
func New(t testing.TB, mods *btlua.Mods, options btlua.Options) *Rig {
	t.Helper()
	r := &Rig{t: t}
	if options.Hz == 0 {
		options.Hz = 10
	}
	options.Trace = func(e *trace.Event) { r.Events = append(r.Events, *e) }
	var err error
	r.Host, err = mods.NewHost(options)
	r.Must(err)
	return r
}

// Must ends the test if there is an error.
func (r *Rig) Must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// Tree finds a tree by name.
func (r *Rig) Tree(name string) *host.Tree {
	r.t.Helper()
	tree, err := r.Library().Tree("", name)
	r.Must(err)
	return tree
}

// Start spawns an agent. With once, its tree does not loop.
func (r *Rig) Start(tree string, once bool) *host.Agent {
	r.t.Helper()
	agent, err := r.Host.Host.Spawn(host.Spawning{Tree: r.Tree(tree), Once: once})
	r.Must(err)
	return agent
}

// StepTo runs the frames up to and including the given one.
func (r *Rig) StepTo(frame int) {
	for r.Frame() < int64(frame) {
		r.Step()
	}
}

// Expect compares the trace, or the given kinds of event in it, as Compare does.
func (r *Rig) Expect(want string, kinds ...string) {
	r.t.Helper()
	Compare(r.t, Lines(r.Events, kinds...), want)
}
