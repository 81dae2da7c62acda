package worlds

import (
	"testing"

	"github.com/btlua/btlua/tests/internal/rig"
)

func TestUnknownNamesWarn(t *testing.T) {
	const gard = `the scene declares no class "Gard"; did you mean "Guard"?`
	expectPrints(t, map[string]string{`print(anna:IsA("Gard"), hen:IsA("Human"))`: "nodes/try.lua:2: " + gard + "\nfalse false"})
	for root, want := range map[string]string{
		`{ type = "Wait", decorators = [{ type = "IsBBEntryOfClass", key = "foe", class = "Gard" }] }`: "trees/main.toml:1:39: " + gard,
		`{ type = "RunEQSQuery", query = "guards", into = "foe" }`:                                     "trees/main.toml:1:8: " + gard,
		`{ type = "PlayAnimation", animation = "wav" }`:                                                `trees/main.toml:1:8: the world has no animation "wav"`,
	} {
		r := start(t, rig.Files{
			"scenes/yard.toml":    "animations = { wave = 1 }\n" + yard,
			"trees/main.toml":     "root = " + root + "\n" + `blackboard = { foe = "actor" }`,
			"queries/guards.toml": `generator = { type = "Actors", radius = 9, class = "Gard" }`,
		})
		if got := r.stepTo(3).said(); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", root, got, want)
		}
	}
}

func TestTagsAreAList(t *testing.T) {
	expectPrints(t, map[string]string{
		`anna:AddTag("Armed") print(table.concat(anna.tags, " "), #hen.tags)`: "Armed Faction.Town 0",
		`print(world:Spawn{ at = hen, tags = anna.tags }.tags[1])`:            "Faction.Town",
	})
}

func TestAPlaceMayBeAList(t *testing.T) {
	expectPrints(t, map[string]string{
		`hen.home = { 5, 2 } hen:Teleport(hen.home) print(hen.position.x, world:Near({ 5, 2, 0 }, 1)[1])`: "5 hen",
		`print(agent:MoveTo({ 1, 2 }), world:CanSee({ 0, 0 }, { 4, 0 }))`:                                 "true false",
		`print(world:Spawn{ at = hen }.position.x, world:Spawn{ at = { 5, 1 } }.position.x)`:              "4 5",
	})
}

func TestMistakesWithActorsGiveAdvice(t *testing.T) {
	expectErrors(t, map[string]string{
		`anna.tags = {}`:     "use AddTag(tag) and RemoveTag(tag)",
		`anna.tags[1] = "x"`: "use AddTag(tag) and RemoveTag(tag)",
		`anna.facing = 90`:   "turn it with RotateToFaceBBEntry",
		`print(anna.facing)`: "read forward",
		`anna.bag[1] = "x"`:  "a copy of a key, a prop",
		`anna:Destory()`:     `(a nil value); did you mean "Destroy"?`,
		`anna:MoveTo(hen)`:   "MoveTo is a method of the agent, as in agent:MoveTo(...)",

		`anna:Teleport({ 1 })`:           "list of two or three numbers expected",
		`anna:Teleport({ 1, 1, 1, 1 })`:  "list of two or three numbers expected",
		`anna:Teleport({ 1, 1, z = 1 })`: "list of two or three numbers expected",

		`world:Spawn{ position = vec(1, 1) }`:            `did you mean "at"?`,
		`hen:Destroy() world:Spawn{ at = hen }`:          "at is an actor that has been destroyed",
		`world:Spawn{ at = hen, props = { speed = 1 } }`: `a prop cannot be called "speed"`,

		`print(anna + 1)`:          "local 'anna' (an actor value)",
		`print("at " .. agent.bb)`: "field 'bb' (a blackboard value)",
		`anna.position()`:          "field 'position' (a vector value)",
		`print(anna.position < 1)`: "attempt to compare vector with number",
		`print(anna < hen)`:        "attempt to compare two actor values",
		`math.floor(anna)`:         "number expected, got actor",
	})
}
