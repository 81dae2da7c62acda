package btlua

import (
	"errors"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/wire"
)

func (h *Host) saveWorld(w *wire.Writer, agents *host.Saving) error {
	if h.World() != nil {
		return errors.New("it cannot be saved")
	}
	return nil
}

func (m *Mods) prepareWorld(r *wire.Reader, scene string, options *Options) (func(*host.Restoring) error, error) {
	return func(*host.Restoring) error { return nil }, nil
}
