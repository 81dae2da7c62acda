package arena

import (
	"slices"
	"strings"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

// Names are cloned as they are kept: a script's short string can be a slice of
// a huge one, which would otherwise stay in memory uncounted.

// AddTag gives an actor a tag, unless it has exactly that one.
func (a *Arena) AddTag(id world.ActorID, tag string) error {
	who := a.actors.get(id)
	if who == nil {
		return errGone
	}
	return who.addTag(tag, &a.held)
}

func (who *actor) addTag(tag string, held *usage) error {
	if err := checkName("a tag", tag); err != nil || slices.Contains(who.Tags, tag) {
		return err
	}
	if len(who.Tags) == maxTagsEach {
		return errTagsEach
	}
	after := held.plus(usage{tags: 1}, 1)
	if err := after.check(); err != nil {
		return err
	}
	who.Tags, *held = append(who.Tags, strings.Clone(tag)), after
	return nil
}

// RemoveTag takes exactly that tag from an actor: removing "a" leaves "a.b".
func (a *Arena) RemoveTag(id world.ActorID, tag string) {
	if who := a.actors.get(id); who != nil {
		if i := slices.Index(who.Tags, tag); i >= 0 {
			who.Tags = without(who.Tags, i)
			a.held.tags--
		}
	}
}

// Prop returns a prop of an actor, or the unset value.
func (a *Arena) Prop(id world.ActorID, name string) blackboard.Value {
	if who := a.actors.get(id); who != nil {
		if i, found := who.findProp(name); found {
			return who.props[i].Value
		}
	}
	return blackboard.Value{}
}

// SetProp sets a prop of an actor, or removes it if the value is unset.
func (a *Arena) SetProp(id world.ActorID, name string, value blackboard.Value) error {
	who := a.actors.get(id)
	if who == nil {
		return errGone
	}
	return who.setProp(name, value, &a.held)
}

func (who *actor) setProp(name string, value blackboard.Value, held *usage) error {
	if err := checkName("the name of a prop", name); err != nil {
		return err
	}
	i, found := who.findProp(name)
	after := *held
	if found {
		after = after.plus(propHoldings(who.props[i]), -1)
	}
	if value.Type() == 0 {
		if found {
			who.props, *held = without(who.props, i), after
		}
		return nil
	}
	if size := value.Size(); size < 0 || size > maxPropBytes {
		return errPropBytes // before the sums, which a table of shared parts could overflow
	}
	if !found && len(who.props) == maxPropsEach {
		return errPropsEach
	}
	after = after.plus(propHoldings(world.Argument{Name: name, Value: value}), 1)
	if err := after.check(); err != nil {
		return err
	}
	if !found {
		who.props = slices.Insert(who.props, i, world.Argument{Name: strings.Clone(name)})
	}
	who.props[i].Value, *held = value, after
	return nil
}

func (who *actor) findProp(name string) (int, bool) {
	return slices.BinarySearchFunc(who.props, name, func(prop world.Argument, name string) int {
		return strings.Compare(prop.Name, name)
	})
}

func propHoldings(prop world.Argument) usage {
	return usage{props: 1, propBytes: len(prop.Name) + prop.Value.Size()}
}

func (who *actor) usage() usage {
	held := usage{tags: len(who.Tags)}
	for _, prop := range who.props {
		held = held.plus(propHoldings(prop), 1)
	}
	return held
}

// without removes an item, and gives back room that the limits no longer count.
func without[T any](items []T, i int) []T {
	items = slices.Delete(items, i, i+1)
	if cap(items) > 2*len(items)+4 {
		return append([]T(nil), items...)
	}
	return items
}
