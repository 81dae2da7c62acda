package schema

import (
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/tools/internal/reference"
)

func queryFile(entries []reference.Entry) object {
	names := slices.DeleteFunc(blackboard.TypeNames(), func(name string) bool { return name == "enum" })
	paramType := oneOf(append(names, "place"))
	table := closed(object{"type": paramType, "default": anything, "note": note}, "type")
	param := fork(anyTable, table, either(paramType, typed("number"), typed("boolean")))
	file := closed(object{
		"params":    explained(`What a node's "with" can give. Steps read them as "$name".`, tableOf(param)),
		"generator": explained("What offers the items.", byType(entries, nil, reference.Generator)),
		"tests":     explained("What filters and scores the items.", listOf(byType(entries, nil, reference.Test))),
		"note":      note,
	}, "generator")
	return with(file, object{"definitions": define(entries, map[reference.Kind]object{reference.Generator: {}, reference.Test: {}})})
}

func sceneFile() object {
	notNegative := object{"type": "number", "minimum": 0}
	actor := closed(object{
		"name":       text("The name by which keys and scripts find the actor."),
		"class":      text("The actor's class."),
		"at":         explained("Where it stands, as [x, y].", vector),
		"facing":     explained("Degrees from +x towards +y.", typed("number")),
		"speed":      explained("Metres a second.", notNegative),
		"radius":     explained("Metres.", notNegative),
		"tags":       explained(`Dotted names, such as "Faction.Town".`, listOf(typed("string"))),
		"props":      explained("Values that scripts read and write as fields of the actor.", anyTable),
		"tree":       text("Gives the actor an agent that runs this tree."),
		"blackboard": explained("First values of the agent's keys. An actor is given by its name.", anyTable),
		"count":      explained("With more than 1, they spread over the free cells nearby.", object{"type": "integer", "minimum": 1}),
		"note":       note,
	}, "at")
	return closed(object{
		"map":        text("A map file in the Moving AI format, beside the scene."),
		"rows":       explained(`The map itself: "." is floor and "@" is wall.`, listOf(typed("string"))),
		"classes":    explained("The parent of each class.", tableOf(typed("string"))),
		"animations": explained("The seconds that each animation lasts.", tableOf(notNegative)),
		"actors":     listOf(actor),
		"note":       note,
	})
}

func blackboardFile() object {
	return closed(object{
		"parent":     text("The blackboard file whose keys this one has too."),
		"blackboard": explained("The keys.", tableOf(key())),
		"note":       note,
	})
}

func manifestFile() object {
	return closed(object{
		"name":             text("The mod's name, as in \"mod:tree\". Without it, that of the folder."),
		"version":          text("The mod's version."),
		"description":      text("What the mod is for."),
		"author":           text("Who made it."),
		"license":          text(`The terms of its use, such as "MIT".`),
		"homepage":         text("Where to find out more."),
		"depends":          explained(`Mods that must be loaded, and whose names this one may use: "colony" or "colony >= 1.2".`, listOf(typed("string"))),
		"conflicts":        explained(`Mods that cannot be loaded with this one: "wolves" or "wolves < 2".`, listOf(typed("string"))),
		"optional_depends": explained("Mods that load before this one if they are there.", listOf(typed("string"))),
	})
}
