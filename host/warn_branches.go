package host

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
	c.faults.Warnf("todo", rest[0].Pos, "%q can never be reached%s: before it in the %s, %q %s; %s",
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
			c.faults.Warnf("todo", d.Pos, "%s has no effect on a task that is the root; in a subtree, put it on the RunBehavior", d.TypeName)
		case parent.Type.form != formHooks:
			c.faults.Warnf("todo", d.Pos, "%s has no effect, since a %s ignores scores; use a UtilitySelector, RandomSelector or RandomSequence",
				d.TypeName, parent.TypeName)
		case scored:
			c.faults.Warnf("todo", d.Pos, "%s has no effect, since only the first score of a branch counts; keep one of them", d.TypeName)
		}
		scored = scored || d.hooks.Score != nil
	}
}
