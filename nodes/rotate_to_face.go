package nodes

import (
	"fmt"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

var rotateToFace = &host.Type{
	Kind: host.Task, Name: "RotateToFaceBBEntry",
	Doc: "Turns the pawn towards a place, and succeeds when it faces it.",
	Params: []host.Param{
		required("target", blackboard.Place, "What to face, as it is at the start. The task fails if it goes missing."),
		upTo(180, "precision", 10, "Degrees by which the pawn may still be off."),
	},
	Build: func(args *host.Args) host.Hooks {
		const focusID, pointX, pointY, actor = 0, 1, 2, 3
		target, precision := args.Arg("target"), args.Arg("precision")
		// The pawn turns to what is in its focus slot, whatever the key has come to hold.
		focused := func(c host.Context) place {
			if id := notedActor(c, actor); id != 0 {
				return placeOf(c, blackboard.ActorValue(id))
			}
			return placeOf(c, blackboard.VectorValue(blackboard.Vec{X: c.Number(pointX), Y: c.Number(pointY)}))
		}
		standing := func(c host.Context, pawn, goal place) host.Status {
			switch {
			case !pawn.found || !goal.found || !target.Value(c).IsSet():
				return host.Failed
			case pawn.faces(goal.Point, precision.Number(c)):
				return host.Succeeded
			}
			return host.Running
		}
		return host.Hooks{
			Numbers: actor + actorNumbers,
			Execute: func(c host.Context) host.Status {
				focus, pawn, err := needWithBody[world.Focus](c)
				if err != nil {
					return c.Error(err)
				}
				goal := placeOf(c, target.Value(c))
				status := standing(c, pawn, goal)
				if status == host.Running {
					c.SetNumber(focusID, float64(backend.SetFocus(c.Agent(), focus, world.TaskFocus, goal.Place)))
					c.SetNumber(pointX, goal.Point.X)
					c.SetNumber(pointY, goal.Point.Y)
					noteActor(c, actor, goal.Actor)
				}
				return status
			},
			Tick: func(c host.Context, _ float64) host.Status { return standing(c, pawnPlace(c), focused(c)) },
			Finished: func(c host.Context, _ host.Status) {
				id := world.FocusID(c.Number(focusID))
				c.SetNumber(focusID, 0)
				clearFocus(c, world.TaskFocus, id)
			},
			Describe: func(c host.Context) string {
				if !c.Running() {
					return ""
				}
				pawn := pawnPlace(c)
				return fmt.Sprintf("%.0f degrees off", pawn.forward.Angle(focused(c).Point.Sub(pawn.Point)))
			},
		}
	},
}

// clearFocus undoes a setting of the pawn's focus; an id of 0 means that none was made.
func clearFocus(c host.Context, slot world.FocusSlot, id world.FocusID) {
	if focus, offered := c.Host().World().(world.Focus); offered && id != 0 {
		backend.ClearFocus(c.Agent(), focus, slot, id)
	}
}
