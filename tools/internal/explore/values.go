package explore

import (
	"math"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

// maxValueBytes bounds a table or a payload, as blackboard.Value.Size counts, since a test spells it out.
const maxValueBytes = 4096

// actorName stands for an actor in a scenario, since ids can differ from run to run.
type actorName string

func actorCalled(name string) blackboard.Value { return blackboard.ObjectValue(actorName(name)) }

// mapLeaves rebuilds a value from what leaf makes of all in it that is not a table.
func mapLeaves(v blackboard.Value, leaf func(blackboard.Value) (blackboard.Value, bool)) (_ blackboard.Value, ok bool) {
	data := v.Data()
	if data == nil {
		return leaf(v)
	}
	list, entries := make([]blackboard.Value, len(data.List)), make([]blackboard.Entry, len(data.Entries))
	for i, item := range data.List {
		if list[i], ok = mapLeaves(item, leaf); !ok || list[i].Type() == 0 {
			return blackboard.Value{}, false
		}
	}
	for i, entry := range data.Entries {
		entries[i].Key = entry.Key
		entries[i].Value, ok = mapLeaves(entry.Value, leaf)
		if !ok || entries[i].Value.Type() == 0 || entry.Key.Type() == blackboard.Actor || !finite(entry.Key.Number()) {
			return blackboard.Value{}, false
		}
	}
	return blackboard.TableValue(list, entries), true
}

// portable converts a value that the agent of the pawn owner held into one that a test can give
// the driven agent. The two pawns are swapped, so that the driven agent does not target itself.
func (r *run) portable(v blackboard.Value, owner world.ActorID) (blackboard.Value, bool) {
	if v.Size() > maxValueBytes {
		return blackboard.Value{}, false
	}
	return mapLeaves(v, func(v blackboard.Value) (blackboard.Value, bool) {
		switch t := v.Type(); {
		case t == blackboard.Actor && v.IsSet():
			id := v.Actor()
			switch id {
			case owner:
				id = r.agent.Pawn()
			case r.agent.Pawn():
				id = owner
			}
			actor, exists := r.host.Actor(id)
			return actorCalled(actor.Name), exists && r.find(actor.Name) == id
		case t&blackboard.Number != 0:
			return blackboard.FloatValue(v.Number()), finite(v.Number())
		case t&(blackboard.String|blackboard.Enum|blackboard.Class) != 0:
			return blackboard.StringValue(v.Text()), true
		case t == blackboard.Vector:
			return v, finite(v.Vec().X + v.Vec().Y + v.Vec().Z)
		case t == blackboard.Tags:
			var list []blackboard.Value
			for _, tag := range v.Tags() {
				list = append(list, blackboard.StringValue(tag))
			}
			return blackboard.TableValue(list, nil), true
		}
		return v, v.Type() == 0 || v.Type() == blackboard.Bool
	})
}

// resolve puts this run's actors into a scenario's value. It fails if one is not there.
func (r *run) resolve(v blackboard.Value) (blackboard.Value, bool) {
	return mapLeaves(v, func(v blackboard.Value) (blackboard.Value, bool) {
		name, isActor := v.Object().(actorName)
		if !isActor {
			return v, true
		}
		id := r.find(string(name))
		return blackboard.ActorValue(id), id != 0
	})
}

func (r *run) find(name string) world.ActorID {
	if directory, ok := r.host.World().(world.Directory); ok {
		return directory.Find(name)
	}
	return 0
}

func finite(n float64) bool { return !math.IsInf(n, 0) && !math.IsNaN(n) }
