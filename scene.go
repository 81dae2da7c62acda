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
	// pos is that of a scene file, and patches names the files that edit it.
	pos     diag.Pos
	patches []string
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

func (c *compiler) readScenes(files modfiles.Patched, library *host.Library, faults *fault.List) (scenes []*Scene) {
	for _, doc := range files.Documents(modfiles.Scenes) {
		readMap := func(name string, at diag.Pos) (string, []byte, bool) {
			// A patch's map is in its own mod, as seen from scenes/, or else beside the scene.
			found, ok := c.fileOf(c.defs.ModAt(at), path.Join(modfiles.Scenes, name))
			if !ok || at.File == doc.Pos.File {
				found, ok = c.fileOf(doc.Mod, path.Join(path.Dir(doc.Path()), name))
			}
			return found.Shown, found.Data, ok
		}
		if file := modfiles.ParseScene(doc, readMap, faults); file != nil {
			scene := c.arenaScene(file, library, faults)
			scene.patches, scenes = doc.Patches, append(scenes, scene)
		}
	}
	return scenes
}

func (c *compiler) fileOf(modName, path string) (modfiles.File, bool) {
	return c.mods[slices.IndexFunc(c.mods, func(m *mod) bool { return m.Name == modName })].File(path)
}

func (m *Mods) addScenes(scenes []*Scene, faults *fault.List) {
	for _, scene := range scenes {
		scene.mods, m.scenes = m, append(m.scenes, scene)
		if _, replaced := m.sceneIndex.Add(scene.Mod, scene.Name, scene); replaced {
			faults.Errorf("duplicate", scene.pos, "there is already a scene called %q", scene.Name)
		}
	}
}

// arenaScene checks the trees and keys that a scene file gives its actors.
func (c *compiler) arenaScene(file *modfiles.Scene, library *host.Library, faults *fault.List) *Scene {
	agents := make([]host.Spawning, len(file.Actors))
	trial, _, err := file.Build()
	if err != nil {
		faults.Errorf("bad-scene", file.Pos, "%v", err)
	}
	for i, actor := range file.Actors {
		if actor.Tree == "" || trial == nil {
			continue
		}
		if agents[i].Tree, err = library.Tree(c.defs.ModAt(actor.TreePos), actor.Tree); err != nil {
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
	return &Scene{Mod: file.Mod, Name: file.Name, setUp: setUp, ground: file.Setup.Map, pos: file.Pos}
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
