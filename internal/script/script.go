// Package script is what loading and the tools know of a scripting language. Package
// bindings provides it for Lua.
package script

import (
	"reflect"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/query"
	"github.com/btlua/btlua/internal/seam"
	"github.com/btlua/btlua/internal/wire"
)

// Source is the text of one Lua file.
type Source struct {
	// File names it in errors.
	File string
	// Path is its place within its mod.
	Path string
	Text []byte
}

// Mod is the Lua of one mod.
type Mod struct {
	Name string
	// Depends lists the mods whose libraries it may require.
	Depends []string
	// Nodes are run in order, and define classes.
	Nodes []Source
	// Libraries holds what require finds, by names such as "util.angles".
	Libraries map[string]Source
}

// Options sets up the Lua of a set of mods.
type Options struct {
	Limits  Limits
	Exposed []Exposure
}

// Limits has the fields of btlua.Limits, which describes them.
type Limits struct {
	Instructions, Bytes          int64
	LoadInstructions, LoadBytes  int64
	FrameInstructions            int64
	KeptBytes, KeptBytesPerAgent int64
}

// Exposure lets scripts reach a Go type's fields that have a btlua tag, and the
// methods named here. Nothing else of the type is visible.
type Exposure struct {
	// Type is a pointer to a struct.
	Type    reflect.Type
	Methods []string
}

// Scripts is the compiled code of a set of mods. It never changes, so hosts on
// many goroutines can share it.
type Scripts interface {
	// Types returns the node types that the scripts define.
	Types() []*host.Type
	// Steps returns the generators and tests of queries that they define.
	Steps() []*query.Step
	// Mentions tells whether any script may have the name as a field or a string.
	Mentions(name string) bool

	// Attach gives a host its own interpreter. It must come before the first agent.
	Attach(h *host.Host) error
	// Swap makes a host's interpreter run these scripts in place of the old ones.
	Swap(old Scripts, h *host.Host, next *host.Library)
	// Rebind moves a node's Memory to where a reload says, and tells whether it is a script's.
	Rebind(to host.Context, memory any) bool

	BeginSave(h *host.Host, agents seam.Saving[*host.Agent], strings *wire.Strings) (Saving, error)
	// BeginRestore takes the place of Attach.
	BeginRestore(h *host.Host, agents seam.Restoring[*host.Agent], r *wire.Reader) Restoring

	// RunTests runs a file of scripted tests. Files may run on several goroutines at once.
	RunTests(file TestFile)
}

// Saving writes the scripts' part of a save.
type Saving interface {
	// Object writes what an object key holds.
	Object(w *wire.Writer, object any) error
	// Shown returns the table to write in place of an equal one.
	Shown(table blackboard.Value) blackboard.Value
	// Memory writes a node's Memory, and tells whether it is a script's.
	Memory(w *wire.Writer, memory any) (bool, error)
	// Flush writes what is yet to be written, and tells whether there was any.
	Flush() (bool, error)
	Finish(w *wire.Writer)
}

// Restoring reads what a Saving wrote. Faults go to the Reader.
type Restoring interface {
	Object(r *wire.Reader) any
	Memory(r *wire.Reader, c host.Context) (any, bool)
	// Prepare comes once all has been read, before the host's Finish.
	Prepare()
	// Finish acts on what could not be restored. It comes after the host's Finish.
	Finish()
}
