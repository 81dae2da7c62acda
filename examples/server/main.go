// Server is a small game server on btlua: in each room, couriers cross a town and are paid.
// It loads players' zips beside its own mod, simulates a few rooms, and exits.
//
//	go run ./examples/server [upload.zip ...]
package main

import (
	"errors"
	"log/slog"
	"os"
	"sync"

	"github.com/btlua/btlua"
)

const rooms = 3

func main() {
	log := slog.New(slog.NewTextHandler(os.Stdout, nil))
	uploads, err := readUploads(os.Args[1:])
	if err == nil {
		err = serve(log, uploads)
	}
	if err != nil {
		log.Error("server failed", "error", err)
		os.Exit(1)
	}
}

// serve plays each room on a goroutine. They share only the mods, the path service and the log.
func serve(log *slog.Logger, uploads []btlua.Source) error {
	mods, err := loadMods(log, uploads)
	if err != nil {
		return err
	}
	paths := make(chan pathRequest, 1024)
	defer close(paths)
	go servePaths(paths)

	var playing sync.WaitGroup
	errs := make([]error, rooms)
	for i := range rooms {
		room := &Room{log: log.With("room", i+1), paths: paths}
		playing.Go(func() { errs[i] = room.play(mods, 2+i) })
	}
	playing.Wait()
	return errors.Join(errs...)
}
