package modfiles_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/modfiles"
)

var mapFiles = map[string]string{
	"yard.map":   "\ufefftype octile\r\nheight 2\r\nwidth 4\r\nmap\r\n...@\r\n....\r\n",
	"padded.map": "type octile\nheight 2\nwidth 2\nmap\n..  \n..\n",
	"ragged.map": "type octile\nheight 2\nwidth 2\nmap\n..\n.\n",
}

func parseScene(text string) (*modfiles.Scene, fault.List) {
	var faults fault.List
	scene := modfiles.ParseScene(modfiles.ParseDocument("mod", "yard", "s", []byte(text), &faults), func(path string, _ diag.Pos) (string, []byte, bool) {
		text, ok := mapFiles[path]
		return "scenes/" + path, []byte(text), ok
	}, &faults)
	return scene, faults.Sorted()
}

const yard = `map = "yard.map"
note = "all that a scene can say"
[classes]
Guard = "Human"
[animations]
wave = 2.5
[[actors]]
name = "cub"
class = "Human"
at = [0, 0]
count = 2
[[actors]]
name = "anna"
class = "Guard"
at = [0, 0]
facing = 90
speed = 0
radius = 0.5
tags = ["Faction.Town"]
props = { health = 100 }
tree = "guard"
blackboard = { post = [2, 3] }
`

func TestBuild(t *testing.T) {
	scene, faults := parseScene(yard)
	if scene == nil {
		t.Fatal(faults)
	}
	for range 2 {
		built, ids, err := scene.Build()
		if err != nil {
			t.Fatal(err)
		}
		anna, _ := built.Actor(built.Find("anna"))
		cub1, _ := built.Actor(built.Find("cub1"))
		cub2, _ := built.Actor(built.Find("cub2"))
		entry := scene.Actors[1]
		for want, got := range map[string]any{
			"[[1 2] [3]]": ids,
			"{anna Guard {0 0 0} {0 1 0} 0.5 0 [Faction.Town]}": anna,
			"{1 1 0}":                cub1.Position.Add(cub2.Position), // the two cells beside anna
			"100":                    built.Prop(3, "health").Number(),
			"true":                   built.Derives("Guard", "Human"),
			"2.5 true":               fmt.Sprint(built.PlayAnimation(3, "wave", false)),
			"[mod yard s:1:1]":       []any{scene.Mod, scene.Name, scene.Pos},
			"[12 guard s:21:8 post]": []any{entry.Pos.Line, entry.Tree, entry.TreePos, entry.Blackboard[0].Name},
		} {
			if fmt.Sprint(got) != want {
				t.Errorf("got %v, want %s", got, want)
			}
		}
		built.Destroy(3) // which the next build must not feel
	}
}

func TestAnEmptyAnimationsTableIsNotAnAbsentOne(t *testing.T) {
	for text, want := range map[string]bool{`rows = ["."]`: true, "rows = ['.']\n[animations]": false} {
		if scene, faults := parseScene(text); scene == nil || (scene.Setup.Animations == nil) != want {
			t.Errorf("%q gives %+v, %v", text, scene, faults)
		}
	}
}

func TestABlackboardWithoutATreeWarns(t *testing.T) {
	scene, faults := parseScene(row + `actors = [{at = [0, 0], blackboard = {hp = 1}}]`)
	if scene == nil || len(faults) != 1 || !strings.HasPrefix(faults[0].String(), `s:2:38: warning: this actor has no "tree"`) {
		t.Errorf("got %v", faults)
	}
}

func TestRowsMayEndInBlanks(t *testing.T) {
	for _, text := range []string{`rows = [".. ", "..\t "]`, `map = "padded.map"`} {
		if scene, faults := parseScene(text); scene == nil || fmt.Sprint(scene.Setup.Map.Size()) != "2 2" {
			t.Errorf("%s gives %v", text, faults)
		}
	}
}

const row = "rows = ['..@']\n"

// Each fault is given by its position and a part of its message.
var faulty = []struct{ text, faults string }{
	{``, `s:1:1 needs a map`},
	{row + `map = "yard.map"`, `s:1:1 not both`},
	{`map = "nope.map"`, `s:1:7 no map file "nope.map"`},
	{`map = 3`, `s:1:7 not the number 3`},
	{`map = "ragged.map"`, `scenes/ragged.map:6:2 row`},
	{`rows = ["..", ".?"]`, `s:1:17 ?`},
	{`rows = []`, `s:1:8 row`},
	{`rows = [1]`, `s:1:9 must be text`},
	{row + `actors = [{at = [0, 0], props = {speed = 1, agent = 2}}]`, `s:2:33 cannot be called "agent"|s:2:33 give speed beside props`},
	{row + `actor = []`, `s:2:1 did you mean "actors"?`},
	{row + `actors = [1, {}]`, `s:2:11 must be a table|s:2:14 needs "at"`},
	{row + `actors = [{at = [2, 0]}, {at = [3, 0]}]`, `s:2:17 inside a wall|s:2:32 off the map`},
	{row + `actors = [{at = 1}, {at = [1]}, {at = [0, "a"]}]`, `s:2:17 the number 1|s:2:27 a list of 1|s:2:43 must be a number`},
	{row + `actors = [{at = [0, 0], count = 2}, {at = [1, 0]}]`, `s:2:33 free cells for 1`},
	{row + `actors = [{at = [0, 0], count = 0, speed = -1, facng = 1}]`, `s:2:33 whole number|s:2:44 0 or more|s:2:48 "facing"?`},
	{row + `actors = [{name = "a", at = [2, 0]}, {name = "a", at = [0, 0]}]`, `s:2:29 wall|s:2:46 already an actor named "a"`},
	{"classes.Guard = ''\nactors = [{at = [9, 9], class = 'Gard'}]", `s:1:1 needs a map|s:2:33 did you mean "Guard"?`},
	{row + "[classes]\nC = 'A'\nA = 'B'\nB = 'A'\nD = 'D'\nE = 1", `s:4:1 A -> B -> A|s:6:1 D -> D|s:7:5 the parent of class "E"`},
	{row + "[animations]\na = -1\nb = 'long'", `s:3:5 0 or more seconds|s:4:5 the text "long"`},
}

func TestFaultsOfScenes(t *testing.T) {
	for _, c := range faulty {
		scene, faults := parseScene(c.text)
		wanted := strings.Split(c.faults, "|")
		ok := scene == nil && len(faults) == len(wanted)
		for i := 0; ok && i < len(wanted); i++ {
			at, part, _ := strings.Cut(wanted[i], " ")
			ok = faults[i].Pos.String() == at && strings.Contains(faults[i].Words(), part)
		}
		if !ok {
			t.Errorf("%s\ngives:\n%v\nwant: %s", c.text, faults, c.faults)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(yard)
	for _, c := range faulty {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		scene, faults := parseScene(text)
		if (scene == nil) != faults.HasErrors() {
			t.Fatalf("scene %v with faults %v", scene, faults)
		}
		for _, fault := range faults {
			if fault.File == "" || fault.Line < 1 {
				t.Errorf("a fault without a place: %v", fault)
			}
		}
		if scene == nil {
			return
		}
		built, _, err := scene.Build()
		if err != nil {
			t.Fatalf("a scene without faults cannot be built: %v", err)
		}
		for id := range built.All() {
			if actor, _ := built.Actor(id); !built.Walkable(actor.Position) {
				t.Errorf("%+v stands in a wall", actor)
			}
		}
	})
}
