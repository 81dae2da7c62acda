package nodes_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

type sword struct{}

func (sword) Class() string { return "Sword" }

func TestWorldConditions(t *testing.T) {
	const tags, class = "CheckGameplayTagsOnActor ", "IsBBEntryOfClass "
	armed := cues{1: set("thing", blackboard.ObjectValue(sword{}))}
	for decorator, passes := range map[string]bool{
		tags + `tags = ["law", "foe"]`:                       true,
		tags + `tags = ["law", "foe"], match = "all"`:        false,
		tags + `tags = ["law", "armed"], match = "all"`:      true,
		tags + `tags = ["law.guard.chief"]`:                  false,
		tags + `tags = []`:                                   false,
		tags + `tags = [], match = "all"`:                    true,
		tags + `tags = ["foe"], actor = "$foe"`:              true,
		tags + `tags = [], match = "all", actor = "$nobody"`: false,

		class + `key = "foe", class = "$kind"`:     true,
		class + `key = "foe", class = "Person"`:    true,
		class + `key = "pet", class = "Person"`:    false,
		class + `key = "nobody", class = "Person"`: false,
		class + `key = "thing", class = "Sword"`:   true,
		class + `key = "thing", class = "Person"`:  false,
		class + `key = "kind", class = "Person"`:   true,
		class + `key = "kind", class = "Dog"`:      false,

		`IsAtLocation target = [0.75, 0]`:                     true,
		`IsAtLocation target = [0.75, 0], overlap = false`:    false,
		`IsAtLocation target = "$foe", radius = 3.25`:         true,
		`IsAtLocation target = "$foe", radius = 3.2`:          false,
		`IsAtLocation target = [0, 0, 9]`:                     false,
		`IsAtLocation target = [0, 0, 9], distance = "2d"`:    true,
		`IsAtLocation target = [9, 9, -0.5], distance = "z"`:  true,
		`IsAtLocation target = [0, 0, -9], distance = "z"`:    false,
		`IsAtLocation target = "$nowhere"`:                    false,
		`DoesPathExist to = [30, 0]`:                          true,
		`DoesPathExist to = [30, 0], query = "straight"`:      false,
		`DoesPathExist to = "$foe", query = "straight"`:       true,
		`DoesPathExist to = "$foe", from = [101, 0]`:          false,
		`DoesPathExist to = [101, 0], query = "hierarchical"`: true,
		`DoesPathExist to = [101, 0], filter = "flying"`:      true,
		`DoesPathExist to = "$nobody"`:                        false,
		`DoesPathExist to = "$foe", from = "$nowhere"`:        false,
		`ConeCheck observed = "$foe"`:                         true,
		`ConeCheck observed = "$pet"`:                         false,
		`ConeCheck observed = "$pet", direction = [0, 1]`:     true,
		`ConeCheck observed = [0, 0], origin = "$pet"`:        true,
		`ConeCheck observed = "$nobody", half_angle = 180`:    false,
		`ConeCheck observed = "$foe", origin = "$nobody"`:     false,
		`ConeCheck observed = "$foe", direction = "$nobody"`:  false,
		`ConeCheck observed = [9, 1], direction = "$foe"`:     true,
		`ConeCheck observed = "$foe", origin = "$foe"`:        false,
		`ConeCheck observed = "$foe", half_angle = 0`:         false,
	} {
		want := map[bool]string{true: "2 succeeded", false: "1 failed"}
		expectScenes(t, []scene{
			{node("FinishWithResult", decorator), armed, want[passes]},
			{node("FinishWithResult", decorator+", invert = true"), armed, want[!passes]},
		})
	}
	expectScenes(t, []scene{{node("FinishWithResult", `DoesPathExist to = "$foe", filter = "swimming"`), nil, `1 no filter "swimming"; 1 failed`}})
}

func guarded(decorator string) string {
	return node(composite("Selector", node(idle+`, name = "high"`, decorator), node(idle+`, name = "low"`)))
}

func TestWorldObservers(t *testing.T) {
	expectScenes(t, []scene{
		{
			guarded(`IsBBEntryOfClass key = "foe", class = "Person", aborts = "both"`),
			cues{3: set("foe", blackboard.ActorValue(guard)), 5: set("foe", blackboard.ActorValue(dog)), 7: set("foe", blackboard.ActorValue(thief))},
			"5 high aborted; 7 low aborted",
		},
		{guarded(`ConeCheck observed = "$foe", aborts = "both"`), cues{3: put(thief, 4, 3), 5: put(thief, 3, 4), 7: put(guard, 0, 4)}, "5 high aborted; 7 low aborted"},
		{guarded(`ConeCheck observed = "$foe", aborts = "both"`), cues{5: destroy(thief)}, "5 high aborted"},
		{guarded(`KeepInCone observed = "$pet"`), cues{3: put(dog, 2, 3), 5: put(guard, -2, 0)}, "5 high aborted"},
		{guarded(`KeepInCone observed = "$pet", origin = "$foe"`), cues{3: destroy(dog)}, ""},
	})
}

func TestAConeFromAVectorNeedsADirection(t *testing.T) {
	_, err := loadTree(node(idle, `ConeCheck origin = "$spot", observed = "$foe"`))
	if want := `is a vector, which faces no way; add a "direction"`; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestNodesSayWhatTheyLack(t *testing.T) {
	const task, condition, service = "; 2 failed", "; 1 failed", ""
	when := func(decorator string) string { return node("FinishWithResult", decorator+", invert = true") }
	for _, c := range []struct {
		name, lacks, root, end string
		usesPawn               bool
	}{
		{"MoveTo", "Movement", node(`MoveTo target = "$nowhere"`), task, true},
		{"MoveDirectlyToward", "Movement", node(`MoveDirectlyToward target = [1, 0]`), task, true},
		{"RotateToFaceBBEntry", "Focus", node(`RotateToFaceBBEntry target = [1, 0]`), task, true},
		{"MakeNoise", "Effects", node(`MakeNoise`), task, true},
		{"PlaySound", "Effects", node(`PlaySound sound = "bell"`), task, true},
		{"PlayAnimation", "Effects", node(`PlayAnimation animation = "wave"`), task, true},
		{"CheckGameplayTagsOnActor", "Actors", when(`CheckGameplayTagsOnActor tags = ["law"]`), condition, true},
		{"IsBBEntryOfClass", "Actors", when(`IsBBEntryOfClass key = "foe", class = "Dog"`), condition, false},
		{"IsAtLocation", "Actors", when(`IsAtLocation target = [1, 0]`), condition, true},
		{"DoesPathExist", "Paths", when(`DoesPathExist to = [1, 0]`), condition, true},
		{"ConeCheck", "Actors", when(`ConeCheck observed = [1, 0]`), condition, true},
		{"KeepInCone", "Actors", node(idle, `KeepInCone observed = [0, 1]`), service, true},
		{"DefaultFocus", "Focus", serving(idle, `DefaultFocus key = "spot"`), service, true},
		{"Sight", "Proximity", serving(idle, `Sight into = "foe"`), service, true},
		{"Hearing", "Hearing", serving(idle, `Hearing into = "spot"`), service, true},
	} {
		w := newFakeWorld()
		check := func(offered any, pawn world.ActorID, lack string) {
			got := newStage(t, c.root, w, offered, pawn).play(9, cues{3: unset("spot")})
			if want := "1 " + c.name + " needs " + lack + "run a scene" + c.end; got != want {
				t.Errorf("%s\n got: %s\nwant: %s", c.root, got, want)
			}
		}
		check(nil, 0, "a world with "+c.lacks+", but there is no world; ")
		blind := struct{ world.Vision }{w}
		check(blind, guard, "a world with "+c.lacks+", but "+whyNot[c.lacks](blind)+"; implement world."+c.lacks+", or ")
		if c.usesPawn {
			check(w, 0, "a pawn, but the agent has none; spawn it with one, or ")
		}
	}
}

type brokenWorld struct{ *fakeWorld }

func (brokenWorld) MoveStatus(world.ActorID, world.MoveID) world.MoveStatus { panic("no legs") }

func TestAWorldsPanicIsAnErrorOfTheNode(t *testing.T) {
	w := newFakeWorld()
	got := newStage(t, node("MoveTo target = [9, 0]"), w, brokenWorld{w}, guard).play(3, nil)
	if want := "1 walk {9 0 0}; 1 the Go code of MoveTo panicked: no legs; 1 halt; 2 failed"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestADestroyedActorIsForgotten(t *testing.T) {
	bothWorlds(func(w *fakeWorld, offered any) {
		s := newStage(t, guarded(`Blackboard key = "foe", aborts = "self"`), w, offered, guard)
		victim, err := s.host.Spawn(host.Spawning{Tree: s.agent.Tree(), Pawn: thief})
		s.must(err)
		s.play(3, nil)
		w.destroy(thief)
		s.play(4, nil)

		// A Notifier tells at once; a polled world is found out as the next frame begins.
		want := "4 low aborted; 4 aborted; 4 high aborted"
		if _, tells := offered.(world.Notifier); tells {
			want = "3 low aborted; 3 aborted; 4 high aborted"
		}
		if got := strings.Join(s.account, "; "); got != want {
			t.Errorf("in a %T\n got: %s\nwant: %s", offered, got, want)
		}
		if !victim.Removed() || s.host.AgentOf(thief) != nil || s.host.Len() != 1 {
			t.Errorf("in a %T its agent is still there", offered)
		}
		set("nobody", blackboard.ActorValue(thief))(s)
		for key, want := range map[string]world.ActorID{"foe": 0, "nobody": 0, "pet": dog} {
			if got, _ := s.agent.Get(key); got.Actor() != want {
				t.Errorf("in a %T %q holds %v, want %v", offered, key, got.Actor(), want)
			}
		}
	})
}

func TestAPawnIsDestroyedInItsOwnTurn(t *testing.T) {
	bothWorlds(func(w *fakeWorld, offered any) {
		doom := &host.Type{Kind: host.Service, Name: "Doom", Build: func(*host.Args) host.Hooks {
			return host.Hooks{Tick: func(host.Context, float64) host.Status {
				w.destroy(guard)
				return host.Running
			}}
		}}
		s := newStage(t, serving("MoveTo target = [9, 0]", "Doom"), w, offered, guard, doom)
		if s.play(3, nil); !s.agent.Removed() || s.host.Errors() != 0 {
			t.Errorf("in a %T the agent stays or has errors: %q", offered, s.account)
		}
	})
}

func TestWorldNodesDescribeThemselves(t *testing.T) {
	for root, want := range map[string]string{
		node(`MoveTo target = "$foe"`):                                             "4.00 m from thief",
		node(`RotateToFaceBBEntry target = "$pet"`):                                "90 degrees off",
		node(`PlayAnimation animation = "wave"`):                                   "0.20 s left",
		node(`PlayAnimation animation = "wave", looping = true`):                   "looping",
		node(`WaitForMessage message = "go"`):                                      `waits for "go"`,
		node(`WaitForMessage message = "go", timeout = 2`):                         `waits for "go", 1.90 s left`,
		serving(idle, `Sight into = "nobody"`):                                     "nobody = thief",
		guarded(`IsBBEntryOfClass key = "pet", class = "Dog", aborts = "self"`):    "pet is of class Dog",
		guarded(`IsBBEntryOfClass key = "nobody", class = "Dog", aborts = "both"`): "nobody has no class",
	} {
		w := newFakeWorld()
		s := newStage(t, root, w, w, guard)
		s.play(1, nil)
		if got := slices.Concat(s.agent.Live(), s.agent.Tasks())[0].Describe(); got != want {
			t.Errorf("%s: got %q, want %q", root, got, want)
		}
	}
}

var whyNot = map[string]func(any) string{
	"Actors": world.WhyNot[world.Actors], "Effects": world.WhyNot[world.Effects], "Focus": world.WhyNot[world.Focus],
	"Hearing": world.WhyNot[world.Hearing], "Movement": world.WhyNot[world.Movement], "Paths": world.WhyNot[world.Paths],
	"Proximity": world.WhyNot[world.Proximity],
}
