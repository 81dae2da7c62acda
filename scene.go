package btlua

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/arena"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/modfiles"
)

// Scene is a world with its agents, ready to be run any number of times: a scene
// file on the built-in arena, or one that the game added with [GameScene].
type Scene struct {
	// Mod is empty for a scene of the game's.
	Mod, Name string

	mods  *Mods
	setUp func(*Stage) error
	// ground is the map of a scene file.
	ground *arena.Map
}

// String gives the scene's full name, "mod:name".
func (s *Scene) String() string {
	if s.Mod == "" {
		return s.Name
	}
	return s.Mod + ":" + s.Name
}

// Scenes lists the scenes.
func (m *Mods) Scenes() []*Scene { return slices.Clone(m.scenes) }

// Scene finds a scene, named "mod:scene" or just "scene".
func (m *Mods) Scene(name string) (*Scene, error) { return m.sceneIndex.Find("", name) }

// SceneOptions sets up one run of a scene.
type SceneOptions struct {
	// Options is for the host. Its World is the scene's to give.
	Options
	// Once runs each agent's tree a single time.
	Once bool
	// Keys are written before the trees start, for each agent that has such a key.
	Keys []host.KeyValue
}

// Stage is what a scene is set up on.
type Stage struct {
	mods    *Mods
	options SceneOptions
	host    *Host
}

// Seed returns the seed of the run, for a world that has chance in it.
func (s *Stage) Seed() uint64 { return s.options.Seed }

// NewHost makes the scene's host, on its world.
func (s *Stage) NewHost(world any) (h *Host, err error) {
	s.options.World = world
	if s.host, err = s.mods.NewHost(s.options.Options); err == nil {
		s.host.first, s.host.once = s.options.Keys, s.options.Once
	}
	return s.host, err
}

// Start makes the scene's world, and a host with the scene's agents on it.
func (s *Scene) Start(options SceneOptions) (*Host, error) {
	stage := &Stage{mods: s.mods, options: options}
	err := s.setUp(stage)
	if err == nil && stage.host == nil {
		err = errors.New("it made no host")
	}
	if err != nil {
		return nil, fmt.Errorf("the scene %q: %w", s.Name, err)
	}
	stage.host.first, stage.host.once, stage.host.scene = nil, false, s.String()
	return stage.host, nil
}

func readScenes(mod *mod, faults *fault.List) (scenes []*modfiles.Scene) {
	for _, f := range mod.In("scenes", ".toml") {
		readMap := func(name string) (string, []byte, bool) {
			found, ok := mod.File(path.Join(path.Dir(f.Path), name))
			return found.Shown, found.Data, ok
		}
		if scene := modfiles.ParseScene(mod.Name, f.Stem(), f.Shown, f.Data, readMap, faults); scene != nil {
			scenes = append(scenes, scene)
		}
	}
	return scenes
}

func (m *Mods) addScenes(ofGame []*Scene, files []*modfiles.Scene, faults *fault.List) {
	add := func(scene *Scene, at diag.Pos) {
		scene.mods, m.scenes = m, append(m.scenes, scene)
		if _, replaced := m.sceneIndex.Add(scene.Mod, scene.Name, scene); replaced {
			faults.Errorf("duplicate", at, "there is already a scene called %q", scene.Name)
		}
	}
	for _, scene := range ofGame {
		add(scene, diag.Pos{})
	}
	for _, file := range files {
		add(arenaScene(file, m.library, faults), file.Pos)
	}
}

// arenaScene checks the trees and keys that a scene file gives its actors.
func arenaScene(file *modfiles.Scene, library *host.Library, faults *fault.List) *Scene {
	agents := make([]host.Spawning, len(file.Actors))
	trial, _, err := file.Build()
	if err != nil {
		faults.Errorf("bad-scene", file.Pos, "%v", err)
	}
	for i, actor := range file.Actors {
		if actor.Tree == "" || trial == nil {
			continue
		}
		if agents[i].Tree, err = library.Tree(file.Mod, actor.Tree); err != nil {
			faults.Errorf("", actor.TreePos, "%v", err)
			continue
		}
		if len(agents[i].Tree.Nodes) == 0 {
			continue // its file could not be read, so its keys are unknown
		}
		for _, f := range actor.Blackboard {
			first := host.KeyValue{Key: f.Name, Value: f.Value.Value()}
			agents[i].Keys = append(agents[i].Keys, first)
			if _, err := backend.FirstValue(agents[i].Tree, first, trial); err != nil && agents[i].Tree.Key(f.Name) == nil {
				faults.Errorf("unknown-key", f.Pos, "%v", err)
			} else if err != nil {
				faults.Errorf("wrong-type", f.Value.Pos, "%v", err)
			}
		}
	}
	setUp := func(stage *Stage) error { return stage.populate(file, agents) }
	return &Scene{Mod: file.Mod, Name: file.Name, setUp: setUp, ground: file.Setup.Map}
}

// populate builds a scene file's arena, and gives its actors their agents.
func (s *Stage) populate(file *modfiles.Scene, agents []host.Spawning) error {
	built, ids, err := file.Build()
	if err != nil {
		return err
	}
	h, err := s.NewHost(built)
	for i, agent := range agents {
		for _, agent.Pawn = range ids[i] {
			if err == nil && agent.Tree != nil && !h.Gone(agent.Pawn) {
				_, err = h.spawn(agent)
			}
		}
	}
	return err
}
