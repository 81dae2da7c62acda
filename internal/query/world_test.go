package query_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/btlua/btlua/host/world"
)

// The actors of a yard.
const (
	anna world.ActorID = iota + 1
	thief
	dog
	bert
)

// yard has a wall along x = 5 that blocks sight and adds 10 m to a path, an
// island beyond x = 20 and water below y = -10.
type yard struct {
	actors map[world.ActorID]world.Actor
	paths  int // how many were asked for
}

func newYard() *yard {
	return &yard{actors: map[world.ActorID]world.Actor{
		anna:  {Name: "anna", Class: "Guard"},
		thief: {Name: "thief", Class: "Human", Position: world.Vec{X: 3}, Tags: []string{"Foe.Thief", "Quick"}},
		dog:   {Name: "dog", Class: "Dog", Position: world.Vec{Y: 2}, Tags: []string{"Quick"}},
		bert:  {Name: "bert", Class: "Guard", Position: world.Vec{X: 8}},
	}}
}

func (y *yard) Actor(id world.ActorID) (world.Actor, bool) {
	actor, ok := y.actors[id]
	return actor, ok
}

func (y *yard) Derives(class, ancestor string) bool { return class == "Guard" && ancestor == "Human" }

func (y *yard) Walkable(at world.Vec) bool { return at.Y >= -10 }

func (y *yard) CanSee(from, to world.Vec) bool { return (from.X < 5) == (to.X < 5) }

func (y *yard) PathLength(from, to world.Vec) (float64, bool) {
	y.paths++
	length := from.Distance(to)
	if !y.CanSee(from, to) {
		length += 10
	}
	return length, (from.X > 20) == (to.X > 20)
}

func (y *yard) Near(at world.Vec, radius float64, found []world.ActorID) []world.ActorID {
	away := func(id world.ActorID) float64 { return y.actors[id].Position.Distance(at) }
	for id := range y.actors {
		if away(id) <= radius {
			found = append(found, id)
		}
	}
	slices.SortFunc(found, func(a, b world.ActorID) int { return cmp.Or(cmp.Compare(away(a), away(b)), cmp.Compare(a, b)) })
	return found
}

// game answers the query "spots" when it is told to, and must be polled.
type game struct {
	*yard
	calls  []string
	asked  int
	latest world.QueryID
	items  []world.Item
	done   bool
}

func (g *game) BeginQuery(pawn world.ActorID, name string, arguments []world.Argument) (world.QueryID, error) {
	if name != "spots" {
		return 0, errors.New("never heard of it")
	}
	g.latest++
	g.calls = append(g.calls, fmt.Sprint("begin ", pawn, arguments))
	return g.latest, nil
}

func (g *game) QueryAnswer(world.QueryID) ([]world.Item, bool) {
	g.asked++
	return g.items, g.done
}

func (g *game) CancelQuery(id world.QueryID) { g.calls = append(g.calls, fmt.Sprint("cancel ", id)) }

// notifyingGame says when it has an answer.
type notifyingGame struct {
	*game
	listener world.Listener
}

func (g *notifyingGame) Notify(l world.Listener) { g.listener = l }

func pointAt(x, score float64) world.Item {
	return world.Item{Place: world.Place{Point: world.Vec{X: x}}, Score: score}
}
