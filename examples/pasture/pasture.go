package main

import (
	"cmp"
	"slices"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/world"
)

// Pasture is the game's world: an open field with a barn.
type Pasture struct {
	Barn      btlua.Vec `btlua:"barn,readonly"`
	Sheltered int       `btlua:"sheltered,readonly"`
	// An animal's id is its index plus one. None is taken out, so no id is used twice.
	animals []*Animal
}

// A world has only the interfaces that its mods need.
var _ interface {
	world.Actors
	world.Proximity
	world.Movement
	world.Stepper
	world.Objects
	world.Saver
} = (*Pasture)(nil)

func newPasture() *Pasture {
	p := &Pasture{animals: []*Animal{
		{name: "Clover", kind: "sheep", Speed: 3, position: btlua.Vec{X: 4, Y: 2}},
		{name: "Thistle", kind: "sheep", Speed: 3, position: btlua.Vec{X: 7, Y: -3}},
		{name: "Bramble", kind: "sheep", Speed: 3, position: btlua.Vec{X: 13, Y: 1}},
		{name: "Greyback", kind: "wolf", Speed: 5, position: btlua.Vec{X: 26}},
	}}
	for i, a := range p.animals {
		a.ID, a.Health = btlua.ActorID(i+1), 100
	}
	return p
}

func (p *Pasture) spawnAgents(h *btlua.Host) error {
	for _, a := range p.animals {
		if _, err := h.Spawn(a.kind, a, nil); err != nil {
			return err
		}
	}
	return nil
}

func (p *Pasture) sheepAreOut() bool {
	return slices.ContainsFunc(p.animals, func(a *Animal) bool { return a.kind == "sheep" && !a.gone })
}

// Shelter takes an animal out of the field, to safety.
func (p *Pasture) Shelter(a *Animal) {
	if a != nil {
		a.gone = true
		p.Sheltered++
	}
}

// find returns nil for an animal that is not in the field.
func (p *Pasture) find(id btlua.ActorID) *Animal {
	if id == 0 || id > btlua.ActorID(len(p.animals)) || p.animals[id-1].gone {
		return nil
	}
	return p.animals[id-1]
}

// Actor is for world.Actors.
func (p *Pasture) Actor(id btlua.ActorID) (world.Actor, bool) {
	a := p.find(id)
	if a == nil {
		return world.Actor{}, false
	}
	return world.Actor{Name: a.name, Class: a.kind, Position: a.position, Forward: btlua.Vec{X: 1}, Radius: 0.4, Speed: a.Speed}, true
}

// Near is for world.Proximity.
func (p *Pasture) Near(at btlua.Vec, radius float64, found []btlua.ActorID) []btlua.ActorID {
	distance := func(id btlua.ActorID) float64 { return p.animals[id-1].position.Distance(at) }
	before := len(found)
	for _, a := range p.animals {
		if !a.gone && distance(a.ID) <= radius {
			found = append(found, a.ID)
		}
	}
	slices.SortStableFunc(found[before:], func(a, b btlua.ActorID) int { return cmp.Compare(distance(a), distance(b)) })
	return found
}
