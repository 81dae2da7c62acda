package bindings

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/compile"
	"github.com/btlua/btlua/internal/lua/sandbox"
	"github.com/btlua/btlua/internal/query"
)

var backend host.Backend

// Scripts is the compiled Lua of a set of mods. It never changes, so hosts on
// many goroutines can share it; each gets an interpreter of its own from Attach.
type Scripts struct {
	options    Options
	mods       []*compiledMod
	types      []*host.Type
	steps      []*query.Step
	components map[string]*Component
	// componentTypes are the pointers that scripts must not keep.
	componentTypes []reflect.Type
	exposed        map[reflect.Type]*exposed
	luaTypes       map[*host.Type]*luaType
	lineages       map[string]Lineage // by the full name of the class
	classes        int                // that the files define
	tests          *ifTests
	abandoned      bool
	modules        []*GameModule
	functions      map[string]*Function // by names such as "game.damage"
	// versions is what bt.mods shows. dataFiles has the entries of data by their full names.
	versions  blackboard.Value
	data      *ast.Index[dataFile]
	dataFiles map[string]blackboard.Value
	// droppedSupers has the overrides that return nothing, though they call a parent that does.
	droppedSupers map[classCallback]compile.SuperCall
}

type compiledMod struct {
	name    string
	version string // changes with any of its Lua
	release string // the version in its manifest
	depends []string
	allowance
	nodes     []*sandbox.Chunk
	libraries map[string]*sandbox.Chunk
	// usage has an entry for each file, unless broken tells that some did not compile.
	usage  []*compile.Usage
	broken bool
	// libraryFields has the names in bt and in math, once the files have run.
	libraryFields map[string][]string
}

// compile returns nil for a file with a syntax error.
func (m *compiledMod) compile(source Source, faults *fault.List) *sandbox.Chunk {
	chunk, err := sandbox.Compile(source.File, source.Text)
	if err != nil {
		addFault(faults, err)
		m.broken = true
		return nil
	}
	chunk.SetPath(source.Path)
	m.usage = append(m.usage, chunk.Usage(source.Text))
	for _, habit := range m.usage[len(m.usage)-1].Habits {
		*faults = append(*faults, diag.Fault{Pos: habit.Pos, Severity: diag.Warning, Code: "no-effect", Message: habit.Text, Hint: habit.Hint})
	}
	return chunk
}

// markLibraryWarnings marks those about libraries. A library is often a
// stranger's, and written for several Luas.
func markLibraryWarnings(mods []Mod, faults fault.List) {
	isLibrary := map[string]bool{}
	for _, mod := range mods {
		for _, source := range mod.Libraries {
			isLibrary[source.File] = true
		}
	}
	for i, f := range faults {
		faults[i].OnlyInCheck = f.Severity == diag.Warning && isLibrary[f.File]
	}
}

// Load compiles mods, which come in the order of their dependencies, and runs
// them once to learn their classes. In spite of errors it returns the classes
// that it found, so that trees can still be checked.
func Load(mods []Mod, options Options) (*Scripts, fault.List) {
	var faults fault.List
	s := &Scripts{options: options, exposed: map[reflect.Type]*exposed{}, luaTypes: map[*host.Type]*luaType{}, tests: &ifTests{}}
	for _, e := range options.Exposed {
		s.exposed[e.Type] = expose(e, &faults)
	}
	s.addComponents(&faults)
	s.addModules(&faults)
	for _, mod := range mods {
		compiled := &compiledMod{name: mod.Name, release: mod.Version, depends: mod.Depends, libraries: map[string]*sandbox.Chunk{}}
		compiled.allowance = allowance{cmp.Or(mod.Limits, options.Limits), mod.OptionalSource}
		for _, source := range mod.Nodes {
			if chunk := compiled.compile(source, &faults); chunk != nil {
				compiled.nodes = append(compiled.nodes, chunk)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(mod.Libraries)) {
			compiled.libraries[name] = compiled.compile(mod.Libraries[name], &faults)
		}
		compiled.version = compiled.hash()
		s.mods = append(s.mods, compiled)
	}
	s.indexData(mods)
	probe := newRuntime(s, nil)
	probe.load(&faults)
	if options.debugger != nil && faults.HasErrors() {
		options.debugger.failedToLoad(s)
	}
	if s.abandoned = probe.abandoned; s.abandoned {
		return s, slices.DeleteFunc(faults, func(f diag.Fault) bool { return f.Severity != diag.Error })
	}
	for _, m := range probe.modOrder {
		s.checkModuleUse(m.compiledMod, &faults)
		m.noteLibraryFields()
		if !m.broken { // or what seems undefined may be in the broken file
			m.env.WarnOfUndefined(m.usage, []string{"bt", "math", "string", "table"}, &faults)
			s.checkMembers(m.usage, &faults)
		}
	}
	probe.checkSuperCalls(&faults)
	probe.checkResults(&faults)
	s.checkEventNames(&faults)
	s.classes = len(probe.classes)
	s.lineages = map[string]Lineage{}
	for _, class := range probe.classes {
		if class.kind == handler {
			continue
		}
		class.check(&faults)
		s.lineages[class.fullName()] = class.lineage()
		if class.kind >= generator {
			s.steps = append(s.steps, class.queryStep(s))
		} else {
			s.types = append(s.types, class.nodeType(s))
		}
	}
	markLibraryWarnings(mods, faults)
	return s, faults.Sorted()
}

// Types returns the node types that the scripts define.
func (s *Scripts) Types() []*host.Type { return s.types }

// Mentions tells whether any script may have the name as a field or a string.
func (s *Scripts) Mentions(name string) bool {
	mentions := func(u *compile.Usage) bool { return u.Mentions(name) }
	return slices.ContainsFunc(s.mods, func(m *compiledMod) bool { return m.broken || slices.ContainsFunc(m.usage, mentions) })
}

// Steps returns the generators and tests of queries that the scripts define.
func (s *Scripts) Steps() []*query.Step { return s.steps }

func (s *Scripts) runtimeOf(h *host.Host) *runtime {
	rt, attached := backend.Extension(h, s).(*runtime)
	if !attached {
		panic("the scripts were not attached to this host")
	}
	return rt
}

// Attach gives a host its own interpreter. It must come before the first agent.
func (s *Scripts) Attach(h *host.Host) error {
	rt := newRuntime(s, h)
	err := s.attach(rt)
	rt.finishLoading()
	return err
}

func (s *Scripts) attach(rt *runtime) error {
	var faults fault.List
	rt.vm.Agents = rt.crowd
	rt.joinDriver()
	rt.attachDebugger()
	rt.load(&faults)
	if faults.HasErrors() {
		return diag.List(faults)
	}
	if len(rt.classes) != s.classes+len(s.tests.list) {
		return fault.New("bad-option", "the scripts defined other classes than when they were loaded")
	}
	backend.SetExtension(rt.host, s, rt)
	backend.SetListener(rt.host, listener{rt})
	return nil
}

// FailureOf returns a script's error as a node reports it.
func FailureOf(err *sandbox.Error) *host.Failure { return failureIn(nil, err) }

// failureIn takes the node whose callback failed, or nil.
func failureIn(n *node, err *sandbox.Error) *host.Failure {
	at := diag.Pos{File: err.File, Line: err.Line, Column: err.Column}
	failure := &host.Failure{Pos: at, Code: err.Code, Message: err.Message, Hint: err.Hint, Traceback: err.Traceback, Mod: err.Mod}
	backend.AddLocals(failure, func() []trace.Local { return localsAt(n, err) })
	return failure
}

// failureAt is fault.New with a place.
func failureAt(code string, at diag.Pos, format string, args ...any) *host.Failure {
	e := fault.New(code, format, args...)
	return &host.Failure{Pos: at, Code: e.Code, Message: e.Text, Hint: e.Hint}
}

func addFault(faults *fault.List, err *sandbox.Error) {
	*faults = append(*faults, diag.Fault{Pos: FailureOf(err).Pos, Severity: diag.Error, Code: err.Code, Message: err.Message, Hint: err.Hint})
}

// maxLoadLogs bounds the lines that scripts print while they load.
const maxLoadLogs = 1000

func (rt *runtime) print(text string) {
	switch {
	case rt.call.node != nil:
		rt.call.node.context.Log(text)
	case rt.host == nil || rt.quiet:
	case rt.loadLogs < maxLoadLogs:
		rt.host.Emit(trace.Event{Kind: trace.Log, Text: text})
	case rt.loadLogs == maxLoadLogs:
		rt.host.Emit(trace.Event{Kind: trace.Warning, Code: "limit", Text: fmt.Sprintf("scripts printed over %d lines as they loaded; the rest are dropped", maxLoadLogs)})
	}
	if rt.call.node == nil {
		rt.loadLogs++
	}
}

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
	Name, Version string
	// Data holds the data files, by names such as "species" or "items/tools".
	Data map[string]blackboard.Value
	// Depends lists the mods whose libraries it may require.
	Depends []string
	// Nodes are run in order, and define classes.
	Nodes []Source
	// Libraries holds what require finds, by names such as "util.angles".
	Libraries map[string]Source
	// Limits, unless all zero, stand in for those of the Options.
	Limits Limits
	// OptionalSource names the source that it is from, if that can be left out.
	OptionalSource string
}

// Options sets up the Lua of a set of mods.
type Options struct {
	Components []Component
	Limits     Limits
	Exposed    []Exposure
	Modules    []Module
	debugger   debugHooks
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
