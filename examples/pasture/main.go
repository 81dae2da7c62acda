// Pasture is a small complete game on btlua: sheep graze until they are full, a
// wolf hunts them, and the day ends when none is left in the field.
//
//	go run ./examples/pasture
//	go run ./examples/pasture tool run examples/pasture/mod --scene pasture
package main

import (
	"embed"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/cli"
)

//go:embed mod
var files embed.FS

// options is all that the game adds to btlua. The game and its tool share it.
var options = []btlua.Option{
	btlua.Task[Graze]("Graze"),
	btlua.Decorator[Full]("Full"),
	btlua.Expose[*Animal]("Wound"),
	btlua.Expose[*Pasture]("Shelter"),
	btlua.GameScene("pasture", setUpScene),
}

func main() {
	if len(os.Args) > 1 && os.Args[1] == "tool" {
		os.Args = slices.Delete(os.Args, 1, 2)
		os.Exit(cli.Main(options...))
	}
	if err := play(os.Stdout, realTime()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// realTime stands in for a renderer: it takes a while, and says how long.
func realTime() func() time.Duration {
	last := time.Now()
	return func() time.Duration {
		time.Sleep(20 * time.Millisecond)
		elapsed := time.Since(last)
		last = last.Add(elapsed)
		return elapsed
	}
}

func play(out io.Writer, draw func() time.Duration) error {
	mod, err := fs.Sub(files, "mod")
	if err != nil {
		return err
	}
	mods, err := btlua.Load(mod, options...)
	if err != nil {
		return err
	}
	report := func(e *trace.Event) {
		switch e.Kind {
		case trace.Log:
			fmt.Fprintf(out, "%4.1f s  %s\n", e.Time, e.Text)
		case trace.Error, trace.Warning:
			fmt.Fprintf(out, "%s in %s: %s\n", e.Kind, e.Node, e.Text)
		}
	}
	pasture := newPasture()
	h, err := mods.NewHost(btlua.Options{Hz: 30, Seed: 1, World: pasture, Trace: report})
	if err != nil {
		return err
	}
	if err := pasture.spawnAgents(h); err != nil {
		return err
	}
	for pasture.sheepAreOut() && h.Errors() == 0 {
		h.Advance(min(draw(), time.Second/4))
	}
	if h.Errors() > 0 {
		return fmt.Errorf("the mod has raised %d errors", h.Errors())
	}
	fmt.Fprintf(out, "Night falls, with %d sheep in the barn.\n", pasture.Sheltered)
	return nil
}

func setUpScene(stage *btlua.Stage) error {
	pasture := newPasture()
	h, err := stage.NewHost(pasture)
	if err != nil {
		return err
	}
	return pasture.spawnAgents(h)
}
