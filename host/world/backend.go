package world

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/btlua/btlua/internal/fault"
)

// What this file exports serves btlua's own packages, and is not promised.

// Budgeted is a Meter whose Step searches for paths, and can put that off.
type Budgeted interface {
	// SetBudget bounds the work of a Step's searches, but for one; 0 is no bound. With version1, work
	// is counted as a recording of that version needs it.
	SetBudget(searches int64, version1 bool)
	// Searched returns the work of the last Step's searches.
	Searched() int64
}

// abilities are the interfaces that a world can have.
var abilities = []any{
	new(Actors), new(ClassChecker), new(Classes), new(Destroyer), new(Directory), new(Distances), new(Effects),
	new(Flat), new(Focus), new(Ground), new(Hearing), new(Meter), new(Movement), new(Notifier), new(Objects), new(Paths),
	new(Pauser), new(Placer), new(Props), new(Proximity), new(Queries), new(Saver), new(Spawner), new(Stepper), new(Tagger),
	new(Vision),
}

// WhyNot says which methods keep a world from being the interface T, or "".
func WhyNot[T any](w any) string {
	var reasons []string
	for wanted := range reflect.TypeFor[T]().Methods() {
		if reason, _ := mismatch(w, wanted); reason != "" {
			reasons = append(reasons, reason)
		}
	}
	return strings.Join(reasons, ", and ")
}

// NearMisses describes each method of a world that has the name which an
// interface asks for, and yet will never be called.
func NearMisses(w any) (misses []string) {
	for _, ability := range abilities {
		t := reflect.TypeOf(ability).Elem()
		for wanted := range t.Methods() {
			if reason, named := mismatch(w, wanted); reason != "" && named {
				misses = append(misses, fmt.Sprintf("the world is not a %s: %s", t, reason))
			}
		}
	}
	return misses
}

// mismatch says what is wrong with one method, and whether there is any of that name.
func mismatch(w any, wanted reflect.Method) (reason string, named bool) {
	if w == nil {
		return "there is no world", false
	}
	t := reflect.TypeOf(w)
	if m, has := t.MethodByName(wanted.Name); has {
		if got := reflect.ValueOf(w).Method(m.Index).Type(); got != wanted.Type {
			return fmt.Sprintf("its method %s must be %s", signature(wanted.Name, got), signature(wanted.Name, wanted.Type)), true
		}
		return "", true
	}
	if _, has := reflect.PointerTo(t).MethodByName(wanted.Name); has {
		return fmt.Sprintf("its method %s has a pointer receiver, so pass a *%s", wanted.Name, t), true
	}
	return "it has no method " + signature(wanted.Name, wanted.Type), false
}

// aliases spells types as the interfaces do.
var aliases = strings.NewReplacer("blackboard.Vec", "world.Vec", "blackboard.ActorID", "world.ActorID")

func signature(name string, function reflect.Type) string {
	return name + aliases.Replace(strings.TrimPrefix(function.String(), "func"))
}

// CheckPropName refuses the name of something that every actor has in a script,
// since a prop of that name could never be read.
func CheckPropName(name string) error {
	switch name {
	case "name", "class", "facing", "speed", "radius", "tags":
		return fault.New("bad-name", "a prop cannot be called %q, which every actor has; give %s beside props, or rename the prop", name, name)
	case "position", "forward", "agent", "IsValid", "HasTag", "AddTag", "RemoveTag", "IsA", "Teleport", "Destroy":
		return fault.New("bad-name", "a prop cannot be called %q, which every actor has; rename the prop", name)
	}
	return nil
}
