// Bench runs the guards workload and prints one JSON line.
//
//	go run ./tests/bench -kind native|lua|polled|polled-lua -agents 10000 -frames 600 -load calm|storm
//
// Each agent has a Selector of eight branches, of which seven observe the key
// alert. Every branch counts, waits 0.5 s, counts and waits 1 s. Before each 60 Hz
// frame the driver writes alert for one agent in a hundred (calm) or in four
// (storm). The kinds native and lua are btlua; the polled ones are trees that tick
// from the root, to compare with. docs/performance.md has the method and figures.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"
)

// A crowd is one design's way of running the workload.
type crowd interface {
	spawn(agents int)
	// setAlert counts agents from 0.
	setAlert(agent, alert int)
	step()
	// work is the total that the agents have counted, a checksum of the run.
	work() int64
}

// kinds gives, for each name, what loads the design and returns its maker of crowds.
var kinds = map[string]func() func() crowd{
	"native":     func() func() crowd { return hosted("native") },
	"lua":        func() func() crowd { return hosted("lua") },
	"polled":     func() func() crowd { return newPolled },
	"polled-lua": func() func() crowd { return newPolledLua },
}

// agentsPerWrite is the load: how many agents there are for each write in a frame.
var agentsPerWrite = map[string]int{"calm": 100, "storm": 4}

type settings struct {
	Kind   string `json:"kind"`
	Agents int    `json:"agents"`
	Frames int    `json:"frames"`
	Load   string `json:"load"`
	Hosts  int    `json:"hosts"`
}

type result struct {
	settings
	// NsPerAgentFrame is the process's CPU time, with the driver and the garbage
	// collector, and without setting up.
	NsPerAgentFrame float64 `json:"ns_per_agent_frame"`
	// BytesPerAgent is the growth of the live heap from before the agents were made.
	BytesPerAgent int64 `json:"bytes_per_agent"`
	// Work is that of one host.
	Work int64 `json:"work"`
	// These are by the clock on the wall.
	WorstFrameUs float64 `json:"worst_frame_us"`
	Seconds      float64 `json:"seconds"`
}

func main() {
	var s settings
	flag.StringVar(&s.Kind, "kind", "native", "native, lua, polled or polled-lua")
	flag.IntVar(&s.Agents, "agents", 1000, "agents on each host")
	flag.IntVar(&s.Frames, "frames", 600, "frames at 60 Hz")
	flag.StringVar(&s.Load, "load", "calm", "calm or storm")
	flag.IntVar(&s.Hosts, "hosts", 1, "hosts that run at once, each on a goroutine")
	profile := flag.String("cpuprofile", "", "write a CPU profile to this file")
	flag.Parse()
	if err := s.validate(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		flag.Usage()
		os.Exit(2)
	}
	if *profile != "" {
		check(pprof.StartCPUProfile(must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}
	check(json.NewEncoder(os.Stdout).Encode(measure(s)))
}

// validate is given the arguments that are left after the flags.
func (s settings) validate(rest []string) error {
	const maxCount, maxHosts = 1 << 24, 1024
	switch {
	case len(rest) > 0:
		return fmt.Errorf("%q is not a flag", rest[0])
	case kinds[s.Kind] == nil:
		return fmt.Errorf("-kind must be native, lua, polled or polled-lua, not %q", s.Kind)
	case agentsPerWrite[s.Load] == 0:
		return fmt.Errorf("-load must be calm or storm, not %q", s.Load)
	case s.Agents < 1 || s.Agents > maxCount:
		return fmt.Errorf("-agents must be from 1 to %d, not %d", maxCount, s.Agents)
	case s.Frames < 1 || s.Frames > maxCount:
		return fmt.Errorf("-frames must be from 1 to %d, not %d", maxCount, s.Frames)
	case s.Hosts < 1 || s.Hosts > maxHosts:
		return fmt.Errorf("-hosts must be from 1 to %d, not %d", maxHosts, s.Hosts)
	}
	return nil
}

func measure(s settings) result {
	newCrowd := kinds[s.Kind]()
	crowds := make([]crowd, s.Hosts)
	for i := range crowds {
		crowds[i] = newCrowd()
	}
	heap := liveHeap()
	for _, c := range crowds {
		c.spawn(s.Agents)
	}
	runtime.GC() // the garbage of setting up is not the frames'

	worst := make([]time.Duration, s.Hosts)
	var running sync.WaitGroup
	began, cpu := time.Now(), cpuTime()
	for i, c := range crowds {
		running.Go(func() { worst[i] = drive(c, s) })
	}
	running.Wait()
	cpu = cpuTime() - cpu
	r := result{settings: s, Seconds: round(time.Since(began).Seconds(), 1e4)}

	agents := s.Agents * s.Hosts
	r.NsPerAgentFrame = round(float64(cpu)/float64(agents)/float64(s.Frames), 100)
	r.BytesPerAgent = (liveHeap() - heap) / int64(agents)
	for i, c := range crowds { // which also keeps them alive until the heap has been read
		r.Work, r.WorstFrameUs = c.work(), max(r.WorstFrameUs, float64(worst[i].Microseconds()))
	}
	return r
}

// drive returns the longest frame, with its writes.
func drive(c crowd, s settings) (worst time.Duration) {
	state := uint32(1)
	draw := func(below int) int {
		state = state*1664525 + 1013904223
		return int(state >> 8 % uint32(below))
	}
	writes := s.Agents / agentsPerWrite[s.Load]
	for range s.Frames {
		began := time.Now()
		for range writes {
			agent := draw(s.Agents)
			c.setAlert(agent, draw(branches))
		}
		c.step()
		worst = max(worst, time.Since(began))
	}
	return worst
}

func round(x, parts float64) float64 { return math.Round(x*parts) / parts }

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // pools survive one collection
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
