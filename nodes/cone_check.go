package nodes

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

var (
	coneOrigin    = optional("origin", blackboard.Place, "The tip of the cone; the pawn if left out.")
	coneObserved  = required("observed", blackboard.Place, "The place that must lie in the cone.")
	coneHalfAngle = upTo(180, "half_angle", 45, "Degrees from the cone's axis to its edge.")
)

var coneCheck = &host.Type{
	Kind: host.Decorator, Name: "ConeCheck",
	Doc: "Passes if a place lies in a cone, at any distance. While it observes, it interrupts when the answer changes.",
	Params: []host.Param{
		coneOrigin,
		optional("direction", blackboard.Place, "A place on the cone's axis. Without it, the axis is the way that origin faces."),
		coneObserved,
		coneHalfAngle,
	},
	Build: func(args *host.Args) host.Hooks {
		const lastAnswer = 0
		origin, direction, observed, halfAngle := args.Arg("origin"), args.Arg("direction"), args.Arg("observed"), args.Arg("half_angle")
		if isVector(origin) && !direction.Given {
			args.Errorf(origin, "\"origin\" of ConeCheck is a vector, which faces no way; add a \"direction\", or give an actor")
		}
		changed := func(c host.Context) bool { return asNumber(c.Passes()) != c.Number(lastAnswer) }
		return backend.PollsOnlyArgs(host.Hooks{
			Numbers: 1,
			Condition: func(c host.Context) (bool, error) {
				tip, seen, err := locateBoth(c, origin, observed)
				axis, hasAxis := tip.forward, tip.found
				if err == nil && direction.Given {
					var ahead place
					ahead, err = locate(c, direction)
					axis, hasAxis = ahead.Point.Sub(tip.Point), tip.found && ahead.found
				}
				return hasAxis && seen.found && axis.Angle(seen.Point.Sub(tip.Point)) < halfAngle.Number(c), err
			},
			Activate: func(c host.Context) { c.SetNumber(lastAnswer, asNumber(c.Passes())) },
			Poll: func(c host.Context) {
				if changed(c) {
					c.SetNumber(lastAnswer, 1-c.Number(lastAnswer))
					c.Signal(host.Interrupt)
				}
			},
			IdleUntil: idleUnless(changed, origin, direction, observed),
		})
	},
}

// idleUnless makes the IdleUntil hook for a Poll that depends only on some places. It
// returns nil unless all are vectors, since an actor moves without any key changing.
func idleUnless(acts func(host.Context) bool, places ...*host.Arg) func(host.Context) float64 {
	for _, arg := range places {
		if !isVector(arg) {
			return nil
		}
	}
	return func(c host.Context) float64 {
		if acts(c) {
			return 0
		}
		return forever
	}
}
