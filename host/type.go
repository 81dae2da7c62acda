package host

import (
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
)

// Type describes a type of node, once, for the compiler and every tool.
type Type struct {
	Kind Kind
	// Mod is empty for a type that is built in or given by the game.
	Mod  string
	Name string
	Doc  string
	// Pos is where a script defines the type.
	Pos diag.Pos
	// Version changes with the type's code, if that can change while a game runs.
	Version          string
	conditionVersion string
	Params           []Param
	// Modes lists the abort modes that a decorator can have, its default first,
	// or those that a composite allows its children's decorators. Nil means all.
	Modes []AbortMode
	// Build makes the hooks of one node, when its tree is compiled. They serve
	// every agent of every host, so what changes belongs in the Context.
	Build func(*Args) Hooks
	// Trusted promises that no hook panics or calls Context.Finish, and saves a
	// few nanoseconds a call. Otherwise a panic is an error of that node.
	Trusted bool

	form form
}

// form marks the types that the executor carries out itself.
type form uint8

const (
	formHooks form = iota
	formSelector
	formSequence
	formParallel
	formSubtree
	formDynamicSubtree
	formAnd
	formOr
	formNot
)

// Param declares a parameter. A tree must give it unless it has a Default or
// is Optional.
type Param struct {
	Name string
	Doc  string
	// Type is the set of types that it takes.
	Type blackboard.Type
	// Values are the names of an enum's values.
	Values   []string
	Default  blackboard.Value
	Optional bool
	// Min and Max bound a number that is given as a literal.
	Min, Max *float64
	Form     ParamForm
}

// ParamForm says how a tree gives a parameter.
type ParamForm uint8

// The forms of a parameter.
const (
	// LiteralOrKey takes a literal or "$key", which is read at each use.
	LiteralOrKey ParamForm = iota
	// KeyName takes the name of a key to write or watch.
	KeyName
	// LiteralOnly takes what must be known when the tree is compiled.
	LiteralOnly
	// Group takes a table whose fields are each a literal or "$key".
	Group
)

// Required tells whether a tree must give the parameter.
func (Backend) Required(p *Param) bool { return !p.Optional && p.Default.Type() == 0 }

// AbortModes returns Modes, with nil spelt out.
func (Backend) AbortModes(t *Type) []AbortMode {
	if t.Modes == nil {
		return slices.Clone(allAbortModes)
	}
	return t.Modes
}

var zero = 0.0

var settings = [...][]Param{
	Task: {
		flag("ignore_restart_self", "Keep running when a search picks this task again."),
	},
	Decorator: {
		{
			Name: "aborts", Type: blackboard.Enum, Values: abortModeNames, Optional: true, Form: LiteralOnly,
			Doc: "What the decorator interrupts when its answer changes.",
		},
		{
			Name: "invert", Type: blackboard.Bool, Default: blackboard.BoolValue(false), Form: LiteralOnly,
			Doc: "Reverse the condition.",
		},
	},
	Service: {
		{
			Name: "interval", Type: blackboard.Float, Default: blackboard.FloatValue(0.5), Min: &zero,
			Doc: "Seconds between ticks; 0 is every frame.",
		},
		{
			Name: "deviation", Type: blackboard.Float, Default: blackboard.FloatValue(0), Min: &zero,
			Doc: "Seconds by which each interval may be longer or shorter.",
		},
		flag("tick_on_search_start", "Tick whenever a search enters the service's composite."),
		flag("restart_timer", "Begin a new interval whenever a search enters the service's composite."),
	},
}

func flag(name, doc string) Param {
	return Param{Name: name, Type: blackboard.Bool, Default: blackboard.BoolValue(false), Doc: doc}
}

// Settings returns the parameters that every node of the kind has.
func (Backend) Settings(k Kind) []Param { return slices.Clone(settings[k&3]) }

// reserves tells whether no type of the kind may have a parameter of that name.
// The list is closed: against a setting that is added later, a type's own
// parameter wins.
func (k Kind) reserves(name string) bool {
	switch name {
	case "type", "name", "note":
		return true
	case "decorators", "services", "children":
		return k == Task || k == Composite
	case "ignore_restart_self":
		return k == Task
	case "aborts", "invert":
		return k == Decorator
	case "interval", "deviation", "tick_on_search_start", "restart_timer":
		return k == Service
	}
	return false
}
