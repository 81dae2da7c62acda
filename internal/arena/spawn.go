package arena

import (
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/arena/internal/grid"
	"github.com/btlua/btlua/internal/fault"
)

const (
	defaultSpeed  = 3   // metres a second
	defaultRadius = 0.3 // metres
	// maxSpreadCells bounds the cells that one batch looks at for room. Thousands
	// of groups at one place would each have to look past all the others.
	maxSpreadCells = 10_000_000
)

// Refusal is a reason why Populate left a spawn out.
type Refusal struct {
	// Index is that of the spawn.
	Index int
	// Field is the field of world.Spawn that is at fault, in lower case.
	Field string
	Err   error
}

// Spawn adds all of the actors, or none. One actor stands exactly at At. More
// take the centres of the nearest cells on which nobody stands.
func (a *Arena) Spawn(spawn world.Spawn) ([]world.ActorID, error) {
	ids, refusals := a.Populate([]world.Spawn{spawn})
	if len(refusals) > 0 {
		return nil, refusals[0].Err
	}
	return ids[0], nil
}

// Populate spawns in order, but groups leave free the cells of the single actors
// that come later. It returns the actors of each spawn, and every reason for
// which any was left out.
func (a *Arena) Populate(spawns []world.Spawn) ([][]world.ActorID, []Refusal) {
	b := batch{Arena: a, asked: a.actors.living, reserved: map[grid.Cell]bool{}, names: map[string]bool{}}
	for _, spawn := range spawns {
		if spawn.Count <= 1 && a.Walkable(spawn.At) {
			b.reserved[grid.CellAt(spawn.At)] = true
		}
	}
	ids := make([][]world.ActorID, len(spawns))
	for i, spawn := range spawns {
		b.index = i
		ids[i] = b.spawn(spawn)
	}
	return ids, b.refusals
}

// batch is one call of Populate. Refused spawns count in asked and names too, so
// that one fault does not hide the next.
type batch struct {
	*Arena
	index    int
	refusals []Refusal
	asked    int // actors
	names    map[string]bool
	reserved map[grid.Cell]bool
	looked   int // cells
}

// passes notes an error, if there is one, against a field of the current spawn.
func (b *batch) passes(field string, err error) bool {
	if err != nil {
		b.refusals = append(b.refusals, Refusal{b.index, field, err})
	}
	return err == nil
}

func (b *batch) spawn(spawn world.Spawn) []world.ActorID {
	before := len(b.refusals)
	model, each := b.model(spawn)
	placed := b.passes("at", b.checkPlace(spawn.At))
	count := max(spawn.Count, 1)
	if !b.passes("count", b.checkCount(spawn.Count)) {
		return nil
	}
	b.asked += count
	b.work += int64(count) * int64(4+(each.tags+each.props)/8)
	b.passes("tags", b.held.plus(usage{tags: each.tags}, count).check())
	b.passes("props", b.held.plus(usage{props: each.props, propBytes: each.propBytes}, count).check())
	names, err := b.claimNames(spawn.Name, count)
	b.passes("name", err)
	var cells []grid.Cell
	if placed && count > 1 {
		cells, err = b.spread(spawn.At, count)
		b.passes("count", err)
	}
	if len(b.refusals) > before {
		return nil
	}

	ids := make([]world.ActorID, count)
	for i := range ids {
		who := model
		who.Tags, who.props = slices.Clone(model.Tags), slices.Clone(model.props)
		if names != nil {
			who.Name = names[i]
		}
		if cells != nil {
			who.Position = centre(cells[i])
		}
		ids[i] = b.add(&who)
	}
	b.held = b.held.plus(each, count)
	return ids
}

func (a *Arena) add(who *actor) world.ActorID {
	a.lastActor++
	a.spawned++
	who.id = a.lastActor
	a.actors.add(who)
	a.spatialIndex.add(who)
	if who.Name != "" {
		a.named[who.Name] = who.id
	}
	return who.id
}

// model returns what all the actors of a spawn have in common.
func (b *batch) model(spawn world.Spawn) (model actor, each usage) {
	model.Actor = world.Actor{Position: spawn.At.Flat(), Speed: defaultSpeed, Radius: defaultRadius}
	if b.passes("class", b.CheckClass(spawn.Class)) {
		model.Class = strings.Clone(spawn.Class)
	}
	if finite(spawn.Facing) {
		model.Forward = direction(spawn.Facing)
	} else {
		b.passes("facing", fault.New("out-of-range", "a facing must be a number of degrees, not %v", spawn.Facing))
	}
	if spawn.Speed != nil && b.passes("speed", checkAmount("a speed", *spawn.Speed)) {
		model.Speed = *spawn.Speed
	}
	if spawn.Radius != nil && b.passes("radius", checkAmount("a radius", *spawn.Radius)) {
		model.Radius = *spawn.Radius
	}
	b.work += int64(len(spawn.Tags) + len(spawn.Props))
	for _, tag := range spawn.Tags {
		if !b.passes("tags", model.addTag(tag, &each)) {
			break
		}
	}
	for _, prop := range spawn.Props {
		b.passes("props", world.CheckPropName(prop.Name))
		if !b.passes("props", model.setProp(prop.Name, prop.Value, &each)) {
			break
		}
	}
	return model, each
}

// CheckClass refuses a class that is not declared, unless none is.
func (a *Arena) CheckClass(class string) error {
	if class == "" {
		return nil
	}
	if err := checkName("the name of a class", class); err != nil {
		return err
	}
	if _, declared := slices.BinarySearch(a.classes, class); !declared && len(a.classes) > 0 {
		a.work += int64(len(a.classes))
		return fault.New("unknown-name", "the scene declares no class %q%s", class, fault.Suggest(class, a.classes))
	}
	return nil
}

func (b *batch) checkCount(count int) error {
	switch {
	case count < 0:
		return fault.New("out-of-range", "a count cannot be negative, as %d is", count)
	case max(count, 1) > MaxActors-b.asked:
		return fault.New("limit", "the arena can hold at most %d actors", MaxActors)
	case b.stepped && max(count, 1) > maxSpawnsPerFrame-b.spawned:
		return fault.New("limit", "at most %d actors can be spawned in one frame", maxSpawnsPerFrame)
	}
	return nil
}

// claimNames returns nil for actors without a name.
func (b *batch) claimNames(name string, count int) ([]string, error) {
	if name == "" {
		return nil, nil
	}
	if err := checkName("the name of an actor", name); err != nil {
		return nil, err
	}
	if count > 1 {
		if err := checkName("the name of an actor, with its number,", name+strconv.Itoa(count)); err != nil {
			return nil, err
		}
	}
	names := make([]string, count)
	for i := range names {
		if count == 1 {
			names[i] = strings.Clone(name)
		} else {
			names[i] = name + strconv.Itoa(i+1)
		}
		if b.names[names[i]] || b.named[names[i]] != 0 {
			return nil, fault.New("duplicate", "there is already an actor named %q", names[i])
		}
		b.names[names[i]] = true
	}
	return names, nil
}

func (b *batch) spread(at world.Vec, count int) ([]grid.Cell, error) {
	if b.looked > maxSpreadCells {
		return nil, fault.New("limit", "too many groups crowd around the same places; use fewer and larger ones")
	}
	cells := b.grid.Spread(grid.CellAt(at), count, func(cell grid.Cell) bool {
		b.looked++
		return !b.reserved[cell] && !b.occupied(cell)
	})
	if len(cells) < count {
		return nil, fault.New("limit", "%d actors do not fit: the ground around %s has free cells for %d", count, describe(at), len(cells))
	}
	return cells, nil
}
