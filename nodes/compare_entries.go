package nodes

import (
	"math"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

// floatsAlike is how far apart two floats may be and still count as equal.
const floatsAlike = 0.0001

var compareEntries = &host.Type{
	Kind: host.Decorator, Name: "CompareBBEntries", Trusted: true,
	Doc: "Compares two keys of one type; floats less than 0.0001 apart are equal. " +
		"While it observes, any change of either key interrupts, whatever the answer.",
	Params: []host.Param{
		key("a", blackboard.Any, "One key."),
		key("b", blackboard.Any, "The other key."),
		choice("op", "Whether they must be equal or differ.", "==", "!="),
	},
	Build: func(args *host.Args) host.Hooks {
		a, b, op := args.Arg("a"), args.Arg("b"), args.Arg("op")
		if a.Key.Type&b.Key.Type == 0 {
			args.Errorf(b, "CompareBBEntries needs keys of one type, but %q is %s and %q is %s",
				a.Key.Name, a.Key.Describe(), b.Key.Name, b.Key.Describe())
		}
		return host.Hooks{
			Watch: []*host.Arg{a, b},
			Condition: func(c host.Context) (bool, error) {
				x, y := a.Value(c), b.Value(c)
				equal := x.Equal(y) || x.Type() == blackboard.Float && math.Abs(x.Number()-y.Number()) < floatsAlike
				return equal == (op.Text(c) == "=="), nil
			},
			KeyChanged: func(c host.Context) host.Status {
				c.Signal(host.Interrupt)
				return host.Running
			},
			Describe: func(c host.Context) string { return describeKey(a)(c) + ", " + describeKey(b)(c) },
		}
	},
}
