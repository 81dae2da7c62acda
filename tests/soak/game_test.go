package soak_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/arena"
)

const hz = 30

// What happens to an agent, on average once in so many seconds.
const (
	replacedEvery = 120
	letterEvery   = 30
	alarmEvery    = 90
	newJobEvery   = 120
	tripEvery     = 600
)

// game plays the part of a game: it keeps a town full, and disturbs it.
type game struct {
	t      *testing.T
	folder folder
	random *rand.Rand
	host   *btlua.Host
	ledger
	edition, edits int
}

func newGame(t *testing.T, agents int) *game {
	g := &game{t: t, folder: newFolder(t, agents), random: rand.New(rand.NewPCG(1, 2)), ledger: newBooks()}
	mods, err := btlua.LoadDirs([]string{g.folder.dir})
	check(t, err)
	scene, err := mods.Scene("main")
	check(t, err)
	g.host, err = scene.Start(btlua.SceneOptions{Options: g.options()})
	check(t, err)
	for range agents {
		g.citizens = append(g.citizens, g.spawn())
	}
	g.host.Step()
	return g
}

func (g *game) options() btlua.Options {
	return btlua.Options{Hz: hz, Seed: 1, Trace: g.observe, Traced: sampled}
}

func (g *game) arena() *arena.Arena { return g.host.World().(*arena.Arena) }

func (g *game) spawn() citizen {
	g.spawns++
	home := btlua.Vec{X: float64(g.random.IntN(g.folder.side) &^ 1), Y: float64(g.random.IntN(g.folder.side))}
	pawns, err := g.arena().Spawn(world.Spawn{Name: fmt.Sprint("citizen", g.spawns), At: home})
	check(g.t, err)
	agent, err := g.host.Spawn("citizen", pawns[0], btlua.Keys{"home": home, "busy": g.host.Time()})
	check(g.t, err)
	return citizen{id: agent.ID()}
}

// some calls do for as many citizens as are due in one frame.
func (g *game) some(every float64, do func(*citizen, *btlua.Agent)) {
	for range int(float64(len(g.citizens))/(every*hz) + g.random.Float64()) {
		c := &g.citizens[g.random.IntN(len(g.citizens))]
		if agent := g.host.Agent(c.id); agent != nil { // the audit tells of one that is missing
			do(c, agent)
		}
	}
}

func (g *game) frame() {
	h := g.host
	g.some(letterEvery, func(c *citizen, agent *btlua.Agent) {
		if c.id <= g.started {
			c.letters, g.letters = c.letters+1, g.letters+1
			check(g.t, h.Send(agent, "letter", map[string]any{"edition": g.edition, "text": fmt.Sprint("number ", g.letters)}))
		}
	})
	g.some(tripEvery, func(_ *citizen, agent *btlua.Agent) { check(g.t, h.Send(agent, "trip", nil)) })
	g.some(alarmEvery, func(_ *citizen, agent *btlua.Agent) { check(g.t, h.Set(agent, "alarm", true)) })
	g.some(newJobEvery, func(_ *citizen, agent *btlua.Agent) {
		job, err := h.Library().Tree("", []string{"stroll", "work"}[g.random.IntN(2)])
		check(g.t, err)
		check(g.t, agent.SetDynamicSubtree("job", job))
	})
	h.Step()
	g.started = g.spawns
	g.some(replacedEvery, func(c *citizen, agent *btlua.Agent) {
		g.auditCitizen(*c)
		pawn := agent.Pawn()
		if c.id%3 == 0 { // the others go with their pawns
			check(g.t, agent.Remove())
		}
		g.arena().Destroy(pawn)
		*c = g.spawn()
	})
}

// reload takes an edit from the disk. Every fourth is broken at first.
func (g *game) reload() {
	if g.edits++; g.edits%4 == 0 {
		g.folder.spoil(g.refusals)
		g.refusals++
		before := g.host.Mods()
		if _, err := g.host.Reload(before.Reread()); err == nil || g.host.Mods() != before {
			g.breach("reload", "a broken edit was taken")
		}
		return
	}
	g.edition++
	g.folder.edit(g.edition)
	r, err := g.host.Reload(g.host.Mods().Reread())
	check(g.t, err)
	if len(r.Files) != 2 || r.Kept+r.Lost != len(g.citizens) || r.Kept == 0 || r.Lost == 0 {
		g.breach("reload", "%v", r)
	}
}

func (g *game) save() []byte {
	var file bytes.Buffer
	check(g.t, g.host.Save(&file))
	g.saves++
	return file.Bytes()
}

func (g *game) restore(save []byte) {
	g.restoring = true
	h, err := g.host.Mods().Restore(bytes.NewReader(save), g.options())
	g.restoring = false
	check(g.t, err)
	g.pastErrors += g.host.Errors()
	g.host = h
	g.restores++
}
