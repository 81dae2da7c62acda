package modfiles

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/arena"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/textfile"
	"github.com/btlua/btlua/internal/tomldoc"
)

// Scene is a checked scene. It can be built any number of times.
type Scene struct {
	Mod    string
	Name   string
	Pos    diag.Pos
	Setup  arena.Setup
	Actors []Actor
}

// Actor is one [[actors]] table.
type Actor struct {
	// Spawn has a Count of at least 1.
	Spawn world.Spawn
	Pos   diag.Pos
	// Tree is "" for an actor without an agent. It and Blackboard are as written:
	// the caller checks them against its trees.
	Tree       string
	TreePos    diag.Pos
	Blackboard []ast.Field
}

// ParseScene reads a scene. If it has faults, ParseScene adds them all to faults and returns nil.
//
// readMap is given the value of "map", and its place. It returns the name by which faults
// call that file and its bytes as they were saved, or false if there is no such file.
func ParseScene(doc *Document, readMap func(path string, at diag.Pos) (shown string, data []byte, ok bool), faults *fault.List) *Scene {
	if doc.Unreadable {
		return nil
	}
	before := len(*faults)
	s := &Scene{Mod: doc.Mod, Name: doc.Name, Pos: doc.Pos}
	top := tomldoc.NewTable("a scene", s.Pos, doc.Fields, faults)
	top.String("note", "")
	s.Setup = arena.Setup{
		Map:        readGround(top, readMap, faults),
		Classes:    readClasses(top, faults),
		Animations: readAnimations(top, faults),
	}
	s.readActors(top, faults)
	top.RejectUnknown()
	if (*faults)[before:].HasErrors() {
		return nil
	}
	return s
}

// Build makes a new arena with the scene's actors, and returns the ids of each
// entry of Actors. Ids follow the order of the file, but a group never takes
// the cell of a single actor.
func (s *Scene) Build() (*arena.Arena, [][]world.ActorID, error) {
	built := arena.New(s.Setup)
	ids, refusals := built.Populate(s.spawns())
	if len(refusals) > 0 {
		return nil, nil, fmt.Errorf("%s: %w", s.Actors[refusals[0].Index].Pos, refusals[0].Err)
	}
	return built, ids, nil
}

func (s *Scene) spawns() []world.Spawn {
	spawns := make([]world.Spawn, len(s.Actors))
	for i, actor := range s.Actors {
		spawns[i] = actor.Spawn
	}
	return spawns
}

// readGround returns nil only after reporting a fault.
func readGround(top *tomldoc.Table, readMap func(string, diag.Pos) (string, []byte, bool), faults *fault.List) *arena.Map {
	file, hasFile := top.Field("map")
	rows, hasRows := top.Field("rows")
	switch {
	case hasFile && hasRows:
		faults.Errorf("bad-scene", rows.Pos, `a scene has either "map" or "rows", not both`)
	case hasFile:
		return readMapFile(file.Value, readMap, faults)
	case hasRows:
		return readRows(top, faults)
	default:
		faults.Errorf("missing-field", top.Pos("map"), `a scene needs a map: either map = "FILE", or rows = ["..@.", "...."]`)
	}
	return nil
}

func readMapFile(value ast.Literal, readMap func(string, diag.Pos) (string, []byte, bool), faults *fault.List) *arena.Map {
	path, _ := value.Data.(string)
	if path == "" {
		faults.Errorf("wrong-type", value.Pos, `"map" must be the name of a file in quotes, not %s`, tomldoc.Describe(value))
		return nil
	}
	shown, data, ok := readMap(path, value.Pos)
	if !ok {
		faults.Errorf("unreadable-file", value.Pos, "there is no map file %.200q beside the scene", path)
		return nil
	}
	text, ok := textfile.Decode(shown, data, faults)
	if !ok {
		return nil
	}
	return arena.ParseMap(shown, text, faults)
}

func readRows(top *tomldoc.Table, faults *fault.List) *arena.Map {
	before := len(*faults)
	rows := top.Strings("rows")
	if len(*faults) > before {
		return nil
	}
	items := top.List("rows")
	return arena.MapOfRows(rows, func(row, column int) diag.Pos {
		if row < 0 || row >= len(items) {
			return top.Pos("rows")
		}
		at := items[row].Pos
		at.Column += 1 + column // past the quote
		return at
	}, faults)
}

func readClasses(top *tomldoc.Table, faults *fault.List) map[string]string {
	fields := top.Fields("classes")
	if len(fields) == 0 {
		return nil
	}
	parents := make(map[string]string, len(fields))
	for _, field := range fields {
		parent, ok := field.Value.Data.(string)
		if !ok {
			faults.Errorf("wrong-type", field.Value.Pos, `the parent of class %.40q must be a name in quotes, or "" for none, not %s`,
				field.Name, tomldoc.Describe(field.Value))
		}
		if field.Name == "" {
			faults.Errorf("bad-name", field.Pos, "the name of a class cannot be empty")
			continue
		}
		parents[field.Name] = parent
	}
	reportCycles(fields, parents, faults)
	return parents
}

// reportCycles reports each cycle once, and climbs through each class once.
func reportCycles(fields []ast.Field, parents map[string]string, faults *fault.List) {
	const maxShown = 8
	at := make(map[string]diag.Pos, len(fields))
	for _, field := range fields {
		at[field.Name] = field.Pos
	}
	seen := map[string]bool{"": true}
	for _, field := range fields {
		var line []string
		class := field.Name
		for ; !seen[class]; class = parents[class] {
			seen[class], line = true, append(line, class)
		}
		if i := slices.Index(line, class); i >= 0 {
			cycle := line[i:]
			if len(cycle) > maxShown {
				cycle = append(cycle[:maxShown], "...")
			}
			faults.Errorf("cycle", at[class], "class %.40q derives from itself: %.400s", class, strings.Join(append(cycle, class), " -> "))
		}
	}
}

// readAnimations tells an empty table, which allows no animation, from none.
func readAnimations(top *tomldoc.Table, faults *fault.List) map[string]float64 {
	if _, given := top.Field("animations"); !given {
		return nil
	}
	lengths := map[string]float64{}
	for _, field := range top.Fields("animations") {
		seconds, ok := field.Value.Data.(float64)
		if !ok || seconds < 0 || math.IsInf(seconds, 0) {
			faults.Errorf("out-of-range", field.Value.Pos, "the length of animation %.40q must be 0 or more seconds, not %s",
				field.Name, tomldoc.Describe(field.Value))
		}
		lengths[field.Name] = seconds
	}
	return lengths
}

// readActors leaves the rules of spawning to a trial arena, so that a scene and
// a script are held to the same ones.
func (s *Scene) readActors(top *tomldoc.Table, faults *fault.List) {
	var tables []*tomldoc.Table
	for _, item := range top.List("actors") {
		fields, ok := item.Data.([]ast.Field)
		if !ok {
			faults.Errorf("wrong-type", item.Pos, `each entry of "actors" must be a table, not %s`, tomldoc.Describe(item))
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
			faults.Errorf("bad-scene", tables[refusal.Index].Pos(refusal.Field), "%v", refusal.Err)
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
		faults.Warnf("unused", table.Pos("blackboard"), `this actor has no "tree", so its "blackboard" is not used; give it a tree, or use "props"`)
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
		faults.Errorf("wrong-type", field.Value.Pos, `"at" must be a place such as [2, 3], not %s`, tomldoc.Describe(field.Value))
		return nowhere
	case len(items) != 2 && len(items) != 3: // a height is allowed, as in any vector
		faults.Errorf("wrong-type", field.Value.Pos, `"at" must be a place such as [2, 3], not a list of %d`, len(items))
		return nowhere
	}
	var numbers [3]float64
	for i, item := range items {
		number, ok := item.Data.(float64)
		if !ok || math.IsInf(number, 0) {
			faults.Errorf("wrong-type", item.Pos, `each entry of "at" must be a number, not %s`, tomldoc.Describe(item))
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
