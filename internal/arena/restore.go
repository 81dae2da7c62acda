package arena

import (
	"math"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/arena/internal/grid"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/wire"
)

// maxID bounds the id counters of a save, so that later ids still fit a Lua number.
const maxID = 1 << 52

// ReadSetup reads the first part of what save wrote. If one of the known maps is
// equal to the save's, it takes that, whose tables are made already. Faults go to
// the Reader.
func ReadSetup(r *wire.Reader, known []*Map) Setup {
	setup := Setup{Map: readMap(r, known), Classes: map[string]string{}}
	for range r.Count() {
		class := r.Text()
		setup.Classes[class] = r.Text()
	}
	listed, animations := r.Bool(), map[string]float64{}
	for range r.Count() {
		name := r.Text()
		animations[name] = r.Float()
	}
	if listed {
		setup.Animations = animations
	}
	return setup
}

func readMap(r *wire.Reader, known []*Map) *Map {
	height, _ := r.Below(grid.MaxSide + 1)
	rows := make([]string, height)
	for y := range rows {
		rows[y] = string(r.Bytes())
	}
	for _, m := range known {
		if m.hasRows(rows) {
			return m
		}
	}
	var faults fault.List
	m := MapOfRows(rows, func(int, int) diag.Pos { return diag.Pos{} }, &faults)
	if m == nil {
		r.Failf("the arena's map is faulty: %s", faults[0].Message)
	}
	return m
}

func (m *Map) hasRows(rows []string) bool {
	width, height := m.Size()
	if len(rows) != height {
		return false
	}
	for y, row := range rows {
		if len(row) != width {
			return false
		}
		for x := range width {
			if row[x] != m.Char(x, y) {
				return false
			}
		}
	}
	return true
}

// Restore reads the rest of what save wrote, and puts it in the place of all that
// an arena holds. After a fault, which goes to the Reader, the arena is as it was.
func Restore(r *wire.Reader, into *Arena, setup Setup, value func(*wire.Reader) blackboard.Value) {
	a := restoring{New(setup), r, value}
	a.now, a.stepped = a.amount("the time"), r.Bool()
	a.spawned = int(r.Between(0, min(maxID, math.MaxInt)))
	a.lastActor = world.ActorID(r.Between(0, maxID))
	a.lastMove, a.lastFocus = world.MoveID(a.id32()), world.FocusID(a.id32())
	work := r.Between(0, math.MaxInt64/2)
	a.readActors()
	a.readCrowd()
	a.readActive()
	a.readNoises()
	if a.work = work; r.Err() == nil {
		*into = *a.Arena
	}
}

// restoring fills a new arena, and checks the invariants that its methods rely on.
type restoring struct {
	*Arena
	r     *wire.Reader
	value func(*wire.Reader) blackboard.Value
}

func (a restoring) check(err error) {
	if err != nil {
		a.r.Failf("%w", err)
	}
}

func (a restoring) id32() uint32 { return uint32(a.r.Between(0, math.MaxUint32)) }

func (a restoring) amount(what string) float64 {
	amount := a.r.Float()
	a.check(checkAmount(what, amount))
	return amount
}

func (a restoring) vec() world.Vec { return world.Vec{X: a.r.Float(), Y: a.r.Float()} }

func (a restoring) place() world.Place {
	return world.Place{Actor: world.ActorID(a.r.Uint()), Point: a.vec()}
}

func (a restoring) openGround() world.Vec {
	at := a.vec()
	a.check(a.checkPlace(at))
	return at
}

// name reads a name that may be empty.
func (a restoring) name() string {
	name := a.r.Text()
	const suffix = len("#10000") // version 1 let a group's numbers pass the limit
	if len(name) > maxNameBytes+suffix {
		a.check(checkName("a name", name))
	}
	return name
}

func (a restoring) readActors() {
	var last world.ActorID
	entries := wire.ReadList(a.r, func() entry {
		last = world.ActorID(a.r.Between(int64(last)+1, int64(a.lastActor)))
		if !a.r.Bool() {
			return entry{id: last}
		}
		if a.actors.living++; a.actors.living > MaxActors {
			a.r.Failf("the arena can hold at most %d actors", MaxActors)
		}
		return entry{last, a.readActor(last)}
	})
	a.actors.entries = entries
	a.actors.rebuild()
	a.actors.entries = entries // with its holes
}

func (a restoring) readActor(id world.ActorID) *actor {
	r := a.r
	who := &actor{id: id, Actor: world.Actor{
		Name: a.name(), Class: a.name(), Position: a.openGround(), Forward: a.vec(),
		Radius: a.amount("a radius"), Speed: a.amount("a speed"),
	}}
	// Rounding can leave a direction well off a length of 1, if it came from a tiny vector.
	if !(who.Forward.Length() <= 4) {
		r.Failf("actor %d faces in no direction", id)
	}
	if a.named[who.Name] != 0 {
		r.Failf("two actors are named %q", who.Name)
	} else if who.Name != "" {
		a.named[who.Name] = id
	}
	for n := r.Count(); n > 0 && r.Err() == nil; n-- {
		a.check(who.addTag(r.Text(), &a.held))
	}
	for n := r.Count(); n > 0 && r.Err() == nil; n-- {
		a.check(who.setProp(r.Text(), a.value(r), &a.held))
	}
	who.move = a.readMove()
	for slot := range who.focus {
		if id := world.FocusID(a.id32()); id != 0 {
			who.focus[slot] = focus{id, a.place()}
		}
	}
	who.animation = animation{r.Text(), r.Float(), r.Bool()}
	return who
}

func (a restoring) readMove() move {
	r := a.r
	m := move{id: world.MoveID(a.id32()), status: world.MoveStatus(r.Between(0, int64(world.MoveFailed)))}
	if m.id == 0 || m.status != world.Moving {
		return m
	}
	m.order = world.Move{To: a.place(), Within: r.Float(), Straight: r.Bool(), Partial: r.Bool()}
	m.path, m.aim, m.planned = wire.ReadList(r, a.openGround), a.vec(), a.amount("the time of a path")
	m.pass(0)
	if _, exists := a.locate(world.Place{Point: m.order.To.Point}); !exists && m.order.To.Actor == 0 || !(m.order.Within >= 0) {
		r.Failf("a move has no goal")
	}
	return m
}

func (a restoring) readCrowd() {
	count, placed := a.r.Count(), make(map[*actor]bool, a.actors.living)
	for range count {
		who := a.actors.get(world.ActorID(a.r.Uint()))
		if who == nil || placed[who] {
			break
		}
		placed[who] = true
		a.spatialIndex.add(who)
	}
	if len(placed) != count || count != a.actors.living {
		a.r.Failf("the arena's index of places does not list each actor once")
	}
}

func (a restoring) readActive() {
	destroyed := new(actor) // stands for all those that have yet to drop out of the list
	for n := a.r.Count(); n > 0 && a.r.Err() == nil; n-- {
		if who := a.actors.get(world.ActorID(a.r.Uint())); who != nil {
			a.activate(who)
			a.noteChaser(who)
		} else {
			a.active, a.unsorted = append(a.active, destroyed), true
		}
	}
}

func (a restoring) readNoises() {
	a.noises.latest = world.NoiseID(a.r.Between(0, maxID))
	count, _ := a.r.Below(maxNoises + 1)
	for ; count > 0 && a.r.Err() == nil; count-- {
		from := a.place()
		made := world.Noise{By: from.Actor, At: from.Point, Loudness: a.r.Float()}
		if !finitePoint(made.At) || !(made.Loudness > 0 && made.Loudness <= 1) {
			a.r.Failf("a noise has no place, or a loudness outside 0 to 1")
		}
		a.noises.add(made, a.amount("the time of a noise"))
	}
}
