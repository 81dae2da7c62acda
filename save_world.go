package btlua

import (
	"errors"
	"fmt"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/arena"
	"github.com/btlua/btlua/internal/govalue"
	"github.com/btlua/btlua/internal/wire"
)

// What a host's world was. Saves hold these numbers.
const (
	noWorld = iota
	arenaWorld
	unsavedWorld // a game's, which is no world.Saver
	savedWorld
)

func (h *Host) saveWorld(w *wire.Writer, agents *host.Saving) error {
	switch its := h.World().(type) {
	case nil:
		w.Count(noWorld)
	case *arena.Arena:
		w.Count(arenaWorld)
		return arena.Save(w, its, agents.Value)
	case world.Saver:
		var data []byte
		err := govalue.Try(func() (err error) {
			data, err = its.SaveState()
			return err
		})
		w.Count(savedWorld)
		w.Bytes(data)
		return err
	default:
		w.Count(unsavedWorld)
	}
	return nil
}

// A worldRestorer puts the world in its saved state, once all else has been read.
type worldRestorer func(*Host, *host.Restoring) error

func leaveWorld(*Host, *host.Restoring) error { return nil }

// prepareWorld gives the options the world that the restored host is to have.
func (m *Mods) prepareWorld(r *wire.Reader, scene string, options *Options) (worldRestorer, error) {
	switch kind, _ := r.Below(savedWorld + 1); kind {
	case noWorld:
		return leaveWorld, nil
	case arenaWorld:
		return m.prepareArena(r, options)
	case unsavedWorld:
		return m.prepareGame(scene, options)
	}
	data := r.Bytes()
	if r.Err() != nil {
		return leaveWorld, nil
	}
	takeOver, err := m.prepareGame(scene, options)
	if err != nil {
		return nil, err
	}
	saver, ok := options.World.(world.Saver)
	if !ok {
		return nil, fmt.Errorf("it holds a game's world, and a %T is no world.Saver: %s", options.World, world.WhyNot[world.Saver](options.World))
	}
	return func(h *Host, agents *host.Restoring) error {
		if err := govalue.Try(func() error { return saver.RestoreState(slices.Clone(data)) }); err != nil {
			return err
		}
		return takeOver(h, agents)
	}, nil
}

func (m *Mods) prepareArena(r *wire.Reader, options *Options) (worldRestorer, error) {
	into, given := options.World.(*arena.Arena)
	if !given && options.World != nil {
		return nil, fmt.Errorf("it was made on the built-in arena, not on a %T", options.World)
	}
	var known []*arena.Map
	for _, scene := range m.scenes {
		if scene.ground != nil {
			known = append(known, scene.ground)
		}
	}
	if into != nil {
		known = append(known, into.Map())
	}
	setup := arena.ReadSetup(r, known)
	if into == nil && r.Err() == nil {
		into = arena.New(setup)
		options.World = into
	}
	return func(_ *Host, agents *host.Restoring) error {
		arena.Restore(r, into, setup, agents.Value)
		return nil
	}, nil
}

// prepareGame sets up the game's scene for its world, unless the options have one.
func (m *Mods) prepareGame(name string, options *Options) (worldRestorer, error) {
	if options.World != nil {
		return leaveWorld, nil
	}
	at := slices.IndexFunc(m.scenes, func(s *Scene) bool { return s.Mod == "" && s.Name == name })
	switch {
	case at < 0 && name == "":
		return nil, errors.New("it was made on a game's own world, so Options.World must give one")
	case at < 0:
		return nil, fmt.Errorf("it was made on a game's own world, in the scene %.80q, which this program lacks; Options.World must give one", name)
	}
	staged, err := m.scenes[at].Start(SceneOptions{Options: Options{Hz: options.Hz, Seed: options.Seed}})
	if err != nil {
		return nil, err
	}
	options.World = staged.World()
	return func(h *Host, _ *host.Restoring) error {
		if _, renewed := h.World().(world.Saver); !renewed {
			for a := range staged.Agents() {
				h.SetObject(a.Pawn(), staged.Object(a.Pawn()))
			}
		}
		*staged = *h // the game may have kept the host that its scene made
		return nil
	}, nil
}
