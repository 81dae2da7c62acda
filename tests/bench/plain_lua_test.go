package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
)

const kernelTask = `local kernel, Run = require("kernel"), bt.task("Run")
function Run:ReceiveTick() kernel(bt.frame()) end`

// BenchmarkPlainLua calls each file of testdata once a frame, with the budgets on. Where lua5.1 is
// installed, it also gives the processor time as a multiple of that interpreter's.
func BenchmarkPlainLua(b *testing.B) {
	for _, file := range must(filepath.Glob("testdata/*.lua")) {
		b.Run(filepath.Base(file), func(b *testing.B) {
			h := must(must(btlua.Load(fstest.MapFS{
				"lib/kernel.lua":  {Data: must(os.ReadFile(file))},
				"nodes/run.lua":   {Data: []byte(kernelTask)},
				"trees/main.toml": {Data: []byte(`root = { type = "Run" }`)},
			})).NewHost(btlua.Options{}))
			must(h.Spawn("main", nil, nil))
			began := cpuTime()
			for b.Loop() {
				h.Step()
			}
			ours := cpuTime() - began
			if h.Errors() > 0 {
				b.Fatal("the script has errors")
			}
			reference := exec.Command("lua5.1", "-e", fmt.Sprintf("local kernel = dofile(%q) for round = 1, %d do kernel(round) end", file, b.N))
			if reference.Run() == nil {
				b.ReportMetric(float64(ours)/float64(reference.ProcessState.UserTime()+reference.ProcessState.SystemTime()), "times-lua5.1")
			}
		})
	}
}
