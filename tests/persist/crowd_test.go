package persist_test

import (
	"bytes"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tests/internal/rig"
)

const crowdScript = `
local Work = bt.task("Work")

function Work:InitializeMemory(agent)
  self.done, self.name, self.route = 0, "worker " .. agent.id, { 1, 2, 3, at = bt.vec(agent.id, 0) }
end

function Work:ReceiveExecute(agent)
  local began = bt.frame()
  bt.wait(0.3)
  self.done = self.done + STEP
  agent.bb.done, bt.shared.last = self.done, began
  return true
end`

const crowdTree = `
root = "brain"

[blackboard]
done = "int"
alarm = "bool"

[nodes.brain]
type = "Selector"
children = [
  { type = "Wait", name = "NAME", seconds = 1, decorators = [{ type = "Blackboard", key = "alarm", aborts = "both" }] },
  { type = "Work", name = "work" },
]`

// crowdFiles gives another script and another tree for each number.
func crowdFiles(script, tree int) rig.Files {
	return rig.Files{
		"nodes/work.lua":  strings.Replace(crowdScript, "STEP", fmt.Sprint(script+1), 1),
		"trees/main.toml": strings.Replace(crowdTree, "NAME", fmt.Sprint("hide", tree), 1),
	}
}

// startCrowd returns agents that each have state in self and a waiting callback.
func startCrowd(t testing.TB, agents int) *btlua.Host {
	h := must(rig.Load(t, crowdFiles(0, 0)).NewHost(btlua.Options{Hz: 10}))
	for range agents {
		must(h.Spawn("main", nil, nil))
	}
	h.Step()
	return h
}

const crowdSize = 10_000

// benchmarkReload includes the compiling of the edited mod.
func benchmarkReload(b *testing.B, files func(edit int) rig.Files) {
	h, edit := startCrowd(b, crowdSize), 0
	for b.Loop() {
		edit++
		if moved := must(h.Reload(h.Mods().With(files(edit)))); moved.Kept != crowdSize || len(moved.Files) != 1 {
			b.Fatal(moved)
		}
	}
}

func BenchmarkReloadAfterALuaEdit(b *testing.B) {
	benchmarkReload(b, func(edit int) rig.Files { return crowdFiles(edit, 0) })
}

func BenchmarkReloadAfterATreeEdit(b *testing.B) {
	benchmarkReload(b, func(edit int) rig.Files { return crowdFiles(0, edit) })
}

func BenchmarkSave(b *testing.B) {
	h, size := startCrowd(b, crowdSize), 0
	for b.Loop() {
		size = len(saved(b, h))
	}
	b.ReportMetric(float64(size)/crowdSize, "file-B/agent")
}

func BenchmarkRestore(b *testing.B) {
	h := startCrowd(b, crowdSize)
	mods, file := h.Mods(), saved(b, h)
	for b.Loop() {
		if restored := must(mods.Restore(bytes.NewReader(file), btlua.Options{})); restored.Running() != crowdSize {
			b.Fatalf("%d agents run", restored.Running())
		}
	}
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // what the first has finalised
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMemoryIsFlatOverAThousandReloads(t *testing.T) {
	h, edit := startCrowd(t, 20), 0
	heapAfter := func(reloads int) int64 {
		for range reloads {
			edit++
			must(h.Reload(h.Mods().With(crowdFiles(edit/2, (edit+1)/2))))
			h.Step()
		}
		return liveHeap()
	}
	before, after := heapAfter(100), heapAfter(1000)
	if t.Logf("the live heap goes from %d to %d bytes", before, after); after-before > 256<<10 {
		t.Error("it has grown")
	}
	if done := must(btlua.Get[int](h.Agent(1), "done")); done < 50_000 || h.Errors() > 0 {
		t.Errorf("an agent has counted to %d, with %d errors, so the edits have not run", done, h.Errors())
	}
}
