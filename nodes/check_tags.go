package nodes

import (
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

var checkTags = &host.Type{
	Kind: host.Decorator, Name: "CheckGameplayTagsOnActor", Modes: neverObserves,
	Doc: "Passes if an actor has any or all of some tags. Having \"a.b\" counts as having \"a\".",
	Params: []host.Param{
		optional("actor", blackboard.Actor, "Whose tags to test; the pawn if left out."),
		required("tags", blackboard.Tags, "The tags to look for."),
		choice("match", "How many the actor must have. With no tags listed, any fails and all passes.", "any", "all"),
	},
	Build: func(args *host.Args) host.Hooks {
		who, tags, match := args.Arg("actor"), args.Arg("tags"), args.Arg("match")
		return host.Hooks{Condition: func(c host.Context) (bool, error) {
			at, err := locate(c, who)
			if err != nil || !at.found {
				return false, err
			}
			actor, _ := c.Host().Actor(at.Actor)
			if match.Text(c) == "all" {
				return hasAllTags(actor.Tags, tags.Value(c).Tags()), nil
			}
			return hasAnyTag(actor.Tags, tags.Value(c).Tags()), nil
		}}
	},
}

func hasAnyTag(has, wanted []string) bool {
	return slices.ContainsFunc(wanted, func(tag string) bool { return blackboard.HasTag(has, tag) })
}

func hasAllTags(has, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(tag string) bool { return !blackboard.HasTag(has, tag) })
}
