// Minimal is the least that embeds btlua: one entity, a world, a Go node and a loop.
package main

import (
	"embed"
	"fmt"
	"log"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
)

//go:embed mod
var mod embed.FS

// Miner is the game's entity. Scripts see its tagged field.
type Miner struct {
	ID   btlua.ActorID
	Name string
	Ore  int `btlua:"ore,readonly"`
}

// Mine is the game's world.
type Mine map[btlua.ActorID]*Miner

// Actor is for world.Actors.
func (m Mine) Actor(id btlua.ActorID) (world.Actor, bool) {
	if miner, ok := m[id]; ok {
		return world.Actor{Name: miner.Name, Forward: btlua.Vec{X: 1}}, true
	}
	return world.Actor{}, false
}

// Dig is a task.
type Dig struct{}

// Execute gives the pawn a lump of ore.
func (Dig) Execute(c *btlua.Context) btlua.Status {
	miner, ok := c.Host().Object(c.Agent().Pawn()).(*Miner)
	if !ok {
		return btlua.Failed
	}
	miner.Ore++
	return btlua.Succeeded
}

func main() {
	mods, err := btlua.Load(mod, btlua.Task[Dig]("Dig"), btlua.Expose[*Miner]())
	check(err)
	mine := Mine{1: {ID: 1, Name: "the miner"}}
	h, err := mods.NewHost(btlua.Options{Hz: 10, World: mine, Trace: report})
	check(err)
	_, err = h.Spawn("miner", mine[1], nil)
	check(err)
	for range 25 {
		h.Step()
	}
}

func report(e *trace.Event) {
	if e.Kind == trace.Log || e.Kind == trace.Warning || e.Kind == trace.Error {
		fmt.Printf("%.1f s  %s\n", e.Time, e.Text)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
