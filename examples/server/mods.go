package main

import (
	"archive/zip"
	"bytes"
	"embed"
	"errors"
	"io/fs"
	"log/slog"

	"github.com/btlua/btlua"
)

//go:embed base uploads
var files embed.FS

// baseMod is the name of the server's own mod, and of its folder.
const baseMod = "base"

// options is all that scripts see of the game.
var options = []btlua.Option{
	btlua.Component("courier", func(r *Room, id btlua.ActorID) *Courier { return r.couriers.find(id) }),
	btlua.Module("game", map[string]any{
		"DEPOT":     depot,
		"find_path": (*Room).findPath,
		"clock_off": (*Room).clockOff,
	}),
}

// uploadLimits are far below the defaults, since every room pays for a stranger's mod in every frame.
var uploadLimits = btlua.Limits{
	Instructions: 50_000, Bytes: 1 << 20,
	LoadInstructions: 500_000, LoadBytes: 4 << 20,
	FrameInstructions: 500_000, KeptBytes: 4 << 20,
}

// loadMods fails only for a fault of the server's own mod. A faulty upload is left out.
func loadMods(log *slog.Logger, uploads []btlua.Source) (*btlua.Mods, error) {
	base, err := fs.Sub(files, baseMod)
	if err != nil {
		return nil, err
	}
	sources := []btlua.Source{{Name: baseMod, FS: base}}
	for _, upload := range uploads {
		upload.Optional, upload.Limits = true, uploadLimits
		sources = append(sources, upload)
	}
	mods, err := btlua.LoadSources(sources, options...)
	if err != nil {
		return nil, err
	}
	for _, left := range mods.LeftOut() {
		for _, f := range left.Faults {
			log.Warn("upload left out", "upload", left.Source, "code", f.Code, "at", f.Pos.String(), "fault", f.Message)
		}
	}
	return mods, nil
}

// readUploads returns the zips at some paths. With no paths, it zips the samples in memory.
func readUploads(paths []string) (uploads []btlua.Source, err error) {
	for _, path := range paths {
		uploads = append(uploads, btlua.Source{Path: path})
	}
	if len(paths) > 0 {
		return uploads, nil
	}
	for _, name := range []string{"tips", "broken", "endless"} {
		folder, err := fs.Sub(files, "uploads/"+name)
		if err != nil {
			return nil, err
		}
		var data bytes.Buffer
		w := zip.NewWriter(&data)
		if err := errors.Join(w.AddFS(folder), w.Close()); err != nil {
			return nil, err
		}
		uploads = append(uploads, btlua.Source{Name: name, Zip: data.Bytes()})
	}
	return uploads, nil
}
