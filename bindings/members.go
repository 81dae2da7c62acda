package bindings

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/govalue"
	"github.com/btlua/btlua/internal/lua/compile"
)

// Role says where scripts meet an exposed type.
type Role uint8

// The roles.
const (
	AsObject Role = iota
	AsWorld
	AsActor
	AsComponent
)

// GameType describes an exposed type, for the tools.
type GameType struct {
	Type    reflect.Type
	Role    Role
	Fields  []govalue.Field
	Methods []reflect.Method
}

// GameTypes lists the exposed types and those of the components, by name.
func (s *Scripts) GameTypes() (types []GameType) {
	for t, x := range s.exposed {
		if x == nil {
			continue
		}
		g := GameType{Type: t, Fields: govalue.Fields(t.Elem())}
		for _, name := range slices.Sorted(maps.Keys(x.methods)) {
			g.Methods = append(g.Methods, x.methods[name])
		}
		switch {
		case slices.Contains(s.componentTypes, t):
			g.Role = AsComponent
		case govalue.StandsForActor(t):
			g.Role = AsActor
		case s.seemsWorld(t):
			g.Role = AsWorld
		}
		types = append(types, g)
	}
	slices.SortFunc(types, func(a, b GameType) int { return strings.Compare(a.Type.String(), b.Type.String()) })
	return types
}

// seemsWorld guesses whether a type is the world's, which only a host knows. It is, if scripts have no other way to get one.
func (s *Scripts) seemsWorld(t reflect.Type) bool {
	if t.Implements(reflect.TypeFor[world.Actors]()) || t.Implements(reflect.TypeFor[world.Stepper]()) {
		return true
	}
	if t.Kind() != reflect.Pointer || t.Elem().Kind() != reflect.Struct || t.Elem().PkgPath() == contextType.PkgPath() || govalue.StandsForActor(t) {
		return false
	}
	if slices.ContainsFunc(s.options.Components, func(c Component) bool { return c.World == t }) {
		return true
	}
	given := slices.Clone(s.componentTypes)
	for _, m := range s.options.Modules {
		for _, member := range m.Members {
			if v := reflect.ValueOf(member); v.Kind() == reflect.Func {
				given = slices.AppendSeq(given, v.Type().Outs())
			}
		}
	}
	for _, x := range s.exposed {
		if x == nil {
			continue
		}
		for _, f := range x.fields {
			given = append(given, f.Type)
		}
		for _, m := range x.methods {
			given = slices.AppendSeq(given, m.Type.Outs())
		}
	}
	return !slices.ContainsFunc(given, func(g reflect.Type) bool {
		return g == t || g == t.Elem() || slices.Contains([]reflect.Kind{reflect.Slice, reflect.Array, reflect.Map}, g.Kind()) && g.Elem() == t
	})
}

// Components lists the game's components.
func (s *Scripts) Components() []Component { return s.options.Components }

var worldMethods = []string{"CanSee", "Find", "MakeNoise", "Near", "PathLength", "Spawn"}

// checkMembers warns of members of world, of pawn and of its components that nothing can have.
func (s *Scripts) checkMembers(files []*compile.Usage, faults *fault.List) {
	// Which exposed type will be the world is known only when a host is made.
	ofWorld, ofPawn := slices.Clone(worldMethods), slices.Clone(actorMethods)
	for _, g := range s.GameTypes() {
		if ofWorld = append(ofWorld, s.exposed[g.Type].names()...); g.Role != AsComponent {
			ofPawn = append(ofPawn, s.exposed[g.Type].names()...)
		}
	}
	found := 0
	for _, u := range files {
		for _, r := range u.Members {
			owner, known := "the world", ofWorld
			switch component, isComponent := strings.CutPrefix(r.Global, "pawn."); {
			case isComponent && s.components[component] != nil && !s.components[component].isValue:
				owner, known = "the component "+component, s.exposed[s.components[component].Type].names()
			case isComponent:
				continue
			case r.Global == "pawn":
				owner, known = "an actor", ofPawn
			}
			if slices.Contains(known, r.Field) || found == maxSuggestions {
				continue
			}
			// Without the game's options, its own members cannot be told from mistakes.
			if hint := fault.Suggest(r.Field, known); hint != "" || len(s.exposed) > 0 {
				found++
				faults.Warnf("unknown-field", r.Pos, "%s has no member %.60q%s", owner, r.Field, cmp.Or(hint, "; the game has exposed none of that name"))
			}
		}
	}
}
