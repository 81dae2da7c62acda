package btlua

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"reflect"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/arena"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/disk"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/govalue"
	"github.com/btlua/btlua/internal/wire"
)

// Save writes the host's whole state, between frames: its agents, their scripts,
// and the arena or a world that is a world.Saver. If something cannot be saved, the
// error gives its path, and nothing is written.
func (h *Host) Save(w io.Writer) error {
	body, err := h.encode()
	if err != nil {
		return fmt.Errorf("cannot save: %w", err)
	}
	return wire.Save.Write(w, body...)
}

// SaveFile is Save to a file, which is replaced whole or not at all.
func (h *Host) SaveFile(path string) error { return disk.ReplaceFile(path, h.Save) }

// encode returns the body of a save in two pieces: the strings, and all other sections.
func (h *Host) encode() ([][]byte, error) {
	var strings wire.Strings
	agents, err := backend.BeginSave(h.Host, &strings)
	if err != nil {
		return nil, err
	}
	scripts, err := h.mods.scripts.BeginSave(h.Host, agents, &strings)
	if err != nil {
		return nil, err
	}
	agents.Object = scripts.Object
	agents.Memory = func(w *wire.Writer, c Context, memory any) error {
		if isScript, err := scripts.Memory(w, memory); isScript {
			return err
		}
		return packMemory(w, agents, c, memory)
	}
	worldData := strings.Writer()
	if err := h.saveWorld(worldData, agents); err != nil {
		return nil, fmt.Errorf("the world: %w", err)
	}
	for more := true; more; { // agents hold Lua values, which hold agents
		someAgents, agentErr := agents.Flush()
		someValues, valueErr := scripts.Flush()
		if agentErr != nil || valueErr != nil {
			return nil, errors.Join(agentErr, valueErr)
		}
		more = someAgents || someValues
	}
	w := strings.Writer()
	w.Int(int64(h.Hz()))
	w.Uint(h.Seed())
	w.Int(h.owed)
	w.Text(h.scene)
	w.Bytes(worldData.Data())
	agents.Finish(w)
	scripts.Finish(w)
	agents.WriteOrders(w)
	return [][]byte{strings.Encode(), w.Data()}, nil
}

// Restore returns a host in the state of a save, which may have been made with
// older versions of the mods. The frame rate and the seed are the save's.
//
// options.World is needed if the save was made on a game's own world, unless that
// came from a [GameScene]. If it is a world.Saver, it is restored last of all, so a
// save that is refused leaves it as it was. A save of the arena needs none, and
// fills one that is given.
func (m *Mods) Restore(from io.Reader, options Options) (*Host, error) {
	body, version, err := wire.Save.Read(from)
	if err != nil {
		return nil, err
	}
	h, err := m.decode(wire.NewReader(body, version), options)
	if err != nil {
		return nil, fault.New(cmp.Or(fault.Of(err).Code, "damaged-file"), "the save cannot be restored: %w", err)
	}
	return h, nil
}

func (m *Mods) decode(r *wire.Reader, options Options) (*Host, error) {
	r.ReadStrings()
	options.Hz, options.Seed = int(r.Between(1, ast.MaxHz)), r.Uint()
	h := &Host{mods: m, owed: r.Between(-1e9, 1e9), scene: r.Text()}
	restoreWorld, err := m.prepareWorld(r.Part(), h.scene, &options)
	if err = errors.Join(r.Err(), err); err != nil {
		return nil, err
	}
	if h.Host, err = backend.NewForRestore(m.library, options); err != nil {
		return nil, fault.New("bad-option", "%w", err)
	}
	agents := backend.BeginRestore(h.Host, r)
	if r.Err() != nil {
		return nil, r.Err()
	}
	scripts := m.scripts.BeginRestore(h.Host, agents, r)
	memories := govalue.NewUnpacker(agents)
	agents.Object = scripts.Object
	agents.Memory = func(r *wire.Reader, c Context) any {
		if memory, isScript := scripts.Memory(r, c); isScript {
			return memory
		}
		return unpackMemory(r, memories, c)
	}
	agents.ReadAgents()
	if agents.ReadOrders(r); r.Err() != nil {
		return nil, r.Err()
	}
	if err := errors.Join(restoreWorld(h, agents), r.Err()); err != nil {
		return nil, fmt.Errorf("the world: %w", err)
	}
	_, isArena := h.World().(*arena.Arena)
	_, isSaver := h.World().(world.Saver)
	agents.RestorePawns(isArena || isSaver)
	memories.FindActors()
	scripts.Prepare()
	agents.Finish()
	scripts.Finish()
	return h, nil
}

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
		return nil, fault.New("world-lacks", "it holds a game's world, and a %T is no world.Saver: %s", options.World, world.WhyNot[world.Saver](options.World))
	}
	return func(h *Host, agents *host.Restoring) error {
		if err := govalue.Try(func() error { return saver.RestoreState(slices.Clone(data)) }); err != nil {
			return gameError(err)
		}
		return takeOver(h, agents)
	}, nil
}

func (m *Mods) prepareArena(r *wire.Reader, options *Options) (worldRestorer, error) {
	into, given := options.World.(*arena.Arena)
	if !given && options.World != nil {
		return nil, fault.New("bad-option", "it was made on the built-in arena, not on a %T", options.World)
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

// gameError gives a code to an error of the game's that has none.
func gameError(err error) error { return fault.New(cmp.Or(fault.Of(err).Code, "go-error"), "%w", err) }

// prepareGame sets up the game's scene for its world, unless the options have one.
func (m *Mods) prepareGame(name string, options *Options) (worldRestorer, error) {
	if options.World != nil {
		return leaveWorld, nil
	}
	at := slices.IndexFunc(m.scenes, func(s *Scene) bool { return s.Mod == "" && s.Name == name })
	switch {
	case at < 0 && name == "":
		return nil, fault.New("no-world", "it was made on a game's own world, so Options.World must give one")
	case at < 0:
		return nil, fault.New("no-world", "it was made on a game's own world, in the scene %.80q, which this program lacks; Options.World must give one", name)
	}
	staged, err := m.scenes[at].Start(SceneOptions{Options: Options{Hz: options.Hz, Seed: options.Seed, Logger: slog.New(slog.DiscardHandler)}})
	if err != nil {
		return nil, gameError(err)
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

// structMemory is an *instance of any type.
type structMemory interface {
	parts() (value any, context *Context)
}

func (i *instance[T]) parts() (any, *Context) { return &i.value, &i.context }

// openMemory gives the codec its view of a node's Memory, which has the type of blank.
// The view is what blank points to, or the value itself if blank is nil or no pointer.
func openMemory(c Context, memory, blank any) (m govalue.Memory, result func() any) {
	if own, isStruct := memory.(structMemory); isStruct {
		value, context := own.parts()
		return govalue.Memory{Root: reflect.ValueOf(value), Context: context}, func() any { return own }
	}
	v := reflect.ValueOf(memory)
	if b := reflect.ValueOf(blank); b.Kind() == reflect.Pointer && !b.IsNil() {
		return govalue.Memory{Root: v, Context: &c}, v.Interface
	}
	box := reflect.New(v.Type())
	box.Elem().Set(v)
	return govalue.Memory{Root: box, Context: &c}, box.Elem().Interface
}

func packMemory(w *wire.Writer, agents *host.Saving, c Context, memory any) error {
	var blank any
	err := govalue.Try(func() error {
		blank = backend.NewMemory(c)
		return nil
	})
	switch {
	case err != nil:
		return fmt.Errorf("Hooks.NewMemory: %w", err)
	case blank == nil:
		return fmt.Errorf("its memory, a %T, cannot be saved, since its type's Hooks have no NewMemory", memory)
	case reflect.TypeOf(blank) != reflect.TypeOf(memory):
		return fmt.Errorf("its memory is a %T, but Hooks.NewMemory gives a %T", memory, blank)
	}
	m, _ := openMemory(c, memory, blank)
	if m.Root.IsNil() {
		return errors.New("its memory is a nil pointer, and Hooks.NewMemory gives one that is not")
	}
	return m.Pack(w, agents)
}

// unpackMemory returns nil for a node that can no longer say what its memory is.
func unpackMemory(r *wire.Reader, memories *govalue.Unpacker, c Context) any {
	memory := backend.NewMemory(c)
	if memory == nil {
		return nil
	}
	m, result := openMemory(c, memory, memory)
	memories.Unpack(r, m, func() { *c.Memory() = result() })
	return result()
}

func rebindMemory(to Context, memory any) any {
	blank := backend.NewMemory(to)
	own, isStruct := memory.(structMemory)
	if reflect.TypeOf(blank) != reflect.TypeOf(memory) {
		if blank == nil && !isStruct {
			return memory // there is no telling what it holds
		}
		return nil // another Go type has taken the node type's name
	}
	m, result := openMemory(to, memory, blank)
	if m.Root.IsNil() {
		return memory
	}
	if m.Rebind(to); isStruct {
		_, context := own.parts()
		*context = to
	}
	return result()
}
