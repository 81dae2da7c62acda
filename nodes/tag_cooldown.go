package nodes

import (
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

var tagCooldownParams = []host.Param{
	required("tag", blackboard.String, "The cooldown's name, which all of an agent's trees share."),
	number("seconds", 5, "How long the cooldown lasts."),
	flag("add", false, "Add the seconds to the cooldown's last end, in place of the present time."),
}

var tagCooldown = &host.Type{
	Kind: host.Decorator, Name: "TagCooldown", Trusted: true, Modes: cooldownModes,
	Doc: "As Cooldown, but with a named cooldown that several nodes can share.",
	Params: slices.Concat(tagCooldownParams, []host.Param{
		flag("activates", true, "Start the cooldown when the branch is left."),
	}),
	Build: func(args *host.Args) host.Hooks {
		tag, activates, start := args.Arg("tag"), args.Arg("activates"), buildCooldownStart(args)
		return coolingHooks(
			func(c host.Context) float64 {
				end, _ := c.Agent().CooldownEnd(tag.Text(c))
				return end
			},
			func(c host.Context) {
				if activates.Bool(c) {
					start(c)
				}
			},
		)
	},
}

var setTagCooldownDecorator = &host.Type{
	Kind: host.Decorator, Name: "SetTagCooldown", Trusted: true, Modes: neverObserves,
	Doc:    "Starts a named cooldown when its branch is left.",
	Params: tagCooldownParams,
	Build: func(args *host.Args) host.Hooks {
		start := buildCooldownStart(args)
		return host.Hooks{Leave: func(c host.Context, _ host.Status) { start(c) }}
	},
}

var setTagCooldownTask = &host.Type{
	Kind: host.Task, Name: "SetTagCooldown", Trusted: true,
	Doc:    "Starts a named cooldown, and succeeds.",
	Params: tagCooldownParams,
	Build:  func(args *host.Args) host.Hooks { return host.Hooks{Execute: buildCooldownStart(args)} },
}

func buildCooldownStart(args *host.Args) func(host.Context) host.Status {
	tag, seconds, add := args.Arg("tag"), args.Arg("seconds"), args.Arg("add")
	return func(c host.Context) host.Status {
		from, known := c.Agent().CooldownEnd(tag.Text(c))
		if !known || !add.Bool(c) {
			from = c.Time()
		}
		return outcome(c, c.SetCooldownEnd(tag.Text(c), from+seconds.Number(c)))
	}
}
