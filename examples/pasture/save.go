package main

import (
	"encoding/json"
	"fmt"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/world"
)

// savedDay is all that changes in a pasture.
type savedDay struct {
	Sheltered int
	Animals   []savedAnimal
}

type savedAnimal struct {
	Health, Speed, Eaten float64
	Position             btlua.Vec
	Gone                 bool
	Move                 world.Move
	MoveID               world.MoveID
	MoveStatus           world.MoveStatus
}

// SaveState is for world.Saver.
func (p *Pasture) SaveState() ([]byte, error) {
	day := savedDay{Sheltered: p.Sheltered}
	for _, a := range p.animals {
		day.Animals = append(day.Animals, savedAnimal{a.Health, a.Speed, a.Eaten, a.position, a.gone, a.move, a.moveID, a.moveStatus})
	}
	return json.Marshal(day)
}

// RestoreState is for world.Saver.
func (p *Pasture) RestoreState(data []byte) error {
	var day savedDay
	if err := json.Unmarshal(data, &day); err != nil {
		return err
	}
	if len(day.Animals) != len(p.animals) {
		return fmt.Errorf("the save has %d animals, and the pasture %d", len(day.Animals), len(p.animals))
	}
	p.Sheltered = day.Sheltered
	for i, saved := range day.Animals {
		a := p.animals[i]
		a.Health, a.Speed, a.Eaten, a.position, a.gone = saved.Health, saved.Speed, saved.Eaten, saved.Position, saved.Gone
		a.move, a.moveID, a.moveStatus = saved.Move, saved.MoveID, saved.MoveStatus
	}
	return nil
}

// Object is for world.Objects, by which a restored host finds the animals again.
func (p *Pasture) Object(id btlua.ActorID) any {
	if a := p.find(id); a != nil {
		return a
	}
	return nil
}
