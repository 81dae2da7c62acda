package modfiles

import (
	"math"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/arena"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/tomldoc"
)

// readActors leaves the rules of spawning to a trial arena, so that a scene and
// a script are held to the same ones.
func (s *Scene) readActors(top *tomldoc.Table, faults *fault.List) {
	var tables []*tomldoc.Table
	for _, item := range top.List("actors") {
		fields, ok := item.Data.([]ast.Field)
		if !ok {
			faults.Errorf("todo", item.Pos, `each entry of "actors" must be a table, not %s`, tomldoc.Describe(item))
			continue
		}
		table := tomldoc.NewTable("an actor", item.Pos, fields, faults)
		tables, s.Actors = append(tables, table), append(s.Actors, readActor(table, item.Pos, faults))
	}
	trial, spawns := s.Setup, s.spawns()
	if trial.Map == nil {
		// Without the map no place can be judged, but all else can.
		trial.Map = arena.MapOfRows([]string{"."}, func(int, int) diag.Pos { return s.Pos }, faults)
		for i := range spawns {
			spawns[i].At = nowhere
		}
	}
	_, refusals := arena.New(trial).Populate(spawns)
	for _, refusal := range refusals {
		if refusal.Field != "at" || spawns[refusal.Index].At != nowhere {
			faults.Errorf("todo", tables[refusal.Index].Pos(refusal.Field), "%v", refusal.Err)
		}
	}
}

// nowhere stands for a place whose fault has been reported.
var nowhere = world.Vec{X: math.Inf(1)}

func readActor(table *tomldoc.Table, at diag.Pos, faults *fault.List) Actor {
	actor := Actor{
		Spawn: world.Spawn{
			Name:   table.String("name", ""),
			Class:  table.String("class", ""),
			At:     readPoint(table, faults),
			Facing: table.Number("facing", 0),
			Speed:  optionalNumber(table, "speed"),
			Radius: optionalNumber(table, "radius"),
			Tags:   table.Strings("tags"),
			Count:  table.Int("count", 1, 1, arena.MaxActors),
		},
		Pos:        at,
		Tree:       table.String("tree", ""),
		TreePos:    table.Pos("tree"),
		Blackboard: table.Fields("blackboard"),
	}
	for _, prop := range table.Fields("props") {
		actor.Spawn.Props = append(actor.Spawn.Props, world.Argument{Name: prop.Name, Value: prop.Value.Value()})
	}
	if len(actor.Blackboard) > 0 && actor.Tree == "" {
		faults.Warnf("todo", table.Pos("blackboard"), `this actor has no "tree", so its "blackboard" is not used; give it a tree, or use "props"`)
	}
	table.String("note", "")
	table.RejectUnknown()
	return actor
}

func readPoint(table *tomldoc.Table, faults *fault.List) world.Vec {
	if !table.Require("at") {
		return nowhere
	}
	field, _ := table.Field("at")
	items, isList := field.Value.Data.([]ast.Literal)
	switch {
	case !isList:
		faults.Errorf("todo", field.Value.Pos, `"at" must be a place such as [2, 3], not %s`, tomldoc.Describe(field.Value))
		return nowhere
	case len(items) != 2 && len(items) != 3: // a height is allowed, as in any vector
		faults.Errorf("todo", field.Value.Pos, `"at" must be a place such as [2, 3], not a list of %d`, len(items))
		return nowhere
	}
	var numbers [3]float64
	for i, item := range items {
		number, ok := item.Data.(float64)
		if !ok || math.IsInf(number, 0) {
			faults.Errorf("todo", item.Pos, `each entry of "at" must be a number, not %s`, tomldoc.Describe(item))
			return nowhere
		}
		numbers[i] = number
	}
	return world.Vec{X: numbers[0], Y: numbers[1]}
}

func optionalNumber(table *tomldoc.Table, name string) *float64 {
	if number := table.Number(name, math.NaN()); !math.IsNaN(number) {
		return &number
	}
	return nil
}
