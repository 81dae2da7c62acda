package main

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
)

func TestTheDayIsTheSameIfItIsInterrupted(t *testing.T) {
	mods, err := btlua.LoadDirs([]string{"mod"}, options...)
	if err != nil {
		t.Fatal(err)
	}
	type interruption func(*btlua.Host, btlua.Options) (*btlua.Host, error)
	day := func(interrupt interruption) string {
		var events strings.Builder
		run := btlua.Options{Hz: 30, Seed: 1, Trace: func(e *trace.Event) {
			if e.Kind != trace.Reload {
				fmt.Fprintln(&events, e.Frame, e.Agent, e.Kind, e.Node, e.Result, e.Key, e.Value, e.Text)
			}
		}}
		h, err := mods.Scenes()[0].Start(btlua.SceneOptions{Options: run})
		for err == nil && h.Frame() < 240 {
			h.Step()
			h, err = interrupt(h, run)
		}
		if err != nil {
			t.Fatal(err)
		}
		return events.String()
	}
	restore := func(h *btlua.Host, run btlua.Options) (*btlua.Host, error) {
		var file bytes.Buffer
		if err := h.Save(&file); err != nil {
			return nil, err
		}
		return mods.Restore(&file, run)
	}

	want := day(func(h *btlua.Host, _ btlua.Options) (*btlua.Host, error) { return h, nil })
	if !strings.Contains(want, "Thistle is in the barn") {
		t.Fatalf("the day does not end:\n%s", want)
	}
	for name, interrupt := range map[string]interruption{
		"restored on the scene's world": restore,
		"restored on a new world": func(h *btlua.Host, run btlua.Options) (*btlua.Host, error) {
			run.World = newPasture()
			return restore(h, run)
		},
		"reloaded": func(h *btlua.Host, _ btlua.Options) (*btlua.Host, error) {
			_, err := h.Reload(mods.Reread())
			return h, err
		},
	} {
		if got := day(interrupt); got != want {
			t.Errorf("%s in every frame, the day is:\n%s\nand unbroken:\n%s", name, got, want)
		}
	}
}
