package host_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua/host"
)

func faultsOf(main, sub string) string {
	mods, err := loadTrees(main, sub, rotate,
		own(host.Composite, "Aimless", host.Hooks{}),
		&host.Type{Kind: host.Task, Name: "Careless", Build: func(args *host.Args) host.Hooks {
			return host.Hooks{Watch: []*host.Arg{args.Arg("target")}}
		}})
	if err == nil {
		err = mods.Warnings()
	}
	// The cases share their keys, and each uses few of them.
	lines := slices.DeleteFunc(strings.Split(err.Error(), "\n"), func(line string) bool { return strings.Contains(line, "uses the key") })
	return strings.ReplaceAll(strings.Join(lines, "\n"), "trees/", "")
}

// A fault's case has ^ just before the place that must be blamed.
func checkFault(t *testing.T, main, sub, want string) {
	t.Helper()
	for name, text := range map[string]string{"main": main, "sub": sub} {
		if before, _, marked := strings.Cut(text, "^"); marked {
			want = fmt.Sprintf("%s.toml:%d:%d: %s", name, strings.Count(before, "\n")+1, len(before)-strings.LastIndex(before, "\n"), want)
		}
	}
	if got := faultsOf(strings.ReplaceAll(main, "^", ""), strings.ReplaceAll(sub, "^", "")); got != want {
		t.Errorf("%s\n got: %s\nwant: %s", main, got, want)
	}
}

const someKeys = "blackboard = { on = 'bool', health = 'int' }\n"

func TestFaultsInNodes(t *testing.T) {
	for _, c := range [][2]string{
		{`{ type = ^"Wiat" }`, `error: unknown task or composite "Wiat"; did you mean "Wait"?`},
		{`{ type = ^"Loop" }`, `error: "Loop" is a decorator, not a task or composite; it belongs in decorators`},
		{`{ type = ^"other:Wait" }`, `error: unknown task or composite "other:Wait": no mod "other" is loaded`},
		{`{ type = ^"Log" }`, `error: Log needs the parameter "text", which takes any value`},
		{`{ type = "Log", ^txet = 1 }`, `error: Log has no parameter "txet"; did you mean "text"?`},
		{`{ type = "Wait", ^interval = 1 }`, `error: Wait has no parameter "interval"; that belongs on a service, and this is a task`},
		{`{ type = "Wait", deviation = ^-1 }`, `error: "deviation" of Wait must be at least 0, not -1`},
		{`{ type = "Wait", seconds = ^"health" }`, `error: "seconds" of Wait takes a float, not the string "health"; to read that key, write "$health"`},
		{`{ type = "Wait", seconds = ^"$helth" }`, `error: "seconds" of Wait: the tree has no key "helth"; did you mean "health"?`},
		{`{ type = "Wait", seconds = ^"$on" }`, `error: "seconds" of Wait takes a float, but the key "on" is a bool`},
		{`{ type = "SetKey", key = ^"$on" }`, `error: "key" of SetKey takes the name of a key, without the $: write "on"`},
		{`{ type = "Increment", key = "health", by = ^0.5 }`, `error: "by" of Increment: the key "health" takes an int, not 0.5`},
		{`{ type = "Wait", children = [^{ type = "Wait" }] }`, `error: Wait is a task, and only a composite can have children`},
		{`^{ type = "Selector" }`, `warning: this Selector has no children, so it does nothing`},
		{`^{ type = "Aimless" }`, `error: the composite Aimless has no Next hook`},
		{`^{ type = "Careless" }`, `error: the Go code that builds Careless panicked: Careless declares no parameter "target"`},
		{`^{ type = "SimpleParallel", children = [{ type = "Wait" }] }`,
			`error: a SimpleParallel needs exactly two children, a main task and a background, but this one has 1`},
		{`{ type = "SimpleParallel", children = [^{ type = "RunBehaviorDynamic", tag = "x" }, { type = "Wait" }] }`,
			`error: a subtree cannot be the main task of a SimpleParallel; it may be the background, the second child`},
	} {
		checkFault(t, someKeys+"root = "+c[0], "", c[1])
	}
}

func TestFaultsInDecorators(t *testing.T) {
	const claim = `{ type = "Blackboard", key = "on", aborts = ^"both" }`
	const underSequence = `Blackboard has aborts = "both", but a Sequence allows its children only "none" or "self": ` +
		`its later children are next steps, not lower priorities; put the branch under a Selector`
	tree := func(parent, decorator string) string {
		return fmt.Sprintf(`%sroot = { type = %q, children = [{ type = "Wait", decorators = [%s] }] }`, someKeys, parent, decorator)
	}
	for _, c := range [][3]string{
		{"Sequence", claim, "error: " + underSequence},
		{"Rotate", claim, `error: Blackboard has aborts = "both", but a Rotate allows its children only "none": they have no fixed order of priority`},
		{"Selector", `{ type = "Cooldown", aborts = ^"self" }`, `error: Cooldown cannot have aborts = "self"; it takes "none" or "lower_priority"`},
		{"Selector", `{ type = "Loop", invert = ^true }`, `error: Loop has no condition, so there is nothing to invert`},
		{"Selector", `^{ type = "Not", of = [] }`, `error: Not needs exactly one decorator in "of", but this one has 0`},
		{"Selector", `{ type = "Blackboard", key = "health", op = ^"<" }`, `error: op = "<" needs a "value" to compare with`},
		{"Selector", `{ type = "Blackboard", key = "on", op = ^"<", value = true }`, `error: op = "<" needs an int or float or enum key, but "on" is a bool`},
		{"Selector", `{ type = "Blackboard", key = "on", value = ^false }`, `warning: op = "set" does not look at "value"; to compare with it, add op = "=="`},
		{"Selector", `{ type = "CompareBBEntries", a = "on", b = ^"health" }`, `error: CompareBBEntries needs keys of one type, but "on" is a bool and "health" is an int`},
	} {
		checkFault(t, tree(c[0], c[1]), "", c[2])
	}
	checkFault(t, "strict = false\n"+tree("Sequence", claim), "", "warning: "+underSequence)
}

func TestFaultsInKeysDoNotBlameTheirUsers(t *testing.T) {
	for _, c := range [][2]string{
		{`k = ^100`, `the key "k" needs the name of a type, not 100; write a first value as { type = "float", default = 100 }`},
		{`k = ^true`, `the key "k" needs the name of a type, not true; write a first value as { type = "bool", default = true }`},
		{`k = ^"number"`, `unknown key type "number"; did you mean "float"?`},
		{`k = { type = "int", default = ^1.5 }`, `wrong default: the key "k" takes an int, not 1.5`},
		{`k = { type = "int", ^defualt = 1 }`, `a key has no field "defualt"; did you mean "default"?`},
		{`k = { type = "int", values = ^["a"] }`, `only an enum has values, and the key "k" is an int`},
		{`k = { type = "enum", values = ["a", ^"a"] }`, `the enum "k" has the value "a" twice`},
		{`^k = { type = "int", shared = true, private = true }`, `the key "k" cannot be both shared and private`},
	} {
		checkFault(t, "root = { type = 'SetKey', key = 'k', decorators = [{ type = 'Blackboard', key = 'k' }] }\n[blackboard]\n"+c[0], "", "error: "+c[1])
	}
}

func TestFaultsInSubtrees(t *testing.T) {
	const sub = "root = { type = 'Wait' }\nblackboard = { range = 'float', mine = { type = 'int', private = true } }"
	for _, c := range [][3]string{
		{`tree = ^"sbu"`, sub, `unknown tree "sbu"; did you mean "sub"?`},
		{`tree = "sub", with = { rnage = ^1 }`, sub, `the tree "sub" has no key "rnage"; did you mean "range"?`},
		{`tree = "sub", with = { range = ^"$on" }`, sub, `the key "range" of the tree "sub" is a float, but "on" is a bool`},
		{`tree = "sub", with = { mine = ^"$health" }`, sub,
			`the key "mine" of the tree "sub" is private, so it cannot stand for "$health"; it can take a literal`},
		{`tree = "sub"`, `root = { type = "RunBehavior", tree = ^"main" }`, `the tree "main" runs itself, in a cycle: main -> sub -> main`},
		{`tree = "sub"`, "root = { type = 'Wait' }\nblackboard = { ^on = 'int' }",
			`the key "on" is an int here, but a bool at main.toml:1:16; keys of one name are one key`},
	} {
		checkFault(t, someKeys+`root = { type = "RunBehavior", `+c[0]+" }", c[1], "error: "+c[2])
	}
}
