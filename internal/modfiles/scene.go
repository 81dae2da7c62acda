package modfiles

import (
	"fmt"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/arena"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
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
// readMap is given the value of "map". It returns the name by which faults call
// that file and its bytes as they were saved, or false if there is no such file.
func ParseScene(mod, name, file string, data []byte, readMap func(path string) (shown string, data []byte, ok bool), faults *fault.List) *Scene {
	doc, ok := tomldoc.Parse(file, data, faults)
	if !ok {
		return nil
	}
	before := len(*faults)
	s := &Scene{Mod: mod, Name: name, Pos: diag.Pos{File: file, Line: 1, Column: 1}}
	top := tomldoc.NewTable("a scene", s.Pos, doc, faults)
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
