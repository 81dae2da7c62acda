package arena

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
)

func TestParseMap(t *testing.T) {
	var faults fault.List
	m := ParseMap("a.map", []byte("type octile\nheight 1\nwidth 2\nmap\n.T\n"), &faults)
	equal(t, fmt.Sprint(m.Size()), "2 1")
	equal(t, string(m.Char(1, 0)), "T")
	equal(t, ParseMap("a.map", []byte("type octile\n"), &faults) == nil, true)
}

func TestSightAndPaths(t *testing.T) {
	r := newRig(t, "...W.T.", ".@.W.T.", "...W.T.")
	equal(t, []bool{r.CanSee(xy(0, 0), xy(4, 0)), r.CanSee(xy(0, 1), xy(2, 1)), r.CanSee(xy(4, 0), xy(6, 0))}, "[true false false]")
	equal(t, fmt.Sprint(r.PathLength(xy(0.4, 1), xy(2, 1.4))), "4 true")
	equal(t, fmt.Sprint(r.PathLength(xy(0, 0), xy(0.2, 0))), "0 true")
	equal(t, second(r.PathLength(xy(0, 0), xy(4, 0))), false)
	for _, c := range []struct {
		x      float64
		kind   world.PathKind
		filter string
		want   bool
	}{
		{2, world.AnyPath, "", true}, {2, world.RoughPath, "", true}, {2, world.StraightPath, "", false},
		{6, world.AnyPath, "", false}, {6, world.AnyPath, "flying", true}, {6, world.StraightPath, "flying", false},
	} {
		equal(t, fmt.Sprint(r.PathExists(xy(0, 1), xy(c.x, 1), c.kind, c.filter)), fmt.Sprint(c.want, nil))
	}
	refused(t, second(r.PathExists(xy(0, 0), xy(0, 0), world.AnyPath, "flyng")), `did you mean "flying"?`)
}

func TestNearAndHearAgreeWithAPlainSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	anywhere := func() world.Vec { return xy(float64(random.IntN(60)), float64(random.IntN(60))) }
	r := newRig(t, field(60)...)
	ids := r.spawn(world.Spawn{At: xy(30, 30), Count: 300})
	var noises []world.Noise
	for frame := range 600 {
		id := ids[random.IntN(len(ids))]
		r.BeginMove(id, world.Move{To: world.Place{Point: anywhere()}})
		r.run(1)
		noises = append(noises, world.Noise{By: id, At: anywhere().Sub(xy(5, 5)), Loudness: float64(1+random.IntN(12)) / 12})
		r.MakeNoise(noises[frame])

		at, radius := anywhere(), []float64{0, 1, 5, 13, math.Inf(1)}[frame%5]
		distance := func(id world.ActorID) float64 { return r.get(id).Position.Distance(at) }
		want := slices.DeleteFunc(slices.Clone(ids), func(id world.ActorID) bool { return distance(id) > radius })
		slices.SortStableFunc(want, func(p, q world.ActorID) int { return cmp.Compare(distance(p), distance(q)) })
		equal(t, r.Near(at, radius, nil), want)

		after := max(len(noises)-random.IntN(99), 0)
		var last world.Noise
		for _, n := range noises[after:] {
			if n.By != id && n.At.Distance(r.get(id).Position) <= radius*n.Loudness {
				last = n
			}
		}
		equal(t, fmt.Sprint(r.Hear(id, radius, world.NoiseID(after))), fmt.Sprint(last, last.By != 0))
	}
	equal(t, r.Near(xy(math.NaN(), 0), 5, r.Near(xy(30, 30), -1, []world.ActorID{9})), "[9]")
}

func TestSensingIgnoresADistantCrowd(t *testing.T) {
	cost := func(spatialIndex int) int64 {
		r := newRig(t, field(200)...)
		id := r.put(0, 0)
		for _, other := range r.spawn(world.Spawn{At: xy(199, 199), Count: spatialIndex}) {
			r.MakeNoise(world.Noise{By: other, At: r.get(other).Position, Loudness: 1})
		}
		before := r.Work()
		equal(t, r.Near(xy(0, 0), 10, nil), "[1]")
		equal(t, second(r.Hear(id, 10, 0)), false)
		return r.Work() - before
	}
	equal(t, cost(10_000), cost(100))
}

func TestNoisesAreForgotten(t *testing.T) {
	r := newRig(t, field(30)...)
	id := r.put(0, 0)
	r.MakeNoise(world.Noise{})
	r.MakeNoise(world.Noise{Loudness: 1})
	equal(t, r.LatestNoise(), 1)
	r.run(99)
	equal(t, second(r.Hear(id, 1, 0)), true)
	r.run(3)
	equal(t, second(r.Hear(id, 1, 0)), false)

	r.MakeNoise(world.Noise{Loudness: 1})
	for i := range 3 * maxNoises {
		r.MakeNoise(world.Noise{At: xy(29, 29), Loudness: 1 / float64(i+1)})
	}
	equal(t, second(r.Hear(id, 1, 0)), false)
	if n := max(len(r.noises.kept), len(r.noises.peaks)); n > 2*maxNoises {
		t.Errorf("%d noises are kept", n)
	}
}

// BenchmarkCrowd is one frame in which 1,000 actors walk and a tenth of them look around.
func BenchmarkCrowd(b *testing.B) {
	r := newRig(b, field(128)...)
	r.Notify(nil)
	ids := r.spawn(world.Spawn{At: xy(64, 64), Count: 1000})
	moves := make([]world.MoveID, len(ids))
	random := rand.New(rand.NewPCG(5, 6))
	var found []world.ActorID
	for b.Loop() {
		for i, id := range ids {
			if r.MoveStatus(id, moves[i]) != world.Moving {
				moves[i] = r.BeginMove(id, world.Move{To: point(127*random.Float64(), 127*random.Float64())})
			}
			if i%10 == 0 {
				found = r.Near(r.get(id).Position, 10, found[:0])
			}
		}
		r.Step(1.0 / 60)
	}
}

func TestNoNoiseCarriesBeyondTheRange(t *testing.T) {
	a := New(Setup{Map: MapOfRows([]string{"......"}, nil, nil)})
	ids, err := a.Spawn(world.Spawn{})
	if err != nil {
		t.Fatal(err)
	}
	a.MakeNoise(world.Noise{At: xy(5, 0), Loudness: 10})
	_, far := a.Hear(ids[0], 4, 0)
	if _, near := a.Hear(ids[0], 5, 0); far || !near {
		t.Errorf("heard within 4 m: %v, within 5 m: %v", far, near)
	}
}
