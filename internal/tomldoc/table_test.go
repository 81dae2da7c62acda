package tomldoc

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
)

type scene struct {
	Map    string
	Lit    bool
	Scale  float64
	Count  int
	Tags   []string
	Wind   float64
	Actors []string
}

func readScene(t *testing.T, text string) (scene, fault.List) {
	var faults fault.List
	top := NewTable("a scene", diag.Pos{File: "f", Line: 1, Column: 1}, mustParse(t, text), &faults)
	top.Require("map")
	s := scene{
		Map: top.String("map", "none"), Lit: top.Bool("lit", true), Scale: top.Number("scale", 1),
		Count: top.Int("count", 1, 1, 9), Tags: top.Strings("tags"),
		Wind: top.Table("weather", "the weather").Number("wind", 0),
	}
	for _, actor := range top.Tables("actors", "an actor") {
		actor.Require("name")
		s.Actors = append(s.Actors, actor.String("name", "?"))
		actor.RejectUnknown()
	}
	top.RejectUnknown()
	return s, faults.Sorted()
}

func TestTableReadsValues(t *testing.T) {
	got, faults := readScene(t, `map = "yard"
lit = false
scale = 2
count = 3.0
tags = ["a", "b"]
weather.wind = 0.5
[[actors]]
name = "anna"`)
	want := scene{"yard", false, 2, 3, []string{"a", "b"}, 0.5, []string{"anna"}}
	if diff := cmp.Diff(want, got); diff != "" || len(faults) > 0 {
		t.Error(diff, faults)
	}
}

func TestTableReportsEveryFaultAndFallsBack(t *testing.T) {
	got, faults := readScene(t, `mpa = "yard"
lit = "yes"
scale = inf
count = 2.5
tags = ["a", true]
weather = []
actors = [1, { age = 3 }, { name = {} }]`)
	if diff := cmp.Diff(scene{"none", true, 1, 1, []string{"a"}, 0, []string{"?", "?"}}, got); diff != "" {
		t.Error(diff)
	}
	want := []string{
		`f:1:1: error: a scene has no setting "mpa"; did you mean "map"?`,
		`f:1:1: error: a scene needs "map"`,
		`f:2:7: error: "lit" must be true or false, not the text "yes"`,
		`f:3:9: error: "scale" must be a number, not infinity`,
		`f:4:9: error: "count" must be a whole number from 1 to 9, not the number 2.5`,
		`f:5:14: error: each entry of "tags" must be text in quotes, not true`,
		`f:6:11: error: "weather" must be a table, not a list`,
		`f:7:11: error: each entry of "actors" must be a table, not the number 1`,
		`f:7:14: error: an actor needs "name"`,
		`f:7:16: error: an actor has no setting "age"; it can have name`,
		`f:7:36: error: "name" must be text in quotes, not a table`,
	}
	if diff := cmp.Diff(want, strings.Split(faults.String(), "\n")); diff != "" {
		t.Error(diff)
	}
}
