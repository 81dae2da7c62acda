// Package crowd_test measures what a crowd costs, through the public API alone:
//
//	go test ./tests/crowd -run NONE -bench . -cpu 1
package crowd_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/arena"
)

const (
	hz = 60
	// roomSide is in cells, with one wall.
	roomSide = 16
)

// walker looks and listens four times a second. It walks to one far place after
// another, and makes a noise about every two seconds on the way.
const walker = `
root = "life"

[blackboard]
goal = "vector"
seen = "actor"
heard = "vector"

[nodes.life]
type = "Sequence"
services = [
  { type = "Sight", into = "seen", range = 10, interval = 0.25, deviation = 0 },
  { type = "Hearing", into = "heard", range = 10, interval = 0.25, deviation = 0 },
]
children = [{ type = "PickFarPlace", into = "goal" }, "travel"]

[nodes.travel]
type = "SimpleParallel"
children = [{ type = "MoveTo", name = "walk", target = "$goal" }, "clatter"]

[nodes.clatter]
type = "Sequence"
children = [{ type = "Wait", seconds = 2, deviation = 1 }, { type = "MakeNoise" }]
`

// town is a square of rooms with a door in every inner wall, and its people.
type town struct{ agents, rooms int }

// The large town has ten times the people on 10.03 times the area.
var small, large = town{1000, 12}, town{10_000, 38}

func (t town) side() int { return t.rooms*roomSide + 1 }

func (t town) mapFile(random *rand.Rand) string {
	rows := make([][]byte, t.side())
	for y := range rows {
		rows[y] = []byte(strings.Repeat("@", t.side()))
		for x := range rows[y] {
			if x%roomSide != 0 && y%roomSide != 0 {
				rows[y][x] = '.'
			}
		}
	}
	for wall := roomSide; wall < t.side()-1; wall += roomSide {
		for room := range t.rooms {
			across, down := room*roomSide+1+random.IntN(roomSide-2), room*roomSide+1+random.IntN(roomSide-2)
			rows[wall][across], rows[wall][across+1] = '.', '.'
			rows[down][wall], rows[down+1][wall] = '.', '.'
		}
	}
	var file strings.Builder
	fmt.Fprintf(&file, "type octile\nheight %d\nwidth %[1]d\nmap\n", t.side())
	for _, row := range rows {
		fmt.Fprintf(&file, "%s\n", row)
	}
	return file.String()
}

// place returns a cell inside any room. chance gives numbers from 0 up to 1.
func (t town) place(chance func() float64) btlua.Vec {
	axis := func() float64 {
		return math.Floor(chance()*float64(t.rooms))*roomSide + 1 + math.Floor(chance()*(roomSide-1))
	}
	return btlua.Vec{X: axis(), Y: axis()}
}

// pickFarPlace chooses anywhere in the town that is at least a third of its side away.
type pickFarPlace struct {
	Into btlua.Key[btlua.Vec] `btlua:"into"`
}

func (p *pickFarPlace) Execute(c *btlua.Context) btlua.Status {
	side, _ := arenaOf(c.Host()).Map().Size()
	pawn, _ := c.Host().Actor(c.Agent().Pawn())
	for {
		goal := town{rooms: side / roomSide}.place(c.Random)
		if distance(goal, pawn.Position) < float64(side)/3 {
			continue
		}
		if err := p.Into.Set(c, goal); err != nil {
			return c.Error(err)
		}
		return btlua.Succeeded
	}
}

func arenaOf(h *host.Host) *arena.Arena { return h.World().(*arena.Arena) }

func distance(a, b btlua.Vec) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }

// load returns the town as a scene.
func (t town) load(tb testing.TB) *btlua.Scene {
	tb.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	var scene strings.Builder
	scene.WriteString("map = \"town.map\"\n")
	for range t.agents {
		at := t.place(random.Float64)
		fmt.Fprintf(&scene, "[[actors]]\nat = [%g, %g]\nspeed = 3\ntree = \"walker\"\n", at.X, at.Y)
	}
	mods, err := btlua.Load(fstest.MapFS{
		"trees/walker.toml": {Data: []byte(walker)},
		"scenes/town.toml":  {Data: []byte(scene.String())},
		"scenes/town.map":   {Data: []byte(t.mapFile(random))},
	}, btlua.Task[pickFarPlace]("PickFarPlace"))
	if err != nil {
		tb.Fatal(err)
	}
	return mods.Scenes()[0]
}

func start(tb testing.TB, scene *btlua.Scene, options btlua.Options) *btlua.Host {
	tb.Helper()
	options.Hz, options.Seed = hz, 1
	h, err := scene.Start(btlua.SceneOptions{Options: options})
	if err != nil {
		tb.Fatal(err)
	}
	return h
}
