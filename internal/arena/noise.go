package arena

import (
	"slices"

	"github.com/btlua/btlua/host/world"
)

const noiseSeconds = 10 // how long a noise can still be heard

// noiseLog holds the recent noises, whose ids run without a gap up to latest.
type noiseLog struct {
	buckets
	latest world.NoiseID
	// kept is oldest first. The first few are forgotten, and wait to be cut off.
	kept      []noise
	forgotten int
	// newest holds the last noise of each bucket.
	newest []world.NoiseID
	// peaks holds the noises that are louder than all after them, oldest first. They
	// tell how far around a listener must search.
	peaks []world.NoiseID
}

type noise struct {
	world.Noise
	time float64
	// before is the previous noise of its bucket.
	before world.NoiseID
}

func newNoiseLog(width, height int) noiseLog {
	b := newBuckets(width, height, 8)
	return noiseLog{buckets: b, newest: make([]world.NoiseID, b.columns*b.rows)}
}

func (l *noiseLog) count() int { return len(l.kept) - l.forgotten }

func (l *noiseLog) get(id world.NoiseID) *noise { return &l.kept[len(l.kept)-1-int(l.latest-id)] }

// forget drops the noises made before a time, and any beyond the limit.
func (l *noiseLog) forget(before float64) {
	for l.count() > maxNoises || l.count() > 0 && l.kept[l.forgotten].time < before {
		l.forgotten++
	}
	if l.forgotten > l.count() {
		l.kept, l.forgotten = l.kept[:copy(l.kept, l.kept[l.forgotten:])], 0
		l.peaks = slices.Delete(l.peaks, 0, l.peakAfter(l.latest-world.NoiseID(len(l.kept))))
	}
}

// peakAfter returns the index in peaks of the loudest noise after a given one.
func (l *noiseLog) peakAfter(id world.NoiseID) int {
	i, _ := slices.BinarySearch(l.peaks, id+1)
	return i
}

// MakeNoise makes a noise, unless it is silent or its maker is gone.
func (a *Arena) MakeNoise(made world.Noise) {
	if !(made.Loudness > 0) || !finitePoint(made.At) || made.By != 0 && a.actors.get(made.By) == nil {
		return
	}
	made.At, made.Loudness = made.At.Flat(), min(made.Loudness, 1)
	a.noises.add(made, a.now)
	a.noises.forget(a.now - noiseSeconds)
	a.work++
}

func (l *noiseLog) add(made world.Noise, time float64) {
	for len(l.peaks) > 0 && l.get(l.peaks[len(l.peaks)-1]).Loudness <= made.Loudness {
		l.peaks = l.peaks[:len(l.peaks)-1]
	}
	newest := &l.newest[l.at(made.At)]
	l.kept = append(l.kept, noise{made, time, *newest})
	l.latest++
	*newest, l.peaks = l.latest, append(l.peaks, l.latest)
}

// LatestNoise returns the number of the last noise made anywhere, or 0.
func (a *Arena) LatestNoise() world.NoiseID { return a.noises.latest }

// Hear returns the last noise after a given one that another has made within
// reach times its loudness of the listener. Walls do not muffle it.
func (a *Arena) Hear(listener world.ActorID, reach float64, after world.NoiseID) (world.Noise, bool) {
	l := &a.noises
	after = max(after, l.latest-world.NoiseID(l.count()))
	who := a.actors.get(listener)
	if who == nil || after >= l.latest || !(reach >= 0) {
		return world.Noise{}, false
	}
	heard, visits := after, 0
	listen := func(id world.NoiseID) {
		visits++
		if n := l.get(id); n.By != listener && n.At.Distance(who.Position) <= reach*n.Loudness {
			heard = id // which ends the search of all that is older
		}
	}
	loudest := l.get(l.peaks[l.peakAfter(after)]).Loudness
	if b := l.around(who.Position, float64(reach*loudest)); b.size() > int(l.latest-after) {
		for id := l.latest; id > heard; id-- {
			listen(id)
		}
	} else {
		visits += b.size()
		for y := b.top; y <= b.bottom; y++ {
			for _, id := range l.newest[y*l.columns:][b.left : b.right+1] {
				for ; id > heard; id = l.get(id).before {
					listen(id)
				}
			}
		}
	}
	a.chargeVisits(visits)
	if heard == after {
		return world.Noise{}, false
	}
	return l.get(heard).Noise, true
}
