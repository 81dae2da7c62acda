package persist_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tests/internal/rig"
	"github.com/btlua/btlua/tests/randmod"
)

var forgeries = flag.Uint64("forgeries", 1000, "how many altered saves to open, from the seed -first")

// A specimen is a set of mods with the bodies of some of its saves.
type specimen struct {
	mods   *btlua.Mods
	bodies [][]byte
	// hasCoop is set if a restore needs that world.
	hasCoop bool
}

func collect(h *btlua.Host, frames, every int64, step func()) specimen {
	s := specimen{mods: h.Mods()}
	for h.Frame() < frames {
		if step(); h.Frame()%every == 0 {
			var file bytes.Buffer
			s.bodies = append(s.bodies, bodyOf(must(&file, h.Save(&file)).Bytes()))
		}
	}
	_, s.hasCoop = h.World().(*coop)
	return s
}

var specimens = sync.OnceValue(func() []specimen {
	heist := startScene(loadHeist(), "main", btlua.Options{Hz: 10, Seed: 2})
	sample := startScene(loadSampleMod("testdata/v2"), "main", btlua.Options{Hz: 10})
	keeper := must(must(btlua.Load(keeping("").FS(), btlua.Task[hoard]("Keep"))).NewHost(btlua.Options{World: newCoop()}))
	must(keeper.Spawn("main", nil, nil))
	all := []specimen{collect(heist, 200, 40, heist.Step), collect(sample, 45, 9, sample.Step), collect(keeper, 1, 1, keeper.Step)}
	for seed := range uint64(13) {
		mod := randmod.New(seed + 1)
		h := must(must(load(mod.Files)).NewHost(mod.Options))
		all = append(all, collect(h, 55, 11, func() { must(0, mod.Step(h.Host)) }))
	}
	return all
})

func allocatedBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// survives tells whether a body was accepted. A host that is made of it must run,
// reload and save, and a save that it writes must open.
func (s specimen) survives(body []byte) (accepted bool, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	restore := func(file io.Reader) (*btlua.Host, error) {
		options := btlua.Options{Trace: func(e *trace.Event) {
			// The tests' own Go nodes may well panic on forged memory.
			if e.Type != "Count" && (strings.Contains(e.Text, "panic") || strings.Contains(e.Text, "runtime error")) {
				err = errors.New(rig.Line(*e))
			}
		}}
		if s.hasCoop {
			options.World = &coop{}
		}
		return s.mods.Restore(file, options)
	}
	before := allocatedBytes()
	h, refusal := restore(bytes.NewReader(sealed(body)))
	if used := allocatedBytes() - before; used > 16<<20+1000*uint64(len(body)) {
		return false, fmt.Errorf("reading %d bytes has allocated %d", len(body), used)
	}
	if refusal != nil {
		return false, err
	}
	for frame := range 24 {
		if h.Step(); frame == 12 {
			must(h.Reload(s.mods, nil))
		}
	}
	var file bytes.Buffer
	if h.Save(&file) == nil {
		if _, refusal := restore(&file); refusal != nil {
			return true, fmt.Errorf("saved again: %w", refusal)
		}
	}
	for a := range h.Agents() {
		_ = a.Remove() // it only must not panic
	}
	h.Step()
	return true, err
}

func FuzzRestore(f *testing.F) {
	for i, s := range specimens() {
		for _, body := range s.bodies {
			f.Add(uint8(i), body)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, body []byte) {
		if _, err := specimens()[int(which)%len(specimens())].survives(body); err != nil {
			t.Fatal(err)
		}
	})
}

var oddFloats = []float64{math.NaN(), math.Inf(1), math.Inf(-1), -1, 1e300, 1e-300, 1 << 31, 1 << 53, 0.5, 3}

var oddNumbers = []int64{math.MinInt64, math.MaxInt64, math.MaxInt32, math.MinInt32, 1 << 32, 1 << 62, -1 << 62, 1 << 16, 255}

// widen puts a long number in the place of a byte. It guesses which earlier number
// is the length of the part that this lies in, and makes that right.
func widen(body []byte, start, at int, random *rand.Rand) []byte {
	n := oddNumbers[random.IntN(len(oddNumbers))]
	if random.IntN(2) == 0 {
		n = int64(math.Float64bits(oddFloats[random.IntN(len(oddFloats))]))
	}
	var guesses []int
	for i := start; i+2 <= at; i++ {
		if length, size := binary.Uvarint(body[i:]); size == 2 && i+2+int(length) > at && i+2+int(length) <= len(body) {
			guesses = append(guesses, i)
		}
	}
	wide := binary.AppendVarint(nil, n)
	if len(guesses) > 0 {
		i := guesses[random.IntN(len(guesses))]
		length, _ := binary.Uvarint(body[i:])
		copy(body[i:i+2], binary.AppendUvarint(nil, length+uint64(len(wide))-1))
	}
	return slices.Replace(body, at, at+1, wide...)
}

// forge alters a few values and keeps the parts' lengths right, so that the reader gets much
// further than it does with most of the fuzzer's inputs.
func forge(body []byte, others [][]byte, random *rand.Rand) []byte {
	body = slices.Clone(body)
	count, start := binary.Uvarint(body)
	for range count { // the strings are of little interest
		length, size := binary.Uvarint(body[start:])
		start += size + int(length)
	}
	for range 1 + random.IntN(4) {
		at := start + random.IntN(len(body)-start)
		switch random.IntN(12) {
		case 8, 9, 10, 11:
			return widen(body, start, at, random)
		case 0, 1:
			body[at] ^= 1 << random.IntN(7)
		case 2, 3:
			body[at] = byte(random.IntN(12))
		case 4:
			body[at] += byte(2*random.IntN(5) - 4)
		case 5:
			body[at] = byte(random.IntN(128))
		case 6:
			copy(body[at:], binary.LittleEndian.AppendUint64(nil, math.Float64bits(oddFloats[random.IntN(len(oddFloats))])))
		default:
			other := others[random.IntN(len(others))]
			from := random.IntN(len(other))
			copy(body[at:], other[from:min(from+1+random.IntN(8), len(other))])
		}
	}
	return body
}

func TestForgedSavesAreRefusedOrRun(t *testing.T) {
	accepted := uint64(0)
	for seed := *firstSeed; seed < *firstSeed+*forgeries; seed++ {
		random := rand.New(rand.NewPCG(seed, 0))
		s := specimens()[random.IntN(1+random.IntN(len(specimens())))]
		ran, err := s.survives(forge(s.bodies[random.IntN(len(s.bodies))], s.bodies, random))
		if err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
		if ran {
			accepted++
		}
	}
	if t.Logf("%d of %d were accepted", accepted, *forgeries); accepted < *forgeries/20 {
		t.Error("too few to test what runs")
	}
}
