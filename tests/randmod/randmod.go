// Package randmod makes random valid mods, each with a script of what a game does
// to its agents, and checks what must hold of any run. It is for tests only.
//
// Load a Mod's Files together with Types, make a host with its Options, and call
// Step for each of its Frames.
package randmod

import (
	_ "embed" // for the Lua classes
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/btlua/btlua/host"
)

//go:embed classes.lua
var classes []byte

// Mod is a mod and a run of it.
type Mod struct {
	Files fstest.MapFS
	// Options has the frame rate and the seed of the run.
	Options host.Options
	Frames  int64
	// Inputs are in the order of their frames. The first ones spawn the agents.
	Inputs []Input
}

// treeNames are the trees of every mod. A tree names only later ones as static
// subtrees, so there is no cycle.
var treeNames = []string{"main", "second", "third", "leaf"}

// generator draws one mod. Its temper varies from mod to mod, since a mod with
// everything in it stops and restarts too often to reach the rarer states.
type generator struct {
	random *rand.Rand
	// calm leaves out the nodes that tick in every frame, so that agents sleep.
	calm bool
	// scripted is how likely a node is to be in Lua, and unruly how likely such a
	// node is to give commands.
	scripted, unruly float64
	// lenient and tree describe the tree that is being drawn.
	lenient bool
	tree    int
}

// New returns the mod for a seed, which is always the same.
func New(seed uint64) *Mod {
	g := &generator{random: rand.New(rand.NewPCG(seed, 0))}
	g.calm, g.scripted, g.unruly = g.chance(0.6), pick(g, 0, 0.3, 0.6), pick(g, 0, 0.1, 0.5)
	m := &Mod{
		Files:   fstest.MapFS{"nodes/classes.lua": {Data: classes}},
		Options: host.Options{Hz: pick(g, 10, 10, 30), Seed: seed},
		Frames:  pick[int64](g, 60, 120),
	}
	for i, name := range treeNames {
		m.Files["trees/"+name+".toml"] = &fstest.MapFile{Data: []byte(g.treeFile(i))}
	}
	m.Inputs = g.inputs(m.Frames)
	return m
}

// String gives the trees and the inputs, for the report of a failed test.
func (m *Mod) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "seed %d, %d frames at %d Hz\n", m.Options.Seed, m.Frames, m.Options.Hz)
	for _, name := range slices.Sorted(maps.Keys(m.Files)) {
		if strings.HasPrefix(name, "trees/") {
			fmt.Fprintf(&text, "-- %s --\n%s\n", name, m.Files[name].Data)
		}
	}
	for _, in := range m.Inputs {
		fmt.Fprintf(&text, "%+v\n", in)
	}
	return text.String()
}

func (g *generator) chance(p float64) bool { return g.random.Float64() < p }

// pick draws one of the choices; repeat one to make it likelier.
func pick[T any](g *generator, choices ...T) T { return choices[g.random.IntN(len(choices))] }
