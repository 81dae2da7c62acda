package main

import "github.com/btlua/btlua"

// Graze is a task: eat a mouthful.
type Graze struct {
	Rate     btlua.Param[float64] `btlua:"rate,default=1,min=0" doc:"Kilos a second."`
	Mouthful btlua.Param[float64] `btlua:"mouthful,default=0.5,min=0" doc:"Kilos."`
	chewed   float64
}

// Execute begins a mouthful.
func (g *Graze) Execute(*btlua.Context) btlua.Status {
	g.chewed = 0
	return btlua.Running
}

// Tick chews.
func (g *Graze) Tick(c *btlua.Context, dt float64) btlua.Status {
	if g.chewed += g.Rate.Get(c) * dt; g.chewed < g.Mouthful.Get(c) {
		return btlua.Running
	}
	animalOf(c).Eaten += g.chewed
	return btlua.Succeeded
}

// Full is a decorator: has the animal eaten enough?
type Full struct {
	Kilos btlua.Param[float64] `btlua:"kilos"`
}

// Condition tells whether it has.
func (f *Full) Condition(c *btlua.Context) bool { return animalOf(c).Eaten >= f.Kilos.Get(c) }

func animalOf(c *btlua.Context) *Animal {
	if animal, ok := c.Host().Object(c.Agent().Pawn()).(*Animal); ok {
		return animal
	}
	return new(Animal) // the tool can run a tree with no pawn, and a pawn can die in mid-frame
}
