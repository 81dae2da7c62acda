package nodes

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

var keepInCone = &host.Type{
	Kind: host.Decorator, Name: "KeepInCone", Modes: abortsSelf,
	Doc:    "Gives up its branch when the direction to a place has turned too far since the branch was entered.",
	Params: []host.Param{coneOrigin, coneObserved, coneHalfAngle},
	Build: func(args *host.Args) host.Hooks {
		const axisX, axisY = 0, 1
		origin, observed, halfAngle := args.Arg("origin"), args.Arg("observed"), args.Arg("half_angle")
		line := func(c host.Context) (way blackboard.Vec, found bool) {
			tip, seen, err := locateBoth(c, origin, observed)
			report(c, err)
			return seen.Point.Sub(tip.Point), tip.found && seen.found
		}
		outside := func(c host.Context) bool {
			axis := blackboard.Vec{X: c.Number(axisX), Y: c.Number(axisY)}
			way, found := line(c)
			return found && axis.Angle(way) > halfAngle.Number(c)
		}
		return backend.PollsOnlyArgs(host.Hooks{
			Numbers: 2,
			Activate: func(c host.Context) {
				axis, found := line(c)
				if !found {
					axis = blackboard.Vec{X: 1}
				}
				c.SetNumber(axisX, axis.X)
				c.SetNumber(axisY, axis.Y)
			},
			Poll: func(c host.Context) {
				if outside(c) {
					c.Signal(host.Interrupt)
				}
			},
			IdleUntil: idleUnless(outside, origin, observed),
		})
	},
}
