// Package replay_test records and replays runs through the Go API.
package replay_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
)

// frozenMod and the sample beside it must never change.
const frozenMod = "testdata/v1/post"

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(errs ...error) {
	if err := errors.Join(errs...); err != nil {
		panic(err)
	}
}

// traced returns options with a trace, and what gives its text so far.
func traced() (btlua.Options, func() string) {
	var text bytes.Buffer
	w := trace.NewWriter(&text)
	return btlua.Options{Hz: 10, Seed: 5, Trace: w.Write}, func() string {
		check(w.Flush())
		return text.String()
	}
}

func recordingOf(h *btlua.Host) []byte {
	var file bytes.Buffer
	check(h.WriteRecording(&file))
	return file.Bytes()
}

// replayed returns a replay's trace and its difference, if any.
func replayed(mods *btlua.Mods, file []byte) (string, *btlua.Difference) {
	options, text := traced()
	options.Hz, options.Seed = 0, 0
	replay, err := mods.Replay(must(btlua.ReadRecording(bytes.NewReader(file))), options)
	if err == nil {
		for !replay.Done() {
			replay.Step()
		}
		err = replay.Err()
	}
	difference, differs := errors.AsType[*btlua.Difference](err)
	if !differs {
		check(err)
	}
	return text(), difference
}

func assertReplays(t *testing.T, mods *btlua.Mods, file []byte, want string) {
	t.Helper()
	if got, difference := replayed(mods, file); difference != nil || got != want {
		t.Errorf("the replay gives %v and\n%s\nwant\n%s", difference, got, want)
	}
}

const laterShout = `root = { type = "Sequence", children = [{ type = "Log", text = "stand" }, { type = "Wait", seconds = 0.3 }] }`

// playYard gives the frozen mod's scene inputs of many kinds, and reloads.
func playYard(mods *btlua.Mods) (file []byte, text string) {
	options, written := traced()
	first := []host.KeyValue{{Key: "count", Value: blackboard.IntValue(100)}}
	h := must(mods.Record(btlua.Beginning{Scene: must(mods.Scene("yard")), SceneOptions: btlua.SceneOptions{Options: options, Keys: first}}))
	steps := func(n int) {
		for range n {
			h.Step()
		}
	}
	shout := func() *host.Tree { return must(h.Library().Tree("", "shout")) }
	anna, ben := h.Agent(1), must(h.Spawn("guard", btlua.ActorID(2), btlua.Keys{"motto": "first"}))
	steps(3)
	check(h.Set(anna, "notes", map[string]any{"route": []btlua.Vec{{X: 1}, {Y: 2}}, "<seen>": 2.5}),
		h.Set(anna, "post", btlua.Vec{X: 2}), h.Set(anna, "friend", ben.Pawn()), anna.Set("marks", blackboard.TagsValue("a.b", "c")))
	check(h.Send(ben, "orders", "hold the gate"), anna.SetDynamicSubtree("answer", shout()), ben.SetSlowdown(3))
	backend.StepWith(h.Host, func() { check(h.Set(anna, "alarm", true), must(ben.Key("count")).SetNumber(7)) })
	steps(5)
	_, _ = h.Reload(h.Mods().With(map[string]string{"trees/shout.toml": "root = 3"}))
	steps(1)
	must(h.Reload(h.Mods().With(map[string]string{"trees/shout.toml": laterShout, "trees/extra.toml": laterShout})))
	check(ben.Pause())
	steps(6)
	check(ben.Resume(), anna.Stop())
	steps(6)
	check(anna.Restart(), ben.Run(shout(), true))
	anna.SetTraced(false)
	steps(6)
	anna.SetTraced(true)
	check(ben.Remove(), h.Set(ben, "count", 1))
	h.Emit(trace.Event{Kind: trace.Log, Text: "the game's own \xff", Value: []any{"<", 1}})
	steps(6)
	return recordingOf(h), written()
}
