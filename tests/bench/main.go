// Bench runs a workload and prints one JSON line.
//
//	go run ./tests/bench -kind foragers -agents 10000 -frames 600
//
// docs/performance.md describes the kinds, and has the method and figures.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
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

// A kind is a workload on one design.
type kind struct {
	// load returns a maker of crowds.
	load func(settings) func() crowd
	// guards marks those in which the driver writes the key alert.
	guards bool
}

var kinds = map[string]kind{
	"foragers":   {load: hosted},
	"hoarders":   {load: hosted},
	"colony":     {load: colonies},
	"native":     {hosted, true},
	"lua":        {hosted, true},
	"polled":     {func(settings) func() crowd { return newPolled }, true},
	"polled-lua": {func(settings) func() crowd { return newPolledLua }, true},
}

var kindNames = strings.Join(slices.Sorted(maps.Keys(kinds)), ", ")

// agentsPerWrite is the load: how many agents there are for each write in a frame.
var agentsPerWrite = map[string]int{"calm": 100, "storm": 4}

type settings struct {
	Kind         string `json:"kind"`
	Agents       int    `json:"agents"`
	Frames       int    `json:"frames"`
	Load         string `json:"load"`
	Hosts        int    `json:"hosts"`
	Large        bool   `json:"large,omitempty"`
	WorkPerFrame int64  `json:"work_per_frame,omitempty"`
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
	MeanFrameUs  float64 `json:"mean_frame_us"`
	P99FrameUs   float64 `json:"p99_frame_us"`
	WorstFrameUs float64 `json:"worst_frame_us"`
	Seconds      float64 `json:"seconds"`
}

func main() {
	var s settings
	flag.StringVar(&s.Kind, "kind", "foragers", "one of "+kindNames)
	flag.IntVar(&s.Agents, "agents", 1000, "agents on each host")
	flag.IntVar(&s.Frames, "frames", 600, "frames at 60 Hz")
	flag.StringVar(&s.Load, "load", "calm", "calm or storm")
	flag.IntVar(&s.Hosts, "hosts", 1, "hosts that run at once, each on a goroutine")
	flag.BoolVar(&s.Large, "large", false, "give the guards a service on the root and 30 more nodes")
	flag.Int64Var(&s.WorkPerFrame, "work", 0, "Options.WorkPerFrame")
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
	case kinds[s.Kind].load == nil:
		return fmt.Errorf("-kind must be one of %s, not %q", kindNames, s.Kind)
	case s.Large && s.Kind != "native" && s.Kind != "lua":
		return fmt.Errorf("-large is for the kinds native and lua, not %q", s.Kind)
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
	newCrowd := kinds[s.Kind].load(s)
	crowds := make([]crowd, s.Hosts)
	for i := range crowds {
		crowds[i] = newCrowd()
	}
	heap := liveHeap()
	for _, c := range crowds {
		c.spawn(s.Agents)
	}
	runtime.GC() // the garbage of setting up is not the frames'

	frames := make([]time.Duration, s.Hosts*s.Frames)
	var running sync.WaitGroup
	began, cpu := time.Now(), cpuTime()
	for i, c := range crowds {
		running.Go(func() { drive(c, s, frames[i*s.Frames:][:s.Frames]) })
	}
	running.Wait()
	cpu = cpuTime() - cpu
	r := result{settings: s, Seconds: round(time.Since(began).Seconds(), 1e4)}

	agents := s.Agents * s.Hosts
	r.NsPerAgentFrame = round(float64(cpu)/float64(agents)/float64(s.Frames), 100)
	slices.Sort(frames)
	r.MeanFrameUs = round(r.Seconds*1e6/float64(s.Frames), 1)
	r.P99FrameUs, r.WorstFrameUs = float64(frames[len(frames)*99/100].Microseconds()), float64(slices.Max(frames).Microseconds())
	r.BytesPerAgent = (liveHeap() - heap) / int64(agents)
	for _, c := range crowds { // which also keeps them alive until the heap has been read
		r.Work = c.work()
	}
	return r
}

// drive notes how long each frame takes, with its writes.
func drive(c crowd, s settings, frames []time.Duration) {
	state := uint32(1)
	draw := func(below int) int {
		state = state*1664525 + 1013904223
		return int(state >> 8 % uint32(below))
	}
	writes := 0
	if kinds[s.Kind].guards {
		writes = s.Agents / agentsPerWrite[s.Load]
	}
	for frame := range frames {
		began := time.Now()
		for range writes {
			agent := draw(s.Agents)
			c.setAlert(agent, draw(branches))
		}
		c.step()
		frames[frame] = time.Since(began)
	}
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
