package main

import (
	"fmt"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/world"
)

// Animal is the game's entity. Scripts see its tagged fields, and Wound.
type Animal struct {
	ID     btlua.ActorID
	Health float64 `btlua:"health,readonly"`
	Speed  float64 `btlua:"speed"`
	Eaten  float64 `btlua:"eaten,readonly"`

	name, kind string
	position   btlua.Vec
	gone       bool

	move       world.Move
	moveID     world.MoveID
	moveStatus world.MoveStatus
}

// Wound takes away health, and tells whether the animal has died of it.
func (a *Animal) Wound(damage float64) (died bool, err error) {
	if damage < 0 {
		return false, fmt.Errorf("a wound of %v would heal", damage)
	}
	a.Health = max(a.Health-damage, 0)
	a.gone = a.Health == 0
	return a.gone, nil
}
