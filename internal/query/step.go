// Package query runs environment queries, which answer "where is the best place
// to...?". A generator offers items, tests filter and score them, and the nodes
// RunEQSQuery and RunEQS write the winner to a key.
//
// A query that a mod defines runs at once, on any world. Any other name goes to
// the game's [world.Queries].
package query

import (
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/host/world"
)

// Limits on one query, which runs within a single frame.
const (
	// MaxItems bounds what a generator offers.
	MaxItems = 4096
	// MaxTests bounds the tests.
	MaxTests = 32
	// MaxParams bounds the parameters.
	MaxParams = 64
)

// Step describes a type of generator or of test.
//
// Exactly one of Generate and Measure is set. They are given the querying node,
// and a value for each of Params, which they must neither change nor keep. The
// error [host.ErrReported] means that the cause has been reported.
type Step struct {
	// Mod is empty for a step that is built in or given by the game.
	Mod, Name, Doc string
	// Pos is where a script defines the step.
	Pos    diag.Pos
	Params []host.Param
	// Generate offers the items. For an actor it may leave Point out. The slice is
	// copied before any other step runs.
	Generate func(c host.Context, args []blackboard.Value) ([]world.Place, error)
	// Measure gives a number or a bool for an item, or unset to drop it.
	Measure func(c host.Context, args []blackboard.Value, item world.Place) (blackboard.Value, error)

	// The rest is known only of built-in steps.
	builtin bool
	// cost ranks the tests from cheap to costly.
	cost int
	// gives is the type of a test's measures.
	gives blackboard.Type
	// checkSize refuses a generator's arguments if they make too many items. It is
	// given those that are literals; the others are unset.
	checkSize func(args []blackboard.Value) error
}

func (s *Step) kind() string {
	if s.Generate != nil {
		return "generator"
	}
	return "test"
}

// A test's settings follow its own parameters, in this order.
const (
	settingKeep = iota
	settingMin
	settingMax
	settingWeight
	settingNormalize
)

// The values of "normalize".
const (
	relative = "relative"
	absolute = "absolute"
)

// maxWeight bounds a weight, so that no sum of scores can overflow.
const maxWeight = 1e9

var testSettings = []host.Param{
	settingKeep: {Name: "keep", Type: blackboard.Bool, Optional: true, Doc: "Keep the items that measure this."},
	settingMin:  {Name: "min", Type: blackboard.Float, Optional: true, Doc: "Keep the items that measure at least this."},
	settingMax:  {Name: "max", Type: blackboard.Float, Optional: true, Doc: "Keep the items that measure at most this."},
	settingWeight: {
		Name: "weight", Type: blackboard.Float, Optional: true, Min: new(-maxWeight), Max: new(maxWeight),
		Doc: "How much the test counts. Above 0 it prefers more, or true; below 0 less, or false.",
	},
	settingNormalize: {
		Name: "normalize", Type: blackboard.Enum, Values: []string{relative, absolute}, Default: blackboard.StringValue(relative),
		Doc: "Where the scale of scores begins: at the lowest measure among the items, or at 0.",
	},
}

// TestSettings returns the parameters that every test has beside its own.
func TestSettings() []host.Param { return slices.Clone(testSettings) }

// Reserved tells whether query files use a name, so that no generator or test
// may give it to a parameter. One may be called "normalize", and then hides that setting.
func Reserved(name string) bool {
	return name == "type" || name == "note" || paramIndex(testSettings[:settingNormalize], name) >= 0
}

func paramIndex(params []host.Param, name string) int {
	return slices.IndexFunc(params, func(p host.Param) bool { return p.Name == name })
}
