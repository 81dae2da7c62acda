package host

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// Outcome is what is known of a node's end before it runs. It serves only to
// warn of branches that can never be reached.
type Outcome uint8

// The outcomes. A decorator's is that of its branch.
const (
	Unforeseen Outcome = iota
	AlwaysSucceeds
	AlwaysFails
	// NeverEnds, for a decorator, holds as long as its branch finds a task to run.
	NeverEnds
)

var outcomePhrases = [...]string{AlwaysSucceeds: "always succeeds", AlwaysFails: "never succeeds", NeverEnds: "never ends"}

// forecast is what is certain of a branch. A result holds only if it ends at all.
type forecast struct {
	outcome Outcome
	// findsTask is set if every search that reaches the branch stops in it.
	findsTask bool
}

// surveyBranch warns of what has no effect in a branch, and foretells its end.
func (c *compiler) surveyBranch(n *Node) forecast {
	c.warnOfIdleScores(n)
	c.warnOfMissingScores(n)
	f := forecast{n.hooks.Outcome, n.Type.Kind == Task}
	switch n.Type.form {
	case formSelector:
		f = c.surveyInOrder(n, AlwaysSucceeds, AlwaysFails)
	case formSequence:
		f = c.surveyInOrder(n, AlwaysFails, AlwaysSucceeds)
	case formSubtree:
		f.outcome = c.outcomes[n.Subtree]
	default:
		for _, child := range n.Children {
			c.surveyBranch(child)
		}
	}
	if n.gate != nil {
		return forecast{}
	}
	for _, d := range n.Decorators {
		switch outcome := d.hooks.Outcome; {
		case d.onlyScores():
		case outcome == Unforeseen, outcome == NeverEnds && !f.findsTask:
			return forecast{}
		case f.outcome != NeverEnds:
			f.outcome = outcome
		}
	}
	return f
}

// surveyInOrder is for a composite that stops at one result and goes on at the other.
func (c *compiler) surveyInOrder(n *Node, stops, goesOn Outcome) forecast {
	var whole forecast
	stopped := false
	for i, child := range n.Children {
		f := c.surveyBranch(child)
		if i == 0 {
			whole = forecast{goesOn, f.findsTask}
		}
		switch {
		case stopped || f.outcome == goesOn:
		case f.outcome == Unforeseen:
			whole.outcome = Unforeseen
		default:
			stopped = true
			if whole.outcome == goesOn {
				whole.outcome = f.outcome
			} else {
				whole.outcome = stops
			}
			c.warnOfUnreached(n, i, f.outcome)
		}
	}
	return whole
}

func (c *compiler) warnOfUnreached(parent *Node, last int, why Outcome) {
	rest := parent.Children[last+1:]
	if len(rest) == 0 {
		return
	}
	blocker, others, advice := parent.Children[last], "", "move that one last"
	if len(rest) > 1 {
		others = ", nor can what follows it"
	}
	switch {
	case why == AlwaysFails:
		advice += ", or give it ForceSuccess"
	case why == AlwaysSucceeds && len(blocker.Decorators) == 0:
		advice += ", give it a condition, or use a Sequence"
	}
	c.faults.Warnf("unreachable", rest[0].Pos, "%q can never be reached%s: before it in the %s, %q %s; %s",
		rest[0].Label(), others, parent.TypeName, blocker.Label(), outcomePhrases[why], advice)
}

// onlyScores tells whether a decorator has no say in how its branch runs.
func (n *Node) onlyScores() bool {
	h := &n.hooks
	return h.Score != nil && n.Aborts == AbortNone && h.Condition == nil && h.Process == nil && h.Enter == nil && h.Leave == nil
}

// warnOfIdleScores spares a game's composites, which may ask for scores, and the
// decorators of a subtree's root, which may serve in another place.
func (c *compiler) warnOfIdleScores(branch *Node) {
	scored := false
	for _, d := range branch.Decorators {
		switch parent := branch.Parent; {
		case d.lent || !d.onlyScores():
		case parent.implicit:
			c.faults.Warnf("no-effect", d.Pos, "%s has no effect on a task that is the root; in a subtree, put it on the RunBehavior", d.TypeName)
		case parent.Type.form != formHooks:
			c.faults.Warnf("no-effect", d.Pos, "%s has no effect, since a %s ignores scores; use a UtilitySelector, RandomSelector or RandomSequence",
				d.TypeName, parent.TypeName)
		case scored:
			c.faults.Warnf("no-effect", d.Pos, "%s has no effect, since only the first score of a branch counts; keep one of them", d.TypeName)
		}
		scored = scored || d.hooks.Score != nil
	}
}

func (c *compiler) warnOfMissingScores(n *Node) {
	scored := func(child *Node) bool {
		return slices.ContainsFunc(child.Decorators, func(d *Node) bool { return d.hooks.Score != nil })
	}
	if n.hooks.NeedsScores && len(n.Children) > 0 && !slices.ContainsFunc(n.Children, scored) {
		c.faults.Warnf("no-effect", n.Pos, "no child of this %s has a score, so it tries them in the written order; "+
			`give them decorators = [{ type = "Score", value = ... }], or use a Selector`, n.TypeName)
	}
}

// noteStrings takes every string in some fields for the name of a key. It is for
// nodes that are faulty, or whose script may look a key up by such a string.
func (c *compiler) noteStrings(fields []ast.Field) {
	for _, f := range fields {
		c.noteStringsIn(f.Value)
	}
}

func (c *compiler) noteStringsIn(lit ast.Literal) {
	switch data := lit.Data.(type) {
	case string:
		c.usedKeys[strings.TrimPrefix(data, "$")] = true
	case []ast.Field:
		c.noteStrings(data)
	case []ast.Literal:
		for _, item := range data {
			c.noteStringsIn(item)
		}
	}
}

// warnOfUnusedKeys goes by names alone. Keys of one name are one key, and which
// trees will meet in an agent is not known until it runs.
func (c *compiler) warnOfUnusedKeys(users *ast.KeyUsers[*Type]) {
	if users == nil || c.incomplete {
		return
	}
	opaque := func(n *Node) bool { return slices.Contains(users.Opaque, n.Type) }
	for _, tree := range c.library.trees {
		if slices.ContainsFunc(tree.Nodes, opaque) {
			return
		}
	}
	for _, tree := range c.library.trees {
		// In a faulty tree the use may be what is misspelt.
		if _, sound := c.outcomes[tree]; !sound {
			continue
		}
		for i, name := range tree.keyNames {
			if !c.usedKeys[name] && !users.Mentions(name) {
				c.faults.Warnf("unused", tree.declared[i].pos, "no node or script uses the key %q; remove it, or read it with %q", name, "$"+name)
			}
		}
	}
}

// withDecimalPoints reads a list such as [1,5, 2] as the vector [1.5, 2]: a comma
// with no space after it joins two whole numbers. It returns "" unless that gives
// a vector, and the list is too long for one or is spaced unevenly.
func withDecimalPoints(lit ast.Literal) string {
	const maxComponents = 3
	items, _ := lit.Data.([]ast.Literal)
	if len(items) < maxComponents || len(items) > 2*maxComponents {
		return ""
	}
	var parts []string
	spaced, joinable := false, false
	for i, item := range items {
		n, isNumber := item.Data.(float64)
		if !isNumber || n != math.Trunc(n) {
			return ""
		}
		text := strconv.FormatFloat(n, 'f', -1, 64)
		tight := false
		if i > 0 {
			before := items[i-1]
			width := len(strconv.FormatFloat(before.Data.(float64), 'f', -1, 64))
			tight = item.Pos.Line == before.Pos.Line && item.Pos.Column == before.Pos.Column+width+1
			spaced = spaced || !tight
		}
		if tight && joinable && n >= 0 {
			parts[len(parts)-1] += "." + text
			joinable = false
		} else {
			parts, joinable = append(parts, text), true
		}
	}
	if len(parts) == len(items) || len(parts) > maxComponents || !spaced && len(items) == maxComponents {
		return ""
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// decimalCommaHint ends the message about a value that was refused.
func decimalCommaHint(lit ast.Literal, takes blackboard.Type) string {
	if meant := withDecimalPoints(lit); meant != "" && takes&blackboard.Vector != 0 {
		return fmt.Sprintf("; a decimal is written with a point, not a comma: %s", meant)
	}
	return ""
}

// warnOfDecimalComma is for a value that was accepted, perhaps as another than was meant.
func warnOfDecimalComma(lit ast.Literal, takes blackboard.Type, faults *fault.List) {
	if meant := withDecimalPoints(lit); meant != "" && takes&blackboard.Vector != 0 {
		faults.Warnf("decimal-comma", lit.Pos, "this is read as %d numbers; for decimals write %s, or else put a space after each comma",
			len(lit.Data.([]ast.Literal)), meant)
	}
}
