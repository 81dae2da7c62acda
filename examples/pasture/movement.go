package main

import (
	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/world"
)

// BeginMove is for world.Movement. Nothing is ever in the way.
func (p *Pasture) BeginMove(pawn btlua.ActorID, move world.Move) world.MoveID {
	a := p.find(pawn)
	if a == nil {
		return 0
	}
	a.move, a.moveID, a.moveStatus = move, a.moveID+1, world.Moving
	return a.moveID
}

// MoveStatus is for world.Movement.
func (p *Pasture) MoveStatus(pawn btlua.ActorID, move world.MoveID) world.MoveStatus {
	if a := p.find(pawn); a != nil && a.moveID == move {
		return a.moveStatus
	}
	return world.MoveFailed
}

// CancelMove is for world.Movement.
func (p *Pasture) CancelMove(pawn btlua.ActorID, move world.MoveID) {
	if p.MoveStatus(pawn, move) == world.Moving {
		p.find(pawn).moveStatus = world.MoveFailed
	}
}

// Step is for world.Stepper: the host calls it as each frame begins.
func (p *Pasture) Step(dt float64) {
	for _, a := range p.animals {
		if !a.gone && a.moveID != 0 && a.moveStatus == world.Moving {
			a.moveStatus = p.walk(a, max(a.Speed, 0)*dt)
		}
	}
}

func (p *Pasture) walk(a *Animal, stride float64) world.MoveStatus {
	goal := a.move.To.Point
	if id := a.move.To.Actor; id != 0 {
		quarry := p.find(id)
		if quarry == nil {
			return world.MoveFailed
		}
		goal = quarry.position
	}
	way := goal.Sub(a.position)
	a.position = a.position.Add(way.Normalized().Scale(min(stride, way.Length())))
	if way.Length()-stride <= a.move.Within {
		return world.Arrived
	}
	return world.Moving
}
