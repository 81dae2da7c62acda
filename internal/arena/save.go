package arena

import (
	"fmt"
	"maps"
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/wire"
)

// What is written here is read, in the same order, in restore.go. The holes in the
// actorTable and the order of the indexes are kept too: they decide Work, and so
// whether a script stays within its budget.

// Save writes all of an arena. value writes a prop.
func Save(w *wire.Writer, a *Arena, value func(*wire.Writer, blackboard.Value) error) (err error) {
	a.writeSetup(w)
	w.Float(a.now)
	w.Bool(a.stepped)
	w.Int(int64(a.spawned))
	w.Int(int64(a.lastActor))
	w.Int(int64(a.lastMove))
	w.Int(int64(a.lastFocus))
	w.Int(a.Work())

	var byBucket []*actor
	wire.WriteList(w, a.actors.entries, func(e entry) {
		w.Int(int64(e.id))
		if w.Bool(e.actor != nil); e.actor == nil || err != nil {
			return
		}
		err = a.writeActor(w, e.actor, value)
		for who := e.actor; who != nil && e.actor.previous == nil; who = who.next {
			byBucket = append(byBucket, who)
		}
	})
	slices.Reverse(byBucket) // crowd.add puts each in front
	for _, list := range [...][]*actor{byBucket, a.active} {
		wire.WriteList(w, list, func(who *actor) { w.Uint(uint64(who.id)) })
	}

	w.Int(int64(a.noises.latest) - int64(a.noises.count()))
	wire.WriteList(w, a.noises.kept[a.noises.forgotten:], func(n noise) {
		writePlace(w, world.Place{Actor: n.By, Point: n.At})
		w.Float(n.Loudness)
		w.Float(n.time)
	})
	return err
}

func (a *Arena) writeSetup(w *wire.Writer) {
	width, height := a.ground.Size()
	row := make([]byte, width)
	w.Count(height)
	for y := range height {
		for x := range row {
			row[x] = a.ground.Char(x, y)
		}
		w.Bytes(row)
	}
	wire.WriteList(w, slices.Sorted(maps.Keys(a.parents)), func(class string) {
		w.Text(class)
		w.Text(a.parents[class])
	})
	w.Bool(a.animations != nil)
	wire.WriteList(w, slices.Sorted(maps.Keys(a.animations)), func(name string) {
		w.Text(name)
		w.Float(a.animations[name])
	})
}

func (a *Arena) writeActor(w *wire.Writer, who *actor, value func(*wire.Writer, blackboard.Value) error) error {
	w.Text(who.Name)
	w.Text(who.Class)
	writeVec(w, who.Position)
	writeVec(w, who.Forward)
	w.Float(who.Radius)
	w.Float(who.Speed)
	wire.WriteList(w, who.Tags, w.Text)
	w.Count(len(who.props))
	for _, prop := range who.props {
		w.Text(prop.Name)
		if err := value(w, prop.Value); err != nil {
			return fmt.Errorf("actor %d, the prop %q: %w", who.id, prop.Name, err)
		}
	}
	who.move.write(w)
	for _, f := range who.focus {
		if w.Int(int64(f.id)); f.id != 0 {
			writePlace(w, f.at)
		}
	}
	w.Text(who.animation.name)
	w.Float(a.animationEnd(who))
	w.Bool(who.animation.looping)
	return nil
}

func (m *move) write(w *wire.Writer) {
	w.Int(int64(m.id))
	if w.Int(int64(m.status)); m.id == 0 || m.status != world.Moving {
		return
	}
	writePlace(w, m.order.To)
	w.Float(m.order.Within)
	w.Bool(m.order.Straight)
	w.Bool(m.order.Partial)
	wire.WriteList(w, m.path[m.passed:], func(p world.Vec) { writeVec(w, p) })
	writeVec(w, m.aim)
	w.Float(m.planned)
}

// writeVec leaves out the height, which the arena ignores.
func writeVec(w *wire.Writer, v world.Vec) {
	w.Float(v.X)
	w.Float(v.Y)
}

func writePlace(w *wire.Writer, p world.Place) {
	w.Uint(uint64(p.Actor))
	writeVec(w, p.Point)
}
