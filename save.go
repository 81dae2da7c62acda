package btlua

import (
	"errors"
	"fmt"
	"io"

	"github.com/btlua/btlua/internal/ast"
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
func (h *Host) SaveFile(path string) error { return wire.ReplaceFile(path, h.Save) }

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
	agents.Object, agents.Shown = scripts.Object, scripts.Shown
	agents.Memory = func(w *wire.Writer, c Context, memory any) error {
		if isScript, err := scripts.Memory(w, memory); isScript {
			return err
		}
		return packMemory(w, agents, c, memory)
	}
	inWorld := strings.Writer()
	if err := h.saveWorld(inWorld, agents); err != nil {
		return nil, fmt.Errorf("the world: %w", err)
	}
	for more := true; more; { // agents hold Lua values, which hold agents
		someAgents, agentErr := agents.Flush()
		someValues, valueErr := scripts.Flush()
		if more = someAgents || someValues; agentErr != nil || valueErr != nil {
			return nil, errors.Join(agentErr, valueErr)
		}
	}
	w := strings.Writer()
	w.Int(int64(h.Hz()))
	w.Uint(h.Seed())
	w.Int(h.owed)
	w.Text(h.scene)
	w.Bytes(inWorld.Data())
	agents.Finish(w)
	scripts.Finish(w)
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
		return nil, fmt.Errorf("the save cannot be restored: %w", err)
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
		return nil, err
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
	if agents.ReadAgents(); r.Err() != nil {
		return nil, r.Err()
	}
	if err := errors.Join(restoreWorld(h, agents), r.Err()); err != nil {
		return nil, fmt.Errorf("the world: %w", err)
	}
	memories.FindActors()
	scripts.Prepare()
	agents.Finish()
	scripts.Finish()
	return h, nil
}
