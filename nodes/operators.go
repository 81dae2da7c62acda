package nodes

import (
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

// keyTest is the test of one key that Blackboard and ConditionalLoop make. It
// has the form of a Condition hook, and never fails with an error.
type keyTest = func(host.Context) (bool, error)

var keyTestParams = []host.Param{
	key("key", blackboard.Any, "The key to test."),
	choice("op", "The test. A key is set unless it is false, 0, \"\", the first enum value or unset.",
		"set", "not_set", "==", "!=", "<", "<=", ">", ">=", "contains", "not_contains"),
	optional("value", blackboard.Any, "What to compare with; needed by every test but set and not_set. A key given here is read, but not observed."),
	choice("notify", "With value_change, a change that leaves the test passing restarts the running branch.",
		"result_change", "value_change"),
}

func buildKeyTest(args *host.Args) keyTest {
	key, op, value := args.Arg("key"), args.Arg("op"), args.Arg("value")
	if key.Key.Type == blackboard.Any { // its declaration is faulty
		return func(host.Context) (bool, error) { return false, nil }
	}
	if value.Given {
		operand := *key.Key
		if operand.Type == blackboard.Int {
			operand.Type = blackboard.Float
		}
		args.Conform(value, &operand)
	}
	if op.Key == nil {
		return buildOperator(args, op.Literal().Text())
	}
	tests := make([]keyTest, len(op.Key.Values))
	for i, name := range op.Key.Values {
		tests[i] = buildOperator(args, name)
	}
	return func(c host.Context) (bool, error) { return tests[int(op.Number(c))](c) }
}

func buildOperator(args *host.Args, op string) keyTest {
	key, value := args.Arg("key"), args.Arg("value")
	typ := key.Key.Type
	if op == "set" || op == "not_set" {
		if value.Given && args.Arg("op").Key == nil {
			args.Warnf(value, "op = %q does not look at \"value\"; to compare with it, add op = \"==\"", op)
		}
		wanted := op == "set"
		return func(c host.Context) (bool, error) { return key.Value(c).IsSet() == wanted, nil }
	}
	if !value.Given {
		args.Errorf(args.Arg("op"), "op = %q needs a \"value\" to compare with", op)
	}
	takes := blackboard.Number | blackboard.Enum
	switch op {
	case "==", "!=":
		takes = blackboard.Any
	case "contains", "not_contains":
		takes = blackboard.String | blackboard.Tags
	}
	wanted := op == "==" || op == "contains"
	switch {
	case typ&takes == 0:
		args.Errorf(args.Arg("op"), "op = %q needs %s key, but %q is %s", op, takes.Article(), key.Key.Name, key.Key.Describe())
		return nil
	case typ == blackboard.Enum && value.Key != nil && !slices.Equal(key.Key.Values, value.Key.Values):
		args.Errorf(value, "the enums %q and %q have different values, so they cannot be compared", key.Key.Name, value.Key.Name)
		return nil
	case typ&(blackboard.Bool|blackboard.Number|blackboard.Enum) != 0:
		return compareNumbers(op, key, value)
	case takes == blackboard.Any:
		return func(c host.Context) (bool, error) { return key.Value(c).Equal(value.Value(c)) == wanted, nil }
	}
	return func(c host.Context) (bool, error) { return contains(key.Value(c), value.Value(c)) == wanted, nil }
}

// buildRange returns the test as a range of numbers, if it is one.
func buildRange(args *host.Args) *host.Range {
	key, op, value := args.Arg("key"), args.Arg("op"), args.Arg("value")
	if key.Key.Type&^(blackboard.Bool|blackboard.Number|blackboard.Enum) != 0 || op.Key != nil || value.Key != nil {
		return nil
	}
	n := value.Number(host.Context{}) // a literal needs no agent
	switch name := op.Literal().Text(); name {
	case "set", "not_set":
		return &host.Range{Key: key, Outside: name == "set"}
	case "==", "!=":
		return &host.Range{Key: key, Min: n, Max: n, Outside: name == "!="}
	case "<=", ">":
		return &host.Range{Key: key, Min: -forever, Max: n, Outside: name == ">"}
	default:
		return &host.Range{Key: key, Min: n, Max: forever, Outside: name == "<"}
	}
}

func compareNumbers(op string, key, value *host.Arg) keyTest {
	switch op {
	case "==":
		return func(c host.Context) (bool, error) { return key.Number(c) == value.Number(c), nil }
	case "!=":
		return func(c host.Context) (bool, error) { return key.Number(c) != value.Number(c), nil }
	case "<":
		return func(c host.Context) (bool, error) { return key.Number(c) < value.Number(c), nil }
	case "<=":
		return func(c host.Context) (bool, error) { return key.Number(c) <= value.Number(c), nil }
	case ">":
		return func(c host.Context) (bool, error) { return key.Number(c) > value.Number(c), nil }
	}
	return func(c host.Context) (bool, error) { return key.Number(c) >= value.Number(c), nil }
}

func contains(whole, part blackboard.Value) bool {
	if whole.Type() == blackboard.String {
		return strings.Contains(whole.Text(), part.Text())
	}
	for _, tag := range part.Tags() {
		if !blackboard.HasTag(whole.Tags(), tag) {
			return false
		}
	}
	return part.IsSet()
}

// describeKey gives "health = 80".
func describeKey(key *host.Arg) func(host.Context) string {
	return func(c host.Context) string { return key.Key.Name + " = " + show(c, key.Value(c)) }
}
