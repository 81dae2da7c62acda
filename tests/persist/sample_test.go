package persist_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/wire"
	"github.com/btlua/btlua/tests/internal/rig"
)

var newSample = flag.Bool("sample", false, "write the sample save of the present version, if it has none")

// The samples are saved after one frame, and followed to another.
const sampleFrame, sampleEnd = 20, 100

// count is the samples' Go task, which succeeds after some frames.
type count struct {
	Frames btlua.Param[int] `btlua:"frames"`
	runs   map[int][]int64
	agent  *btlua.Agent
}

func (n *count) Init(c *btlua.Context) { n.runs, n.agent = map[int][]int64{}, c.Agent() }

func (n *count) Execute(*btlua.Context) btlua.Status {
	n.runs[len(n.runs)] = nil
	return btlua.Running
}

func (n *count) Tick(c *btlua.Context, _ float64) btlua.Status {
	run := len(n.runs) - 1
	if n.runs[run] = append(n.runs[run], c.Host().Frame()); len(n.runs[run]) < n.Frames.Get(c) {
		return btlua.Running
	}
	c.Host().Emit(trace.Event{Kind: trace.Log, Text: fmt.Sprint("run ", run+1, " since frame ", n.runs[0][0], " ", n.agent == c.Agent())})
	return btlua.Succeeded
}

func loadSampleMod(folder string) *btlua.Mods {
	return must(btlua.LoadDirs([]string{filepath.Join(folder, "mod")}, btlua.Task[count]("Count")))
}

func startSample(mods *btlua.Mods, observe func(*trace.Event)) *btlua.Host {
	h := startScene(mods, "main", btlua.Options{Hz: 10, Seed: 7, Trace: observe})
	for h.Frame() < sampleFrame {
		h.Step()
	}
	return h
}

// writeSample takes the trace from the run that was never interrupted.
func writeSample(t *testing.T, folder string) {
	var events []trace.Event
	h := startSample(loadSampleMod(folder), func(e *trace.Event) { events = append(events, *e) })
	file := saved(t, h)
	for events = nil; h.Frame() < sampleEnd; {
		h.Step()
	}
	var lines bytes.Buffer
	for _, line := range rig.Lines(events) {
		fmt.Fprintln(&lines, line)
	}
	for name, data := range map[string][]byte{"sample.save": file, "trace.txt": lines.Bytes()} {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// If this fails, players' saves no longer open. See "Changing the format" in docs/formats.md.
func TestTheSampleOfEveryVersionGoesOn(t *testing.T) {
	for version := uint32(1); version <= wire.Save.Version; version++ {
		folder := fmt.Sprintf("testdata/v%d", version)
		path := filepath.Join(folder, "sample.save")
		if _, err := os.Stat(path); err != nil && *newSample && version == wire.Save.Version {
			writeSample(t, folder)
		}
		var events []trace.Event
		options := btlua.Options{Trace: func(e *trace.Event) { events = append(events, *e) }}
		h, err := loadSampleMod(folder).Restore(bytes.NewReader(must(os.ReadFile(path))), options)
		if err != nil || len(events) > 0 || h.Frame() != sampleFrame {
			t.Fatalf("version %d: %v, with the events %v", version, err, rig.Lines(events))
		}
		for h.Frame() < sampleEnd {
			h.Step()
		}
		rig.Compare(t, rig.Lines(events), string(must(os.ReadFile(filepath.Join(folder, "trace.txt")))))
	}
}

// The last release with version 1 wrote these samples, and their logs.
func TestSavesOfVersion1GoOn(t *testing.T) {
	for folder, c := range map[string]struct {
		mod string
		end int64
	}{
		"testdata/v1-subtrees/": {"mod", 20_000}, // it refused this one, for having too many sets of trees
		"testdata/v1-scripts/":  {"town", 55},
	} {
		var logs bytes.Buffer
		options := btlua.Options{Trace: func(e *trace.Event) {
			if e.Kind == trace.Log || e.Kind == trace.Warning || e.Kind == trace.Error {
				fmt.Fprintln(&logs, e.Frame, e.Agent, e.Words())
			}
		}}
		h := must(must(btlua.LoadDirs([]string{folder + c.mod})).Restore(bytes.NewReader(must(os.ReadFile(folder+"sample.save"))), options))
		for h.Frame() < c.end {
			h.Step()
		}
		if want := string(must(os.ReadFile(folder + "logs.txt"))); logs.String() != want {
			t.Errorf("%s: the logs are\n%s\nand should be\n%s", folder, &logs, want)
		}
	}
}

// In that release a reload reset the files' locals, and so must its replay.
func TestAReloadOfVersion1Replays(t *testing.T) {
	recording := must(btlua.ReadRecording(bytes.NewReader(must(os.ReadFile("testdata/v1-scripts/watched.rec")))))
	replay := must(must(btlua.LoadDirs([]string{"testdata/v1-scripts/town"})).Replay(recording, btlua.Options{}))
	for !replay.Done() {
		replay.Step()
	}
	if replay.Err() != nil || replay.Host.Frame() != 80 {
		t.Errorf("frame %d: %v", replay.Host.Frame(), replay.Err())
	}
}
