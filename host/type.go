package host

import (
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
)

// Status is how a task or a branch stands.
type Status uint8

// A task is Running until it has one of the three results.
const (
	Running Status = iota
	Succeeded
	Failed
	Aborted
)

// String gives "running", "succeeded", "failed" or "aborted".
func (s Status) String() string {
	return [...]string{"running", "succeeded", "failed", "aborted"}[s&3]
}

// Kind is one of the four kinds of node.
type Kind uint8

// The kinds. Composites and tasks share a namespace; the others have their own.
const (
	Task Kind = iota
	Composite
	Decorator
	Service
)

// String gives "task", "composite", "decorator" or "service".
func (k Kind) String() string {
	return [...]string{"task", "composite", "decorator", "service"}[k&3]
}

// AbortMode says what a decorator may interrupt, and so when it observes.
type AbortMode uint8

// The abort modes.
const (
	// AbortNone never observes.
	AbortNone AbortMode = iota
	// AbortSelf ends the decorator's own branch.
	AbortSelf
	// AbortLowerPriority takes over from later branches.
	AbortLowerPriority
	// AbortBoth does both.
	AbortBoth
)

var abortModeNames = []string{"none", "self", "lower_priority", "both"}

var allAbortModes = []AbortMode{AbortNone, AbortSelf, AbortLowerPriority, AbortBoth}

// String spells the mode as a tree file does.
func (m AbortMode) String() string { return abortModeNames[m&3] }

// Signal is what an observing decorator sends to act on its branch.
type Signal uint8

// The signals.
const (
	// Pass claims the branch if it is not running.
	Pass Signal = iota
	// Fail gives the branch up if it is running.
	Fail
	// Interrupt does whichever of the two applies.
	Interrupt
)

// Type describes a type of node, once, for the compiler and every tool.
type Type struct {
	Kind Kind
	// Mod is empty for a type that is built in or given by the game.
	Mod  string
	Name string
	Doc  string
	// Pos is where a script defines the type.
	Pos    diag.Pos
	Params []Param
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
	// See Backend.SetVersion and Backend.SetConditionVersion.
	version, conditionVersion string
	wrappedBy                 string
	code                      string // see Backend.TakesCode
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
		checkEvery, // the last; see takeCheckEvery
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

// Describe says what the parameter takes, for use in a sentence.
func (p *Param) Describe() string {
	takes := (&blackboard.Key{Type: p.Type, Values: p.Values}).Describe()
	switch {
	case p.Form != KeyName:
		return takes
	case p.Type == blackboard.Any:
		return "the name of a key"
	}
	return "the name of " + p.Type.Article() + " key"
}

// Convert returns a literal as the parameter holds it. The error completes a
// sentence that begins with the parameter's name.
func (p *Param) Convert(v blackboard.Value) (blackboard.Value, error) {
	if v.Type() == 0 || p.Type == blackboard.Any {
		return v, nil
	}
	types := p.Type.Each()
	for _, t := range types {
		converted, err := (&blackboard.Key{Type: t, Values: p.Values}).Convert(v)
		if err == nil {
			return converted, p.checkRange(converted)
		}
		if len(types) == 1 {
			return blackboard.Value{}, err
		}
	}
	return blackboard.Value{}, fault.New("wrong-type", "takes %s, not %s", p.Type.Article(), v.Describe())
}

func (p *Param) checkRange(v blackboard.Value) error {
	switch n := v.Number(); {
	case v.Type()&blackboard.Number == 0:
	case p.Min != nil && n < *p.Min:
		return fault.New("out-of-range", "must be at least %v, not %s", *p.Min, v)
	case p.Max != nil && n > *p.Max:
		return fault.New("out-of-range", "must be at most %v, not %s", *p.Max, v)
	}
	return nil
}

// Check tells what is wrong with the declaration for a node of that kind, if
// anything is.
func (Backend) Check(p *Param, kind Kind) error {
	switch {
	case kind.reserves(p.Name):
		return fault.New("bad-class", "a %s cannot have a parameter called %q, since tree files use that name", kind, p.Name)
	case p.Type&blackboard.Any == 0:
		return fault.New("bad-class", "the parameter %q has no type", p.Name)
	case p.Type == blackboard.Enum && p.Form != KeyName && len(p.Values) == 0:
		return fault.New("bad-class", "the enum %q has no values", p.Name)
	case p.Form == KeyName && p.Default.Type() != 0:
		return fault.New("bad-class", "the parameter %q names a key, so it cannot have a default", p.Name)
	}
	if _, err := p.Convert(p.Default); err != nil {
		return fault.New("bad-class", "wrong default: the parameter %q %w", p.Name, err)
	}
	return nil
}

var decoratorScope = flag("decorator_scope", "Observers inside stop observing when the composite is left.")

var sequenceType = &Type{
	Kind: Composite, Name: "Sequence", form: formSequence,
	Doc:    "Runs its children in order until one fails. It succeeds if all of them succeed.",
	Params: []Param{decoratorScope},
	Modes:  []AbortMode{AbortNone, AbortSelf},
}

// builtins are the types that the executor carries out itself.
var builtins = []*Type{
	{
		Kind: Composite, Name: "Selector", form: formSelector,
		Doc:    "Tries its children in order until one succeeds. It fails if all of them fail.",
		Params: []Param{decoratorScope},
	},
	sequenceType,
	{
		Kind: Composite, Name: "SimpleParallel", form: formParallel,
		Doc: "Runs its second child, the background, again and again while its first, the main task, runs. " +
			"It has the main task's result.",
		Params: []Param{{
			Name: "finish", Type: blackboard.Enum, Values: []string{"immediate", "delayed"},
			Default: blackboard.StringValue("immediate"),
			Doc:     "When the main task ends: abort the background, or let it end its pass.",
		}},
		Modes: []AbortMode{AbortNone},
	},
	{
		Kind: Task, Name: "RunBehavior", form: formSubtree,
		Doc: "Runs another tree on the same blackboard, and takes its result. " +
			"Decorators on that tree's root act as this task's own.",
		Params: []Param{
			{Name: "tree", Type: blackboard.String, Form: LiteralOnly, Doc: "The tree to run."},
			{
				Name: "with", Type: blackboard.Table, Form: Group, Optional: true,
				Doc: "Arguments. Each makes a key of the subtree stand for a \"$key\" of this tree, " +
					"or gives it a value of its own here.",
			},
		},
	},
	{
		Kind: Task, Name: "RunBehaviorDynamic", form: formDynamicSubtree,
		Doc: "Runs the tree that SetDynamicSubtree last gave for a tag, and takes its result. With no tree it fails.",
		Params: []Param{
			{Name: "tag", Type: blackboard.String, Doc: "The tag, which must match exactly."},
			{Name: "tree", Type: blackboard.String, Optional: true, Doc: "The tree to run while none is set for the tag."},
		},
	},
	{Kind: Decorator, Name: "And", form: formAnd, Doc: "Passes if every decorator in `of` passes."},
	{Kind: Decorator, Name: "Or", form: formOr, Doc: "Passes if any decorator in `of` passes."},
	{Kind: Decorator, Name: "Not", form: formNot, Doc: "Passes if the one decorator in `of` fails."},
}

// IsOperator tells whether the type is And, Or or Not, which take their
// operands in a list called "of".
func (Backend) IsOperator(t *Type) bool { return t.form >= formAnd }

func (t *Type) runsSubtree() bool { return t.form == formSubtree || t.form == formDynamicSubtree }
