package query

import (
	"errors"
	"math"
	"reflect"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
)

// run is the working memory of one run of a mod's query.
type run struct {
	// values has the operands of all the steps, read before any of them runs.
	values []blackboard.Value
	items  []world.Item
	// alive has the indices of the items that have not been dropped, in order.
	alive []int
	// measures has a row for each test, with a column for each item.
	measures []float64
	// pay is set in a script's run, and called for each item that is generated or measured.
	pay func()
}

// itemCost is the work of generating or measuring an item, apart from what the world counts.
const itemCost = 5

func (r *run) charge(c host.Context) {
	if r.pay != nil {
		r.pay()
	} else if backend.HasWorkBudget(c.Host()) {
		c.Spend(itemCost)
	}
}

// answer runs a query, and returns the items that pass, scored, in the generator's
// order. They hold until r is used again.
func (r *run) answer(c host.Context, q *query, inputs []input) ([]world.Item, error) {
	if q.faulty {
		return nil, fault.New("bad-query", "its file has faults")
	}
	if complete, err := r.readValues(c, q, inputs); !complete {
		return nil, err
	}
	if err := r.generate(c, q.generator); err != nil {
		return nil, err
	}
	r.measures = resized(r.measures, len(q.tests)*len(r.items))
	for t, u := range q.tests {
		if err := r.test(c, u, r.row(t)); err != nil {
			return nil, err
		}
	}
	// A scripted test may have destroyed an actor that had already passed.
	r.alive = slices.DeleteFunc(r.alive, func(i int) bool { return !locate(c, &r.items[i].Place) })
	for t, u := range q.tests {
		r.score(r.row(t), r.setting(u, settingWeight).Number(), r.setting(u, settingNormalize).Text() == absolute)
	}
	r.show(c, q)
	for at, i := range r.alive {
		r.items[at] = r.items[i]
	}
	return r.items[:len(r.alive)], nil
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func (r *run) row(test int) []float64 { return r.measures[test*len(r.items):][:len(r.items)] }

func (r *run) args(u *use) []blackboard.Value {
	return slices.Clip(r.values[u.offset:][:len(u.step.Params)])
}

func (r *run) setting(u *use, i int) blackboard.Value {
	return r.values[u.offset+len(u.step.Params)+i]
}

// readValues returns false with no error if a place is missing.
func (r *run) readValues(c host.Context, q *query, inputs []input) (complete bool, err error) {
	r.values = resized(r.values, q.width)
	complete, err = r.readOperands(c, q.def, q.generator, inputs)
	for i := 0; complete && i < len(q.tests); i++ {
		complete, err = r.readOperands(c, q.def, q.tests[i], inputs)
	}
	return complete, err
}

func (r *run) readOperands(c host.Context, def *Def, u *use, inputs []input) (complete bool, err error) {
	for i := range u.operands {
		o, p, value := &u.operands[i], &u.params[i], &r.values[u.offset+i]
		if o.reads == noParam {
			*value = o.value
			continue
		}
		from := &def.Params[o.reads]
		if *value, err = convert(from, inputs[o.reads].get(c)); err != nil {
			return false, fault.New("bad-parameter", "the parameter %q %w", from.Name, err)
		}
		if *value, err = convert(p, *value); err != nil {
			return false, fault.New("bad-parameter", "%q of %s %w", p.Name, u.step.Name, err)
		}
		if isPlace(p.Type) && missing(c, *value) {
			// To a built-in step, no place would mean the pawn.
			if u.step.builtin || !p.Optional {
				return false, nil
			}
			*value = blackboard.Value{}
		}
	}
	return true, nil
}

// locate brings an actor's point up to date, and tells whether the place is there.
func locate(c host.Context, place *world.Place) bool {
	if place.Actor == 0 {
		return true
	}
	actor, exists := c.Host().Actor(place.Actor)
	place.Point = actor.Position
	return exists
}

func (r *run) generate(c host.Context, u *use) error {
	places, err := u.step.Generate(c, r.args(u))
	if err != nil {
		return err
	}
	if len(places) > MaxItems {
		return fault.New("limit", "%s gave %d items, and the limit is %d", u.step.Name, len(places), MaxItems)
	}
	ground, _ := c.Host().World().(world.Ground)
	r.items, r.alive = r.items[:0], r.alive[:0]
	for _, place := range places {
		r.charge(c)
		switch p := place.Point; {
		case place.Actor != 0:
			if !locate(c, &place) {
				continue
			}
		case !finite(p.X) || !finite(p.Y) || !finite(p.Z):
			return fault.New("bad-result", "%s gave a point that is not finite", u.step.Name)
		case ground != nil && !ground.Walkable(p):
			continue
		}
		r.alive = append(r.alive, len(r.items))
		r.items = append(r.items, world.Item{Place: place})
	}
	return nil
}

func finite(n float64) bool { return math.Abs(n) <= math.MaxFloat64 }

// test measures the items that are alive, and drops those that do not pass.
func (r *run) test(c host.Context, u *use, measures []float64) error {
	args, passed := r.args(u), r.alive[:0]
	rule := filter{keep: r.setting(u, settingKeep), least: r.setting(u, settingMin), most: r.setting(u, settingMax)}
	for _, i := range r.alive {
		if !u.step.builtin && !locate(c, &r.items[i].Place) {
			continue // so that a script is never given an actor that is gone
		}
		measure, err := u.step.Measure(c, args, r.items[i].Place)
		if r.charge(c); err != nil {
			return err
		}
		var passes bool
		if measures[i], passes, err = rule.judge(measure); err != nil {
			return fault.New("bad-result", "%s gave %s, %w", u.step.Name, measure.Describe(), err)
		}
		if passes {
			passed = append(passed, i)
		}
	}
	r.alive = passed
	return nil
}

// filter is what a test asks of a measure. What it does not ask is unset.
type filter struct{ keep, least, most blackboard.Value }

var (
	errWantsNumber = errors.New(`but "min" and "max" need a number`)
	errWantsBool   = errors.New(`but "keep" needs true or false`)
	errNoMeasure   = errors.New("but a test must give a finite number, true, false or nothing")
)

// judge returns a measure as a number, and whether its item stays.
func (f *filter) judge(measure blackboard.Value) (n float64, passes bool, err error) {
	hasKeep, hasLeast, hasMost := f.keep.Type() != 0, f.least.Type() != 0, f.most.Type() != 0
	switch t := measure.Type(); {
	case t == 0:
		return 0, false, nil
	case t == blackboard.Bool && (hasLeast || hasMost):
		return 0, false, errWantsNumber
	case t == blackboard.Bool:
		if measure.Bool() {
			n = 1
		}
		return n, !hasKeep || measure.Bool() == f.keep.Bool(), nil
	case t&blackboard.Number == 0 || !finite(measure.Number()):
		return 0, false, errNoMeasure
	case hasKeep:
		return 0, false, errWantsBool
	}
	n = measure.Number()
	return n, (!hasLeast || n >= f.least.Number()) && (!hasMost || n <= f.most.Number()), nil
}

// score adds one test's share: nothing for the worst item alive, and the size of
// the weight for the best. With fromZero the scale begins at 0, unless a measure is
// lower. Products go through float64() so that none is fused with a sum, which would
// rank items differently on another processor.
func (r *run) score(measures []float64, weight float64, fromZero bool) {
	low, high := math.Inf(1), math.Inf(-1)
	if fromZero {
		low = 0
	}
	for _, i := range r.alive {
		measures[i] = float64(measures[i] / 2) // so that high - low cannot overflow
		low, high = min(low, measures[i]), max(high, measures[i])
	}
	if weight == 0 || low >= high {
		return
	}
	worst := low
	if weight < 0 {
		worst = high
	}
	for _, i := range r.alive {
		r.items[i].Score += float64(weight * ((measures[i] - worst) / (high - low)))
	}
}

// scratch is the memory that one node uses again from run to run, for all of a
// host's agents.
type scratch struct {
	// arguments is filled and read with no script running in between.
	arguments []world.Argument
	// idle holds the runs that are not in use. A scripted step can set off the same
	// node again, which then takes another.
	idle []*run
	// inputs are for the queries that a key has named.
	inputs map[*query][]input
}

func scratchOf(c host.Context) *scratch {
	s, ok := (*c.Cache()).(*scratch)
	if !ok {
		s = &scratch{inputs: map[*query][]input{}}
		*c.Cache() = s
	}
	return s
}

// hostScratch is what all of a host's queries share, since a script runs one without a node.
type hostScratch struct {
	// These are filled and read with no script running in between.
	places []world.Place
	near   []world.ActorID
	// nesting counts the calls of Query.All that are in progress.
	nesting int
}

type scratchKey struct{}

func hostScratchOf(c host.Context) *hostScratch {
	s, ok := backend.Extension(c.Host(), scratchKey{}).(*hostScratch)
	if !ok {
		s = &hostScratch{}
		backend.SetExtension(c.Host(), scratchKey{}, s)
	}
	return s
}

func (s *scratch) takeRun() *run {
	last := len(s.idle) - 1
	if last < 0 {
		return &run{}
	}
	r := s.idle[last]
	s.idle = s.idle[:last]
	return r
}

func (s *scratch) putRun(r *run) {
	clear(r.values) // which would keep tables and objects alive
	s.idle = append(s.idle, r)
}

// need returns the world as the interface T, or an error that says why it is none.
func need[T any](c host.Context, step string) (T, error) {
	w := c.Host().World()
	ability, offered := w.(T)
	if !offered {
		return ability, fault.New("world-lacks", "%s needs a world with %s, but %s", step, reflect.TypeFor[T]().Name(), world.WhyNot[T](w))
	}
	return ability, nil
}

// A RunHook is shown each run of a mod's query by a node: all that the generator offered,
// and the indices of the items that passed and were scored. It must neither change
// nor keep the slices.
type RunHook func(c host.Context, query string, items []world.Item, passed []int)

type observerKey struct{}

// Observe gives a host its one RunHook, such as a debugger's.
func Observe(h *host.Host, hook RunHook) { backend.SetExtension(h, observerKey{}, hook) }

func (r *run) show(c host.Context, q *query) {
	if hook, _ := backend.Extension(c.Host(), observerKey{}).(RunHook); hook != nil && r.pay == nil {
		hook(c, q.def.Name, r.items, r.alive)
	}
}
