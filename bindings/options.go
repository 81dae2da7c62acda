package bindings

import (
	"reflect"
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
