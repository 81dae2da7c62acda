package nodes

import (
	"fmt"
	"strings"

	"github.com/btlua/btlua/host"
)

var utilitySelector = &host.Type{
	Kind: host.Composite, Name: "UtilitySelector", Trusted: true, Modes: stepModes,
	Doc: "Tries its children from the highest score down until one succeeds. Scores are taken on entry, and again with `rescore`; " +
		"a child without one counts as 0, and ties keep the written order.",
	Params: []host.Param{
		decoratorScope,
		amount("rescore", 0, "Seconds between scorings while a child runs; 0 for never. A child that may run, and outscores the running one, takes over."),
		amount("inertia", 0, "A child takes over only if it outscores the running one by more than this."),
	},
	Build: func(args *host.Args) host.Hooks {
		u := utility{children: args.Children(), rescore: args.Arg("rescore"), inertia: args.Arg("inertia")}
		hooks := host.Hooks{NeedsScores: true, Numbers: u.children + 1, Enter: u.rank, Next: u.next}
		if u.rescore.Key != nil || u.rescore.Literal().Number() > 0 {
			hooks.Numbers = u.at(utilityNumbers)
			hooks.Enter, hooks.Next = u.enter, u.nextWithRescoring
			hooks.ReviewAt, hooks.Review, hooks.Describe = u.reviewAt, u.review, u.describe
		} else if u.inertia.Key != nil || u.inertia.Literal().Number() > 0 {
			args.Warnf(u.inertia, "inertia has no effect without rescore; add rescore = 0.5, say")
		}
		return hooks
	},
}

// utility is one UtilitySelector. Its numbers begin with the chain that its run follows. With
// rescore there follow the chain of the latest scoring, those scores, and the numbers below.
// The run takes up the latest chain only once a child has taken over.
type utility struct {
	children         int
	rescore, inertia *host.Arg
}

const (
	scoredAt = iota
	// period is what a key gave for rescore at that time.
	period
	// challenger is 1 + the child that the latest scoring put forward, or 0.
	challenger
	utilityNumbers
)

func (u utility) latest() int           { return u.children + 1 }
func (u utility) scoreAt(child int) int { return 2*(u.children+1) + child }
func (u utility) at(number int) int     { return u.scoreAt(u.children) + number }

func (u utility) rank(c host.Context) {
	chainChildren(c, 0, u.children, func(c host.Context, child int) rank {
		merit, _ := c.ChildScore(child)
		return rank{child: child, merit: merit}
	})
}

func (u utility) next(c host.Context, previous int, result host.Status) int {
	if previous >= 0 && result != host.Failed {
		return -1
	}
	if following(c, 0, -1) < 0 { // a reload has added or removed rescore, and the numbers are new
		u.rank(c)
	}
	return following(c, 0, previous)
}

func (u utility) score(c host.Context) {
	chainChildren(c, u.latest(), u.children, func(c host.Context, child int) rank {
		merit, _ := c.ChildScore(child)
		c.SetNumber(u.scoreAt(child), merit)
		return rank{child: child, merit: merit}
	})
	c.SetNumber(u.at(scoredAt), c.Time())
	c.SetNumber(u.at(period), u.rescore.Number(c))
}

func (u utility) enter(c host.Context) {
	u.score(c)
	u.followLatest(c)
}

func (u utility) followLatest(c host.Context) {
	for link := range u.children + 1 {
		c.SetNumber(link, c.Number(u.latest()+link))
	}
	c.SetNumber(u.at(challenger), 0)
}

// noteRunning is told of a child that runs or has run. If that is the challenger, it has taken over.
func (u utility) noteRunning(c host.Context, child int) {
	if child >= 0 && c.Number(u.at(challenger)) == float64(child+1) {
		u.followLatest(c)
	}
}

func (u utility) nextWithRescoring(c host.Context, previous int, result host.Status) int {
	u.noteRunning(c, previous)
	return u.next(c, previous, result)
}

func (u utility) reviewAt(c host.Context) float64 {
	seconds := u.rescore.Literal().Number()
	if u.rescore.Key != nil {
		seconds = c.Number(u.at(period))
	}
	if seconds > 0 {
		return c.Number(u.at(scoredAt)) + seconds
	}
	return forever
}

func (u utility) review(c host.Context, running, refused int) int {
	if refused < 0 {
		u.noteRunning(c, running)
		u.score(c)
	}
	const rounding = 1 + 1e-9 // or 0.8 would beat 0.7 by more than 0.1
	child := following(c, u.latest(), refused)
	outscores := child >= 0 && c.Number(u.scoreAt(child))-c.Number(u.scoreAt(running)) > max(u.inertia.Number(c), 0)*rounding
	if !outscores {
		child = -1
	}
	c.SetNumber(u.at(challenger), float64(child+1))
	return child
}

func (u utility) describe(c host.Context) string {
	const maxShown = 8
	if !c.Occupied() {
		return ""
	}
	var scores []string
	winner := int(c.Number(u.at(challenger))) - 1
	refused := winner >= 0 // as were all that rank above one who takes over
	for child := following(c, u.latest(), -1); child >= 0 && child < u.children && len(scores) < maxShown; child = following(c, u.latest(), child) {
		scores = append(scores, fmt.Sprintf("%s %.6g", c.Node().Children[child].Label(), c.Number(u.scoreAt(child))))
		if refused = refused && child != winner; refused {
			scores[len(scores)-1] += " but refused"
		}
	}
	text := strings.Join(scores, ", ")
	if at := u.reviewAt(c); at != forever {
		text += fmt.Sprintf("\nscores again in %.2f s", max(at-c.Time(), 0))
	}
	return text
}
