package btlua

import (
	"errors"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/wire"
)

func packMemory(w *wire.Writer, agents *host.Saving, c Context, memory any) error {
	return errors.New("its memory cannot be saved")
}

func unpackMemory(r *wire.Reader, agents *host.Restoring, c Context) any { return nil }

func rebindMemory(to Context, memory any) any { return memory }
