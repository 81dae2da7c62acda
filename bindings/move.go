package bindings

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/nodes"
)

var moves nodes.Backend

var moveOptions = []host.Param{
	{Name: "radius", Type: blackboard.Float, Min: new(0.0)},
	{Name: "overlap", Type: blackboard.Bool},
	{Name: "partial_path", Type: blackboard.Bool},
	{Name: "track", Type: blackboard.Bool},
	{Name: "straight", Type: blackboard.Bool},
}

// moveTo is agent:MoveTo(target, options).
func (rt *runtime) moveTo(L *lua.LState) int {
	const function = "agent:MoveTo"
	a, isAgent := userValue[*agent](L.Get(1))
	if !isAgent {
		rt.missingColon(L, "agent", "MoveTo")
	}
	n := rt.waiter(L, function)
	if n.class.kind != host.Task || n.context.Agent() != a.Agent {
		rt.vm.Raise(L, "%s works only in a task of that agent", function)
	}
	options, given := moves.DefaultMoveOptions(), rt.options(L, 3, function, moveOptions)
	if radius, has := given["radius"]; has {
		options.Radius = radius.Number()
	}
	for name, flag := range map[string]*bool{
		"overlap": &options.Overlap, "partial_path": &options.PartialPath, "track": &options.Track, "straight": &options.Straight,
	} {
		if value, has := given[name]; has {
			*flag = value.Bool()
		}
	}
	var target blackboard.Value // nil is a missing place, and the move fails
	if L.Get(2) != lua.LNil {
		place, _ := rt.placeArgument(L, 2, function)
		if target = blackboard.ActorValue(place.Actor); place.Actor == 0 {
			target = blackboard.VectorValue(place.Point)
		}
	}
	rt.vm.CheckSuspend(L) // before the pawn sets off
	work := rt.work()
	move, status, err := moves.BeginMove(n.context, target, options)
	rt.check(L, err)
	rt.call.awaited = awaited{move: move}
	rt.chargeSince(L, work)
	if status != host.Running {
		return give(L, lua.LBool(status == host.Succeeded))
	}
	return rt.vm.Suspend(L)
}

// resumeMoves goes on with the callbacks whose move has ended.
func (n *node) resumeMoves() host.Status {
	status := n.resumeWhere(func(w wait) (answer, bool) {
		if w.move == 0 {
			return answer{}, false
		}
		status := moves.PollMove(n.context, w.move)
		return answer{lua.LBool(status == host.Succeeded)}, status != host.Running
	})
	if !slices.ContainsFunc(n.waits, func(w wait) bool { return w.move != 0 }) {
		n.context.AwaitWorld(false)
	}
	return status
}
