package nodes

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

var (
	coneOrigin    = required("origin", blackboard.Vector, "The tip of the cone.")
	coneObserved  = required("observed", blackboard.Vector, "The place that must lie in the cone.")
	coneHalfAngle = upTo(180, "half_angle", 45, "Degrees from the cone's axis to its edge.")
)

// line returns the way from one place to another, unless either is missing.
func line(c host.Context, from, to *host.Arg) (blackboard.Vec, bool) {
	start, end := from.Value(c), to.Value(c)
	return end.Vec().Sub(start.Vec()), start.IsSet() && end.IsSet()
}

var coneCheck = &host.Type{
	Kind: host.Decorator, Name: "ConeCheck", Trusted: true,
	Doc: "Passes if a place lies in a cone, at any distance. While it observes, it interrupts when the answer changes.",
	Params: []host.Param{
		coneOrigin,
		required("direction", blackboard.Vector, "A place on the cone's axis."),
		coneObserved,
		coneHalfAngle,
	},
	Build: func(args *host.Args) host.Hooks {
		const lastAnswer = 0
		origin, direction, observed, halfAngle := args.Arg("origin"), args.Arg("direction"), args.Arg("observed"), args.Arg("half_angle")
		changed := func(c host.Context) bool { return asNumber(c.Passes()) != c.Number(lastAnswer) }
		return host.Hooks{
			Numbers: 1,
			Condition: func(c host.Context) (bool, error) {
				axis, hasAxis := line(c, origin, direction)
				toObserved, hasLine := line(c, origin, observed)
				return hasAxis && hasLine && axis.Angle(toObserved) < halfAngle.Number(c), nil
			},
			Activate: func(c host.Context) { c.SetNumber(lastAnswer, asNumber(c.Passes())) },
			Poll: func(c host.Context) {
				if changed(c) {
					c.SetNumber(lastAnswer, 1-c.Number(lastAnswer))
					c.Signal(host.Interrupt)
				}
			},
			IdleUntil: idleUnless(changed),
		}
	},
}

// idleUnless is the IdleUntil of a Poll that depends on keys alone.
func idleUnless(acts func(host.Context) bool) func(host.Context) float64 {
	return func(c host.Context) float64 {
		if acts(c) {
			return 0
		}
		return forever
	}
}
