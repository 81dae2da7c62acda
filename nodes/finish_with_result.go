package nodes

import "github.com/btlua/btlua/host"

var finishWithResult = &host.Type{
	Kind: host.Task, Name: "FinishWithResult", Trusted: true,
	Doc:    "Ends at once with a given result.",
	Params: []host.Param{resultParam("The result.")},
	Build: func(args *host.Args) host.Hooks {
		result := args.Arg("result")
		hooks := host.Hooks{Execute: func(c host.Context) host.Status { return resultOf(c, result) }}
		switch result.Literal().Text() {
		case host.Succeeded.String():
			hooks.Outcome = host.AlwaysSucceeds
		case host.Failed.String():
			hooks.Outcome = host.AlwaysFails
		}
		return hooks
	},
}
