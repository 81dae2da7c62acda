package main

import (
	"log/slog"
	"sync"

	"github.com/btlua/btlua"
)

const (
	hz         = 20
	maxSeconds = 30 // a mod can keep a courier from ever arriving
)

// Room is the world of one host. Both belong to the goroutine that calls play.
type Room struct {
	log      *slog.Logger
	couriers packed[Courier]
	paths    chan<- pathRequest
	asking   sync.WaitGroup // counts the room's requests at the path service
}

// play runs the room until all of its couriers have clocked off, or the time is up.
func (r *Room) play(mods *btlua.Mods, couriers int) error {
	h, err := mods.NewHost(btlua.Options{Hz: hz, World: r, Logger: r.log, WorkPerFrame: 1_000_000})
	if err != nil {
		return err
	}
	for i := range couriers {
		id := btlua.ActorID(i + 1)
		r.couriers.add(id, Courier{At: Point{Y: float64(len(town) - 1 - i)}})
		// The pawn is an id, since a pointer into packed storage would go stale.
		if _, err := h.Spawn("courier", id, nil); err != nil {
			return err
		}
	}
	for h.Len() > 0 && h.Time() < maxSeconds {
		h.Step()
		// A live server waits for a time.Ticker here, and paths arrive when they are ready.
		// This one has no clock and waits for the paths, so every run is the same.
		r.asking.Wait()
		if h.Frame()%hz == 0 {
			if err := r.switchOffCulprits(h); err != nil {
				return err
			}
		}
	}
	r.report(h)
	return nil
}

// switchOffCulprits is this server's policy. btlua quarantines only the code that has overrun;
// the server then trusts none of that upload's scripts in this room.
func (r *Room) switchOffCulprits(h *btlua.Host) error {
	for _, m := range h.Stats().Mods {
		if m.Source != baseMod && m.Quarantines > 0 && !m.ScriptsOff {
			r.log.Warn("switching off", "mod", m.Name, "quarantined", m.Quarantined)
			if err := h.SwitchScripts(m.Name, false); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Room) report(h *btlua.Host) {
	stats := h.Stats()
	for _, m := range stats.Mods {
		r.log.Info("figures", "mod", m.Name, "errors", m.Errors, "work", m.Work, "memory", m.Memory,
			"quarantines", m.Quarantines, "off", m.ScriptsOff)
	}
	r.log.Info("room closed", "frames", h.Frame(), "still_out", h.Len(), "put_off", stats.TotalPutOff)
}
